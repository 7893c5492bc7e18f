//! Evaluates a literal's syntax tree to a value. Beyond Python's own literals, it may hold constant
//! arithmetic and calls of a few known classes, which are computed here without running Python.

mod arithmetic;
mod calendar;
mod calls;
mod numbers;
mod text;

pub use calls::is_known_name;

use std::collections::HashSet;

use ruff_python_ast::{Expr, ExprDict, Number};
use ruff_text_size::{Ranged, TextSize};

use crate::model::value::DEPTH_LIMIT;
use crate::model::{Kind, Problem, Result, Value};

/// The most items, characters and digits that arithmetic and exponents may add to one literal.
const GROWTH_LIMIT: usize = 1_000_000;
const WHAT_IS_ALLOWED: &str = "use literals, arithmetic on them, Decimal, Fraction, date, datetime, \
    timedelta, set, frozenset, approx and raises";

/// The rules by which a literal is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Current,
    /// The rules of format 1 of `runs.json`, kept so that its programs keep their digests.
    Format1,
}

/// What is left of [`GROWTH_LIMIT`].
struct Budget(usize);

impl Budget {
    fn spend(&mut self, size: usize) -> Result<(), EvalError> {
        self.0 = self.0.checked_sub(size).ok_or_else(|| {
            format!("once its arithmetic is done, this literal grows past the limit of {GROWTH_LIMIT} items")
        })?;
        Ok(())
    }
}

/// A message that says why an expression cannot be evaluated.
type EvalError = String;

struct LocatedError {
    at: TextSize,
    cause: EvalError,
}

struct Reader<'s> {
    source: &'s str,
    dialect: Dialect,
    depth: usize,
    budget: Budget,
}

/// Evaluates a text that is one literal, such as a `repr`.
pub fn parse(text: &str) -> Option<Value> {
    let read = super::with_module(text, |parsed| match &parsed.syntax().body[..] {
        [only] if parsed.has_valid_syntax() => value(&only.as_expr_stmt()?.value, text).ok(),
        _ => None,
    });
    read.ok().flatten()
}

/// Evaluates a literal that was parsed from `source`.
pub fn value(expression: &Expr, source: &str) -> Result<Value> {
    value_in(Dialect::Current, expression, source)
}

pub fn value_in(dialect: Dialect, expression: &Expr, source: &str) -> Result<Value> {
    let mut reader = Reader { source, dialect, depth: 0, budget: Budget(GROWTH_LIMIT) };
    reader.read(expression).map_err(|LocatedError { at, cause }| {
        Problem::error(Kind::Shape, cause).at(source.as_bytes(), at.into()).remedy(WHAT_IS_ALLOWED)
    })
}

fn error_at(expression: &impl Ranged, cause: impl Into<EvalError>) -> LocatedError {
    LocatedError { at: expression.start(), cause: cause.into() }
}

fn not_a_literal(expression: &Expr) -> LocatedError {
    error_at(expression, "this is not a plain literal")
}

impl Reader<'_> {
    fn read(&mut self, expression: &Expr) -> Result<Value, LocatedError> {
        if self.depth >= DEPTH_LIMIT {
            let cause = format!("this nests past the limit of {DEPTH_LIMIT} levels");
            return Err(error_at(expression, cause));
        }
        self.depth += 1;
        let value = self.convert(expression);
        self.depth -= 1;
        value
    }

    fn convert(&mut self, expression: &Expr) -> Result<Value, LocatedError> {
        let located = |cause: EvalError| error_at(expression, cause);
        let is_format_1 = self.dialect == Dialect::Format1;
        Ok(match expression {
            Expr::Set(_) | Expr::BytesLiteral(_) if is_format_1 => {
                Value::Verbatim(self.source[expression.range()].into())
            }
            Expr::StringLiteral(text) if is_format_1 => text.value.to_str().into(),
            Expr::NoneLiteral(_) => Value::None,
            Expr::BooleanLiteral(flag) => flag.value.into(),
            Expr::StringLiteral(text) => text::string(text, self.source),
            Expr::BytesLiteral(bytes) => Value::Bytes(bytes.value.bytes().collect()),
            Expr::NumberLiteral(number) => match &number.value {
                Number::Int(int) => match int.as_i64() {
                    Some(small) => small.into(),
                    None => numbers::long_integer(&int.to_string()).map_err(located)?,
                },
                Number::Float(float) => Value::Float(*float),
                Number::Complex { .. } => {
                    return Err(located("a fixture cannot hold a complex number".into()));
                }
            },
            Expr::UnaryOp(unary) => {
                arithmetic::unary(unary.op, &self.read(&unary.operand)?).map_err(located)?
            }
            Expr::BinOp(binary) => {
                let (left, right) = (self.read(&binary.left)?, self.read(&binary.right)?);
                arithmetic::binary(&left, binary.op, &right, &mut self.budget).map_err(located)?
            }
            Expr::List(list) => Value::List(self.read_all(&list.elts)?.into()),
            Expr::Tuple(tuple) => Value::Tuple(self.read_all(&tuple.elts)?.into()),
            Expr::Set(set) => {
                Value::Set(set_members(self.read_all(&set.elts)?).map_err(located)?.into())
            }
            Expr::Dict(dict) => self.dict(dict)?,
            Expr::Call(call) if call.func.is_tuple_expr() => {
                return Err(error_at(&call.arguments, "a comma is missing before this"));
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Name(_) | Expr::Attribute(_) => {
                calls::constant(expression).ok_or_else(|| not_a_literal(expression))?
            }
            _ => return Err(not_a_literal(expression)),
        })
    }

    fn read_all(&mut self, items: &[Expr]) -> Result<Vec<Value>, LocatedError> {
        items.iter().map(|item| self.read(item)).collect()
    }

    fn dict(&mut self, dict: &ExprDict) -> Result<Value, LocatedError> {
        let mut pairs = Vec::new();
        for item in &dict.items {
            let written_key = item.key.as_ref().ok_or_else(|| not_a_literal(&item.value))?;
            let key = self.read(written_key)?;
            check_hashable(&key).map_err(|cause| error_at(written_key, cause))?;
            pairs.push((key, self.read(&item.value)?));
        }
        Ok(match self.dialect {
            Dialect::Current => Value::dict_by(pairs.into_iter(), Value::equality_key),
            Dialect::Format1 => Value::dict_by(pairs.into_iter(), Value::to_string),
        })
    }
}

/// Removes duplicates from a set's items, and fails if any is unhashable.
fn set_members(mut items: Vec<Value>) -> Result<Vec<Value>, EvalError> {
    items.iter().try_for_each(check_hashable)?;
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.equality_key()));
    Ok(items)
}

fn check_hashable(value: &Value) -> Result<(), EvalError> {
    let can_change = |part: &Value| {
        matches!(part, Value::List(_) | Value::Dict(_) | Value::Set(_) | Value::Expectation(_))
    };
    if value.contains(can_change) {
        return Err(
            "a key, or a member of a set, cannot hold a list, dict, set or expectation".into()
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_has_pythons_repr() {
        for (written, repr) in [
            ("2**31 - 1", "2147483647"),
            ("-(2**64) // 3 % -7, 1 << 65, ~5 & 0xff", "(-6, 36893488147419103232, 250)"),
            (
                "1 / 3, 2**-2, 0.1 + 0.2, -7.5 % 2",
                "(0.3333333333333333, 0.25, 0.30000000000000004, 0.5)",
            ),
            ("'ab' * 2 + 'c', [0] * 3, b'a' b'\\xff\\''", "('ababc', [0, 0, 0], b\"a\\xff'\")"),
            ("{1, 1.0, True, (2,)}, set(), frozenset([3])", "({1, (2,)}, set(), frozenset({3}))"),
            ("{1: 'a', True: 'b', (1, 2): None}", "{1: 'b', (1, 2): None}"),
            ("'a\\ud83d\\ufffd' r'\\ud83d' '\\U0000dc00'", "'a\\ud83d\u{fffd}\\\\ud83d\\udc00'"),
            (
                "Decimal('1.10'), decimal.Decimal(' 1_0e3'), Decimal(-5)",
                "(Decimal('1.10'), Decimal('1.0E+4'), Decimal('-5'))",
            ),
            ("Decimal('.00000012'), Decimal('-inf')", "(Decimal('1.2E-7'), Decimal('-Infinity'))"),
            (
                "Fraction(2, -6), Fraction('3/9'), Fraction('0.25')",
                "(Fraction(-1, 3), Fraction(1, 3), Fraction(1, 4))",
            ),
            ("date(2024, 2, day=29)", "datetime.date(2024, 2, 29)"),
            ("datetime.datetime(2024, 1, 2)", "datetime.datetime(2024, 1, 2, 0, 0)"),
            (
                "datetime(2024, 1, 2, microsecond=5, tzinfo=timezone.utc)",
                "datetime.datetime(2024, 1, 2, 0, 0, 0, 5, tzinfo=datetime.timezone.utc)",
            ),
            (
                "timedelta(hours=-1.5), timedelta()",
                "(datetime.timedelta(days=-1, seconds=81000), datetime.timedelta(0))",
            ),
            ("pytest.approx([0.3], abs=1e-3), math.inf", "(approx([0.3], abs=0.001), inf)"),
            (
                "raises((json.JSONDecodeError, KeyError), match='no')",
                "raises((JSONDecodeError, KeyError), match='no')",
            ),
        ] {
            let value = parse(written).expect(written);
            assert_eq!(value.to_string(), repr);
            for again in [repr.to_owned(), crate::model::value::repr::source(&value)] {
                assert_eq!(parse(&again).expect(&again).to_string(), repr);
            }
        }
    }

    #[test]
    fn invalid_or_costly_literals_are_refused() {
        for written in [
            "9**9**9",
            "1 << 10**9",
            "'a' * 10**9",
            "[[0] * 2000] * 2000",
            "1 / 0",
            "1 % 0",
            "2.0**9999",
            "(-8)**0.5",
            "{[1]}",
            "{{}: 1}",
            "date(2023, 2, 29)",
            "Fraction(1, 0)",
            "Decimal('x')",
            "Decimal(0.1)",
            "Fraction('1e999999999')",
            "timedelta(days=10**9)",
            "approx(1, rel=-1)",
            "approx(1, tolerance=2)",
            "open('a')",
            "raises()",
            "x",
            "1 +",
        ] {
            assert!(parse(written).is_none(), "{written}");
        }
        assert!(parse(&"Decimal('0e4000'),".repeat(251)).is_none());
    }

    #[test]
    fn an_expectation_is_met_as_in_pytest() {
        for (actual, expected, is_met) in [
            ("0.1 + 0.2", "0.3", false),
            ("0.1 + 0.2", "approx(0.3)", true),
            ("0.3001", "approx(0.3)", false),
            ("0.3001", "approx(0.3, rel=1e-3)", true),
            ("1e9 + 1", "approx(1e9, abs=0.5)", false),
            ("1e9 + 1", "approx(1e9, rel=1e-6, abs=0.5)", true),
            ("1e-13", "approx(0)", true),
            ("2**63 + 500", "approx(2**63, abs=1)", false),
            ("10**400", "approx(10**400 + 1)", true),
            ("inf", "approx(inf)", true),
            ("nan", "approx(nan)", false),
            ("nan", "approx(nan, nan_ok=True)", true),
            ("{'a': (1.0000001, 'x')}", "approx({'a': [1, 'x']})", true),
            ("(1.0000001,)", "[approx(1)]", false),
            ("Fraction(1, 2), Decimal('1.0'), {2, 1}", "0.5, 1, frozenset({1, 2})", true),
            ("date(2024, 1, 1)", "datetime(2024, 1, 1)", false),
            ("'raised ValueError'", "raises(ValueError)", false),
        ] {
            let found = parse(expected).unwrap().is_met_by(&parse(actual).unwrap());
            assert_eq!(found, is_met, "{actual} for {expected}");
        }
    }
}

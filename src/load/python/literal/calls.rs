//! Evaluates the calls and constants that a literal may use. Each name is known with or without its
//! module, and with the underscore that an authored program gives it.

use std::sync::Arc;

use ruff_python_ast::{Expr, ExprCall};

use super::calendar::{self, DATE_PARTS, DATETIME_PARTS, DURATION_PARTS, Zone};
use super::{EvalError, LocatedError, Reader, error_at, not_a_literal, numbers, set_members};
use crate::model::Value;
use crate::model::value::{Expectation, Tolerance};

const CALLABLE: [&str; 10] = [
    "float",
    "set",
    "frozenset",
    "Decimal",
    "Fraction",
    "date",
    "datetime",
    "timedelta",
    "approx",
    "raises",
];

/// Tells whether literals give `name` a meaning, which a program that defines it may not share.
pub fn is_known_name(name: &str) -> bool {
    CALLABLE.contains(&name) || name == "timezone"
}

/// Returns the last part of a dotted name.
fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) if last_name(&attribute.value).is_some() => {
            Some(&attribute.attr)
        }
        _ => None,
    }
}

pub fn constant(expression: &Expr) -> Option<Value> {
    let module = expression.as_attribute_expr().and_then(|attribute| last_name(&attribute.value));
    Some(Value::Float(match (module, last_name(expression)?) {
        (None | Some("math"), "inf") => f64::INFINITY,
        (None | Some("math"), "nan") => f64::NAN,
        (Some("math"), "pi") => std::f64::consts::PI,
        (Some("math"), "e") => std::f64::consts::E,
        _ => return None,
    }))
}

/// Matches a call's arguments to these parameters, and returns them in the parameters' order.
fn bind<'c, const N: usize>(
    call: &'c ExprCall,
    parameters: [&str; N],
) -> Result<[Option<&'c Expr>; N], LocatedError> {
    let unexpected = || error_at(call, format!("this takes only: {}", parameters.join(", ")));
    let mut bound = [None; N];
    let positional = call.arguments.args.iter().enumerate().map(|(at, value)| (Some(at), value));
    let named = call.arguments.keywords.iter().map(|keyword| {
        let name = keyword.arg.as_ref().map(|name| name.as_str());
        (parameters.iter().position(|parameter| Some(*parameter) == name), &keyword.value)
    });
    for (position, value) in positional.chain(named) {
        match position.and_then(|at| bound.get_mut(at)) {
            Some(free @ None) => *free = Some(value),
            _ => return Err(unexpected()),
        }
    }
    Ok(bound)
}

impl Reader<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Value, LocatedError> {
        let name = last_name(&call.func).unwrap_or_default();
        let result = match name.strip_prefix('_').unwrap_or(name) {
            "float" => float(self.arguments(call, ["x"])?),
            "set" => set(self.arguments(call, ["items"])?).map(Value::Set),
            "frozenset" => set(self.arguments(call, ["items"])?).map(Value::FrozenSet),
            "Decimal" => {
                let [value] = self.arguments(call, ["value"])?;
                numbers::decimal(&value.unwrap_or(Value::Int(0)), &mut self.budget)
            }
            "Fraction" => {
                let [numerator, denominator] =
                    self.arguments(call, ["numerator", "denominator"])?;
                let numerator = numerator.unwrap_or(Value::Int(0));
                numbers::fraction(&numerator, denominator.as_ref(), &mut self.budget)
            }
            "date" => calendar::date(self.arguments(call, DATE_PARTS)?),
            "datetime" => self.datetime(call)?,
            "timedelta" => calendar::timedelta(self.arguments(call, DURATION_PARTS)?),
            "approx" => approx(self.arguments(call, ["expected", "rel", "abs", "nan_ok"])?),
            "raises" => self.raises(call)?,
            _ => return Err(not_a_literal(&call.func)),
        };
        result.map_err(|cause| error_at(call, cause))
    }

    fn arguments<const N: usize>(
        &mut self,
        call: &ExprCall,
        parameters: [&str; N],
    ) -> Result<[Option<Value>; N], LocatedError> {
        self.read_each(bind(call, parameters)?)
    }

    fn read_each<const N: usize>(
        &mut self,
        expressions: [Option<&Expr>; N],
    ) -> Result<[Option<Value>; N], LocatedError> {
        let mut values = [const { None }; N];
        for (value, expression) in values.iter_mut().zip(expressions) {
            *value = expression.map(|expression| self.read(expression)).transpose()?;
        }
        Ok(values)
    }

    fn datetime(&mut self, call: &ExprCall) -> Result<Result<Value, EvalError>, LocatedError> {
        let [parts @ .., zone] = bind(call, DATETIME_PARTS)?;
        let zone = zone.filter(|zone| !zone.is_none_literal_expr());
        let zone = zone.map(|zone| self.zone(zone)).transpose()?;
        Ok(calendar::datetime(self.read_each(parts)?, zone))
    }

    fn zone(&mut self, expression: &Expr) -> Result<Zone, LocatedError> {
        match expression {
            Expr::Call(call) if last_name(&call.func) == Some("timezone") => {
                let [offset] = self.arguments(call, ["offset"])?;
                Zone::with_offset(&offset.unwrap_or_default())
                    .map_err(|cause| error_at(call, cause))
            }
            _ if matches!(last_name(expression), Some("utc" | "UTC")) => Ok(Zone::UTC),
            _ => Err(error_at(expression, "a zone is `timezone.utc` or `timezone(timedelta(…))`")),
        }
    }

    fn raises(&mut self, call: &ExprCall) -> Result<Result<Value, EvalError>, LocatedError> {
        let pattern = match &call.arguments.keywords[..] {
            [] => None,
            [only] if only.arg.as_ref().is_some_and(|name| name == "match") => {
                Some(self.read(&only.value)?)
            }
            _ => return Err(error_at(call, "this takes only exception classes, and `match`")),
        };
        let classes = match &call.arguments.args[..] {
            [Expr::Tuple(tuple)] => &tuple.elts[..],
            classes => classes,
        };
        let names: Option<Vec<_>> = classes.iter().map(class_name).collect();
        Ok(match (names.filter(|names| !names.is_empty()), &pattern) {
            (Some(names), None | Some(Value::Str(_))) => {
                Ok(Value::Expectation(Arc::new(Expectation::Raises { names, pattern })))
            }
            _ => Err("write raises(ValueError), or raises(ValueError, match=\"a pattern\")".into()),
        })
    }
}

/// Returns the name of an exception class, which an authored program writes in quotes.
fn class_name(expression: &Expr) -> Option<String> {
    let quoted = expression.as_string_literal_expr().map(|text| text.value.to_str());
    let name = quoted.or(last_name(expression))?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then(|| name.into())
}

fn float([argument]: [Option<Value>; 1]) -> Result<Value, EvalError> {
    let number = match argument {
        Some(Value::Str(text)) => text.trim().parse().ok(),
        Some(other) => other.as_float(),
        None => Some(0.0),
    };
    number.map(Value::Float).ok_or_else(|| "this is no float".into())
}

fn set([argument]: [Option<Value>; 1]) -> Result<Arc<[Value]>, EvalError> {
    let items = match argument {
        None => Vec::new(),
        Some(Value::Str(text)) => text.chars().map(|c| c.to_string().into()).collect(),
        Some(
            Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items),
        ) => items.to_vec(),
        Some(_) => return Err("a set is made from a list, a tuple, a set or text".into()),
    };
    set_members(items).map(Arc::from)
}

fn approx([value, relative, absolute, nan_ok]: [Option<Value>; 4]) -> Result<Value, EvalError> {
    let given = |bound: Option<Value>| bound.filter(|bound| !matches!(bound, Value::None));
    let (relative, absolute) = (given(relative), given(absolute));
    let is_bound = |bound: &Value| bound.as_float().is_some_and(|bound| bound >= 0.0);
    if !relative.iter().chain(&absolute).all(is_bound) {
        return Err("`rel` and `abs` are numbers from 0 up".into());
    }
    let value = value.ok_or("`approx` needs the expected value")?;
    if value.contains(|part| matches!(part, Value::Set(_) | Value::FrozenSet(_))) {
        return Err("a set has no order in which to compare its members approximately".into());
    }
    let nan_ok = nan_ok.and_then(|flag| flag.as_bool()).unwrap_or(false);
    let tolerance = Tolerance { relative, absolute, nan_ok };
    Ok(Value::Expectation(Arc::new(Expectation::Approx { value, tolerance })))
}

//! What parsing a Python program tells, without running it.

use std::ops::Range;
use std::sync::Arc;

use super::{Call, Digest, Table};

/// The structure of a program. Variants that differ only in the value of `N` share one.
#[derive(Clone, Default)]
pub struct Outline {
    /// Where the `fixtures` literal is.
    pub literal: Option<Range<usize>>,
    /// Every variant's fixtures, if the literal has the published shape.
    pub tables: Option<Arc<[Table]>>,
    /// Where the value of `N` is, if that is written in plain digits.
    pub variant_digits: Option<Range<usize>>,
    /// How the fixtures reach `solve`, if they plainly do so as they are written.
    pub feed: Option<Feed>,
    /// Where the fixtures and checks are that Casebook wrapped around an authored stage.
    pub harness: Option<Range<usize>>,
    /// The top-level statements that `solve` does not need, in order.
    pub scaffolding: Arc<[Range<usize>]>,
    /// The same for two programs whose `solve`, and all that it needs, are the same code. Absent if
    /// there is no `solve`.
    pub code_key: Option<Digest>,
    /// Whether its checks may allow for a difference, as `math.isclose` does.
    pub has_tolerance: bool,
    pub code: Code,
    /// In order. The literal has none, nor has what follows it in a harness.
    pub tokens: Arc<[Token]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    /// Of the literal: `fixtures`, as a rule.
    pub name: Arc<str>,
    pub call: Call,
}

#[derive(Clone, Default)]
pub enum Code {
    #[default]
    Valid,
    /// It has nothing but comments and a docstring.
    Empty,
    Invalid {
        line: usize,
        cause: Arc<str>,
    },
}

impl Outline {
    /// Tells whether `solve` may read `N`, and so may answer differently in each variant.
    pub fn solve_depends_on_variant(&self) -> bool {
        let is_scaffolding = |digits: &Range<usize>| {
            self.scaffolding.iter().any(|statement| statement.contains(&digits.start))
        };
        self.variant_digits.as_ref().is_some_and(|digits| !is_scaffolding(digits))
    }
}

/// A part of a source that a page colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub range: Range<usize>,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Keyword,
    String,
    /// A number, or a constant such as `None`.
    Number,
    Comment,
    /// The name of a function or class, where it is defined.
    Definition,
}

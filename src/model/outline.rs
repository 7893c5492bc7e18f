//! What is known of a Python program from parsing it.

use std::ops::Range;
use std::sync::Arc;

use super::{Call, Digest, Table};

/// The structure of a program. Variants that differ only in the value of `N` share one.
#[derive(Clone, Default)]
pub struct Outline {
    /// The byte range of the `fixtures` literal.
    pub literal: Option<Range<usize>>,
    /// Every variant's fixtures, if the literal has the published shape.
    pub tables: Option<Arc<[Table]>>,
    /// The byte range of the value of `N`, if it is written in plain digits.
    pub variant_digits: Option<Range<usize>>,
    /// How the fixtures are passed to `solve`, if they clearly reach it unmodified.
    pub call_style: Option<CallStyle>,
    /// The byte range of the fixtures and checks that Casebook added to an authored stage.
    pub harness: Option<Range<usize>>,
    /// The top-level statements that `solve` does not need, in order.
    pub scaffolding: Arc<[Range<usize>]>,
    /// A digest of the code of `solve` and all that it needs. `None` if there is no `solve`.
    pub code_key: Option<Digest>,
    /// Whether the program may compare approximately, as `math.isclose` does.
    pub has_tolerance: bool,
    pub syntax: SyntaxStatus,
    /// The tokens to highlight, in order. The literal has none, nor has what follows it in a harness.
    pub tokens: Arc<[Token]>,
}

/// How a program passes its fixtures to `solve`.
#[derive(Clone, Debug, PartialEq)]
pub struct CallStyle {
    /// The variable that holds the literal, usually `fixtures`.
    pub name: Arc<str>,
    pub call: Call,
}

/// Whether a program parses.
#[derive(Clone, Default)]
pub enum SyntaxStatus {
    #[default]
    Valid,
    /// The program has nothing but comments and a docstring.
    Empty,
    Invalid {
        line: usize,
        cause: Arc<str>,
    },
}

impl Outline {
    /// Returns the ranges of a source of this `length` that are neither checks nor fixtures.
    pub fn own_code(&self, length: usize) -> Vec<Range<usize>> {
        let checks = [&self.literal, &self.harness].into_iter().flatten();
        let mut left_out: Vec<_> = checks.chain(self.scaffolding.iter()).collect();
        left_out.sort_by_key(|range| range.start);
        let (mut own, mut done) = (Vec::new(), 0);
        for range in left_out.into_iter().chain([&(length..length)]) {
            own.extend((done < range.start).then_some(done..range.start));
            done = done.max(range.end);
        }
        own
    }

    /// Tells whether `solve` may read `N`, and so may answer differently in each variant.
    pub fn solve_depends_on_variant(&self) -> bool {
        let is_scaffolding = |digits: &Range<usize>| {
            self.scaffolding.iter().any(|statement| statement.contains(&digits.start))
        };
        self.variant_digits.as_ref().is_some_and(|digits| !is_scaffolding(digits))
    }
}

/// A range of source code that a page highlights.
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

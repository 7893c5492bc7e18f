//! Highlights and compares a mechanism's sources once for all of its variants.
//!
//! They are drawn with a placeholder for the value of `N`, which each variant then fills in.

use serde::Serialize;

use super::diff::{self, Diff, Touch};
use super::highlight::Highlighted;
use super::source::{self, Touches};
use crate::model::{Implementation, Stage, Stages};

/// Stands for one digit. Python refuses a source that holds it.
const PLACEHOLDER: &str = "\0";
/// Changed lines that the failure's key names for one stage.
const NAMED_LINES: usize = 6;

/// The source views of the programs seen so far.
#[derive(Default)]
pub struct SourceViews(Vec<Drawn>);

struct Drawn {
    programs: Stages<Implementation>,
    views: Vec<SourceView>,
}

/// What a page shows of one stage's source.
#[derive(Clone)]
pub struct SourceView {
    pub html: String,
    /// Its difference from the failure.
    pub diff: Vec<diff::Line>,
    /// In the failure: where each published stage after it differs.
    pub changed_by: Vec<ChangedBy>,
    pub folds: bool,
}

#[derive(Clone, Serialize)]
pub struct ChangedBy {
    stage: Stage,
    lines: Vec<Touch>,
    /// How many lines more.
    more: usize,
}

impl SourceViews {
    /// Gives a view of each of these stages, in order.
    pub fn of(&mut self, programs: Stages<Implementation>) -> Vec<SourceView> {
        let digits = programs.broken.variant_digits();
        let has_the_digits = |stage: &Implementation| {
            stage.variant_digits() == digits && !stage.source.contains(PLACEHOLDER)
        };
        if !programs.iter().all(has_the_digits) {
            return draw(&programs);
        }
        let known = self.0.iter().rposition(|drawn| drawn.programs.are_same_programs(&programs));
        let at = known.unwrap_or_else(|| {
            self.0.push(Drawn {
                views: draw(&programs.map(with_placeholder)),
                programs: programs.clone(),
            });
            self.0.len() - 1
        });
        let mut views = self.0[at].views.clone();
        if let Some(digits) = digits {
            views.iter_mut().for_each(|view| view.fill_in(digits));
        }
        views
    }
}

impl SourceView {
    fn fill_in(&mut self, digits: &str) {
        for html in self.diff.iter_mut().map(|line| &mut line.html).chain([&mut self.html]) {
            let mut digits = digits.split_inclusive(|_| true);
            while let Some((at, digit)) = memchr::memchr(0, html.as_bytes()).zip(digits.next()) {
                html.replace_range(at..=at, digit);
            }
        }
    }
}

fn with_placeholder(stage: &Implementation) -> Implementation {
    let mut source = stage.source.to_string();
    if let Some(digits) = stage.outline.variant_digits.clone() {
        source.replace_range(digits.clone(), &PLACEHOLDER.repeat(digits.len()));
    }
    Implementation { source: source.into(), ..stage.clone() }
}

fn draw(programs: &Stages<Implementation>) -> Vec<SourceView> {
    let code = programs.map(Highlighted::new);
    let view = |code: &Highlighted, stage, touches: &[Touches]| SourceView {
        html: source::listing(code, stage, touches),
        diff: Vec::new(),
        changed_by: touches.iter().filter(|by| by.stage != stage).map(changed_by).collect(),
        folds: !code.folded_lines().is_empty(),
    };
    let (mut views, mut in_failure) = (Vec::new(), Vec::new());
    for (&Implementation { stage, .. }, own_code) in programs.iter().zip(code.iter()).skip(1) {
        let diff = Diff::new(&code.broken, own_code);
        in_failure.push(Touches { stage, lines: diff.old_touches() });
        let own = [Touches { stage, lines: diff.new_touches() }];
        views.push(SourceView { diff: diff.lines(), ..view(own_code, stage, &own) });
    }
    views.insert(0, view(&code.broken, Stage::Broken, &in_failure));
    views
}

fn changed_by(Touches { stage, lines }: &Touches) -> ChangedBy {
    let (named, more) = lines.split_at(lines.len().min(NAMED_LINES));
    ChangedBy { stage: *stage, lines: named.into(), more: more.len() }
}

//! Highlights and compares a mechanism's sources once for all of its variants.
//!
//! They are rendered with a placeholder for the value of `N`, which each variant then fills in.

use std::sync::Arc;

use serde::Serialize;

use super::diff::{self, ChangedLine, Diff, LineChange};
use super::highlight::Highlighted;
use super::source::{self, StageChanges};
use crate::load::python::StandaloneSolve;
use crate::model::{Implementation, Language, Module, Outline, Stage, Stages};

/// The stand-in for one digit of `N`. Python refuses a source that holds it.
const PLACEHOLDER: &str = "\0";
/// The most changed lines that the broken stage's legend names for one stage.
const NAMED_LINES: usize = 6;

/// A cache of the source views of the programs seen so far.
#[derive(Default)]
pub struct SourceViews {
    views: Vec<CachedViews>,
    /// The code without its checks, for each outline.
    solves: Vec<(Arc<Outline>, Option<Arc<StandaloneSolve>>)>,
}

struct CachedViews {
    programs: Stages<Implementation>,
    views: Vec<SourceView>,
}

/// What a page shows of one stage's source.
#[derive(Clone)]
pub struct SourceView {
    pub html: String,
    /// The stage's diff against the broken stage.
    pub diff: Vec<diff::Line>,
    /// For the broken stage, the lines that each later published stage changes.
    pub changed_by: Vec<ChangedBy>,
    pub folds: bool,
    /// The modules that it imports, and no earlier stage does.
    pub modules: Vec<ModuleView>,
}

#[derive(Clone, Serialize)]
pub struct ModuleView {
    file: String,
    source_html: String,
}

#[derive(Clone, Serialize)]
pub struct ChangedBy {
    pub(super) stage: Stage,
    pub(super) lines: Vec<ChangedLine>,
    /// The number of changed lines beyond those in `lines`.
    more: usize,
    /// Whether the stage only inserts lines.
    only_adds: bool,
}

impl SourceViews {
    /// Returns a view of each of these stages, in order.
    pub fn of(&mut self, programs: Stages<Implementation>) -> Vec<SourceView> {
        let digits = programs.broken.variant_digits();
        let has_the_digits = |stage: &Implementation| {
            stage.variant_digits() == digits && !stage.source.contains(PLACEHOLDER)
        };
        if !programs.iter().all(has_the_digits) {
            return render(&programs);
        }
        let known =
            self.views.iter().rposition(|cached| cached.programs.are_same_programs(&programs));
        let at = known.unwrap_or_else(|| {
            let views = render(&programs.map(with_placeholder));
            self.views.push(CachedViews { views, programs: programs.clone() });
            self.views.len() - 1
        });
        let mut views = self.views[at].views.clone();
        if let Some(digits) = digits {
            views.iter_mut().for_each(|view| view.fill_in(digits));
        }
        views
    }

    /// Returns a stage's code without its checks, which as a rule its variants share.
    pub fn solve_of(&mut self, stage: &Implementation) -> Option<Arc<StandaloneSolve>> {
        let known = self.solves.iter().rfind(|(outline, _)| Arc::ptr_eq(outline, &stage.outline));
        if let Some((_, solve)) = known {
            return solve.clone();
        }
        let solve = StandaloneSolve::new(stage).map(Arc::new);
        if stage.language == Language::Python && !stage.outline.solve_depends_on_variant() {
            self.solves.push((stage.outline.clone(), solve.clone()));
        }
        solve
    }
}

impl SourceView {
    /// Replaces the placeholders with the digits of `N`.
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

fn render(programs: &Stages<Implementation>) -> Vec<SourceView> {
    let code = programs.map(Highlighted::new);
    let view = |code: &Highlighted, stage: Stage, changes: &[StageChanges]| SourceView {
        html: source::listing(code, stage.name(), changes),
        modules: new_modules(programs, stage),
        diff: Vec::new(),
        changed_by: changes.iter().filter(|by| by.stage != stage).map(changed_by).collect(),
        folds: !code.folded_lines().is_empty(),
    };
    let (mut views, mut in_broken) = (Vec::new(), Vec::new());
    for (&Implementation { stage, .. }, own_code) in programs.iter().zip(code.iter()).skip(1) {
        let diff = Diff::new(&code.broken, own_code);
        in_broken.push(StageChanges { stage, lines: diff.old_changed_lines() });
        let own = [StageChanges { stage, lines: diff.new_changed_lines() }];
        views.push(SourceView { diff: diff.lines(), ..view(own_code, stage, &own) });
    }
    views.insert(0, view(&code.broken, Stage::Broken, &in_broken));
    views
}

fn changed_by(StageChanges { stage, lines }: &StageChanges) -> ChangedBy {
    let (named, more) = lines.split_at(lines.len().min(NAMED_LINES));
    let only_adds = !lines.is_empty() && lines.iter().all(|line| line.change != LineChange::Line);
    ChangedBy { stage: *stage, lines: named.into(), more: more.len(), only_adds }
}

fn new_modules(programs: &Stages<Implementation>, stage: Stage) -> Vec<ModuleView> {
    let view = |module: &Module| {
        let code = Highlighted::python(&module.source, &module.outline);
        let source_html = source::listing(&code, &format!("{stage}-{}", module.name), &[]);
        ModuleView { file: module.file_name(), source_html }
    };
    programs.modules_first_imported_by(stage).map(view).collect()
}

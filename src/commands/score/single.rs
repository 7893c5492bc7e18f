//! One candidate, and what it did to each of the failure's checks.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::Verdict;
use super::cases::Cases;
use super::trial::{Beyond, Judged, Trial, Tried};
use crate::cli::{self, Format};
use crate::console;
use crate::load::predictions;
use crate::model::words::count;
use crate::model::{CaseId, Edition, Fixture, Kind, Problem, Problems};
use crate::system::files;
use crate::verify::python::Python;
use crate::verify::runner::{Caching, OnLimit, Runner};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Mended,
    Broke,
    StillFailing,
    StillPassing,
}

#[derive(Serialize)]
struct Check {
    #[serde(flatten)]
    judged: Judged,
    change: Change,
}

#[derive(Serialize)]
pub struct Report {
    id: String,
    verdict: Verdict,
    full_repair: bool,
    variants: usize,
    mended: usize,
    broke: usize,
    still_failing: usize,
    still_passing: usize,
    checks: Vec<Check>,
    hidden: HiddenReport,
    /// Why it is invalid.
    problems: Vec<Problem>,
}

#[derive(Default, Serialize)]
struct HiddenReport {
    checks: usize,
    passed: usize,
    /// Whether the mechanism has some that this copy of it lacks.
    withheld: bool,
    /// Only for members.
    failures: Vec<String>,
    smallest_failure: Option<String>,
}

pub fn run(
    cases: &Cases,
    python: &Python,
    id: &CaseId,
    path: &Path,
    args: &cli::Score,
) -> Result<(), Problems> {
    let candidate =
        predictions::code(&files::read_text(path)?).map_err(|problem| problem.file(path))?;
    let mechanism = cases.mechanism(id)?;
    let id = mechanism.first().map_or(id, |case| &case.id);
    let blame = |problem: Problem| problem.case(id.as_str());
    let trial = Trial::new(&mechanism, Runner::new(Some(python), Caching::Never)).map_err(blame)?;
    let (before, after) =
        rayon::join(|| trial.baseline(), || trial.visible(&candidate, OnLimit::Continue));
    let after = match after? {
        Tried::Judged(after) => after,
        Tried::Uncompilable(cause) => {
            let message = format!("{} cannot compile it: {cause}", python.name);
            return Err(Problem::error(Kind::Syntax, message).file(path).into());
        }
    };
    let hidden = HiddenReport::new(&trial, trial.beyond(&candidate)?, args.edition);
    let report = Report::new(id, trial.variants(), changes(&before.map_err(blame)?, after), hidden);
    match args.format {
        Format::Text => report.print(),
        Format::Json => console::emit_json(&report),
    }
    if report.full_repair { Ok(()) } else { Err(Problems::default()) }
}

fn changes(before: &[Judged], after: Vec<Judged>) -> Vec<Check> {
    let passing = before.iter().filter(|check| check.passed);
    let passing: HashSet<_> = passing.map(|check| (check.variant, check.position)).collect();
    let check = |judged: Judged| Check {
        change: match (passing.contains(&(judged.variant, judged.position)), judged.passed) {
            (false, true) => Change::Mended,
            (true, false) => Change::Broke,
            (false, false) => Change::StillFailing,
            (true, true) => Change::StillPassing,
        },
        judged,
    };
    after.into_iter().map(check).collect()
}

impl HiddenReport {
    fn new(trial: &Trial, beyond: Beyond, edition: Edition) -> Self {
        let Beyond { hidden: judged, smallest_failure } = beyond;
        let failure = |(judged, check): (&Judged, &Fixture)| {
            (!judged.passed && edition == Edition::Member).then(|| judged.hidden_shortfall(check))
        };
        Self {
            checks: judged.len(),
            passed: judged.iter().filter(|check| check.passed).count(),
            withheld: trial.lacks_hidden,
            smallest_failure,
            failures: judged.iter().zip(trial.hidden_checks()).filter_map(failure).collect(),
        }
    }

    fn print(&self) {
        let Self { checks, passed, withheld, failures, smallest_failure } = self;
        console::say(match (checks, withheld) {
            (0, true) => {
                "  Its hidden checks were not used: only the members' copy has them".into()
            }
            (0, false) => "  The mechanism has no hidden checks".into(),
            _ => format!("  It passes {passed} of {}", count(*checks, "hidden check")),
        });
        failures
            .iter()
            .chain(smallest_failure)
            .for_each(|failure| console::say(format!("    {failure}")));
    }
}

impl Report {
    fn new(id: &CaseId, variants: usize, checks: Vec<Check>, hidden: HiddenReport) -> Self {
        let total = |change| checks.iter().filter(|check| check.change == change).count();
        let (broke, still_failing) = (total(Change::Broke), total(Change::StillFailing));
        let passes_beyond = hidden.passed == hidden.checks && hidden.smallest_failure.is_none();
        let verdict = match (broke + still_failing, passes_beyond) {
            (0, true) => Verdict::Repaired,
            (0, false) => Verdict::Overfit,
            _ => Verdict::Failed,
        };
        Self {
            id: id.to_string(),
            verdict,
            full_repair: verdict == Verdict::Repaired,
            variants,
            mended: total(Change::Mended),
            broke,
            still_failing,
            still_passing: total(Change::StillPassing),
            checks,
            hidden,
            problems: Vec::new(),
        }
    }

    pub fn invalid(id: &CaseId, problems: &Problems) -> Self {
        let empty = Self::new(id, 0, Vec::new(), HiddenReport::default());
        Self {
            verdict: Verdict::Invalid,
            full_repair: false,
            problems: problems.0.clone(),
            ..empty
        }
    }

    fn print(&self) {
        self.print_checks("Now passing", Change::Mended);
        self.print_checks("Newly broken", Change::Broke);
        self.print_checks("Still failing", Change::StillFailing);
        let Self { id, mended, broke, still_failing, .. } = self;
        let verdict = match self.verdict {
            Verdict::Repaired => "a full repair",
            Verdict::Overfit => "overfit, since it passes only the visible checks",
            Verdict::Failed | Verdict::Invalid => "not a full repair",
        };
        let (checks, variants) =
            (count(self.checks.len(), "check"), count(self.variants, "variant"));
        console::say(format!(
            "{id}: {verdict}. Of {checks} in {variants}: {mended} mended, {broke} broken, {still_failing} still failing"
        ));
        self.hidden.print();
    }

    fn print_checks(&self, heading: &str, change: Change) {
        let mut checks = self.checks.iter().filter(|check| check.change == change).peekable();
        if checks.peek().is_some() {
            console::say(format!("{heading}:"));
        }
        for Check { judged, .. } in checks {
            console::say(match change {
                Change::Mended => format!("  {}", judged.place()),
                _ => format!("  {}: {}", judged.place(), judged.shortfall()),
            });
        }
    }
}

//! `score ID FILE`: scores one candidate, and compares it with the `broken` stage on each check.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::Verdict;
use super::suite::{CheckResult, CheckSuite, HiddenResults, VisibleResults};
use crate::cli::{self, PageFormat};
use crate::console::{self, say};
use crate::model::words::count;
use crate::model::{Case, DomainKind, Edition, Fixture, Kind, Problem, Problems};
use crate::system::files;
use crate::verify::python::Python;
use crate::verify::runner::{Caching, OnLimit, Runner};

/// How a candidate's result on a check compares with the `broken` stage's.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum CheckChange {
    Mended,
    Broke,
    StillFailing,
    StillPassing,
}

#[derive(Serialize)]
struct ComparedCheck {
    #[serde(flatten)]
    result: CheckResult,
    change: CheckChange,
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
    checks: Vec<ComparedCheck>,
    hidden: HiddenReport,
    interpreter: Option<String>,
    /// The problems that make the candidate invalid, if any.
    problems: Vec<Problem>,
}

#[derive(Default, Serialize)]
struct HiddenReport {
    checks: usize,
    passed: usize,
    /// Whether the mechanism has hidden checks that this copy of it lacks.
    withheld: bool,
    domain: Option<DomainKind>,
    /// The failed checks, which only members see.
    failures: Vec<String>,
    smallest_failure: Option<String>,
}

pub fn run(
    mechanism: &[Case],
    python: &Python,
    path: &Path,
    args: &cli::Score,
) -> Result<(), Problems> {
    let solution = files::read_text(path)?;
    let id = mechanism.first().map_or("", |case| case.id.as_str());
    let blame = |problem: Problem| problem.case(id);
    let runner = Runner::new(Some(python), Caching::Never);
    let suite = CheckSuite::new(mechanism, args.edition, runner).map_err(blame)?;
    let candidate = suite.code_in(&solution).map_err(|problem| problem.file(path))?;
    let (before, after) =
        rayon::join(|| suite.baseline(), || suite.run_visible(&candidate, OnLimit::Continue));
    let after = match after? {
        VisibleResults::Ran(after) => after,
        VisibleResults::Uncompilable(cause) => {
            let message = format!("{} cannot compile it: {cause}", python.name);
            return Err(Problem::error(Kind::Syntax, message).file(path).into());
        }
    };
    let hidden = HiddenReport::new(&suite, suite.run_hidden(&candidate)?, args.edition);
    let checks = compare(&before.map_err(blame)?, after);
    let interpreter = Some(python.name.to_string());
    let report = Report { interpreter, ..Report::new(id, suite.variant_count(), checks, hidden) };
    match args.format {
        PageFormat::Json => console::emit_json(&report),
        PageFormat::Text | PageFormat::Markdown => report.print(),
    }
    if report.full_repair { Ok(()) } else { Err(Problems::default()) }
}

fn compare(before: &[CheckResult], after: Vec<CheckResult>) -> Vec<ComparedCheck> {
    let passing = before.iter().filter(|check| check.passed);
    let passing: HashSet<_> = passing.map(|check| (check.variant, check.position)).collect();
    let check = |result: CheckResult| ComparedCheck {
        change: match (passing.contains(&(result.variant, result.position)), result.passed) {
            (false, true) => CheckChange::Mended,
            (true, false) => CheckChange::Broke,
            (false, false) => CheckChange::StillFailing,
            (true, true) => CheckChange::StillPassing,
        },
        result,
    };
    after.into_iter().map(check).collect()
}

impl HiddenReport {
    fn new(suite: &CheckSuite, results: HiddenResults, edition: Edition) -> Self {
        let HiddenResults { hidden: results, smallest_failure, .. } = results;
        let failure = |(result, check): (&CheckResult, &Fixture)| {
            (!result.passed && edition == Edition::Member)
                .then(|| result.describe_hidden_failure(check))
        };
        Self {
            checks: results.len(),
            passed: results.iter().filter(|check| check.passed).count(),
            withheld: suite.lacks_hidden,
            domain: suite.domain,
            smallest_failure,
            failures: results.iter().zip(suite.hidden_checks()).filter_map(failure).collect(),
        }
    }

    fn print(&self) {
        let Self { checks, passed, withheld, domain, failures, smallest_failure } = self;
        let domain = match domain {
            Some(DomainKind::Stated) => ", from a stated domain",
            Some(DomainKind::Inferred) => ", from an inferred domain",
            None => "",
        };
        say(match (checks, withheld) {
            (0, true) => {
                "  Its hidden checks were not used: only the members' copy has them".into()
            }
            (0, false) => "  The mechanism has no hidden checks".into(),
            _ => format!("  It passes {passed} of {}{domain}", count(*checks, "hidden check")),
        });
        for failure in failures.iter().chain(smallest_failure) {
            say(format!("    {failure}"));
        }
    }
}

impl Report {
    fn new(id: &str, variants: usize, checks: Vec<ComparedCheck>, hidden: HiddenReport) -> Self {
        let total = |change| checks.iter().filter(|check| check.change == change).count();
        let (broke, still_failing) = (total(CheckChange::Broke), total(CheckChange::StillFailing));
        let passes_hidden = hidden.passed == hidden.checks && hidden.smallest_failure.is_none();
        let verdict = match (broke + still_failing, passes_hidden) {
            (0, true) => Verdict::Repaired,
            (0, false) => Verdict::Overfit,
            _ => Verdict::Failed,
        };
        Self {
            id: id.to_string(),
            verdict,
            full_repair: verdict == Verdict::Repaired,
            variants,
            mended: total(CheckChange::Mended),
            broke,
            still_failing,
            still_passing: total(CheckChange::StillPassing),
            checks,
            hidden,
            interpreter: None,
            problems: Vec::new(),
        }
    }

    pub fn invalid(id: &str, problems: &Problems) -> Self {
        let empty = Self::new(id, 0, Vec::new(), HiddenReport::default());
        let problems = problems.0.clone();
        Self { verdict: Verdict::Invalid, full_repair: false, problems, ..empty }
    }

    fn print(&self) {
        self.print_checks("Now passing", CheckChange::Mended);
        self.print_checks("Newly broken", CheckChange::Broke);
        self.print_checks("Still failing", CheckChange::StillFailing);
        let Self { id, mended, broke, still_failing, .. } = self;
        let verdict = match self.verdict {
            Verdict::Repaired => "a full repair",
            Verdict::Overfit => "overfit, since it passes only the visible checks",
            Verdict::Failed | Verdict::Invalid => "not a full repair",
        };
        let (checks, variants) =
            (count(self.checks.len(), "check"), count(self.variants, "variant"));
        say(format!(
            "{id}: {verdict}. Of {checks} in {variants}: {mended} mended, {broke} broken, {still_failing} still failing"
        ));
        self.hidden.print();
    }

    fn print_checks(&self, heading: &str, change: CheckChange) {
        let mut checks = self.checks.iter().filter(|check| check.change == change).peekable();
        if checks.peek().is_some() {
            say(format!("{heading}:"));
        }
        for ComparedCheck { result, .. } in checks {
            say(match change {
                CheckChange::Mended => format!("  {}", result.location()),
                _ => format!("  {}: {}", result.location(), result.describe_failure()),
            });
        }
    }
}

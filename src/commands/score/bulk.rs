//! `score --predictions`: gives each line of a file a verdict. Verdicts are cached one by one, so
//! that an interrupted run can resume.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cases::CaseIndex;
use super::suite::{CheckSuite, HiddenResults, VisibleResults};
use super::summary::{MechanismScores, Setting, Summary};
use super::{Verdict, table};
use crate::cli::{self, PageFormat};
use crate::console::{self, Progress, notice, say};
use crate::load::predictions::{self, Prediction};
use crate::model::words::{count, thousands};
use crate::model::{CaseId, Digest, Edition, Problem, Problems, Prose, Result};
use crate::site::Site;
use crate::system::store::Store;
use crate::verify::python::Python;
use crate::verify::runner::{Caching, OnLimit, Runner};

/// The most invalid lines that a text report lists.
const MAX_LISTED: usize = 10;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    results: Vec<LineResult>,
    summary: Option<Summary>,
    /// The problems that prevented scoring, if any.
    problems: Vec<Problem>,
}

/// The result for one line of the file.
#[derive(Serialize)]
struct LineResult {
    line: u32,
    id: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    model: String,
    verdict: Verdict,
    reason: Option<String>,
}

/// The verdict on one solution, as it is cached.
#[derive(Clone, Serialize, Deserialize)]
struct Score {
    verdict: Verdict,
    reason: Option<String>,
    /// A fuller reason that shows a hidden check. Members get it in place of `reason`.
    reason_for_members: Option<String>,
    /// Whether a busy machine may be the reason for it. Such a verdict is not cached.
    may_be_timed_out: bool,
}

struct Scorer<'s> {
    cases: &'s CaseIndex,
    python: &'s Python,
    edition: Edition,
    store: Store,
    reused: AtomicUsize,
    progress: Progress,
}

/// The predictions for one mechanism, and any one of its cases.
struct Batch<'p> {
    id: CaseId,
    predictions: Vec<&'p Prediction>,
}

pub fn run(
    site: &Site,
    cases: &CaseIndex,
    python: &Python,
    path: &Path,
    args: &cli::Score,
) -> Result<(), Problems> {
    let predictions = predictions::read(path)?;
    let (batches, mut results) = by_mechanism(&predictions, cases);
    let scorer = Scorer {
        cases,
        python,
        edition: args.edition,
        store: Store::for_this_binary(site.cache().join("scores.db")),
        reused: AtomicUsize::new(0),
        progress: Progress::start("Scoring", (predictions.len() - results.len()) as u64),
    };
    let scored = batches.par_iter().map(|(_, batch)| scorer.score_batch(batch));
    let mut mechanisms = Vec::new();
    for (mechanism, lines) in scored.collect::<Result<Vec<_>>>()? {
        mechanisms.extend(mechanism);
        results.extend(lines);
    }
    let Scorer { reused, progress, .. } = scorer;
    drop(progress);
    if let reused @ 1.. = reused.into_inner() {
        let verdicts = count(reused, "verdict");
        notice(format!("reused {verdicts} from an earlier run"));
    }

    results.sort_by_key(|result| result.line);
    let setting = Setting {
        interpreter: python.name.to_string(),
        dataset_version: cases.dataset_version.clone(),
        all_mechanisms: cases.mechanism_count(),
        ks: &args.k,
    };
    let summary = Summary::new(results.iter().map(|result| result.verdict), &mechanisms, setting);
    match args.format {
        PageFormat::Text => {
            print_invalid(&results);
            table::text(&summary).iter().for_each(say);
        }
        PageFormat::Markdown => table::markdown(&summary).iter().for_each(say),
        PageFormat::Json => {
            let summary = Some(summary);
            console::emit_json(&Report { format: 1, results, summary, problems: Vec::new() });
        }
    }
    Ok(())
}

/// Groups the predictions by family. Also returns a result for each line that names no case.
fn by_mechanism<'p, 'c>(
    predictions: &'p [Prediction],
    cases: &'c CaseIndex,
) -> (BTreeMap<&'c str, Batch<'p>>, Vec<LineResult>) {
    let (mut batches, mut invalid) = (BTreeMap::new(), Vec::new());
    for prediction in predictions {
        let reason = match (prediction.case_id(), &prediction.id, &prediction.solution) {
            (Some(id), ..) => match cases.family(&id) {
                Ok(family) => {
                    let batch =
                        batches.entry(family).or_insert(Batch { id, predictions: Vec::new() });
                    batch.predictions.push(prediction);
                    continue;
                }
                Err(absence) => absence.message.into(),
            },
            (None, None, Err(error)) => error.clone(),
            (None, ..) => "no case has its `id`".into(),
        };
        invalid.push(LineResult::new(prediction, Score::invalid(reason), Edition::Public));
    }
    (batches, invalid)
}

impl Scorer<'_> {
    /// Scores one mechanism's predictions, each model's apart. If the mechanism cannot be run, it gets no row in the
    /// summary, since that is not the candidates' fault.
    fn score_batch(&self, batch: &Batch) -> Result<(Vec<MechanismScores>, Vec<LineResult>)> {
        let prepared = self.cases.mechanism(&batch.id).and_then(|cases| {
            let runner = Runner::new(Some(self.python), Caching::Never);
            Ok((CheckSuite::new(&cases, self.edition, runner)?, cases))
        });
        let (suite, cases) = match prepared {
            Ok(prepared) => prepared,
            Err(problems) => {
                console::report(&problems.0);
                self.progress.advance(batch.predictions.len() as u64);
                let reason = problems.0.first().map_or("", |problem| &problem.message);
                let line = |prediction| {
                    LineResult::new(prediction, Score::invalid(reason.into()), self.edition)
                };
                return Ok((Vec::new(), batch.predictions.iter().copied().map(line).collect()));
            }
        };
        let lines = self.score_lines(&suite, &batch.predictions)?;
        let field =
            |field| cases.first().and_then(|case| case.fields.trimmed(field)).unwrap_or_default();
        let mut by_model = BTreeMap::<_, Vec<_>>::new();
        for line in &lines {
            by_model.entry(line.model.clone()).or_default().push(line.verdict);
        }
        let scores = by_model.into_iter().map(|(model, verdicts)| MechanismScores {
            model,
            family: field(Prose::Family).into(),
            category: field(Prose::Category).into(),
            hidden_checks: suite.hidden_checks().len(),
            lacks_hidden: suite.lacks_hidden,
            domain: suite.domain,
            verdicts,
        });
        Ok((scores.collect(), lines))
    }

    /// Returns a result for each prediction. A solution that several lines give is run once.
    fn score_lines(
        &self,
        suite: &CheckSuite,
        predictions: &[&Prediction],
    ) -> Result<Vec<LineResult>> {
        let key = Digest::key(&(self.python.key, suite.key()));
        let mut by_solution = BTreeMap::<_, Vec<_>>::new();
        for prediction in predictions {
            by_solution.entry(&prediction.solution).or_default().push(*prediction);
        }
        let groups = by_solution.into_par_iter().map(|(solution, predictions)| {
            let scored = match solution {
                Ok(code) => self.cached_score(suite, Digest::key(&(key, code)), code)?,
                Err(error) => Score::invalid(error.clone()),
            };
            self.progress.advance(predictions.len() as u64);
            let line = |prediction| LineResult::new(prediction, scored.clone(), self.edition);
            Ok(predictions.into_iter().map(line).collect::<Vec<_>>())
        });
        Ok(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn cached_score(&self, suite: &CheckSuite, key: Digest, solution: &str) -> Result<Score> {
        if let Some(scored) = self.store.get(key) {
            self.reused.fetch_add(1, Ordering::Relaxed);
            return Ok(scored);
        }
        let scored = score(suite, solution)?;
        if !scored.may_be_timed_out {
            self.store.put(key, &scored);
        }
        Ok(scored)
    }
}

fn score(suite: &CheckSuite, solution: &str) -> Result<Score> {
    let candidate = match suite.code_in(solution) {
        Ok(candidate) => candidate,
        Err(Problem { message, line: Some(line), .. }) => {
            return Ok(Score::invalid(format!("line {line} of its code: {message}")));
        }
        Err(Problem { message, .. }) => return Ok(Score::invalid(message.into())),
    };
    let visible = match suite.run_visible(&candidate, OnLimit::Stop)? {
        VisibleResults::Ran(visible) => visible,
        VisibleResults::Uncompilable(cause) => {
            return Ok(Score::invalid(format!("it does not compile: {cause}")));
        }
    };
    if let Some(failed) = visible.iter().find(|check| !check.passed) {
        let reason = format!("{}: {}", failed.location(), failed.describe_failure());
        let may_be_timed_out = failed.may_be_timed_out;
        return Ok(Score { may_be_timed_out, ..Score::new(Verdict::Failed, Some(reason)) });
    }
    let HiddenResults { hidden, smallest_failure, may_be_timed_out } =
        suite.run_hidden(&candidate)?;
    Ok(match hidden.iter().zip(suite.hidden_checks()).find(|(result, _)| !result.passed) {
        Some((failed, check)) => Score {
            verdict: Verdict::Overfit,
            reason: Some("it fails a hidden check".into()),
            reason_for_members: Some(failed.describe_hidden_failure(check)),
            may_be_timed_out,
        },
        None if smallest_failure.is_some() => {
            Score { may_be_timed_out, ..Score::new(Verdict::Overfit, smallest_failure) }
        }
        None => Score::new(Verdict::Repaired, None),
    })
}

impl Score {
    fn new(verdict: Verdict, reason: Option<String>) -> Self {
        Self { verdict, reason, reason_for_members: None, may_be_timed_out: false }
    }

    fn invalid(reason: String) -> Self {
        Self::new(Verdict::Invalid, Some(reason))
    }
}

impl LineResult {
    fn new(prediction: &Prediction, scored: Score, edition: Edition) -> Self {
        let Score { verdict, reason, reason_for_members, .. } = scored;
        let reason = reason_for_members.filter(|_| edition == Edition::Member).or(reason);
        let Prediction { line, id, model, .. } = prediction;
        Self { line: *line, id: id.clone(), model: model.clone(), verdict, reason }
    }
}

impl Report {
    pub fn unscored(problems: &Problems) -> Self {
        Self { format: 1, results: Vec::new(), summary: None, problems: problems.0.clone() }
    }
}

fn print_invalid(results: &[LineResult]) {
    let mut invalid = results.iter().filter(|result| result.verdict == Verdict::Invalid);
    for LineResult { line, reason, .. } in invalid.by_ref().take(MAX_LISTED) {
        say(format!("Line {line} is invalid: {}", reason.as_deref().unwrap_or_default()));
    }
    if let more @ 1.. = invalid.count() {
        say(format!("So are {} more, which --format json lists", thousands(more)));
    }
}

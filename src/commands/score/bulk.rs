//! `score --predictions`: a verdict for each line. Each is stored as it is reached, so that a run
//! that was interrupted goes on from there.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Verdict;
use super::cases::Cases;
use super::summary::{Mechanism, Summary};
use super::trial::{Beyond, Trial, Tried};
use crate::cli::{self, Format};
use crate::console::{self, Progress};
use crate::load::predictions::{self, Prediction};
use crate::model::words::{count, thousands};
use crate::model::{CaseId, Digest, Edition, Problem, Problems, Prose, Result};
use crate::site::Site;
use crate::system::store::Store;
use crate::verify::python::Python;
use crate::verify::runner::{Caching, OnLimit, Runner};

/// Invalid lines that a text report names.
const LISTED: usize = 10;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    results: Vec<Line>,
    summary: Option<Summary>,
    /// Why nothing was scored.
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Line {
    line: u32,
    id: Option<String>,
    verdict: Verdict,
    reason: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Scored {
    verdict: Verdict,
    reason: Option<String>,
    /// In its place, where that shows a hidden check.
    reason_for_members: Option<String>,
}

struct Scorer<'s> {
    cases: &'s Cases,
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
    cases: &Cases,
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
    let scored = batches.par_iter().map(|(_, batch)| scorer.mechanism(batch));
    let mut mechanisms = Vec::new();
    for (mechanism, lines) in scored.collect::<Result<Vec<_>>>()? {
        mechanisms.extend(mechanism);
        results.extend(lines);
    }
    let Scorer { reused, progress, .. } = scorer;
    drop(progress);
    if let reused @ 1.. = reused.into_inner() {
        console::notice(format!(
            "reused {} that had been reached before",
            count(reused, "verdict")
        ));
    }

    results.sort_by_key(|result| result.line);
    let summary = Summary::new(results.iter().map(|result| result.verdict), &mechanisms, &args.k);
    match args.format {
        Format::Text => {
            print_invalid(&results);
            summary.print();
        }
        Format::Json => {
            console::emit_json(&Report {
                format: 1,
                results,
                summary: Some(summary),
                problems: Vec::new(),
            });
        }
    }
    Ok(())
}

/// By family; and the lines that name no case.
fn by_mechanism<'p, 'c>(
    predictions: &'p [Prediction],
    cases: &'c Cases,
) -> (BTreeMap<&'c str, Batch<'p>>, Vec<Line>) {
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
            (None, None, Err(fault)) => fault.clone(),
            (None, ..) => "its `id` is no case's ID".into(),
        };
        invalid.push(Line::new(prediction, Scored::invalid(reason), Edition::Public));
    }
    (batches, invalid)
}

impl Scorer<'_> {
    /// One that cannot be tried is left out of the summary, since that is no fault of its candidates.
    fn mechanism(&self, batch: &Batch) -> Result<(Option<Mechanism>, Vec<Line>)> {
        let prepared = self.cases.mechanism(&batch.id).and_then(|cases| {
            Ok((Trial::new(&cases, Runner::new(Some(self.python), Caching::Never))?, cases))
        });
        let (trial, cases) = match prepared {
            Ok(prepared) => prepared,
            Err(problems) => {
                console::report(&problems.0);
                self.progress.advance(batch.predictions.len() as u64);
                let reason = problems.0.first().map_or("", |problem| &problem.message);
                let line = |prediction| {
                    Line::new(prediction, Scored::invalid(reason.into()), self.edition)
                };
                return Ok((None, batch.predictions.iter().copied().map(line).collect()));
            }
        };
        let lines = self.lines(&trial, &batch.predictions)?;
        let field =
            |field| cases.first().and_then(|case| case.fields.trimmed(field)).unwrap_or_default();
        let mechanism = Mechanism {
            family: field(Prose::Family).into(),
            category: field(Prose::Category).into(),
            hidden_checks: trial.hidden_checks().len(),
            lacks_hidden: trial.lacks_hidden,
            verdicts: lines.iter().map(|line| line.verdict).collect(),
        };
        Ok((Some(mechanism), lines))
    }

    /// A solution that several lines give is tried once.
    fn lines(&self, trial: &Trial, predictions: &[&Prediction]) -> Result<Vec<Line>> {
        let key = Digest::key(&(self.python.key, trial.key()));
        let mut by_solution = BTreeMap::<_, Vec<_>>::new();
        for prediction in predictions {
            by_solution.entry(&prediction.solution).or_default().push(*prediction);
        }
        let alike = by_solution.into_par_iter().map(|(solution, predictions)| {
            let scored = match solution {
                Ok(code) => self.recall_or_score(trial, Digest::key(&(key, code)), code)?,
                Err(fault) => Scored::invalid(fault.clone()),
            };
            self.progress.advance(predictions.len() as u64);
            let line = |prediction| Line::new(prediction, scored.clone(), self.edition);
            Ok(predictions.into_iter().map(line).collect::<Vec<_>>())
        });
        Ok(alike.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn recall_or_score(&self, trial: &Trial, key: Digest, solution: &str) -> Result<Scored> {
        if let Some(scored) = self.store.get(key) {
            self.reused.fetch_add(1, Ordering::Relaxed);
            return Ok(scored);
        }
        let scored = score(trial, solution)?;
        self.store.put(key, &scored);
        Ok(scored)
    }
}

fn score(trial: &Trial, solution: &str) -> Result<Scored> {
    let candidate = match predictions::code(solution) {
        Ok(candidate) => candidate,
        Err(Problem { message, line: Some(line), .. }) => {
            return Ok(Scored::invalid(format!("line {line} of its code: {message}")));
        }
        Err(Problem { message, .. }) => return Ok(Scored::invalid(message.into())),
    };
    let visible = match trial.visible(&candidate, OnLimit::Stop)? {
        Tried::Judged(visible) => visible,
        Tried::Uncompilable(cause) => {
            return Ok(Scored::invalid(format!("it does not compile: {cause}")));
        }
    };
    if let Some(failed) = visible.iter().find(|check| !check.passed) {
        let reason = Some(format!("{}: {}", failed.place(), failed.shortfall()));
        return Ok(Scored { verdict: Verdict::Failed, reason, reason_for_members: None });
    }
    let Beyond { hidden, smallest_failure } = trial.beyond(&candidate)?;
    Ok(match hidden.iter().zip(trial.hidden_checks()).find(|(judged, _)| !judged.passed) {
        Some((failed, check)) => Scored {
            verdict: Verdict::Overfit,
            reason: Some("it fails a hidden check".into()),
            reason_for_members: Some(failed.hidden_shortfall(check)),
        },
        None => Scored {
            verdict: if smallest_failure.is_some() { Verdict::Overfit } else { Verdict::Repaired },
            reason: smallest_failure,
            reason_for_members: None,
        },
    })
}

impl Scored {
    fn invalid(reason: String) -> Self {
        Self { verdict: Verdict::Invalid, reason: Some(reason), reason_for_members: None }
    }
}

impl Line {
    fn new(prediction: &Prediction, scored: Scored, edition: Edition) -> Self {
        let Scored { verdict, reason, reason_for_members } = scored;
        let reason = reason_for_members.filter(|_| edition == Edition::Member).or(reason);
        Self { line: prediction.line, id: prediction.id.clone(), verdict, reason }
    }
}

impl Report {
    pub fn unscored(problems: &Problems) -> Self {
        Self { format: 1, results: Vec::new(), summary: None, problems: problems.0.clone() }
    }
}

fn print_invalid(results: &[Line]) {
    let mut invalid = results.iter().filter(|result| result.verdict == Verdict::Invalid);
    for Line { line, reason, .. } in invalid.by_ref().take(LISTED) {
        console::say(format!("Line {line} is invalid: {}", reason.as_deref().unwrap_or_default()));
    }
    if let more @ 1.. = invalid.count() {
        console::say(format!("So are {} more, which --format json lists", thousands(more)));
    }
}

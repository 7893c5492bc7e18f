//! Reads the cases of a dataset that `export` wrote.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::case::case;
use super::records::{self, RawRecord, ReadFailure};
use crate::model::value::json;
use crate::model::{
    Case, CaseId, DatasetSplit, Kind, Problem, Problems, Result, Source, Span, names,
};
use crate::site::Limits;
use crate::system::files;

/// One case's ID and family, and its position in the dataset.
pub struct Row {
    pub id: CaseId,
    /// The family, normalised so that names that look alike are equal.
    pub family: String,
    shard: Arc<Source>,
    span: Span,
}

#[derive(Deserialize)]
struct RowKey {
    id: String,
    family: String,
}

pub fn is_dataset(folder: &Path) -> bool {
    DatasetSplit::ALL.iter().any(|split| folder.join(split.name()).is_dir())
}

/// Lists a dataset's rows, without parsing their records.
pub fn rows(folder: &Path) -> Result<Vec<Row>, Problems> {
    if !is_dataset(folder) {
        let message = "this is not a dataset: it has no train, validation or test folder";
        let problem = Problem::error(Kind::Usage, message).file(folder);
        return Err(problem.remedy("name the folder that `casebook export` wrote").into());
    }
    // The site that it came from may have allowed larger records than usual.
    let limits = Limits { record_mb: 1024, ..Limits::default() };
    let (mut rows, mut problems) = (Vec::new(), Problems::default());
    for split in DatasetSplit::ALL {
        let paths = files::walk(&folder.join(split.name()), &mut problems);
        for path in paths.into_iter().filter(|path| files::has_extension(path, "jsonl")) {
            let shard = Arc::new(Source::Lines(path));
            let read = records::read(&shard, &limits, &|raw| row(raw, &shard));
            rows.extend(read.into_iter().filter_map(|row| problems.keep(row)));
        }
    }
    problems.or(rows)
}

fn row(raw: Result<RawRecord, ReadFailure>, shard: &Arc<Source>) -> Result<Row, Problems> {
    let RawRecord { span, bytes } =
        raw.map_err(|failure| failure.problems.map(|problem| problem.file(shard.path())))?;
    let RowKey { id, family } = serde_json::from_slice(bytes).map_err(|_| damaged(shard, span))?;
    let id = CaseId::parse(&id).map_err(|_| damaged(shard, span))?;
    Ok(Row { id, family: names::fold_lookalikes(&family), shard: shard.clone(), span })
}

fn damaged(shard: &Source, span: Span) -> Problem {
    Problem::error(Kind::Shape, "this is not a line of a Casebook dataset")
        .offset_line(span.line)
        .file(shard.path())
        .remedy("check the files against SHA256SUMS, or export again")
}

impl Row {
    pub fn case(&self) -> Result<Case, Problems> {
        let path = self.shard.path();
        let line = records::read_span(path, self.span)
            .map_err(|error| Problem::io("read", path, &error))?;
        let record = json::parse(&line)
            .ok()
            .and_then(|line| json::parse(line.text("record")?.as_bytes()).ok());
        let record = record.ok_or_else(|| damaged(&self.shard, self.span))?;
        case(record, &mut Default::default()).map_err(|problems| {
            problems.map(|problem| problem.offset_line(self.span.line).file(path))
        })
    }
}

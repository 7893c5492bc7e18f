//! Following the saves to a large `.jsonl`: a glance at once, and then a reading of all of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Archive;
use super::examine::Examiner;
use super::glance::{Edit, Glance};
use super::index::Indexed;
use super::reader::Reader;
use super::survey::Survey;
use crate::console::Reporting;
use crate::load;
use crate::model::{Entry, Source, Span};

/// A smaller file is read in a few milliseconds.
const LARGE_BYTES: u64 = 16 << 20;

/// All that it takes to read a file again, while the archive goes on answering.
pub struct Rereading {
    path: PathBuf,
    examiner: Examiner,
    earlier: Vec<Arc<Entry>>,
}

pub struct Reread(Indexed);

#[derive(Clone, Copy, PartialEq)]
pub enum Glanced {
    EditTakenIn,
    /// The archive still has the file as it was.
    EditUnknown,
}

impl Archive {
    /// Whether [`Self::update`] would keep an author waiting.
    pub fn is_large(&self, path: &Path) -> bool {
        let is_large = |indexed: &Indexed| {
            matches!(*indexed.source, Source::Lines(_)) && indexed.bytes > LARGE_BYTES
        };
        self.index.get(path).is_some_and(is_large) && path.is_file()
    }

    /// Takes in an edit to a large file, if it can be found quickly. `watched` are the records that
    /// are likeliest to have changed.
    pub fn glance_at(&mut self, path: &Path, watched: &[Entry]) -> Glanced {
        let before = self.index.get(path);
        match before.and_then(|before| edited(before, watched, &self.examiner)) {
            Some(after) => {
                self.replace(after);
                Glanced::EditTakenIn
            }
            None => Glanced::EditUnknown,
        }
    }

    pub fn rereading(&self, path: &Path) -> Rereading {
        Rereading {
            path: path.into(),
            examiner: self.examiner.clone(),
            earlier: self.index.entries_under(path).cloned().collect(),
        }
    }

    /// The file and the config must be as when it began. Returns whether it held any news.
    pub fn adopt(&mut self, Reread(indexed): Reread) -> bool {
        let is_known = |(old, new): (&Arc<Entry>, &Arc<Entry>)| {
            old.span == new.span && Arc::ptr_eq(&old.finding, &new.finding)
        };
        let has_no_news = self.index.get(indexed.source.path()).is_some_and(|known| {
            (known.bytes, known.entries.len()) == (indexed.bytes, indexed.entries.len())
                && known.entries.iter().zip(&indexed.entries).all(is_known)
        });
        if !has_no_news {
            self.replace(indexed);
        }
        !has_no_news
    }

    fn replace(&mut self, indexed: Indexed) {
        let source = indexed.source.clone();
        self.change(source.path(), |index, _| index.extend([indexed]));
    }
}

impl Rereading {
    /// Nothing if the file is gone.
    pub fn run(self) -> Option<Reread> {
        let mut found = Survey::take(&self.path).found.into_iter();
        let found = found.find(|found| found.source.path() == self.path)?;
        let progress = Reporting::Silent.start("Reading", found.bytes);
        Some(Reread(Reader::new(&self.examiner, self.earlier.iter(), progress).read(found)))
    }
}

fn edited(before: &Indexed, watched: &[Entry], examiner: &Examiner) -> Option<Indexed> {
    let Indexed { source, entries, .. } = before;
    let spans: Vec<_> = entries.iter().map(|entry| entry.span).collect();
    let glance = Glance {
        spans: &spans,
        old_length: before.bytes,
        new_length: source.path().metadata().ok()?.len(),
        is_at: &|at, offset| load::is_at(&entries[at], offset),
    };
    let position = |entry: &Entry| spans.binary_search_by_key(&entry.span.line, |at| at.line).ok();
    let suspects = watched.iter().filter(|entry| entry.source == *source).filter_map(position);
    let Edit { replaced, stretch } = glance.edit(&Vec::from_iter(suspects))?;

    let progress = Reporting::Silent.start("Reading", stretch.length);
    let reader = Reader::new(examiner, entries[replaced.clone()].iter(), progress);
    let read = load::read_stretch(source.path(), stretch, &|raw| reader.entry(raw, source)).ok()?;

    // What follows has moved as far as the stretch's last record has.
    let moved = |entry: &Arc<Entry>| {
        let (old_last, new_last) = (spans[..replaced.end].last()?, read.last()?.span);
        let line = entry.span.line.checked_sub(old_last.line)?.checked_add(new_last.line)?;
        let span = Span { offset: glance.moved(entry.span.offset)?, line, ..entry.span };
        Some(Arc::new(Entry { span, ..Entry::clone(entry) }))
    };
    let later: Vec<_> = entries[replaced.end..].iter().map(moved).collect::<Option<_>>()?;
    Some(Indexed {
        source: source.clone(),
        stamps: None,
        bytes: glance.new_length,
        entries: [&entries[..replaced.start], &read, &later].concat(),
    })
}

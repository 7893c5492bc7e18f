//! Publishing file by file, to a place that has no transactions.

use std::time::{Duration, Instant};

use super::{Destination, Difference, Remote, Upload};
use crate::console::Progress;
use crate::model::{Result, Route};

const BATCH: usize = 500;
/// How much work an interruption can cost.
const CHECKPOINT: Duration = Duration::from_secs(60);

/// Each write must replace a file whole, or not at all.
pub trait Store {
    fn inspect(&mut self) -> Result<Remote>;
    /// Before the first write.
    fn prepare(&mut self, _: &Difference) -> Result<()> {
        Ok(())
    }
    fn put_receipt(&self, bytes: Vec<u8>) -> Result<()>;
    fn put(&self, uploads: &[&Upload], progress: &Progress) -> Result<()>;
    /// A file that is gone already is no error.
    fn delete(&self, paths: &[&str]) -> Result<()>;
}

pub struct Transfer<S>(pub S);

impl<S: Store> Destination for Transfer<S> {
    fn inspect(&mut self) -> Result<Remote> {
        self.0.inspect()
    }

    /// The receipt claims a path before it is written and lets go only once it is deleted, so
    /// whenever this stops, the next publish knows every file that is ours.
    fn apply(&mut self, difference: &Difference) -> Result<()> {
        let store = &mut self.0;
        store.prepare(difference)?;
        if difference.is_empty() {
            return Ok(());
        }
        let mut pending = difference.pending_receipt();
        store.put_receipt(pending.to_bytes())?;
        store.delete(&difference.in_the_way)?;
        let progress = Progress::start("Uploading", difference.to_send().count() as u64);
        let mut saved = Instant::now();
        for batch in difference.waves().iter().flat_map(|wave| wave.chunks(BATCH)) {
            if let Err(problem) = store.put(batch, &progress) {
                return Err(
                    problem.remedy("the old files are still served; publish again to finish")
                );
            }
            pending.files.extend(batch.iter().map(|upload| (upload.path, upload.delivery)));
            if saved.elapsed() > CHECKPOINT {
                store.put_receipt(pending.to_bytes())?;
                saved = Instant::now();
            }
        }
        // Pages first, so that none is left without its assets.
        let (pages, rest): (Vec<_>, Vec<_>) =
            difference.removed_last().partition(|path| Route::in_site(path).is_html());
        store.delete(&pages).and_then(|()| store.delete(&rest))?;
        store.put_receipt(difference.final_receipt().to_bytes())
    }
}

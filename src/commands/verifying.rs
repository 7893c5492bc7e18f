//! Running programs can take an hour, so what is wrong without them is told first.

use crate::archive::{Archive, View, leaks};
use crate::console;
use crate::model::{Edition, Problem, Problems};
use crate::site::Site;

#[derive(Clone, Copy, PartialEq)]
pub enum OnLoadErrors {
    /// The command is going to fail, whatever its programs do.
    Stop,
    GoOn,
}

/// Reports the errors that are known before any program runs, and tells whether to go on and verify.
pub fn may_verify(archive: &mut Archive, edition: Edition, on_load_errors: OnLoadErrors) -> bool {
    if !archive.has_programs_to_run() {
        return true;
    }
    let errors = archive.view(edition).errors;
    console::report(&errors);
    let must_stop = !errors.is_empty() && on_load_errors == OnLoadErrors::Stop;
    if must_stop {
        console::notice("no program was run; `casebook check` runs them in spite of this");
    }
    !must_stop
}

pub fn verify(archive: &mut Archive, edition: Edition, on_load_errors: OnLoadErrors) {
    if may_verify(archive, edition, on_load_errors) {
        archive.verify();
    }
}

/// Returns the errors, and tells of the files that could not be opened.
pub fn scan_site_files(site: &Site, archive: &Archive, public: &View) -> Problems {
    let found = leaks::scan_site_files(site, &public.catalog, &archive.secrets());
    let (errors, warnings): (Vec<_>, Vec<_>) = found.into_iter().partition(Problem::is_error);
    console::report(&warnings);
    errors.into()
}

//! Verification steps that commands share. Running programs can take an hour, so the errors that
//! are known without them are reported first.

use crate::archive::{Archive, View, leaks};
use crate::console;
use crate::model::{Edition, Problem, Problems};
use crate::site::Site;

/// Whether to run programs when some records have errors already.
#[derive(Clone, Copy, PartialEq)]
pub enum OnLoadErrors {
    /// Run none, since the command will fail anyway.
    Stop,
    Continue,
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
        console::notice("no program was run; `casebook check` runs them despite these errors");
    }
    !must_stop
}

/// Verifies the archive, if [`may_verify`] allows it.
pub fn verify(archive: &mut Archive, edition: Edition, on_load_errors: OnLoadErrors) {
    if may_verify(archive, edition, on_load_errors) {
        archive.verify();
    }
}

/// Searches the site's own files for leaks. Returns the errors, and prints the warnings, which are
/// about files that could not be opened.
pub fn scan_site_files(site: &Site, archive: &Archive, public: &View) -> Problems {
    let found = leaks::scan_site_files(site, &public.catalog, &archive.secrets());
    let (errors, warnings): (Vec<_>, Vec<_>) = found.into_iter().partition(Problem::is_error);
    console::report(&warnings);
    errors.into()
}

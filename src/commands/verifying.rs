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

pub fn verify(archive: &mut Archive, edition: Edition, on_load_errors: OnLoadErrors) {
    if archive.has_pending() {
        let errors = archive.view(edition).errors;
        console::report(&errors);
        if !errors.is_empty() && on_load_errors == OnLoadErrors::Stop {
            return console::notice(
                "no program was run; `casebook check` runs them in spite of this",
            );
        }
    }
    archive.verify();
}

/// Returns the errors, and tells of the files that could not be opened.
pub fn scan_site_files(site: &Site, archive: &Archive, public: &View) -> Problems {
    let found = leaks::scan_site_files(site, &public.catalog, &archive.secrets());
    let (errors, warnings): (Vec<_>, Vec<_>) = found.into_iter().partition(Problem::is_error);
    console::report(&warnings);
    errors.into()
}

//! Running programs can take an hour, so what is wrong without them is told first.

use crate::archive::Archive;
use crate::console;
use crate::model::Edition;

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

//! `casebook check`: the first pass alone.

use super::tally::Tally;
use crate::cli;
use crate::console;
use crate::edition::{Catalog, Edition};
use crate::problem::{Problems, count};
use crate::site::Site;
use crate::survey::Survey;

pub fn run(site: &Site, _: &cli::Check) -> Result<(), Problems> {
    let survey = Survey::take(site);
    let catalog = Catalog::of(&survey.entries, Edition::Member);
    console::warnings(&[survey.warnings(), catalog.warnings].concat());
    console::say(format!("Checked {}", count(survey.entries.len(), "case")));
    console::say(Tally::of(&survey.entries).line());
    Problems([survey.problems(), catalog.problems].concat()).or(())
}

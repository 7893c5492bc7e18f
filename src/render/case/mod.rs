//! Renders a case's three files: its page, its record and its bundle.

mod bundle;
mod cells;
mod diff;
mod errors;
pub mod example;
mod folds;
mod grid;
mod hidden;
mod highlight;
mod marks;
mod practice;
mod source;
mod source_views;
mod stages;

pub use bundle::{Packing, RERUN_SCRIPT};
pub use cells::{label as label_html, plain as value_html};
pub use highlight::Highlighted;
pub use source_views::SourceViews;

use serde::Serialize;
use serde_json::json;

use super::listing::{self, Link};
use super::{Page, Renderer, markdown};
use crate::archive::View;
use crate::edition::{Listing, Published, WithdrawalNotice};
use crate::load;
use crate::model::words::clip;
use crate::model::{CaseFile, Credit, Digest, File, Prose, Result, Route, Witness};
use crate::system::files;

/// The record's plain-text fields that a page shows.
const SHOWN_PROSE: [Prose; 9] = [
    Prose::Title,
    Prose::Category,
    Prose::Abstract,
    Prose::RootCause,
    Prose::Repair,
    Prose::FailedApproach,
    Prose::Contract,
    Prose::Relevance,
    Prose::Limitations,
];

/// All that a case's page takes from other cases.
#[derive(Hash, Serialize)]
struct Neighbours<'c> {
    siblings: Vec<Link<'c>>,
    related: Vec<Link<'c>>,
    /// The mechanisms before and after this one, in ID order.
    previous: Option<Link<'c>>,
    next: Option<Link<'c>>,
}

impl<'c> Neighbours<'c> {
    fn new(listing: &Listing<'c>) -> Self {
        Self {
            siblings: listing.siblings().map(Link::to_variant).collect(),
            related: listing.related().map(Link::to_mechanism).collect(),
            previous: listing.previous_mechanism().map(Link::to_mechanism),
            next: listing.next_mechanism().map(Link::to_mechanism),
        }
    }
}

/// The `withdrawn` variable of `withdrawn.html`.
#[derive(Hash, Serialize)]
pub struct NoticeView<'c> {
    id: &'c str,
    reason: &'c str,
    survivors: Vec<Link<'c>>,
}

impl<'c> NoticeView<'c> {
    pub fn new(notice: &WithdrawalNotice<'c>) -> Self {
        Self {
            id: notice.withdrawal.id.as_str(),
            reason: &notice.withdrawal.reason,
            survivors: notice.remaining_variants().map(Link::with_own_title).collect(),
        }
    }
}

/// The `case` variable of `case.html`.
#[derive(Serialize)]
struct CaseView<'c> {
    id: &'c str,
    /// The prose fields by key, with `None` for an absent one.
    text: std::collections::BTreeMap<&'static str, Option<&'c str>>,
    /// The path of the category page that lists the case.
    category_path: String,
    for_members: bool,
    /// The badge: the weakest stage's strength or, in a preview, `unsound`.
    strength: &'static str,
    /// Absent if the mechanism has only this one.
    variant: Option<i64>,
    /// The function that fixtures are passed to, if the runner calls it.
    entry: Option<&'c str>,
    has_attempt: bool,
    has_repair: bool,
    credit: CreditView<'c>,
    checks: usize,
    json: Option<String>,
    zip: Option<String>,
    notes_html: Option<String>,
    corrections: Vec<CorrectionView<'c>>,
    grid: grid::Grid,
    stages: Vec<stages::StageView>,
    hidden: Option<hidden::HiddenView>,
    repair_withheld: bool,
    /// Why the repair is withheld.
    marker_note: Option<&'c str>,
    /// Whether an invitation link opens more of this page.
    sealed: bool,
    sign_in_url: Option<String>,
    solver: Option<&'static str>,
    interpreter: Option<&'c str>,
    recording: Option<RecordingView<'c>>,
    license: Option<&'c str>,
    neighbours: Neighbours<'c>,
    /// Absent in a site without practice.
    practice: Option<practice::PracticeView>,
    json_ld: String,
}

#[derive(Serialize)]
struct CreditView<'c> {
    source: Option<&'c str>,
    /// The link's text: the URL without its scheme, cut short if it is long.
    source_text: Option<String>,
    authors: &'c [String],
    tags: &'c [String],
    license_text: Option<&'c str>,
}

impl<'c> CreditView<'c> {
    const LINK_LENGTH: usize = 60;

    fn new(Credit { source, authors, tags, license_text }: &'c Credit) -> Self {
        let source = source.as_deref();
        let address = source.and_then(|url| url.split_once("://")).map(|(_, address)| address);
        let source_text = address.map(|address| clip(address, Self::LINK_LENGTH));
        Self { source, source_text, authors, tags, license_text: license_text.as_deref() }
    }
}

#[derive(Serialize)]
struct CorrectionView<'c> {
    date: String,
    note: &'c str,
}

#[derive(Serialize)]
struct RecordingView<'c> {
    by: Option<String>,
    at: Option<&'c str>,
}

impl Renderer {
    /// Returns a key that changes whenever any file of these cases of one mechanism would.
    pub(super) fn cases_key(&self, cases: &[Listing], view: &View) -> Option<Digest> {
        let mut own = Vec::with_capacity(cases.len());
        for case in cases {
            let locations =
                (listing::category_page_of(case).path(), case.notes_owner().id.as_str());
            own.push((view.case_key(case)?, case.entry().source.is_authored(), locations));
        }
        // Each case's neighbours lie between those of the first and of the last.
        let ends = [cases.first()?, cases.last()?].map(Neighbours::new);
        let within: Vec<_> = cases.iter().copied().map(Link::to_variant).collect();
        let for_practice =
            cases.first()?.has_more_variants_than_siblings() && self.practice.is_some();
        Some(Digest::key(&(self.key, own, ends, within, for_practice)))
    }

    /// Tells whether the site publishes this kind of file for its cases.
    pub(super) fn offers(&self, file: CaseFile) -> bool {
        match file {
            CaseFile::Page => true,
            CaseFile::Json => self.site.config.downloads.json,
            CaseFile::Bundle => self.site.config.downloads.zip,
        }
    }

    /// Renders the page that stands in for a withdrawn case.
    pub(super) fn notice(&self, notice: &WithdrawalNotice) -> Result<File> {
        let (id, view) = (&notice.withdrawal.id, NoticeView::new(notice));
        let page = Page::new(Route::case_page(id), "withdrawn.html", "withdrawn", &view);
        self.page(page.with_heading(&format!("{id} is withdrawn")))
    }

    pub(super) fn case_files(
        &self,
        listing: &Listing,
        case: &Published,
        is_sound: bool,
        packing: Packing,
        sources: &mut SourceViews,
    ) -> Result<Vec<File>> {
        let mut json = Vec::with_capacity(32 << 10);
        case.write_json(&mut json);
        json.push(b'\n');
        let download = |file, bytes| File { route: Route::Case(case.id.clone(), file), bytes };
        let page = self.case_page(listing, case, is_sound, sources);
        let mut files = vec![page.map_err(|problem| problem.case(case.id.as_str()))?];
        if self.offers(CaseFile::Bundle) {
            let zip = bundle::zip(case, &json, &self.site.config.programs, packing)?;
            files.push(download(CaseFile::Bundle, zip));
        }
        if self.offers(CaseFile::Json) {
            files.push(download(CaseFile::Json, json));
        }
        Ok(files)
    }

    fn case_page(
        &self,
        listing: &Listing,
        case: &Published,
        is_sound: bool,
        sources: &mut SourceViews,
    ) -> Result<File> {
        let (route, fields) = (Route::case_page(&case.id), &case.fields);
        let provenance = &fields.provenance;
        let seen_by = |witness| case.stages.iter().find_map(|stage| stage.evidence.run_by(witness));
        let download = |file: CaseFile| {
            self.offers(file).then(|| format!("{}.{}", case.id.lower(), file.extension()))
        };
        let prose = SHOWN_PROSE.into_iter().map(|field| (field.key(), fields.text(field)));
        let notes = fields.text(Prose::Notes);
        let runner = case.stages.broken.implementation.runner.as_ref();
        let stages = stages::stages(case, sources);
        let changed_by = stages.first().map_or(&[][..], |failure| &failure.changed_by);
        let practice = self.practice.as_ref().map(|runtime| {
            practice::practice(listing, case, &runtime.manifest, changed_by, sources)
        });
        let view = CaseView {
            id: case.id.as_str(),
            text: prose.chain([("sha256", fields.case_digest.as_deref())]).collect(),
            category_path: listing::category_page_of(listing).path(),
            for_members: case.for_members,
            strength: if is_sound { case.strength().name() } else { "unsound" },
            variant: fields.variant.filter(|_| !fields.is_only_variant),
            entry: runner.and(case.called_entry()),
            has_attempt: case.stages.attempt.is_some(),
            has_repair: case.stages.fixed.is_some(),
            credit: CreditView::new(&fields.credit),
            checks: case.checks(),
            json: download(CaseFile::Json),
            zip: download(CaseFile::Bundle),
            notes_html: notes.map(|notes| markdown::notes(notes, listing).html),
            corrections: (fields.corrections.iter())
                .map(|correction| CorrectionView {
                    date: correction.day().to_string(),
                    note: &correction.note,
                })
                .collect(),
            grid: grid::grid(case),
            stages,
            practice,
            hidden: hidden::hidden(case),
            repair_withheld: case.repair_withheld,
            marker_note: listing.marker().and_then(|marker| marker.note.as_deref()),
            sealed: self.sealed_route(listing).is_some(),
            sign_in_url: self.sign_in_url(&route),
            solver: case.solver.filter(|_| seen_by(Witness::Solver).is_some()),
            interpreter: seen_by(Witness::Program).and_then(|run| run.by.as_deref()),
            recording: seen_by(Witness::Recorded).map(|run| match &run.by {
                Some(by) => RecordingView { by: Some(by.to_string()), at: None },
                None => RecordingView {
                    by: provenance.python.as_ref().map(|version| format!("Python {version}")),
                    at: provenance.generated_at.as_deref(),
                },
            }),
            license: provenance.license.as_deref(),
            neighbours: Neighbours::new(listing),
            json_ld: json_ld(case),
        };
        self.page(Page {
            heading: Some(&format!("{}: {}", case.id, listing.title())),
            summary: listing.lead(),
            sealed: self.sealed_route(listing),
            ..Page::new(route, "case.html", "case", &view)
        })
    }
}

/// Reads the images that `links` in the case's notes lead to.
pub fn images(listing: &Listing, links: &[String]) -> Result<Vec<File>> {
    let read = |image: files::WalkedFile| {
        let bytes = files::read(&image.path, load::images::LIMIT_MB)?;
        Ok(File { route: Route::Image(listing.id.clone(), image.name), bytes })
    };
    load::images::in_notes(&listing.entry().source, links).into_iter().map(read).collect()
}

/// Returns schema.org markup, which tells a search engine that withholding is not cloaking.
fn json_ld(case: &Published) -> String {
    let mut data = json!({
        "@context": "https://schema.org",
        "@type": "TechArticle",
        "identifier": case.id.as_str(),
        "headline": case.fields.text(Prose::Title),
        "isAccessibleForFree": !case.repair_withheld && !case.for_members,
    });
    if case.repair_withheld {
        data["hasPart"] = json!({ "@type": "WebPageElement", "isAccessibleForFree": false, "cssSelector": ".member-only" });
    }
    // Inside a script element only `<` can end the text early.
    data.to_string().replace('<', "\\u003c")
}

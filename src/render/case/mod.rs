//! A case's three files: its page, its record and its bundle.

mod bundle;
mod cells;
mod diff;
mod highlight;
mod stages;

use serde::Serialize;
use serde_json::json;

use super::listing::Link;
use super::{Head, Renderer, markdown, paths};
use crate::digest::Digest;
use crate::edition::{Listing, Published, slug};
use crate::load::CaseId;
use crate::output::File;
use crate::problem::Result;
use crate::value::{Value, json};
use crate::verify::{Strength, Verifier, Witness};

/// The record's plain-text fields that a page shows.
const PROSE: [&str; 10] = [
    "title",
    "category",
    "abstract",
    "root_cause",
    "repair",
    "failed_approach",
    "contract",
    "relevance",
    "limitations",
    "sha256",
];

/// All that a case's page takes from other cases.
#[derive(Serialize)]
struct Neighbours<'c> {
    siblings: Vec<Link<'c>>,
    related: Vec<Link<'c>>,
}

impl<'c> Neighbours<'c> {
    fn of(listing: &Listing<'c>) -> Self {
        Self {
            siblings: listing.siblings().map(Link::to_variant).collect(),
            related: listing.related().map(Link::to_mechanism).collect(),
        }
    }
}

#[derive(Serialize)]
struct CaseView<'c> {
    id: &'c str,
    /// Absent fields are none.
    text: std::collections::BTreeMap<&'static str, Option<&'c str>>,
    category_path: String,
    for_members: bool,
    strength: Strength,
    variant: Option<i64>,
    checks: usize,
    json: Option<String>,
    zip: Option<String>,
    notes_html: Option<String>,
    grid: stages::Grid,
    stages: Vec<stages::StageView>,
    repair_withheld: bool,
    sign_in_url: Option<String>,
    solver: Option<&'static str>,
    interpreter: Option<&'c str>,
    recording: Option<Recording<'c>>,
    license: Option<&'c str>,
    neighbours: Neighbours<'c>,
    json_ld: String,
}

#[derive(Serialize)]
struct Recording<'c> {
    by: Option<String>,
    at: Option<&'c str>,
}

impl Renderer {
    /// Changes whenever any of the case's files would.
    pub fn case_key(&self, listing: &Listing, verifier: &Verifier) -> Option<Digest> {
        Some(Digest::key(&(self.key, listing.key(verifier)?, Neighbours::of(listing))))
    }

    /// Whether cases have a download with this extension.
    pub(super) fn offers(&self, extension: &str) -> bool {
        (extension == "json" && self.downloads.json) || (extension == "zip" && self.downloads.zip)
    }

    /// All that stays of a withdrawn case.
    pub fn notice(&self, id: &CaseId, reason: &str) -> Result<Vec<File>> {
        let (path, heading) = (paths::case(id, "html"), format!("{id} is withdrawn"));
        let head = Head { path: &path, heading: Some(&heading), summary: None };
        let bytes = self.page(
            "withdrawn.html",
            head,
            ("withdrawn", &json!({ "id": id, "reason": reason })),
        )?;
        Ok(vec![File { path, bytes }])
    }

    pub fn case_files(&self, listing: &Listing, case: &Published) -> Result<Vec<File>> {
        let file = |extension, bytes| File { path: paths::case(&case.id, extension), bytes };
        let mut record = Vec::with_capacity(32 << 10);
        json::write(&case.record, &mut record);
        record.push(b'\n');
        let mut files = vec![file("html", self.case_page(listing, case)?)];
        if self.downloads.zip {
            files.push(file("zip", bundle::zip(case, &record)?));
        }
        files.extend(self.downloads.json.then(|| file("json", record)));
        Ok(files)
    }

    fn case_page(&self, listing: &Listing, case: &Published) -> Result<Vec<u8>> {
        let path = paths::case(&case.id, "html");
        let provenance = |field| case.provenance(field);
        let seen_by = |witness| case.stages.iter().find_map(|stage| stage.evidence.of(witness));
        let download =
            |extension| self.offers(extension).then(|| format!("{}.{extension}", case.id.lower()));
        let view = CaseView {
            id: case.id.as_str(),
            text: PROSE.into_iter().map(|field| (field, case.text(field))).collect(),
            category_path: paths::category(&slug(listing.category()), 0),
            for_members: case.for_members,
            strength: case.strength(),
            variant: case.record.get("variant").and_then(Value::as_int),
            checks: case.checks(),
            json: download("json"),
            zip: download("zip"),
            notes_html: case
                .text("notes_markdown")
                .map(|notes| markdown::render(notes, &path, 2).html),
            grid: stages::grid(case),
            stages: stages::stages(case),
            repair_withheld: case.repair_withheld,
            sign_in_url: self.sign_in_url.as_ref().map(|url| url.for_case(case.id.as_str(), &path)),
            solver: case
                .solver
                .filter(|_| seen_by(Witness::Solver).is_some())
                .map(|solver| solver.name),
            interpreter: seen_by(Witness::Program).and_then(|run| run.by.as_deref()),
            recording: seen_by(Witness::Recorded).map(|run| match &run.by {
                Some(by) => Recording { by: Some(by.to_string()), at: None },
                None => Recording {
                    by: provenance("python").map(|version| format!("Python {version}")),
                    at: provenance("generated_at"),
                },
            }),
            license: provenance("license"),
            neighbours: Neighbours::of(listing),
            json_ld: json_ld(case),
        };
        let heading = format!("{}: {}", case.id, listing.title());
        self.page(
            "case.html",
            Head { path: &path, heading: Some(&heading), summary: listing.lead() },
            ("case", &view),
        )
    }
}

/// schema.org markup, which tells a search engine that the marker is no cloaking.
fn json_ld(case: &Published) -> String {
    let mut data = json!({
        "@context": "https://schema.org",
        "@type": "TechArticle",
        "identifier": case.id.as_str(),
        "headline": case.text("title"),
        "isAccessibleForFree": !case.repair_withheld && !case.for_members,
    });
    if case.repair_withheld {
        data["hasPart"] = json!({ "@type": "WebPageElement", "isAccessibleForFree": false, "cssSelector": ".member-only" });
    }
    // Inside a script element only `<` can end the text early.
    data.to_string().replace('<', "\\u003c")
}

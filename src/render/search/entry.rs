//! An entry of the search index: the words of one mechanism, or of one Markdown page.

use std::collections::HashSet;

use serde::Serialize;

use crate::archive::View;
use crate::edition::{Listing, Repair, Searchable};
use crate::load::markdown::plain_text;
use crate::model::words::clip;
use crate::model::{Digest, Module, Prose, Result, Route, Stage};
use crate::render::case::Highlighted;
use crate::render::pages::MarkdownPage;

/// How many characters are indexed of a field or of a stage's names, and of notes or a page.
const FIELD_LENGTH: usize = 4000;
const MARKDOWN_LENGTH: usize = 50_000;

pub struct SearchEntry {
    /// The entry's name in the index: a mechanism's first ID, or for a page `:` and a digest.
    pub name: String,
    pub path: String,
    pub title: String,
    pub categories: Vec<String>,
    /// `None` for a Markdown page.
    pub repair: Option<Repair>,
    pub sections: Vec<Section>,
}

/// A stretch of an entry's words that comes from one place.
pub struct Section {
    pub field: Field,
    /// What a result calls the place.
    pub label: &'static str,
    /// The ID of the variant that has the words, in lower case, unless that is the first one.
    pub variant: Option<String>,
    /// The words, with one space between them.
    pub words: String,
}

/// A part of an entry that is ranked by itself. `search/engine.js` knows these names.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Prose,
    Exceptions,
    Code,
}

impl SearchEntry {
    pub fn for_page(page: &MarkdownPage) -> Self {
        let source = &page.source;
        let description = source.settings.description.as_deref().unwrap_or_default();
        let text = format!("{description} {}", plain_text(&source.text[source.body_start..]));
        Self {
            name: format!(":{}", Digest::sha256(&page.path).short()),
            path: page.path.clone(),
            title: page.title.clone(),
            categories: Vec::new(),
            repair: None,
            sections: vec![Section::new(Field::Prose, "", &clip(&text, MARKDOWN_LENGTH))],
        }
    }

    /// Gathers the words of a mechanism. It reads only the variants that differ from earlier ones.
    pub fn for_mechanism(first: &Listing, view: &View) -> Result<Self> {
        let mut gathered = Gathered::default();
        let mut seen_keys = HashSet::new();
        for case in first.variants() {
            gathered.variant = (case.id != first.id).then(|| case.id.lower());
            if case.mechanism_title() != first.mechanism_title() {
                gathered.add(Field::Prose, "Title", case.mechanism_title());
            }
            if seen_keys.insert(case.search_key())
                && let Some(searchable) = view.searchable(&case)?
            {
                gathered.add_prose(&searchable);
                gathered.add_names(&searchable);
            }
            for line in case.exceptions() {
                gathered.add(Field::Exceptions, exception_label(line.stage), &line.text);
            }
        }
        Ok(Self {
            name: first.id.lower(),
            path: Route::case_page(first.id).path(),
            title: first.mechanism_title().into(),
            categories: first.categories().into_iter().map(String::from).collect(),
            repair: Some(first.repair()),
            sections: gathered.sections,
        })
    }

    /// Returns a key that changes whenever [`Self::for_mechanism`] would.
    pub fn mechanism_key(first: &Listing) -> Digest {
        let of_variant = |case: Listing<'_>| {
            let exceptions = Vec::from_iter(case.exceptions());
            Digest::key(&(case.id.as_str(), case.mechanism_title(), case.search_key(), exceptions))
        };
        let variants = Vec::from_iter(first.variants().map(of_variant));
        Digest::key(&(first.categories(), first.repair(), variants))
    }

    /// Returns a key that changes whenever [`Self::for_page`] would.
    pub fn page_key(page: &MarkdownPage) -> Digest {
        Digest::key(&(&page.path, &page.title, &page.source.text))
    }

    pub fn sections_of(&self, field: Field) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |section| section.field == field)
    }

    /// Returns all of a field's words.
    pub fn text(&self, field: Field) -> String {
        Vec::from_iter(self.sections_of(field).map(|section| section.words.as_str())).join(" ")
    }
}

impl Section {
    fn new(field: Field, label: &'static str, text: &str) -> Self {
        // Pagefind would drop these from its count of words, and so shift every later position.
        let text = text.replace('\u{200b}', "").replace("___", "_ _ _");
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        Self { field, label, variant: None, words }
    }
}

/// The sections of a mechanism so far. What several stages or variants share is added once.
#[derive(Default)]
struct Gathered {
    sections: Vec<Section>,
    /// The variant that sections are being added for.
    variant: Option<String>,
    seen_texts: HashSet<String>,
    seen_names: HashSet<String>,
}

impl Gathered {
    fn add(&mut self, field: Field, label: &'static str, text: &str) {
        if self.seen_texts.insert(text.into()) {
            let section =
                Section { variant: self.variant.clone(), ..Section::new(field, label, text) };
            self.sections.extend((!section.words.is_empty()).then_some(section));
        }
    }

    fn add_prose(&mut self, Searchable { prose, tags, .. }: &Searchable) {
        for (field, text) in prose {
            let text = match field {
                Prose::Notes => clip(&plain_text(text), MARKDOWN_LENGTH),
                _ => clip(text.trim(), FIELD_LENGTH),
            };
            self.add(Field::Prose, prose_label(*field), &text);
        }
        self.add(Field::Prose, "Tags", &clip(&tags.join(", "), FIELD_LENGTH));
    }

    fn add_names(&mut self, Searchable { stages, .. }: &Searchable) {
        for stage in stages.iter() {
            let mut names = Vec::from_iter(Highlighted::new(stage).names(&stage.outline));
            for Module { source, outline, .. } in stage.modules.iter() {
                names.extend(Highlighted::python(source, outline).names(outline));
            }
            names.retain(|name| self.seen_names.insert((*name).into()));
            self.add(Field::Code, code_label(stage.stage), &clip(&names.join(" "), FIELD_LENGTH));
        }
    }
}

fn prose_label(field: Prose) -> &'static str {
    match field {
        Prose::RootCause => "Root cause",
        Prose::FailedApproach => "Unsuccessful approach",
        Prose::Repair => "Repair",
        Prose::Contract => "Contract",
        Prose::Relevance => "Why it matters",
        Prose::Category => "Category",
        Prose::Notes => "Notes",
        _ => "Summary",
    }
}

fn code_label(stage: Stage) -> &'static str {
    match stage {
        Stage::Broken => "Names in the failure",
        Stage::Attempt => "Names in the unsuccessful fix",
        Stage::Fixed => "Names in the repair",
    }
}

fn exception_label(stage: Stage) -> &'static str {
    match stage {
        Stage::Broken => "Exception in the failure",
        Stage::Attempt => "Exception in the unsuccessful fix",
        Stage::Fixed => "Exception in the repair",
    }
}

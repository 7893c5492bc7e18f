//! Step four: an edition becomes bytes. Nothing here reads a record or writes a file.
//!
//! ```text
//! Published ──> case    page, JSON, zip
//! Catalog ────> routes  home, categories, Markdown pages, static files, feeds
//!         └───> search  the index
//! ```

mod case;
mod crawlers;
mod html;
mod listing;
mod map;
mod markdown;
mod pages;
pub mod paths;
mod routes;
pub mod search;
mod theme;

pub use routes::{Route, Routes};

use std::path::PathBuf;

use serde::Serialize;
use tera::Context;

use crate::config::{BaseUrl, Downloads, SignInUrl};
use crate::digest::Digest;
use crate::edition::Edition;
use crate::load;
use crate::problem::{Problems, Result};
use crate::site::{PAGES, STATIC, Site};
use pages::ProsePage;
use theme::Theme;

/// Top-level pages that the header links to.
const NAVIGATION_LIMIT: usize = 6;

#[derive(Clone, Default)]
pub struct Options {
    pub edition: Edition,
    /// In place of the config's.
    pub base_url: Option<BaseUrl>,
    pub search: bool,
}

pub struct Renderer {
    theme: Theme,
    pages: Vec<ProsePage>,
    static_folder: PathBuf,
    title: String,
    edition: Edition,
    pub search: bool,
    pub base_url: Option<BaseUrl>,
    sign_in_url: Option<SignInUrl>,
    downloads: Downloads,
    /// Covers everything that a case's files take from the site rather than from cases.
    key: Digest,
}

/// `site`, in every template.
#[derive(Serialize)]
struct SiteView<'s> {
    title: &'s str,
    description: &'s str,
    edition: Edition,
    base_url: Option<&'s str>,
    search: bool,
    feed: bool,
    /// Titles and paths.
    navigation: Vec<(&'s str, &'s str)>,
    assets: &'s std::collections::BTreeMap<String, String>,
}

impl Renderer {
    pub fn new(site: &Site, options: &Options) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let mut pages: Vec<_> = load::pages::load(&site.path(PAGES), &mut problems)
            .into_iter()
            .map(ProsePage::of)
            .collect();
        pages.sort_by_key(|page| page.source.settings.weight);
        let theme = problems.keep(Theme::load(site));
        let Some(mut theme) = theme.filter(|_| problems.0.is_empty()) else { return Err(problems) };
        let config = &site.config;
        let base_url = options.base_url.clone().or_else(|| match options.edition {
            Edition::Public => config.base_url.clone(),
            Edition::Member => config.member_base_url.clone(),
        });
        let top_level = pages.iter().filter(|page| !page.path.contains('/')).take(NAVIGATION_LIMIT);
        let view = SiteView {
            title: &config.title,
            description: &config.description,
            edition: options.edition,
            base_url: base_url.as_ref().map(BaseUrl::as_str),
            search: options.search,
            feed: base_url.is_some() && options.edition == Edition::Public,
            navigation: top_level.map(|page| (page.title.as_str(), page.path.as_str())).collect(),
            assets: &theme.assets,
        };
        let key = Digest::key(&(&view, &theme.templates, &config.sign_in_url, config.downloads));
        theme.tera.global_context().insert("site", &view);
        Ok(Self {
            theme,
            pages,
            static_folder: site.path(STATIC),
            title: config.title.clone(),
            edition: options.edition,
            search: options.search,
            base_url,
            sign_in_url: config.sign_in_url.clone(),
            downloads: config.downloads,
            key,
        })
    }

    fn page(
        &self,
        template: &str,
        head: Head,
        (name, view): (&'static str, &impl Serialize),
    ) -> Result<Vec<u8>> {
        let public_base = self.base_url.as_ref().filter(|_| self.edition == Edition::Public);
        // A host serves this one page at any depth, so its links cannot be relative.
        let root = match head.path {
            paths::NOT_FOUND => self.base_url.as_ref().map_or("/", BaseUrl::path).into(),
            path => paths::root_of(path),
        };
        let mut context = Context::new();
        context.insert("path", head.path);
        context.insert("root", &root);
        context.insert("heading", &head.heading);
        context.insert("summary", &head.summary);
        context.insert(
            "canonical",
            &public_base.map(|base| format!("{}{}", base.as_str(), paths::canonical(head.path))),
        );
        context.insert(name, view);
        let mut bytes = Vec::with_capacity(64 << 10);
        self.theme
            .tera
            .render_to(template, &context, &mut bytes)
            .map_err(|error| self.theme.problem(&error))?;
        Ok(bytes)
    }
}

/// What `base.html` needs to know of any page.
#[derive(Clone, Copy)]
struct Head<'h> {
    path: &'h str,
    heading: Option<&'h str>,
    summary: Option<&'h str>,
}

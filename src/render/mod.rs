//! Step four: an edition becomes bytes. Nothing here sees an unredacted record, or writes to
//! the output.
//!
//! ```text
//!          ┌─ Job::Cases        a mechanism's pages, JSON and zips
//!          ├─ Job::Sealed       those of a gated mechanism, and its sealed file
//! View ──> ├─ Job::Notice       a withdrawn case's page                          ──> Files
//!          ├─ Job::Images       those that a mechanism's notes link to
//!          ├─ Job::SearchIndex  all of its files
//!          └─ Job::Single       home, a category, a Markdown page, a static file, a feed
//! ```
//!
//! A build does every [`Job`], and the preview the one that gives the [`Route`] it is asked for.

mod assets;
mod case;
mod crawlers;
pub mod dataset;
mod html;
mod jobs;
mod links;
mod listing;
mod map;
mod markdown;
mod mechanism;
mod own_files;
mod pages;
mod sealed;
mod search;
mod theme;

pub use jobs::Job;
pub use theme::{BuiltInFile, built_in_files};

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use tera::Context;

use crate::load;
use crate::members::Seals;
use crate::model::{Addresses, Digest, Edition, File, Problems, Result, Route};
use crate::site::{BaseUrl, Downloads, HeaderLink, PAGES, ProgramLimits, SignInUrl, Site};
use markdown::InternalLink;
use own_files::OwnFiles;
use pages::ProsePage;
use theme::Theme;

/// Top-level pages that the header links to.
const NAVIGATION_LIMIT: usize = 6;

#[derive(Clone, Default)]
pub struct Options {
    pub edition: Edition,
    /// In place of the config's.
    pub base_url: Option<BaseUrl>,
    pub addresses: Addresses,
    pub search: bool,
    /// For the public edition of a site with members.
    pub seals: Option<Arc<Seals>>,
}

pub struct Renderer {
    theme: Theme,
    own_files: OwnFiles,
    /// Those of the config that stay in the site.
    header_links: Vec<InternalLink>,
    title: String,
    edition: Edition,
    search: bool,
    pub base_url: Option<BaseUrl>,
    addresses: Addresses,
    sign_in_url: Option<SignInUrl>,
    seals: Option<Arc<Seals>>,
    downloads: Downloads,
    program_limits: ProgramLimits,
    /// Where the parts of the search index are kept.
    cache: PathBuf,
    /// Covers everything that a case's files take from the site rather than from cases.
    key: Digest,
}

/// `site`, in every template.
#[derive(Hash, Serialize)]
struct SiteView<'s> {
    title: &'s str,
    description: &'s str,
    /// From the site's root.
    logo: Option<String>,
    footer: Option<&'s str>,
    links: &'s [HeaderLink],
    edition: Edition,
    base_url: Option<&'s str>,
    search: bool,
    feed: bool,
    /// Titles and paths.
    navigation: Vec<(&'s str, &'s str)>,
    assets: &'s std::collections::BTreeMap<String, String>,
}

/// One page to make. `base.html` needs all of this but `view`.
struct Page<'p, V> {
    route: Route,
    template: &'static str,
    heading: Option<&'p str>,
    summary: Option<&'p str>,
    /// The name under which the template finds `view`.
    variable: &'static str,
    view: &'p V,
}

impl Renderer {
    pub fn new(site: &Site, options: &Options) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let pages = load::pages::load(&site.path(PAGES), &mut problems);
        let mut pages: Vec<_> = pages.into_iter().map(ProsePage::new).collect();
        pages.sort_by_key(|page| page.source.settings.weight);
        let seals = options.seals.clone().filter(|_| options.edition == Edition::Public);
        let theme = problems.keep(Theme::load(site, seals.is_some()));
        let Some(mut theme) = theme.filter(|_| problems.is_empty()) else { return Err(problems) };

        let config = &site.config;
        let base_url = options.base_url.clone().or_else(|| match options.edition {
            Edition::Public => config.base_url.clone(),
            Edition::Member => config.member_base_url.clone(),
        });
        let top_level = pages.iter().filter(|page| !page.path.contains('/')).take(NAVIGATION_LIMIT);
        let view = SiteView {
            title: &config.title,
            description: &config.description,
            logo: config.logo.as_ref().map(|logo| html::address(logo.path())),
            footer: config.footer.as_deref().map(str::trim),
            links: &config.links,
            edition: options.edition,
            base_url: base_url.as_ref().map(BaseUrl::as_str),
            search: options.search,
            feed: base_url.is_some() && options.edition == Edition::Public,
            navigation: top_level.map(|page| (page.title.as_str(), page.path.as_str())).collect(),
            assets: &theme.assets,
        };
        let key = Digest::key(&(
            &view,
            &theme.templates,
            options.addresses,
            seals.is_some(),
            &config.sign_in_url,
            config.downloads,
            config.programs,
        ));
        theme.tera.global_context().insert("site", &view);
        let statics = std::mem::take(&mut theme.statics);
        let reserved = seals.as_ref().map(|_| Route::SEALED_FOLDER);
        Ok(Self {
            own_files: OwnFiles::new(pages, statics, site, reserved),
            header_links: (config.links.iter().filter(|link| link.is_internal))
                .map(|link| InternalLink::from_root(&link.url))
                .collect(),
            seals,
            theme,
            title: config.title.clone(),
            edition: options.edition,
            search: options.search,
            base_url,
            addresses: options.addresses,
            sign_in_url: config.sign_in_url.clone(),
            downloads: config.downloads,
            program_limits: config.programs,
            cache: site.cache().into(),
            key,
        })
    }

    /// The base of absolute URLs, which only a public site with a base URL gives out.
    fn public_address(&self) -> Option<&str> {
        self.base_url.as_ref().filter(|_| self.edition == Edition::Public).map(BaseUrl::as_str)
    }

    fn page(&self, page: Page<impl Serialize>) -> Result<File> {
        self.page_with_seal(page, None)
    }

    /// `sealed` holds the page as members get it.
    fn page_with_seal(&self, page: Page<impl Serialize>, sealed: Option<Route>) -> Result<File> {
        let Page { route, template, heading, summary, variable, view } = page;
        let root = match route {
            // A host serves this one page at any depth, so its links cannot be relative.
            Route::NotFound => self.base_url.as_ref().map_or("/", BaseUrl::path).into(),
            _ => html::way_up(&route.path()),
        };
        let canonical =
            self.public_address().map(|base| format!("{base}{}", route.canonical(self.addresses)));
        let mut context = Context::new();
        context.insert("path", &route.path());
        context.insert("root", &root);
        context.insert("heading", &heading);
        context.insert("summary", &summary);
        context.insert("canonical", &canonical);
        context.insert(variable, view);
        let mut bytes = Vec::with_capacity(64 << 10);
        let rendered = self.theme.tera.render_to(template, &context, &mut bytes);
        rendered.map_err(|error| self.theme.problem(&error))?;
        self.add_member_script(&mut bytes, &root, sealed.map(|sealed| (&route, sealed)));
        Ok(File { route, bytes })
    }
}

//! Renders an edition into files. Nothing here sees an unredacted record, or writes to the output.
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
mod navigation;
mod pages;
mod practice;
mod review;
mod sealed;
mod search;
mod site_files;
mod theme;

pub use jobs::Job;
pub use practice::PracticeRuntime;
pub use review::Review;
pub use theme::{BuiltInFile, built_in_files};

use std::sync::Arc;

use serde::Serialize;
use tera::Context;

use crate::load;
use crate::members::Seals;
use crate::model::{Digest, Edition, File, Problems, Result, Route, UrlStyle};
use crate::site::{BaseUrl, HeaderLink, LinkTarget, PAGES, STATIC, Site};
use pages::MarkdownPage;
use practice::RuntimeView;
use site_files::SiteFiles;
use theme::Theme;

/// The tab's icon in a site without a logo.
const ICON: &str = "favicon.svg";

#[derive(Clone, Default)]
pub struct Options {
    pub edition: Edition,
    /// A base URL that overrides the config's.
    pub base_url: Option<BaseUrl>,
    pub addresses: UrlStyle,
    pub search: bool,
    /// The sealing keys, for the public edition of a site with members.
    pub seals: Option<Arc<Seals>>,
    /// The Python that readers' browsers get, for a site with practice.
    pub practice: Option<Arc<PracticeRuntime>>,
}

/// The theme, pages and settings with which one edition of a site is rendered.
pub struct Renderer {
    site: Site,
    theme: Theme,
    site_files: SiteFiles,
    edition: Edition,
    search: bool,
    pub base_url: Option<BaseUrl>,
    addresses: UrlStyle,
    seals: Option<Arc<Seals>>,
    practice: Option<RuntimeView>,
    /// A digest of everything that a case's files take from the site rather than from cases.
    key: Digest,
}

/// The `site` variable of every template.
#[derive(Hash, Serialize)]
struct SiteView<'s> {
    title: &'s str,
    description: &'s str,
    /// The logo's path from the site's root.
    logo: Option<String>,
    /// The path of the tab's icon: the site's own `favicon.svg`, or else its logo.
    icon: String,
    footer: Option<&'s str>,
    links: &'s [HeaderLink],
    edition: Edition,
    base_url: Option<&'s str>,
    search: bool,
    feed: bool,
    /// The title and path of each top-level page.
    navigation: Vec<(&'s str, &'s str)>,
    /// Whether members can open gated pages here, with an invitation link.
    sealed: bool,
    /// Where to ask for an invitation.
    invitation: Option<&'s LinkTarget>,
    assets: &'s std::collections::BTreeMap<String, String>,
}

/// A page to render. `base.html` needs all of this but `view`.
struct Page<'p, V> {
    route: Route,
    template: &'static str,
    heading: Option<&'p str>,
    summary: Option<&'p str>,
    /// The name under which the template finds `view`.
    variable: &'static str,
    view: &'p V,
    /// The file that holds the members' version of the page, if there is one.
    sealed: Option<Route>,
}

impl<'p, V> Page<'p, V> {
    fn new(route: Route, template: &'static str, variable: &'static str, view: &'p V) -> Self {
        Self { route, template, heading: None, summary: None, variable, view, sealed: None }
    }

    fn with_heading(self, heading: &'p str) -> Self {
        Self { heading: Some(heading), ..self }
    }
}

impl Renderer {
    pub fn new(site: &Site, options: &Options) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let pages = load::pages::load(&site.path(PAGES), &mut problems);
        let pages: Vec<_> = pages.into_iter().map(MarkdownPage::new).collect();
        let seals = options.seals.clone().filter(|_| options.edition == Edition::Public);
        let practice = options.practice.as_ref().map(|runtime| runtime.view.clone());
        let mut unused_assets = Vec::from_iter(seals.is_none().then_some(sealed::ASSETS));
        unused_assets.extend(practice.is_none().then_some(practice::ASSETS));
        let theme = problems.keep(Theme::load(site, &unused_assets));
        let Some(mut theme) = theme.filter(|_| problems.is_empty()) else { return Err(problems) };

        let config = &site.config;
        let base_url = options.base_url.clone().or_else(|| match options.edition {
            Edition::Public => config.base_url.clone(),
            Edition::Member => config.member_base_url.clone(),
        });
        let logo = config.logo.as_ref().map(|logo| html::link_path(logo.path()));
        let has_own_icon = site.path(STATIC).join(ICON).exists();
        let view = SiteView {
            title: &config.title,
            description: &config.description,
            icon: logo.clone().filter(|_| !has_own_icon).unwrap_or(ICON.into()),
            logo,
            footer: config.footer.as_deref().map(str::trim),
            links: &config.links,
            edition: options.edition,
            base_url: base_url.as_ref().map(BaseUrl::as_str),
            search: options.search,
            feed: base_url.is_some() && options.edition == Edition::Public,
            navigation: navigation::links(&pages),
            sealed: seals.is_some(),
            invitation: config.invitation_url.as_ref(),
            assets: &theme.assets,
        };
        let key = Digest::key(&(
            &view,
            &theme.templates,
            options.addresses,
            &config.sign_in_url,
            config.downloads,
            config.programs,
            &practice,
        ));
        theme.tera.global_context().insert("site", &view);
        let mut statics = std::mem::take(&mut theme.statics);
        statics.extend(options.practice.iter().flat_map(|runtime| runtime.static_files()));
        let mut reserved = Vec::from_iter(seals.as_ref().map(|_| Route::SEALED_FOLDER.into()));
        reserved.extend(practice.as_ref().map(|_| Route::practice().path()));
        Ok(Self {
            site_files: SiteFiles::new(pages, statics, site, reserved),
            site: site.clone(),
            seals,
            practice,
            theme,
            edition: options.edition,
            search: options.search,
            base_url,
            addresses: options.addresses,
            key,
        })
    }

    /// Returns the base of absolute URLs, which only a public site with a base URL has.
    fn public_base_url(&self) -> Option<&str> {
        self.base_url.as_ref().filter(|_| self.edition == Edition::Public).map(BaseUrl::as_str)
    }

    /// Returns the config's sign-in link, as it leads from this page.
    fn sign_in_url(&self, route: &Route) -> Option<String> {
        // In the member edition it would lead back to this very page.
        let url =
            self.site.config.sign_in_url.as_ref().filter(|_| self.edition == Edition::Public)?;
        Some(match route {
            Route::Case(id, _) => url.for_case(id.as_str(), &route.path()),
            // The member edition may lack any other page.
            _ => url.for_case("", &Route::Home.path()),
        })
    }

    fn page(&self, page: Page<impl Serialize>) -> Result<File> {
        let Page { route, template, heading, summary, variable, view, sealed } = page;
        let path = route.path();
        let root = match route {
            // A host serves this one page at any depth, so its links cannot be relative.
            Route::NotFound => self.base_url.as_ref().map_or("/", BaseUrl::path).into(),
            _ => html::path_to_root(&path),
        };
        let canonical =
            self.public_base_url().map(|base| format!("{base}{}", route.canonical(self.addresses)));
        let mut context = Context::new();
        context.insert("path", &path);
        context.insert("root", &root);
        context.insert("heading", &heading);
        context.insert("summary", &summary);
        context.insert("canonical", &canonical);
        context.insert("sign_in_url", &self.sign_in_url(&route));
        context.insert(variable, view);
        let mut bytes = Vec::with_capacity(64 << 10);
        let rendered = self.theme.tera.render_to(template, &context, &mut bytes);
        rendered.map_err(|error| self.theme.problem(&error))?;
        self.add_member_script(&mut bytes, &root, &path, sealed);
        Ok(File { route, bytes })
    }
}

//! The path of every file that Casebook writes for readers. These paths are permanent.

use super::{CaseId, Digest};

const SEARCH_FOLDER: &str = "pagefind/";
/// The number of hex digits in the name of a sealed file or a slot.
const NAME_DIGITS: usize = 32;

pub struct File {
    pub route: Route,
    pub bytes: Vec<u8>,
}

/// A file of a site or a dataset. Pages and parts count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Home,
    NotFound,
    Case(CaseId, CaseFile),
    /// An image in a mechanism's notes: the mechanism's first case, and the name in its folder.
    Image(CaseId, String),
    Categories {
        page: usize,
    },
    Category {
        slug: String,
        page: usize,
    },
    Search,
    /// The file that names all other parts of the search index.
    SearchEntry,
    /// A part of the search index.
    SearchPart(String),
    /// A table that lets the search page jump to an ID.
    IdTable(usize),
    Robots,
    /// The only sitemap, or else the index of its parts.
    Sitemap,
    SitemapPart(usize),
    Feed,
    /// The withheld content of one mechanism, encrypted for members.
    Sealed(String),
    /// The key to the sealed files, encrypted for one member.
    Slot(String),
    /// A file that the site or its host names: a Markdown page, a static file, `_headers`.
    Named(String),
    Shard {
        split: DatasetSplit,
        part: usize,
    },
    DatasetCard,
    DatasetSums,
}

/// The form of URL at which a host serves a page without redirecting.
#[derive(Clone, Copy, Default, Hash)]
pub enum UrlStyle {
    /// `about.html` and `guide/index.html`.
    #[default]
    Files,
    /// `about` and `guide/`.
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaseFile {
    Page,
    Json,
    Bundle,
}

impl CaseFile {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Page => "html",
            Self::Json => "json",
            Self::Bundle => "zip",
        }
    }

    fn with_extension(extension: &str) -> Option<Self> {
        [Self::Page, Self::Json, Self::Bundle]
            .into_iter()
            .find(|file| file.extension() == extension)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DatasetSplit {
    Train,
    Validation,
    Test,
}

impl DatasetSplit {
    pub const ALL: [Self; 3] = [Self::Train, Self::Validation, Self::Test];

    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Validation => "validation",
            Self::Test => "test",
        }
    }
}

impl Route {
    pub fn case_page(id: &CaseId) -> Self {
        Self::Case(id.clone(), CaseFile::Page)
    }

    /// The folder that is reserved in a site with members.
    pub const SEALED_FOLDER: &str = "sealed/";

    pub fn sealed(family: &str) -> Self {
        Self::Sealed(Digest::sha256(family).to_string()[..NAME_DIGITS].into())
    }

    pub fn sign_in() -> Self {
        Self::Named(format!("{}sign-in.html", Self::SEALED_FOLDER))
    }

    /// Returns the sealed file that holds nothing. A browser tests the host and its own key on it.
    pub fn epoch() -> Self {
        Self::Named(format!("{}epoch.bin", Self::SEALED_FOLDER))
    }

    /// The folder of the files with which a browser runs Python.
    pub const RUNTIME_FOLDER: &str = "assets/practice/runtime/";

    /// Returns the page that all cases share for practice.
    pub fn practice() -> Self {
        Self::Named("practice/index.html".into())
    }

    /// Returns the first page of a category's listing.
    pub fn category(slug: &str) -> Self {
        Self::Category { slug: slug.into(), page: 0 }
    }

    /// Returns the route of the file that Pagefind calls `name`.
    pub fn in_search_index(name: &str) -> Self {
        Self::from_path(&format!("{SEARCH_FOLDER}{name}"))
    }

    /// Returns the relative, `/`-separated path.
    pub fn path(&self) -> String {
        match self {
            Self::Home => "index.html".into(),
            Self::NotFound => "404.html".into(),
            Self::Case(id, file) => {
                format!("cases/{}/{}.{}", id.shard(), id.lower(), file.extension())
            }
            Self::Image(id, name) => format!("cases/{}/{}.images/{name}", id.shard(), id.lower()),
            Self::Categories { page } => format!("categories/{}", page_name(*page)),
            Self::Category { slug, page } => format!("categories/{slug}/{}", page_name(*page)),
            Self::Search => "search.html".into(),
            Self::SearchEntry => format!("{SEARCH_FOLDER}pagefind-entry.json"),
            Self::SearchPart(name) => format!("{SEARCH_FOLDER}{name}"),
            Self::IdTable(number) => format!("{SEARCH_FOLDER}ids/{number}.json"),
            Self::Robots => "robots.txt".into(),
            Self::Sitemap => "sitemap.xml".into(),
            Self::SitemapPart(part) => format!("sitemap-{}.xml", part + 1),
            Self::Feed => "feed.xml".into(),
            Self::Sealed(name) => {
                format!("{}{}/{name}.bin", Self::SEALED_FOLDER, name.get(..1).unwrap_or_default())
            }
            Self::Slot(name) => format!("{}slots/{name}.bin", Self::SEALED_FOLDER),
            Self::Named(path) => path.clone(),
            Self::Shard { split, part } => format!("{}/part-{part:05}.jsonl", split.name()),
            Self::DatasetCard => "README.md".into(),
            Self::DatasetSums => "SHA256SUMS".into(),
        }
    }

    /// Returns the route that has this path, whether or not the site has such a file.
    pub fn from_path(path: &str) -> Self {
        // The round trip rules out near misses, such as a case in the wrong folder.
        Self::guess(path)
            .filter(|route| route.path() == path)
            .unwrap_or_else(|| Self::Named(path.into()))
    }

    /// Parses a path leniently, so that the route may have a different path.
    fn guess(path: &str) -> Option<Self> {
        Some(match path.split('/').collect::<Vec<_>>()[..] {
            ["index.html"] => Self::Home,
            ["404.html"] => Self::NotFound,
            ["search.html"] => Self::Search,
            ["robots.txt"] => Self::Robots,
            ["sitemap.xml"] => Self::Sitemap,
            ["feed.xml"] => Self::Feed,
            [name] => Self::SitemapPart(number_in(name, "sitemap-", ".xml")?.checked_sub(1)?),
            ["cases", _, name] => {
                let (id, extension) = name.split_once('.')?;
                Self::Case(CaseId::parse(id).ok()?, CaseFile::with_extension(extension)?)
            }
            ["cases", _, folder, ref name @ ..] => {
                Self::Image(CaseId::parse(folder.strip_suffix(".images")?).ok()?, name.join("/"))
            }
            ["categories", name] => Self::Categories { page: page_number(name)? },
            ["categories", slug, name] => {
                Self::Category { slug: slug.into(), page: page_number(name)? }
            }
            ["sealed", "slots", name] => Self::Slot(hex_name(name)?),
            ["sealed", _, name] => Self::Sealed(hex_name(name)?),
            ["pagefind", "pagefind-entry.json"] => Self::SearchEntry,
            ["pagefind", "ids", name] => Self::IdTable(number_in(name, "", ".json")?),
            _ => Self::SearchPart(path.strip_prefix(SEARCH_FOLDER)?.into()),
        })
    }

    /// Tells whether any build could generate a file at this path, ignoring letter case.
    /// `robots.txt` is not reserved, since a site may supply its own.
    pub fn is_reserved(path: &str) -> bool {
        let path = path.to_lowercase();
        let first = path.split('/').next().unwrap_or_default();
        matches!(first, "cases" | "categories" | "pagefind" | "search.html" | "feed.xml")
            || matches!(Self::from_path(&path), Self::Home | Self::NotFound)
            || (path.starts_with("sitemap") && path.ends_with(".xml"))
    }

    pub fn is_case_page(&self) -> bool {
        matches!(self, Self::Case(_, CaseFile::Page))
    }

    pub fn is_html(&self) -> bool {
        self.path().ends_with(".html")
    }

    /// Tells whether the file's name holds a hash of its content, so that it can be cached for ever.
    /// Pagefind's files do not count: its hashes are short enough to collide.
    pub fn is_hashed(&self) -> bool {
        let Self::Named(path) = self else { return false };
        path.starts_with(Self::RUNTIME_FOLDER)
            || (path.starts_with("assets/") && (path.ends_with(".css") || path.ends_with(".js")))
    }

    pub fn content_type(&self) -> String {
        if *self == Self::Feed {
            return "application/atom+xml".into();
        }
        match mime_guess::from_path(self.path()).first_or_octet_stream() {
            text if text.type_() == mime_guess::mime::TEXT => format!("{text}; charset=utf-8"),
            other => other.to_string(),
        }
    }

    pub fn is_text(&self) -> bool {
        let content_type = self.content_type();
        content_type.starts_with("text/")
            || ["json", "xml", "javascript"].iter().any(|ending| content_type.ends_with(ending))
    }

    /// Returns the path to append to the base URL, which is empty for the home page.
    pub fn canonical(&self, addresses: UrlStyle) -> String {
        let path = self.path();
        match (self, addresses, path.strip_suffix(".html")) {
            (Self::Home, ..) => String::new(),
            (_, UrlStyle::Bare, Some(page)) if page.ends_with("/index") => {
                page.trim_end_matches("index").into()
            }
            (_, UrlStyle::Bare, Some(page)) => page.into(),
            _ => path,
        }
    }
}

fn page_name(page: usize) -> String {
    if page == 0 { "index.html".into() } else { format!("page-{}.html", page + 1) }
}

fn page_number(name: &str) -> Option<usize> {
    if name == "index.html" { Some(0) } else { number_in(name, "page-", ".html")?.checked_sub(1) }
}

fn hex_name(file: &str) -> Option<String> {
    let name = file.strip_suffix(".bin")?;
    (name.len() == NAME_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| name.into())
}

fn number_in(name: &str, prefix: &str, suffix: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_round_trip_through_their_paths() {
        let id = |text| CaseId::parse(text).unwrap();
        for (route, path) in [
            (Route::Home, "index.html"),
            (Route::case_page(&id("FA-79866")), "cases/fa-79/fa-79866.html"),
            (Route::Case(id("x1"), CaseFile::Bundle), "cases/_/x1.zip"),
            (Route::Image(id("FA-79866"), "a/b.png".into()), "cases/fa-79/fa-79866.images/a/b.png"),
            (Route::Categories { page: 1 }, "categories/page-2.html"),
            (Route::category("time"), "categories/time/index.html"),
            (Route::SearchEntry, "pagefind/pagefind-entry.json"),
            (Route::SearchPart("index/en_1.pf_index".into()), "pagefind/index/en_1.pf_index"),
            (Route::IdTable(0), "pagefind/ids/0.json"),
            (Route::SitemapPart(0), "sitemap-1.xml"),
            (Route::sealed("abc"), "sealed/b/ba7816bf8f01cfea414140de5dae2223.bin"),
            (Route::Named("guide/start.html".into()), "guide/start.html"),
        ] {
            assert_eq!(route.path(), path);
            assert_eq!(Route::from_path(path), route);
        }
    }

    #[test]
    fn a_near_miss_is_not_a_generated_route() {
        for path in [
            "cases/fa-78/fa-79866.html",
            "cases/fa-79/FA-79866.html",
            "cases/fa-79/fa-79866.txt",
            "categories/page-1.html",
            "categories/page-0.html",
            "categories/page-02.html",
            "sitemap-0.xml",
            "../index.html",
            "",
        ] {
            assert_eq!(Route::from_path(path), Route::Named(path.into()));
        }
    }
}

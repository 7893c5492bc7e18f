//! The name of every file that Casebook writes for readers. These paths are permanent.

use super::{CaseId, Digest};

const SEARCH_FOLDER: &str = "pagefind/";
/// Of a sealed file's or a slot's name.
const NAME_DIGITS: usize = 32;

pub struct File {
    pub route: Route,
    pub bytes: Vec<u8>,
}

/// Pages and parts count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Home,
    NotFound,
    Case(CaseId, CaseFile),
    /// One that a mechanism's notes link to: under its first case, by its name in the folder.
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
    /// One of those parts.
    SearchPart(String),
    /// For jumping to an ID.
    IdTable(usize),
    Robots,
    /// The only sitemap, or else the index of its parts.
    Sitemap,
    SitemapPart(usize),
    Feed,
    /// What one mechanism withholds, for members.
    Sealed(String),
    /// The key to those, for one member.
    Slot(String),
    /// Named by the site or its host: a Markdown page, a static file, `_headers`.
    Named(String),
    Shard {
        split: DatasetSplit,
        part: usize,
    },
    DatasetCard,
    DatasetSums,
}

/// Where a host serves a page without redirecting.
#[derive(Clone, Copy, Default, Hash)]
pub enum Addresses {
    /// At `about.html` and `guide/index.html`.
    #[default]
    Files,
    /// At `about` and `guide/`.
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

    /// A site with members keeps this folder for itself.
    pub const SEALED_FOLDER: &str = "sealed/";

    pub fn sealed(family: &str) -> Self {
        Self::Sealed(Digest::sha256(family).to_string()[..NAME_DIGITS].into())
    }

    pub fn sign_in() -> Self {
        Self::Named(format!("{}sign-in.html", Self::SEALED_FOLDER))
    }

    /// The first page of a category's listing.
    pub fn category(slug: &str) -> Self {
        Self::Category { slug: slug.into(), page: 0 }
    }

    /// From the name that Pagefind gives a file.
    pub fn in_search_index(name: &str) -> Self {
        Self::in_site(&format!("{SEARCH_FOLDER}{name}"))
    }

    /// Relative and `/`-separated.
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

    /// The route that has this path in a site. Whether the site has such a file is another matter.
    pub fn in_site(path: &str) -> Self {
        // Spelling the path again rules out near misses, such as a case in another's folder.
        Self::likeliest(path)
            .filter(|route| route.path() == path)
            .unwrap_or_else(|| Self::Named(path.into()))
    }

    fn likeliest(path: &str) -> Option<Self> {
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
            ["categories", name] => Self::Categories { page: page_named(name)? },
            ["categories", slug, name] => {
                Self::Category { slug: slug.into(), page: page_named(name)? }
            }
            ["sealed", "slots", name] => Self::Slot(hex_name(name)?),
            ["sealed", _, name] => Self::Sealed(hex_name(name)?),
            ["pagefind", "pagefind-entry.json"] => Self::SearchEntry,
            ["pagefind", "ids", name] => Self::IdTable(number_in(name, "", ".json")?),
            _ => Self::SearchPart(path.strip_prefix(SEARCH_FOLDER)?.into()),
        })
    }

    /// Whether a build may write to this path itself, given other cases or flags, on a host that
    /// ignores letter case. A site's own `robots.txt` is welcome.
    pub fn is_reserved(path: &str) -> bool {
        let path = path.to_lowercase();
        matches!(path.split('/').next(), Some("cases" | "categories" | "pagefind"))
            || matches!(path.split('/').next(), Some("search.html" | "feed.xml"))
            || matches!(Self::in_site(&path), Self::Home | Self::NotFound)
            || (path.starts_with("sitemap") && path.ends_with(".xml"))
    }

    pub fn is_case_page(&self) -> bool {
        matches!(self, Self::Case(_, CaseFile::Page))
    }

    pub fn is_html(&self) -> bool {
        self.path().ends_with(".html")
    }

    /// Whether its name holds the hash of its content, so that it can be cached for ever.
    /// Pagefind's files are not counted: its hashes are short enough to collide.
    pub fn is_hashed(&self) -> bool {
        matches!(self, Self::Named(path)
            if path.starts_with("assets/") && (path.ends_with(".css") || path.ends_with(".js")))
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

    /// Its path in an absolute URL. The home page is known by the base URL alone.
    pub fn canonical(&self, addresses: Addresses) -> String {
        let path = self.path();
        match (self, addresses, path.strip_suffix(".html")) {
            (Self::Home, ..) => String::new(),
            (_, Addresses::Bare, Some(page)) if page.ends_with("/index") => {
                page.trim_end_matches("index").into()
            }
            (_, Addresses::Bare, Some(page)) => page.into(),
            _ => path,
        }
    }
}

fn page_name(page: usize) -> String {
    if page == 0 { "index.html".into() } else { format!("page-{}.html", page + 1) }
}

fn page_named(name: &str) -> Option<usize> {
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
    fn a_route_and_its_path_lead_to_each_other() {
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
            assert_eq!(Route::in_site(path), route);
        }
    }

    #[test]
    fn a_near_miss_names_no_route_of_ours() {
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
            assert_eq!(Route::in_site(path), Route::Named(path.into()));
        }
    }
}

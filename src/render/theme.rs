//! The built-in theme, overridden file by file from the site's `templates/` and `static/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use tera::{ErrorKind, Kwargs, State, Tera};

use super::assets::{self, Asset};
use super::case::{label_html, value_html};
use crate::model::words::thousands;
use crate::model::{Kind, Problem, Problems, Result};
use crate::site::{Logo, STATIC, Site, TEMPLATES, config};
use crate::system::files::{self, WalkedFile};

static BUILT_IN_TEMPLATES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/templates");
static BUILT_IN_STATIC: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/static");
const STATIC_LIMIT_MB: u64 = 256;
/// The most `elif`s in a template. Tera takes a stack frame for each, and sets no limit itself.
const ELIF_LIMIT: usize = 1000;
const PARSING_STACK_BYTES: usize = 128 << 20;

pub struct Theme {
    pub tera: Tera,
    /// Each template's text, by name.
    pub templates: BTreeMap<String, String>,
    pub statics: Vec<StaticFile>,
    /// Each asset's hashed path, by a name such as `site.css`.
    pub assets: BTreeMap<String, String>,
    folder: PathBuf,
}

pub struct StaticFile {
    pub path: String,
    content: Content,
}

enum Content {
    Bytes(Vec<u8>),
    File(PathBuf),
}

impl StaticFile {
    pub fn from_file(path: String, file: PathBuf) -> Self {
        Self { path, content: Content::File(file) }
    }

    pub fn from_bytes(path: String, bytes: Vec<u8>) -> Self {
        Self { path, content: Content::Bytes(bytes) }
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes.clone()),
            Content::File(file) => files::read(file, STATIC_LIMIT_MB),
        }
    }
}

impl Theme {
    /// Loads the theme, without the built-in static files whose paths start with one of `unused`.
    pub fn load(site: &Site, unused: &[&str]) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let folder = site.path(TEMPLATES);
        let mut templates: BTreeMap<_, _> = built_in(&BUILT_IN_TEMPLATES)
            .into_iter()
            .map(|(name, bytes)| (name, String::from_utf8_lossy(bytes).into()))
            .collect();
        for WalkedFile { name, path } in files::walk_within(&folder, &mut problems) {
            templates.extend(problems.keep(read_template(&path)).map(|text| (name, text)));
        }
        let mut tera = Tera::new();
        // Whatever a template is called, text from a record is escaped in it.
        tera.autoescape_on([""]);
        tera.register_filter("thousands", |number: usize, _: Kwargs, _: &State| thousands(number));
        tera.register_filter("value_html", |text: &str, _: Kwargs, _: &State| value_html(text));
        tera.register_filter("label_html", |text: &str, _: Kwargs, _: &State| label_html(text));
        let added = stacker::grow(PARSING_STACK_BYTES, || tera.add_raw_templates(templates.iter()));
        let mut theme =
            Self { tera, templates, statics: Vec::new(), assets: BTreeMap::new(), folder };
        problems.keep(added.map_err(|error| theme.problem(&error)));
        theme.load_statics(site, unused, &mut problems);
        problems.or(theme)
    }

    fn load_statics(&mut self, site: &Site, unused: &[&str], problems: &mut Problems) {
        let mut contents = BTreeMap::new();
        for (name, bytes) in built_in(&BUILT_IN_STATIC) {
            contents.insert(name, Content::Bytes(bytes.into()));
        }
        for WalkedFile { name, path } in files::walk_within(&site.path(STATIC), problems) {
            contents.insert(name, Content::File(path));
        }
        contents.retain(|name, _| {
            let is_unused = unused.iter().any(|start| name.starts_with(start));
            !(is_unused && BUILT_IN_STATIC.get_file(name).is_some())
        });

        let mut assets = BTreeMap::new();
        if let Some(accent) = &site.config.accent {
            assets.insert("accent.css".into(), assets::accent_sheet(accent));
        }
        for (path, content) in contents {
            let file = StaticFile { path, content };
            match assets::name_of(&file.path) {
                Some(name) => {
                    assets.extend(problems.keep(file.bytes()).map(|bytes| (name.into(), bytes)))
                }
                None => self.statics.push(file),
            }
        }
        for (name, Asset { path, bytes }) in assets::with_hashes(assets) {
            self.assets.insert(name, path.clone());
            self.statics.push(StaticFile::from_bytes(path, bytes));
        }
        if let Some(logo) = site.config.logo.as_ref().map(Logo::path)
            && !self.statics.iter().any(|file| file.path == logo)
        {
            let message = format!("the logo {STATIC}/{logo} is missing");
            let problem = Problem::error(Kind::Link, message).file(site.path(config::FILE));
            problems.push(problem.remedy("put the file there, or correct `logo`"));
        }
    }

    /// Converts a Tera error to a problem, located in its template if possible.
    pub fn problem(&self, error: &tera::Error) -> Problem {
        let problem = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                let text = self.templates.get(report.filename()).map_or("", String::as_str);
                Problem::error(Kind::Template, format!("template error: {}", report.message()))
                    .at(text.as_bytes(), report.span().range.start)
                    .file(self.folder.join(report.filename()))
            }
            _ => {
                let text = error.to_string();
                let words: Vec<_> =
                    text.trim_start_matches("error: ").lines().take(2).map(str::trim).collect();
                Problem::error(Kind::Template, format!("template error: {}", words.join(" ")))
                    .file(&self.folder)
            }
        };
        problem.remedy("correct the template, or remove it to use the built-in one")
    }
}

fn read_template(path: &Path) -> Result<String> {
    let text = files::read_text(path)?;
    let is_elif = |at: &usize| {
        text[at + "{%".len()..].trim_start_matches('-').trim_start().starts_with("elif")
    };
    let Some(excess) = text.match_indices("{%").map(|(at, _)| at).filter(is_elif).nth(ELIF_LIMIT)
    else {
        return Ok(text);
    };
    let message = format!("this `elif` is past the limit of {ELIF_LIMIT} in one template");
    let problem = Problem::error(Kind::Limit, message).at(text.as_bytes(), excess).file(path);
    Err(problem.remedy("look the value up in a map instead"))
}

pub struct BuiltInFile {
    /// The path at which a site overrides the file.
    pub path: String,
    pub bytes: &'static [u8],
}

pub fn built_in_files() -> Vec<BuiltInFile> {
    let under = |folder, files| {
        let file = move |(name, bytes)| BuiltInFile { path: format!("{folder}/{name}"), bytes };
        built_in(files).into_iter().map(file)
    };
    under(TEMPLATES, &BUILT_IN_TEMPLATES).chain(under(STATIC, &BUILT_IN_STATIC)).collect()
}

/// Returns the path and bytes of every file under an embedded folder.
fn built_in(folder: &'static Dir<'static>) -> Vec<(String, &'static [u8])> {
    let files = folder.files().filter(|file| !file.path().file_name().is_some_and(files::is_junk));
    let named =
        files.filter_map(|file| Some((files::to_slash_path(file.path())?, file.contents())));
    named.chain(folder.dirs().flat_map(built_in)).collect()
}

//! `casebook serve`: the same steps as `build`, for one page at a time, with nothing written.
//!
//! ```text
//! watch ──> preview (theme, config) + archive (entries) <── respond <── http
//! ```
//!
//! The archive is only loaded up front. A case is verified when its page is asked for.

mod archive;
mod http;
mod overlay;
mod preview;
mod respond;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use crate::load::authored::{CASE_FILE, Folder};
use crate::load::{CaseId, Source};
use crate::problem::{Problem, Problems, Result};
use crate::site::{CASES, Site};
use crate::{cli, console, files};
use preview::Preview;

/// The case that the command names.
pub enum Target {
    Id(CaseId),
    Source(Source),
}

pub fn run(site: &Site, args: cli::Serve) -> Result<(), Problems> {
    let target = args.target.as_deref().map(|target| Target::of(target, site)).transpose()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).map_err(|error| {
        let cause = if error.kind() == std::io::ErrorKind::AddrInUse {
            "it is already in use".into()
        } else {
            error.to_string()
        };
        Problem::new(format!("cannot listen on port {}: {cause}", args.port))
            .remedy("choose another with --port; 0 takes any free one")
    })?;
    let failed = |error: std::io::Error| Problem::new(format!("cannot serve: {error}"));
    let port = listener.local_addr().map_err(failed)?.port();
    let open = args.open;
    let preview = Arc::new(Preview::new(site, args, target, port)?);
    watch::start(preview.clone())?;
    preview.start_scan()?;

    let url = format!("http://127.0.0.1:{port}{}", preview.entrance());
    console::say(format!("Serving {url}"));
    console::say("Press Ctrl-C to stop.");
    if open && let Err(error) = open::that_detached(&url) {
        console::notice(format!("cannot open a browser: {error}"));
    }
    Ok(http::serve(listener, preview).map_err(failed)?)
}

impl Target {
    fn of(given: &Path, site: &Site) -> Result<Self> {
        let Some(path) =
            [given.to_owned(), site.path(given)].into_iter().find(|path| path.exists())
        else {
            let id = given.to_str().and_then(|id| id.parse().ok()).map(Self::Id);
            return id.ok_or_else(|| {
                Problem::new("there is no such file, and this is no ID").file(given)
            });
        };
        // A file of the archive is known by the path at which the scan will find it.
        let path = files::resolve(&path);
        let path = path
            .strip_prefix(files::resolve(&site.path(CASES)))
            .map_or(path.clone(), |inside| site.path(CASES).join(inside));
        let case_file =
            Folder::of(&if path.is_dir() { path.join(CASE_FILE) } else { path.clone() })
                .part(CASE_FILE);
        let source =
            Source::of(path).or_else(|| case_file.exists().then_some(Source::Authored(case_file)));
        source.map(Self::Source).ok_or_else(|| {
            Problem::new("this holds no case")
                .file(given)
                .remedy("name a .json or .jsonl file, or a mechanism's folder")
        })
    }
}

//! `casebook serve`: runs the steps of `build` for one requested file at a time, writing nothing.
//!
//! ```text
//! watch ──> preview (LoadedSite, Archive) <── respond <── http
//! ```
//!
//! Records are loaded at the start, but a case is verified only when its page is requested.

mod banner;
mod http;
mod inputs;
mod loaded_site;
mod overlay;
mod preview;
mod respond;
mod watch;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use crate::archive::CaseSelector;
use crate::model::{Kind, Problem, Problems, Result};
use crate::site::Site;
use crate::system::threads;
use crate::{cli, console};
use preview::Preview;

pub fn run(site: &Site, args: cli::Serve) -> Result<(), Problems> {
    let named = args.target.as_deref().map(|given| CaseSelector::find(given, site)).transpose()?;
    if let Some(folder @ CaseSelector::Folder(_)) = named {
        return Err(folder.not_found_error().into());
    }
    let listener = listen(args.port)?;
    let failed = |error| Problem::error(Kind::System, format!("cannot serve: {error}"));
    let port = listener.local_addr().map_err(failed)?.port();
    // The scan gets its own pool, or a save would queue behind it.
    let background = threads::background_pool(args.common.jobs)?;
    let preview = Arc::new(Preview::new(site, args, named)?);
    watch::start(preview.clone())?;
    preview.start_scan(background);
    preview.check_start_id()?;

    let url = format!("http://127.0.0.1:{port}{}", preview.start_path());
    console::say(format!("Serving {url}"));
    console::say("Press Ctrl-C to stop.");
    if preview.args.open && open::that_detached(&url).is_err() {
        console::notice("no browser could be started, so open that address yourself");
    }
    Ok(http::serve(listener, preview).map_err(failed)?)
}

fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        let cause = match error.kind() {
            io::ErrorKind::AddrInUse => "it is already in use".into(),
            _ => error.to_string(),
        };
        Problem::error(Kind::System, format!("cannot listen on port {port}: {cause}"))
            .remedy("choose another with --port; 0 takes any free one")
    })
}

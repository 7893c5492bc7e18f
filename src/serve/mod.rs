//! `casebook serve`: the same steps as `build`, for one file at a time, with nothing written.
//!
//! ```text
//! watch ──> preview (Setup, Archive) <── respond <── http
//! ```
//!
//! The archive is only loaded up front. A case is verified when its page is asked for.

mod faults;
mod focus;
mod http;
mod overlay;
mod preview;
mod respond;
mod setup;
mod watch;
mod watched;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use crate::model::{Kind, Problem, Problems, Result};
use crate::site::Site;
use crate::system::threads;
use crate::{cli, console};
use focus::Focus;
use preview::Preview;

pub fn run(site: &Site, args: cli::Serve) -> Result<(), Problems> {
    let focus = Focus::find(args.target.as_deref(), site)?;
    let listener = listen(args.port)?;
    let failed = |error| Problem::error(Kind::System, format!("cannot serve: {error}"));
    let port = listener.local_addr().map_err(failed)?.port();
    let opens_browser = args.open;
    let method = if args.poll { watch::Method::Polling } else { watch::Method::Events };
    // A pool of its own, or a save would queue behind a whole scan.
    let background = threads::background_pool(args.common.jobs)?;
    let preview = Arc::new(Preview::new(site, args, focus)?);
    watch::start(preview.clone(), method)?;
    preview.start_scan(background);
    preview.refuse_absent_focus()?;

    let url = format!("http://127.0.0.1:{port}{}", preview.entrance());
    console::say(format!("Serving {url}"));
    console::say("Press Ctrl-C to stop.");
    if opens_browser && let Err(error) = open::that_detached(&url) {
        console::notice(format!("cannot open a browser: {error}"));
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

//! Renders what a public site carries for its members: a sealed file for each gated mechanism, a
//! slot for each member, the sign-in page, and one script on every page.

use html_escape::encode_double_quoted_attribute as escaped;

use super::{Page, Renderer};
use crate::archive::View;
use crate::edition::Listing;
use crate::model::{Digest, File, Result, Route};

/// The members' assets, under `static/`. A site without members omits the built-in ones.
pub(super) const ASSETS: &str = "assets/members/";

impl Renderer {
    /// Returns the route of the file that holds what this case withholds, if there is one.
    pub(super) fn sealed_route(&self, listing: &Listing) -> Option<Route> {
        (self.seals.is_some() && listing.can_be_sealed()).then(|| Route::sealed(listing.family()))
    }

    pub(super) fn seals_mechanism(&self, first: &Listing) -> bool {
        self.seals.is_some() && first.variants().any(|case| case.can_be_sealed())
    }

    pub(super) fn member_routes(&self) -> impl Iterator<Item = Route> {
        self.seals.iter().flat_map(|seals| seals.slots().chain([Route::sign_in(), Route::epoch()]))
    }

    pub(super) fn sealed_key(&self, cases: &[Listing], view: &View) -> Option<Digest> {
        // No key covers an image, so a sealed file that may hold one is always rendered.
        if cases.iter().any(Listing::withholds_note_links) {
            return None;
        }
        let are_sealed: Vec<_> = cases.iter().map(Listing::can_be_sealed).collect();
        let epoch = self.seals.as_ref()?.epoch_id();
        Some(Digest::key(&(epoch, self.cases_key(cases, view)?, are_sealed)))
    }

    pub(super) fn sign_in_page(&self) -> Result<File> {
        let page = Page::new(Route::sign_in(), "sign-in.html", "sign_in", &true);
        self.page(page.with_heading("Sign in"))
    }

    /// Inserts the members' script into a rendered page, so that any theme gets it.
    pub(super) fn add_member_script(
        &self,
        page: &mut Vec<u8>,
        root: &str,
        path: &str,
        sealed: Option<Route>,
    ) {
        if self.seals.is_none() {
            return;
        }
        let asset = |name: &str| {
            self.theme.assets.get(&format!("members/{name}")).map_or("", String::as_str)
        };
        // It blocks drawing, so that a member sees and clicks nothing that is meant for visitors.
        let source = format!("{}{}", escaped(root), escaped(asset("entry.js")));
        let mut script = format!("<script defer src=\"{source}\" blocking=\"render\"");
        let mut data =
            vec![("root", root), ("session", asset("session.js")), ("seal", asset("seal.js"))];
        let sealed = sealed.map(|route| route.path());
        if let Some(sealed) = &sealed {
            data.extend([("page", path), ("sealed", sealed)]);
        }
        for (name, value) in data {
            script += &format!(" data-{name}=\"{}\"", escaped(value));
        }
        script += "></script>\n";
        let end_of_head = memchr::memmem::find(page, b"</head>").unwrap_or(page.len());
        page.splice(end_of_head..end_of_head, script.into_bytes());
    }
}

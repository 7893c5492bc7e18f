//! What a public site carries for its members: a sealed file for each gated mechanism, a slot for
//! each member, the sign-in page, and one script on every page.

use html_escape::encode_double_quoted_attribute as escaped;

use super::case::{Packing, images};
use super::{Page, Renderer};
use crate::archive::{Shown, View};
use crate::edition::{Listing, Sealable};
use crate::load::markdown::local_links;
use crate::members::Parcel;
use crate::model::{Digest, File, Problems, Prose, Result, Route};

/// Under `static/`. A site without members has none of the built-in files there.
pub(super) const ASSETS: &str = "assets/members/";

impl Renderer {
    /// The file that holds what this case withholds, if there is one.
    pub(super) fn sealed_route(&self, listing: &Listing) -> Option<Route> {
        (self.seals.is_some() && listing.can_be_sealed()).then(|| Route::sealed(listing.family()))
    }

    pub(super) fn seals_mechanism(&self, first: &Listing) -> bool {
        self.seals.is_some() && first.variants().any(|case| case.can_be_sealed())
    }

    pub(super) fn member_routes(&self) -> impl Iterator<Item = Route> {
        self.seals.iter().flat_map(|seals| seals.slots().chain([Route::sign_in()]))
    }

    pub(super) fn mechanism_key(&self, first: &Listing, view: &View) -> Option<Digest> {
        // No key covers an image.
        if first.variants().any(|case| case.withholds_note_links()) {
            return None;
        }
        let cases: Option<Vec<_>> =
            first.variants().map(|case| self.case_key(&case, view)).collect();
        Some(Digest::key(&(self.seals.as_ref()?.epoch_id(), cases?)))
    }

    /// Its cases' public files too, so that each case is read and verified once for both.
    pub(super) fn sealed_mechanism(
        &self,
        first: &Listing,
        view: &View,
    ) -> Result<Shown<Vec<File>>, Problems> {
        let (mut files, mut secret_files, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for listing in first.variants() {
            let Shown { content: Sealable { public, secret }, faults: own } =
                view.sealable_case(&listing)?;
            let is_sound = own.is_empty();
            files.extend(self.case_files(&listing, &public, is_sound, Packing::Deflated)?);
            if let Some(secret) = secret.filter(|_| listing.can_be_sealed()) {
                if listing.withholds_note_links() && listing.notes_owner().id == listing.id {
                    let notes = secret.fields.text(Prose::Notes).unwrap_or_default();
                    secret_files.extend(images(&listing, &local_links(notes))?);
                }
                secret_files.extend(self.case_files(
                    &listing,
                    &secret,
                    is_sound,
                    Packing::Stored,
                )?);
            }
            faults.extend(own);
        }
        if let Some(seals) = &self.seals {
            files.push(seals.seal(Route::sealed(first.family()), Parcel::new(&secret_files))?);
        }
        Ok(Shown { content: files, faults })
    }

    pub(super) fn sign_in_page(&self) -> Result<File> {
        self.page(Page {
            route: Route::sign_in(),
            template: "sign-in.html",
            heading: Some("Sign in"),
            summary: None,
            variable: "sign_in",
            view: &true,
        })
    }

    /// It goes into the finished page, so that a theme made without members in mind has it too.
    pub(super) fn add_member_script(
        &self,
        page: &mut Vec<u8>,
        root: &str,
        sealed: Option<(&Route, Route)>,
    ) {
        if self.seals.is_none() {
            return;
        }
        let asset = |name: &str| {
            self.theme.assets.get(&format!("members/{name}")).map_or("", String::as_str)
        };
        let mut script =
            format!("<script defer src=\"{}{}\"", escaped(root), escaped(asset("entry.js")));
        let always = [("root", root), ("session", asset("session.js")), ("seal", asset("seal.js"))];
        let paths = sealed.map(|(page, sealed)| [("page", page.path()), ("sealed", sealed.path())]);
        let paths = paths.iter().flatten().map(|(name, path)| (*name, path.as_str()));
        for (name, value) in always.into_iter().chain(paths) {
            script += &format!(" data-{name}=\"{}\"", escaped(value));
        }
        script += "></script>\n";
        let end_of_head = memchr::memmem::find(page, b"</head>").unwrap_or(page.len());
        page.splice(end_of_head..end_of_head, script.into_bytes());
    }
}

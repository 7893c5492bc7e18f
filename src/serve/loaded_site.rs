//! The parts of a site that a preview loads apart from its cases: config, verifier and renderers.

use std::sync::Arc;

use crate::members::Membership;
use crate::model::{Edition, Problems, Result, UrlStyle};
use crate::render::{self, Renderer};
use crate::site::{BaseUrl, Site};
use crate::verify::Verifier;
use crate::{cli, console};

pub struct LoadedSite {
    pub site: Site,
    pub verifier: Arc<Verifier>,
    /// The base URL of both editions, so that switching between them stays on the same page.
    base_url: Option<BaseUrl>,
    renderers: Result<Renderers, Problems>,
}

struct Renderers {
    public: Renderer,
    member: Renderer,
}

impl LoadedSite {
    pub fn load(args: &cli::Serve, site: Site, verifier: Arc<Verifier>) -> Self {
        let base_url = args.base_url.clone().or(site.config.base_url.clone());
        let practice = render::PracticeRuntime::load_or_warn(&site);
        let renderer = |edition| {
            let membership = Membership::load(&site, edition)?;
            membership.notice().into_iter().for_each(console::notice);
            let (base_url, seals) = (base_url.clone(), membership.seals());
            let options = render::Options {
                edition,
                base_url,
                addresses: UrlStyle::Files,
                search: true,
                seals,
                practice: practice.clone(),
            };
            Renderer::new(&site, &options)
        };
        let renderers = renderer(Edition::Public)
            .and_then(|public| Ok(Renderers { public, member: renderer(Edition::Member)? }));
        Self { site, verifier, base_url, renderers }
    }

    /// Loads the site again. On failure the old config stays, and every page shows the error.
    pub fn reload(&self, args: &cli::Serve) -> Self {
        self.try_reload(args).unwrap_or_else(|problems| Self {
            site: self.site.clone(),
            verifier: self.verifier.clone(),
            base_url: self.base_url.clone(),
            renderers: Err(problems),
        })
    }

    fn try_reload(&self, args: &cli::Serve) -> Result<Self, Problems> {
        let site = Site::open(&args.common.root)?;
        let rules = |site: &Site| (site.config.programs, site.config.deny_recorded_only);
        // Reuse the verifier if possible, to keep its running workers.
        let verifier = if rules(&site) == rules(&self.site) {
            self.verifier.clone()
        } else {
            args.common.verifier(&site)?
        };
        Ok(Self::load(args, site, verifier))
    }

    pub fn is_broken(&self) -> bool {
        self.renderers.is_err()
    }

    pub fn renderer(&self, edition: Edition) -> Result<&Renderer, Problems> {
        let renderers = self.renderers.as_ref().map_err(Clone::clone)?;
        Ok(match edition {
            Edition::Public => &renderers.public,
            Edition::Member => &renderers.member,
        })
    }

    pub fn base_path(&self) -> &str {
        self.base_url.as_ref().map_or("/", BaseUrl::path)
    }
}

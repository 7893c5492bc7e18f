//! What a preview opens on.

use std::path::Path;

use crate::archive::Named;
use crate::model::{CaseId, Result, Source};
use crate::site::{CASES, Site};

pub enum Focus {
    Home,
    Id(CaseId),
    Source(Source),
}

impl Focus {
    pub fn find(given: Option<&Path>, site: &Site) -> Result<Self> {
        match given.map(|given| Named::find(given, site)).transpose()? {
            None => Ok(Self::Home),
            Some(Named::Id(id)) => Ok(Self::Id(id)),
            Some(Named::Source(source)) => Ok(Self::Source(source)),
            Some(folder @ Named::Folder(_)) => Err(folder.absence()),
        }
    }

    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }

    /// The named source, if it lies outside the site.
    pub fn draft(&self, site: &Site) -> Option<&Source> {
        self.source().filter(|source| !source.path().starts_with(site.path(CASES)))
    }
}

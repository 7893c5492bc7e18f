//! The cases to score against: a site's, or a dataset's.

use std::collections::HashMap;
use std::path::Path;

use crate::archive::{Archive, Named};
use crate::load::dataset::{self, Row};
use crate::model::{Case, CaseId, Kind, Problem, Problems, Result};
use crate::site::{CASES, Site};

pub struct Cases {
    holder: Holder,
    /// Positions among the holder's records. By ID in lower case, and by family.
    by_id: HashMap<String, usize>,
    by_family: HashMap<String, Vec<usize>>,
}

enum Holder {
    Site(Box<Archive>),
    Dataset(Vec<Row>),
}

impl Cases {
    /// With the site that gives the limits and the cache. A dataset needs none, and is never written to.
    pub fn open(root: &Path, dataset: Option<&Path>) -> Result<(Site, Self), Problems> {
        let is_site = root.join(CASES).is_dir();
        let (site, holder) = match dataset {
            Some(folder) if is_site => (Site::open(root)?, Holder::Dataset(dataset::rows(folder)?)),
            Some(folder) => (Site::unconfigured(root), Holder::Dataset(dataset::rows(folder)?)),
            None if !is_site && dataset::is_one(root) => {
                (Site::unconfigured(Path::new(".")), Holder::Dataset(dataset::rows(root)?))
            }
            None => {
                let site = Site::open(root)?;
                let archive = Archive::unverified(&site);
                Problems(archive.hidden().errors.clone()).or(())?;
                (site, Holder::Site(Box::new(archive)))
            }
        };
        let (mut by_id, mut by_family) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (at, (id, family)) in (0..).map_while(|at| holder.names(at)).enumerate() {
            if let (Some(id), Some(family)) = (id, family) {
                by_id.entry(id.lower()).or_insert(at);
                by_family.entry(family.into()).or_default().push(at);
            }
        }
        Ok((site, Self { holder, by_id, by_family }))
    }

    pub fn family(&self, name: &CaseId) -> Result<&str> {
        let family = self.position(name).and_then(|at| self.holder.names(at)?.1);
        family.ok_or_else(|| {
            let name = Named::Id(name.clone());
            match &self.holder {
                Holder::Site(archive) => archive.absence(&name),
                Holder::Dataset(_) => {
                    name.absence().remedy("check the spelling, and that this is the right dataset")
                }
            }
        })
    }

    /// Of the case with this ID, or else of the first in the family of that name.
    fn position(&self, name: &CaseId) -> Option<usize> {
        let name = name.lower();
        self.by_id.get(&name).or_else(|| self.by_family.get(&name)?.first()).copied()
    }

    /// That case first, and then those of its siblings that load.
    pub fn mechanism(&self, name: &CaseId) -> Result<Vec<Case>, Problems> {
        let positions = self.by_family.get(self.family(name)?).into_iter().flatten().copied();
        let (own, siblings): (Vec<_>, Vec<_>) =
            positions.partition(|at| self.position(name) == Some(*at));
        let mut cases = self.holder.cases(&[own, siblings].concat()).into_iter();
        cases.next().into_iter().chain(cases.filter(Result::is_ok)).collect()
    }
}

impl Holder {
    /// A record's ID and family.
    fn names(&self, at: usize) -> Option<(Option<&CaseId>, Option<&str>)> {
        match self {
            Self::Site(archive) => {
                archive.entries().get(at).map(|entry| (entry.finding.id(), entry.finding.family()))
            }
            Self::Dataset(rows) => rows.get(at).map(|row| (Some(&row.id), Some(&*row.family))),
        }
    }

    /// Loads the records at these positions, which are of one family.
    fn cases(&self, positions: &[usize]) -> Vec<Result<Case, Problems>> {
        match self {
            Self::Site(archive) => {
                let entries: Vec<_> = positions.iter().map(|at| &*archive.entries()[*at]).collect();
                // The problems themselves might quote the repair.
                let problem =
                    Problem::error(Kind::Shape, "the case, or its hidden checks, do not load")
                        .remedy("`casebook check` says why");
                let cases = archive.mechanism(&entries).into_cases().zip(&entries);
                cases
                    .map(|(case, entry)| case.map_err(|_| entry.blame(problem.clone()).into()))
                    .collect()
            }
            Self::Dataset(rows) => positions.iter().map(|at| rows[*at].case()).collect(),
        }
    }
}

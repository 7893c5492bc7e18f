//! Looks up the cases to score against, in a site, a dataset or a download.

use std::collections::HashMap;
use std::path::Path;

use crate::archive::{Archive, CaseSelector};
use crate::cli;
use crate::load::dataset::{self, Row};
use crate::load::download;
use crate::model::{Case, CaseId, Kind, Problem, Problems, Result, Route};
use crate::render::dataset::Version;
use crate::site::{CASES, Site};
use crate::system::files;

pub struct CaseIndex {
    records: Records,
    /// The position of each record, by its ID in lower case.
    by_id: HashMap<String, usize>,
    /// The positions of each family's records.
    by_family: HashMap<String, Vec<usize>>,
    /// The version on the dataset's card. A site has none, nor has a dataset without its checksums.
    pub dataset_version: Option<String>,
}

enum Records {
    Site(Box<Archive>),
    Dataset(Vec<Row>),
}

/// Loads the mechanism that `score ID FILE` names, and the site that gives its limits.
pub fn mechanism_named(named: &Path, args: &cli::Score) -> Result<(Site, Vec<Case>), Problems> {
    let root = &args.common.root;
    let id = named.to_str().and_then(|text| text.parse::<CaseId>().ok());
    let from_download = || Ok((Site::unconfigured(root), download::cases(named)?));
    match id.map(|id| (id, CaseIndex::open(root, args.dataset.as_deref()))) {
        Some((id, Ok((site, cases)))) => Ok((site, cases.mechanism(&id)?)),
        // A bundle unpacks into a folder that is named after its ID.
        Some(_) if download::is_unpacked_bundle(named) => from_download(),
        Some((_, Err(problems))) => Err(problems),
        None if named.exists() => from_download(),
        None => Err(Problem::error(Kind::Usage, "this is neither a file nor a case's ID")
            .file(named)
            .remedy("name a case, such as FA-79866, or the JSON or the bundle from its page")
            .into()),
    }
}

impl CaseIndex {
    /// Opens the cases, and the site that gives the limits and the cache. A dataset needs no site,
    /// and is never written to.
    pub fn open(root: &Path, dataset: Option<&Path>) -> Result<(Site, Self), Problems> {
        let is_site = root.join(CASES).is_dir();
        let (site, dataset) = match dataset {
            Some(_) if !is_site => (Site::unconfigured(root), dataset),
            None if !is_site && dataset::is_dataset(root) => {
                (Site::unconfigured(Path::new(".")), Some(root))
            }
            _ => (Site::open(root)?, dataset),
        };
        let records = match dataset {
            Some(folder) => Records::Dataset(dataset::rows(folder)?),
            None => {
                let archive = Archive::unverified(&site);
                Problems(archive.hidden().errors.clone()).or(())?;
                Records::Site(Box::new(archive))
            }
        };
        let sums = dataset.map(|folder| files::read_text(&folder.join(Route::DatasetSums.path())));
        let dataset_version =
            sums.and_then(Result::ok).map(|sums| Version::of_sums(&sums).to_string());
        let (mut by_id, mut by_family) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (at, (id, family)) in (0..).map_while(|at| records.id_and_family(at)).enumerate() {
            if let (Some(id), Some(family)) = (id, family) {
                by_id.entry(id.lower()).or_insert(at);
                by_family.entry(family.into()).or_default().push(at);
            }
        }
        Ok((site, Self { records, by_id, by_family, dataset_version }))
    }

    pub fn mechanism_count(&self) -> usize {
        self.by_family.len()
    }

    /// Returns the family of a case, given its ID or its mechanism's name.
    pub fn family(&self, name: &CaseId) -> Result<&str> {
        let family = self.position(name).and_then(|at| self.records.id_and_family(at)?.1);
        family.ok_or_else(|| {
            let name = CaseSelector::Id(name.clone());
            match &self.records {
                Records::Site(archive) => archive.not_found_error(&name),
                Records::Dataset(_) => name
                    .not_found_error()
                    .remedy("check the spelling, and that this is the right dataset"),
            }
        })
    }

    /// Returns the position of the case with this ID, or else of the first in the family so named.
    fn position(&self, name: &CaseId) -> Option<usize> {
        let name = name.lower();
        self.by_id.get(&name).or_else(|| self.by_family.get(&name)?.first()).copied()
    }

    /// Loads a case's mechanism: that case first, and then those of its siblings that load.
    pub fn mechanism(&self, name: &CaseId) -> Result<Vec<Case>, Problems> {
        let positions = self.by_family.get(self.family(name)?).into_iter().flatten().copied();
        let (named, siblings): (Vec<_>, Vec<_>) =
            positions.partition(|at| self.position(name) == Some(*at));
        let mut cases = self.records.cases(&[named, siblings].concat()).into_iter();
        cases.next().into_iter().chain(cases.filter(Result::is_ok)).collect()
    }
}

impl Records {
    /// Returns the ID and family of the record at a position, or `None` past the end.
    fn id_and_family(&self, at: usize) -> Option<(Option<&CaseId>, Option<&str>)> {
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
                    .map(|(case, entry)| case.map_err(|_| entry.locate(problem.clone()).into()))
                    .collect()
            }
            Self::Dataset(rows) => positions.iter().map(|at| rows[*at].case()).collect(),
        }
    }
}

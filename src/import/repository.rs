//! Takes a bug from a git commit: the code before it, the code after it, and the credit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::capture::Tests;
use super::origin::Origin;
use super::{Bug, cut, no_such_entry, require_well_formed};
use crate::load::authored::PythonFile;
use crate::load::python::entry::{self, Definition};
use crate::load::python::with_valid_module;
use crate::model::{Kind, Problem, Problems, Result, Stages};
use crate::system::files;
use crate::system::git::Git;

impl Bug {
    /// Checks a commit and its parent out under `temp`, and cuts the entry out of each.
    /// `place` is `FILE:FUNCTION`. The names that `examples` use are kept too.
    pub fn from_commit(
        repo: &Path,
        revision: &str,
        place: &str,
        examples: Option<&str>,
        temp: &Path,
    ) -> Result<Self, Problems> {
        let (file, entry) = place.rsplit_once(':').ok_or_else(|| {
            Problem::error(Kind::Usage, "with --repo, --entry has to name the file too")
                .remedy(format!("write it as path/in/the/repository.py:{place}"))
        })?;
        require_well_formed(entry)?;
        let repository = Repository::open(repo)?;
        let commit = repository.commit(revision).ok_or_else(|| {
            Problem::error(Kind::Usage, format!("git knows no commit `{revision}` here"))
                .file(repo)
                .remedy("name the commit that fixed the bug; a shallow clone may have to fetch it first")
        })?;
        let parent = repository.commit(&format!("{commit}^")).ok_or_else(|| {
            Problem::error(Kind::Usage, format!("the commit `{revision}` has no parent, so there is no code before it"))
                .remedy("name the commit that fixed the bug; in a shallow clone, run `git fetch --deepen 1`")
        })?;
        let file = repository.relative(Path::new(file));
        let (before, after) = (temp.join("before"), temp.join("after"));
        repository.check_out(&parent, &before)?;
        repository.check_out(&commit, &after)?;

        let find = |tree: &Path, when: &str| {
            let path = tree.join(&file);
            if !files::is_plain_path(&files::to_slash_path(&file).unwrap_or_default())
                || !path.is_file()
            {
                return Err(Problem::error(Kind::Usage, format!("there is no such file {when} the commit"))
                    .remedy("give its path from the top of the repository; if the commit moved it, use --broken and --fixed"));
            }
            match PythonFile::read(&path)?.definition(entry) {
                Definition::Missing => Err(no_such_entry(entry)
                    .remedy(format!("--entry has to be in the file {when} the commit too"))),
                found => Ok(found),
            }
        };
        let in_file = |problem: Problem| Problem { file: None, ..problem }.file(&file);
        let in_repair = find(&after, "after").map_err(in_file)?;
        find(&before, "before").map_err(in_file)?;

        let top = repository.project_folder(&after);
        let mut bug = Self {
            entry: entry.into(),
            stages: Stages { broken: String::new(), attempt: None, fixed: None },
            modules: BTreeMap::new(),
            own_modules: vec![entry::top_level_name(&cut::module_of(&after.join(&file)).1).into()],
            definition: in_repair,
            tests: Tests::of_checkout(&after.join(&file), &top),
            origin: repository.origin(&commit, &after, &file)?,
        };
        let own_examples = bug
            .docstring_examples()
            .filter(|_| matches!(bug.definition, Definition::Class(_)) || entry.contains('.'));
        let examples = examples.or(own_examples.as_deref()).unwrap_or_default();
        let cut_from = |tree: &Path| {
            cut::cut(&tree.join(&file), &repository.project_folder(tree), entry, examples)
        };
        let (broken, fixed) = (cut_from(&before)?, cut_from(&after)?);
        if broken == fixed {
            let message = format!("the commit changes nothing that `{entry}` uses");
            return Err(Problem::error(Kind::Usage, message)
                .remedy("check --commit and --entry")
                .into());
        }
        // The file may only import the entry, and the cut has its definition.
        bug.definition = with_valid_module(&fixed, |module| Ok(entry::find(module, entry)))?;
        bug.stages = Stages { broken, attempt: None, fixed: Some(fixed) };
        Ok(bug)
    }
}

struct Repository {
    root: PathBuf,
    /// The folder that the user named, from the root.
    prefix: PathBuf,
}

impl Repository {
    fn open(folder: &Path) -> Result<Self> {
        let not_one =
            |problem: Problem| problem.file(folder).remedy("give --repo the folder of a git clone");
        if !folder.is_dir() {
            return Err(not_one(Problem::error(Kind::Usage, "there is no such folder")));
        }
        let ask = |what| Git::at(folder).run_text(&["rev-parse", what]).map_err(not_one);
        Ok(Self { root: ask("--show-toplevel")?.into(), prefix: ask("--show-prefix")?.into() })
    }

    fn git(&self) -> Git {
        Git::at(&self.root)
    }

    /// Returns a path from the root, given one from the user's folder or an absolute one.
    fn relative(&self, path: &Path) -> PathBuf {
        let inside =
            path.strip_prefix(&self.root).map_or_else(|_| self.prefix.join(path), PathBuf::from);
        inside.components().filter(|part| part.as_os_str() != ".").collect()
    }

    fn project_folder(&self, tree: &Path) -> PathBuf {
        tree.join(&self.prefix)
    }

    fn commit(&self, name: &str) -> Option<String> {
        self.git()
            .run_text(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
            .ok()
    }

    /// Writes a commit's files into a folder, through an index of its own.
    fn check_out(&self, commit: &str, folder: &Path) -> Result<()> {
        let git = || self.git().with_index(&folder.with_extension("index"));
        git().run(&["read-tree", "--no-sparse-checkout", commit])?;
        git()
            .run(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])
            .map(drop)
    }

    fn origin(&self, commit: &str, tree: &Path, file: &Path) -> Result<Origin> {
        let show = |format: &str| {
            let format = format!("--format={format}");
            self.git().run_text(&[
                "show",
                "--no-patch",
                "--no-show-signature",
                "--encoding=UTF-8",
                &format,
                commit,
            ])
        };
        let mut authors = Vec::new();
        for person in show("%aN%n%(trailers:key=Co-authored-by,valueonly)")?.lines() {
            let name = person.split('<').next().unwrap_or(person).trim().to_owned();
            if !name.is_empty() && !authors.contains(&name) {
                authors.push(name);
            }
        }
        let remotes = self.git().run_text(&["remote"])?;
        let remote = remotes.lines().find(|name| *name == "origin").or(remotes.lines().next());
        let url = remote
            .and_then(|name| self.git().run_text(&["config", &format!("remote.{name}.url")]).ok());
        let licensed = Origin::of_file_within(&tree.join(file), tree)?;
        let in_repository = |path: &PathBuf| path.strip_prefix(tree).unwrap_or(path).to_owned();
        let page = url.as_deref().and_then(web_page);
        let project = page.as_deref().map_or(&*self.root, Path::new).file_name();
        Ok(Origin {
            source: page.as_ref().map(|page| format!("{page}/commit/{commit}")),
            project: project.map(|name| name.to_string_lossy().into()),
            authors,
            date: Some(show("%as")?),
            subject: Some(show("%s")?).filter(|subject| !subject.is_empty()),
            license_files: licensed.license_files.iter().map(in_repository).collect(),
            ..licensed
        })
    }
}

/// Returns the web address of a remote, without any user name or password. A local one has none.
fn web_page(remote: &str) -> Option<String> {
    let as_url = match remote.split_once(':') {
        Some((host, path))
            if !path.starts_with("//") && host.contains('.') && !host.contains('/') =>
        {
            format!("ssh://{host}/{}", path.trim_start_matches('/'))
        }
        _ => remote.into(),
    };
    let url = url::Url::parse(&as_url).ok()?;
    let site = match url.scheme() {
        "http" | "https" => url.origin().ascii_serialization(),
        _ => format!("https://{}", url.host_str()?),
    };
    Some(format!("{site}{}", url.path().trim_end_matches('/').trim_end_matches(".git")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_gives_a_page_and_never_a_password() {
        for (remote, page) in [
            ("https://me:token@example.org/a/b.git", Some("https://example.org/a/b")),
            ("git@example.org:a/b.git", Some("https://example.org/a/b")),
            ("ssh://git@example.org:2222/a/b/", Some("https://example.org/a/b")),
            ("http://example.org:3000/a/b", Some("http://example.org:3000/a/b")),
            ("/home/a/b", None),
            ("../b.git", None),
            ("file:///a/b", None),
        ] {
            assert_eq!(web_page(remote).as_deref(), page, "{remote}");
        }
    }
}

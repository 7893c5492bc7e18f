//! Imports run one way, in the order in which `lib.rs` lists the modules.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::*;

/// The top-level modules that a file names after `crate::`, alone or in braces.
fn imports(source: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for path in source.split("crate::").skip(1) {
        let paths = match path.strip_prefix('{') {
            Some(list) => list.split_once('}').unwrap().0.split(',').collect(),
            None => vec![path],
        };
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        names.extend(paths.iter().filter_map(|path| path.trim().split(|c| !is_name(c)).next()));
    }
    names.remove("");
    names
}

fn sources() -> Vec<(String, String)> {
    let files = tree(&Path::new(REPOSITORY).join("src")).into_iter();
    let rust = files.filter(|(name, _)| name.ends_with(".rs"));
    rust.map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect()
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let sources = sources();
    let (_, root) = sources.iter().find(|(name, _)| name == "lib.rs").unwrap();
    let order: Vec<_> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(order.first(), Some(&"model"));
    let rank = |module: &str| order.iter().position(|found| *found == module);
    for (name, source) in &sources {
        let Some(own) = rank(name.split(['/', '.']).next().unwrap()) else { continue };
        for import in imports(source) {
            assert!(rank(import).is_some_and(|other| other <= own), "{name} imports {import}");
        }
    }
}

#[test]
fn the_model_and_the_edition_read_nothing_and_run_nothing() {
    let is_pure = |name: &str| name.starts_with("model/") || name.starts_with("edition/");
    for (name, source) in sources().iter().filter(|(name, _)| is_pure(name)) {
        assert!(imports(source).iter().all(|import| *import == "model"), "{name}");
        assert!(!source.contains("std::fs") && !source.contains("std::process"), "{name}");
    }
}

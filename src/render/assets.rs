//! Names each stylesheet and script by its content's hash, so that it can be cached for ever.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::model::Digest;
use crate::site::Accent;

pub const FOLDER: &str = "assets/";
/// The longest chain of imports that is followed.
const DEPTH_LIMIT: usize = 8;

pub struct Asset {
    /// The hashed path, from the site's root.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// Returns the name under which a template finds this file, if it is an asset.
pub fn name_of(path: &str) -> Option<&str> {
    path.strip_prefix(FOLDER).filter(|name| name.ends_with(".css") || name.ends_with(".js"))
}

/// Returns the accent's stylesheet. It keeps the theme's lightness, so that text stays readable.
pub fn accent_sheet(accent: &Accent) -> Vec<u8> {
    include_str!("accent.css").replace("ACCENT", &accent.as_css()).into()
}

/// Gives each asset, by name, a hashed path, and rewrites its imports of other assets to match.
pub fn with_hashes(mut pending: BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Asset> {
    let mut hashed = BTreeMap::new();
    while let Some(name) = pending.keys().next().cloned() {
        hash(&name, 0, &mut pending, &mut hashed);
    }
    hashed
}

/// Moves an asset from `pending` to `hashed`, after the assets that it imports.
fn hash(
    name: &str,
    depth: usize,
    pending: &mut BTreeMap<String, Vec<u8>>,
    hashed: &mut BTreeMap<String, Asset>,
) {
    let Some(mut bytes) = pending.remove(name) else { return };
    let folder = folder_of(name);
    if let (Ok(script), true) = (str::from_utf8(&bytes), depth < DEPTH_LIMIT) {
        let (mut rewritten, mut done) = (String::new(), 0);
        for range in imports(script) {
            let written = &script[range.clone()];
            let imported = imported_name(folder, written);
            hash(&imported, depth + 1, pending, hashed);
            if let Some(asset) = hashed.get(&imported).filter(|_| range.start >= done) {
                // Only the file's own name changes.
                rewritten.push_str(&script[done..range.start + folder_of(written).len()]);
                rewritten.push_str(&asset.path[folder_of(&asset.path).len()..]);
                done = range.end;
            }
        }
        rewritten.push_str(&script[done..]);
        bytes = rewritten.into();
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let path = format!("{FOLDER}{stem}.{}.{extension}", Digest::sha256(&bytes).short());
    hashed.insert(name.into(), Asset { path, bytes });
}

/// Returns a path up to and with its last slash.
fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Returns the name of the asset that a file in `folder` imports by a relative path.
fn imported_name(folder: &str, written: &str) -> String {
    match written.strip_prefix("../").zip(folder.strip_suffix('/')) {
        Some((rest, folder)) => imported_name(folder_of(folder), rest),
        None => format!("{folder}{written}"),
    }
}

/// Returns the range of the path in each `from "./a.js"` and `@import url(a.css)`.
fn imports(text: &str) -> Vec<Range<usize>> {
    let path_after = |(at, keyword): (usize, &str)| {
        let rest =
            text[at + keyword.len()..].trim_start_matches("url(").trim_start_matches(['"', '\'']);
        let path = rest.trim_start_matches("./");
        let start = text.len() - path.len();
        Some(start..start + path.find(['"', '\'', ')', ' '])?)
    };
    let keywords = text.match_indices(" from ").chain(text.match_indices("@import "));
    keywords.filter_map(path_after).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_renamed_when_one_that_it_imports_changes() {
        let hashed = |leaf: &str| {
            let scripts = [
                ("a.js", "import { b } from \"./in/b.js\"; import c from \"./none.js\";"),
                ("in/b.js", "export * from \"../c.js\";"),
                ("c.js", leaf),
            ];
            with_hashes(scripts.map(|(name, text)| (name.into(), text.into())).into())
        };
        let (before, after) = (hashed("1"), hashed("import \"x\" from \"./in/b.js\""));
        assert_ne!(before["a.js"].path, after["a.js"].path);
        let imported = &before["in/b.js"].path[FOLDER.len()..];
        let expected =
            format!("import {{ b }} from \"./{imported}\"; import c from \"./none.js\";");
        assert_eq!(before["a.js"].bytes, expected.as_bytes());
    }
}

//! Stylesheets and scripts get their content's hash in their names, so that they can be cached for ever.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::model::Digest;
use crate::site::Accent;

pub const FOLDER: &str = "assets/";
/// Of assets that import one another.
const DEPTH_LIMIT: usize = 8;

pub struct Asset {
    /// From the site's root.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// The name under which a template finds this file, if it is an asset.
pub fn name_of(path: &str) -> Option<&str> {
    path.strip_prefix(FOLDER).filter(|name| name.ends_with(".css") || name.ends_with(".js"))
}

/// The lightness is the theme's, so that text stays readable in any accent.
pub fn accent_sheet(accent: &Accent) -> Vec<u8> {
    include_str!("accent.css").replace("ACCENT", &accent.as_css()).into()
}

/// By name. Its imports of other assets are given their new names too.
pub fn with_hashes(mut unnamed: BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Asset> {
    let mut named = BTreeMap::new();
    while let Some(name) = unnamed.keys().next().cloned() {
        hash(&name, 0, &mut unnamed, &mut named);
    }
    named
}

fn hash(
    name: &str,
    depth: usize,
    unnamed: &mut BTreeMap<String, Vec<u8>>,
    named: &mut BTreeMap<String, Asset>,
) {
    let Some(mut bytes) = unnamed.remove(name) else { return };
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    if let (Ok(script), true) = (str::from_utf8(&bytes), depth < DEPTH_LIMIT) {
        let (mut linked, mut done) = (String::new(), 0);
        for written in imports(script) {
            let imported = format!("{folder}{}", &script[written.clone()]);
            hash(&imported, depth + 1, unnamed, named);
            if let Some(asset) = named.get(&imported).filter(|_| written.start >= done) {
                linked.extend([
                    &script[done..written.start],
                    &asset.path[FOLDER.len() + folder.len()..],
                ]);
                done = written.end;
            }
        }
        linked.push_str(&script[done..]);
        bytes = linked.into();
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let path = format!("{FOLDER}{stem}.{}.{extension}", Digest::sha256(&bytes).short());
    named.insert(name.into(), Asset { path, bytes });
}

/// Where the path stands in each `from "./a.js"` and `@import url(a.css)`.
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
        let named = |leaf: &str| {
            let scripts = [
                ("a.js", "import { b } from \"./in/b.js\"; import c from \"./none.js\";"),
                ("in/b.js", "export * from \"./c.js\";"),
                ("in/c.js", leaf),
            ];
            with_hashes(scripts.map(|(name, text)| (name.into(), text.into())).into())
        };
        let (before, after) = (named("1"), named("import \"x\" from \"./b.js\""));
        assert_ne!(before["a.js"].path, after["a.js"].path);
        let imported = &before["in/b.js"].path[FOLDER.len()..];
        let expected =
            format!("import {{ b }} from \"./{imported}\"; import c from \"./none.js\";");
        assert_eq!(before["a.js"].bytes, expected.as_bytes());
    }
}

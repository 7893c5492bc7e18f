//! Finds images beside a page or in a mechanism's folder. An image is published only if linked.

use std::path::Path;

use crate::model::Source;
use crate::system::files::{self, WalkedFile};

const EXTENSIONS: [&str; 7] = ["avif", "gif", "jpeg", "jpg", "png", "svg", "webp"];
pub const LIMIT_MB: u64 = 32;

/// Resolves a relative image link on `page` to a path within the folder that `page` is relative to.
/// Returns `None` if the link leaves that folder.
pub fn name(link: &str, page: &str) -> Option<String> {
    let path = link.split(['?', '#']).next().filter(|path| !path.starts_with('/'))?;
    let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
    let mut parts: Vec<_> = page.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    let name = parts.join("/");
    (is_image(Path::new(&name)) && files::is_plain_path(&name)).then_some(name)
}

/// Tells whether `path` is an image that can be published. Files that a directory walk skips cannot
/// be, since the scan for leaks skips them too.
fn is_image(path: &Path) -> bool {
    EXTENSIONS.iter().any(|known| files::has_extension(path, known))
        && !path.iter().any(files::is_hidden)
        && !path.file_name().is_some_and(files::is_junk)
}

/// Finds the image `name` in `folder`. A symbolic link to another kind of file, or to a file
/// outside the folder, is ignored, since it could publish anything.
pub fn find(folder: &Path, name: String) -> Option<WalkedFile> {
    let path = folder.join(&name);
    let target = files::resolve(&path);
    let inside = target.strip_prefix(files::resolve(folder)).ok()?;
    (is_image(inside) && target.is_file()).then_some(WalkedFile { name, path })
}

/// Finds the images that these links in a mechanism's notes point to.
pub fn in_notes(source: &Source, links: &[String]) -> Vec<WalkedFile> {
    let Some(folder) = source.mechanism_folder() else { return Vec::new() };
    let mut names: Vec<_> = links.iter().filter_map(|link| name(link, "")).collect();
    names.sort();
    names.dedup();
    names.into_iter().filter_map(|name| find(folder, name)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_link_names_an_image_only_inside_its_folder() {
        for (link, page, name) in [
            ("./img/A%20b.PNG?raw#x", "", Some("img/A b.PNG")),
            ("../a.svg", "guide/start", Some("a.svg")),
            ("a.svg", "guide/start", Some("guide/a.svg")),
            ("../a.svg", "", None),
            ("%2e%2e/a.svg", "", None),
            ("/a.svg", "", None),
            ("fixed.py", "", None),
            (".attachments/a.svg", "", None),
            ("~a.svg", "", None),
            ("https://example.org/a.png", "", None),
        ] {
            assert_eq!(super::name(link, page).as_deref(), name, "{link}");
        }
    }
}

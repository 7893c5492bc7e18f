//! Licence names as the Hugging Face Hub spells them. It refuses a card with any other.

/// The licences on the Hub's list that code or data can be under.
const ACCEPTED: &str = "afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bsd bsd-2-clause bsd-3-clause \
    bsd-3-clause-clear bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 \
    cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 \
    cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0 \
    cdla-permissive-2.0 cdla-sharing-1.0 ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 gfdl gpl gpl-2.0 \
    gpl-3.0 isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 \
    openrail osl-3.0 pddl postgresql unknown unlicense wtfpl zlib";

/// Returns the Hub's name for the records' common licence, or `other` if they differ. `None` stands
/// for a record that states none.
pub fn overall<'l>(stated: impl Iterator<Item = Option<&'l str>>) -> &'static str {
    let mut names = stated.map(|licence| licence.map_or("unknown", hub_name));
    let first = names.next().unwrap_or("unknown");
    if names.all(|name| name == first) { first } else { "other" }
}

fn hub_name(licence: &str) -> &'static str {
    let name = licence.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    let name = name.trim_end_matches("-license");
    let name = match name.trim_end_matches("-only").trim_end_matches("-or-later") {
        "cc0" => "cc0-1.0",
        "odbl-1.0" => "odbl",
        "odc-by-1.0" => "odc-by",
        "pddl-1.0" => "pddl",
        name => name,
    };
    ACCEPTED.split(' ').find(|accepted| *accepted == name).unwrap_or("other")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_on_the_hubs_list_is_written() {
        for (stated, name) in [
            (&[Some("CC0-1.0"), Some(" cc0 ")][..], "cc0-1.0"),
            (&[Some("CC BY-SA 4.0")], "cc-by-sa-4.0"),
            (&[Some("GPL-3.0-or-later")], "gpl-3.0"),
            (&[Some("MIT OR Apache-2.0")], "other"),
            (&[Some("All rights reserved")], "other"),
            (&[Some("MIT"), None], "other"),
            (&[Some("MIT License"), Some("MIT")], "mit"),
            (&[None], "unknown"),
            (&[], "unknown"),
        ] {
            assert_eq!(overall(stated.iter().copied()), name, "{stated:?}");
        }
    }
}

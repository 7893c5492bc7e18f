//! Which passages of a repair give it away: each function that it changes, and each change with
//! enough of its surroundings not to be ordinary code.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use similar::DiffTag;

use super::script::{Line, blocks, functions, shape};
use super::{Passage, Rival, Script};
use crate::model::{Case, Digest, diff};

/// Bytes that make a passage more than ordinary code. Those of a changed line count twice.
const TELLING_WEIGHT: usize = 64;
/// These bound the work for a repair that rewrites a huge program.
const MOST_CHANGES: usize = 16;
const LONGEST_CHANGE: usize = 12;
const LONGEST_PASSAGE: usize = 500;

/// The sources of a case that has its repair.
pub struct Scripts {
    pub repair: Script,
    pub failing: [Script; 2],
}

/// Lines of the repair that a failing stage has otherwise.
struct Change {
    /// Empty where the repair only drops lines.
    lines: Range<usize>,
    block: Range<usize>,
}

impl Scripts {
    pub fn new(case: &Case) -> Option<Self> {
        let repair = Script::new(case.stages.fixed.as_ref()?);
        Some(Self { repair, failing: case.stages.failing().map(Script::new) })
    }

    pub fn telltales(&self) -> Vec<Passage> {
        let failing = self.failing.each_ref();
        let mut passages =
            telltales(&self.repair.written, failing.map(|script| &script.written[..]));
        passages.extend(telltales(&self.repair.bare, failing.map(|script| &script.bare[..])));
        passages.sort();
        passages.dedup();
        passages
    }

    pub fn rivals(&self, passage: &Passage) -> Vec<Rival> {
        let rightful = self.failing.iter().filter(|script| !self.is_code_in(script));
        rightful.flat_map(|script| passage.rivals_in(script)).collect()
    }

    /// The lines of code that neither failing stage has anywhere.
    pub(super) fn new_lines(&self) -> Vec<&Line> {
        let public = self.failing.iter().flat_map(|script| &script.bare);
        let public: HashSet<_> = public.map(|line| &line.essence).collect();
        let is_new = |line: &&Line| !public.contains(&line.essence) && !line.imports();
        self.repair.bare.iter().filter(is_new).collect()
    }

    /// The same for two repairs whose own functions are, whatever programs they stand in. `lines`
    /// picks them with their comments, or without.
    pub(super) fn functions_key(&self, lines: fn(&Script) -> &[Line]) -> Option<Digest> {
        let public: HashSet<_> =
            self.failing.iter().flat_map(|script| functions(lines(script))).collect();
        let own = functions(lines(&self.repair)).filter(|function| !public.contains(function));
        let own: Vec<_> = own.map(shape).collect();
        (!own.is_empty()).then(|| Digest::key(&own))
    }

    /// Whether a failing stage is the repair, or has one of its functions beside the one that it
    /// runs: under another name, or before a second definition.
    pub(super) fn is_code_in(&self, failing: &Script) -> bool {
        let parts = |function: &'_ [Line]| {
            let (name, parameters) = function.first()?.signature()?;
            Some((name.to_vec(), Digest::key(&(parameters, shape(&function[1..])))))
        };
        let defined: Vec<_> = functions(&failing.bare).filter_map(parts).collect();
        let bodies: HashSet<_> = defined.iter().map(|(_, body)| body).collect();
        let in_force: HashMap<_, _> = defined.iter().map(|(name, body)| (name, body)).collect();
        let repaired: HashMap<_, _> = functions(&self.repair.bare).filter_map(parts).collect();
        let is_spare = |(name, body)| {
            bodies.contains(body) && in_force.get(name).is_some_and(|&run| run != body)
        };
        failing.has_code_of(&self.repair) || repaired.iter().any(is_spare)
    }
}

fn telltales(repair: &[Line], failing: [&[Line]; 2]) -> Vec<Passage> {
    let changes = changes(repair, failing);
    let passage = |lines: Range<usize>, change: &Change, ends_block| {
        let lines = Some(&repair[lines]).filter(|lines| lines.len() <= LONGEST_PASSAGE)?;
        let opening = Some(&repair[change.block.start]).filter(|line| line.defines());
        Passage::new(lines, &repair[change.lines.clone()], opening, ends_block)
    };
    let mut passages = Vec::new();
    for change in &changes {
        let is_in_function = repair[change.block.start].defines();
        let bounds = if is_in_function { change.block.clone() } else { 0..repair.len() };
        let surrounded = with_surroundings(repair, &change.lines, &bounds);
        if surrounded != change.block || !is_in_function {
            passages.extend(passage(surrounded, change, false));
        }
        if is_in_function {
            passages.extend(passage(bounds, change, true));
        }
    }
    // Each function may be public by itself, with only their combination new.
    if let [first, .., last] = &changes[..] {
        passages.extend(passage(first.block.start..last.block.end, first, true));
    }
    passages
}

/// In the order of their lines, and each within one block.
fn changes(repair: &[Line], failing: [&[Line]; 2]) -> Vec<Change> {
    let blocks = blocks(repair);
    let block_of = |line| blocks.get(blocks.partition_point(|block| block.end <= line)).cloned();
    let mut changes = Vec::new();
    let differences = failing.into_iter().flat_map(|stage| diff::compare(stage, repair));
    for difference in differences.filter(|difference| difference.tag() != DiffTag::Equal) {
        let Range { mut start, end } = difference.new_range();
        if start == end {
            let block = block_of(start.saturating_sub(1));
            changes.extend(block.map(|block| Change { lines: start..end, block }));
        }
        while let Some(block) = block_of(start).filter(|_| start < end) {
            let lines = start..end.min(block.end).min(start + LONGEST_CHANGE);
            start = lines.end;
            changes.push(Change { lines, block });
        }
    }
    // Any number of programs open with the same imports.
    let is_import = |change: &Change| repair[change.block.start].imports();
    if !changes.iter().all(is_import) {
        changes.retain(|change| !is_import(change));
    }
    changes.sort_by_key(|change| (change.lines.start, change.lines.end));
    changes.dedup_by(|a, b| a.lines == b.lines);
    changes.truncate(MOST_CHANGES);
    changes
}

/// Takes in the first line of `bounds` last, so that a function's body alone is a copy too.
fn with_surroundings(
    repair: &[Line],
    changed: &Range<usize>,
    bounds: &Range<usize>,
) -> Range<usize> {
    let size = |lines: &Range<usize>| -> usize {
        repair[lines.clone()].iter().map(|line| line.essence.len()).sum()
    };
    let is_telling =
        |lines: &Range<usize>| lines.len() > 1 && size(lines) + size(changed) >= TELLING_WEIGHT;
    let mut lines = changed.clone();
    while !is_telling(&lines) && lines != *bounds {
        let is_after_next = lines.end - changed.end <= changed.start - lines.start;
        let has_body_before = lines.start > bounds.start + 1;
        if lines.end < bounds.end && (is_after_next || !has_body_before) {
            lines.end += 1;
        } else {
            lines.start -= 1;
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::super::{Excerpt, plain};
    use super::*;

    const REPAIR: &str = "def solve(words, limit):
    kept = []
    for word in words:
        if len(word) <= limit and word != '\"':
            kept.append(word.strip())
    return kept";

    fn is_copy(repair: &str, failure: &str, text: &str) -> bool {
        let failing = [failure, failure].map(Script::from_text);
        let scripts = Scripts { repair: Script::from_text(repair), failing };
        plain::readings(text.as_bytes()).into_iter().any(|text| {
            let is_copied = |passage: &Passage| {
                passage.is_copied_in(Excerpt::whole(&text), || scripts.rivals(passage))
            };
            scripts.telltales().iter().any(is_copied)
        })
    }

    fn quotations(code: &str) -> Vec<String> {
        let each = |dress: &dyn Fn(usize, &str) -> String| -> String {
            code.lines().enumerate().map(|(at, line)| dress(at + 9, line)).collect()
        };
        let json = |text: &str| serde_json::to_string(text).unwrap();
        let html = |text: &str| html_escape::encode_quoted_attribute(text).into_owned();
        vec![
            code.into(),
            code.replace('\n', "\r\n").replace("    ", "\t"),
            json(&json(code)),
            html(&html(code)),
            percent_encoding::utf8_percent_encode(code, percent_encoding::NON_ALPHANUMERIC)
                .to_string(),
            each(&|_, line| format!("  {},\n", json(&format!("{line}\n")))),
            each(&|_, line| format!("> >>> {line}\n")),
            each(&|number, line| format!("In [{number}]: {line}\n")),
            each(&|number, line| format!("{number:3} | {line}\n")),
            url::form_urlencoded::byte_serialize(code.as_bytes()).collect(),
            html(code).replace(' ', "&nbsp;").replace('\n', "<br>"),
            each(&|_, line| format!("REM {line}\n")),
            each(&|_, line| format!("{{\"cell_type\": \"code\", \"source\": [{}]}},", json(line))),
            each(&|_, line| format!("{}<br>\n", html(line).replace("word", "<b class=n>word</b>"))),
        ]
    }

    #[test]
    fn a_repair_is_told_from_its_failure_however_either_is_quoted() {
        for failure in [
            REPAIR.replace("<=", "<"),
            REPAIR.replace("<=", "<= 1 +"),
            REPAIR.replace(".strip()", ".strip(' ')"),
            REPAIR.replace("    return kept", "        return kept"),
            REPAIR.replace("return kept", "return kept[1:]"),
            REPAIR.replace("    return kept", "    kept.sort()\n    return kept"),
            REPAIR.replace("    kept = []\n", ""),
            format!("{REPAIR}\n    assert kept"),
        ] {
            for quoted in quotations(REPAIR) {
                assert!(is_copy(REPAIR, &failure, &quoted), "{quoted}\nbeside\n{failure}");
            }
            let patch = similar::TextDiff::from_lines(&*failure, REPAIR)
                .unified_diff()
                .context_radius(5)
                .missing_newline_hint(false)
                .to_string();
            assert!(is_copy(REPAIR, &failure, &patch), "{patch}");
            for quoted in quotations(&failure) {
                assert!(!is_copy(REPAIR, &failure, &quoted), "{quoted}");
            }
        }
    }

    #[test]
    fn a_part_is_a_copy_only_if_it_is_more_than_ordinary_code() {
        let failure = REPAIR.replace("<=", "<");
        for (text, is_one) in [
            (REPAIR.split_once('\n').unwrap().1, true),
            (
                "     for word in words:\n-  if len(word) < limit:\n+  if len(word) <= limit and word != '\"':\n   kept.append(word.strip())",
                true,
            ),
            ("if len(word) <= limit and word != '\"': kept.append(word.strip())", true),
            (
                "# if len(word) <=\n#  limit and word != '\"':\n# kept.app\" +\n \"end(word.strip())",
                true,
            ),
            ("if len(word) <= limit and word != '\"':", false),
            ("kept = []\nfor word in words:\n    print(word)\nreturn kept", false),
        ] {
            assert_eq!(is_copy(REPAIR, &failure, text), is_one, "{text}");
        }
        let [first, second] =
            ["    first = sorted(set(x))[0]\n", "    x.remove(max(x, key=abs))\n"];
        let [repair, failure] = [[first, second], [second, first]]
            .map(|lines| format!("def solve(x):\n{}", lines.concat()));
        assert!(!is_copy(&repair, &failure, &failure.repeat(2)));
        let (repair, failure) = ("def solve(x):\n    return abs(x)", "def solve(x):\n    return x");
        assert!(!is_copy(repair, failure, "Write def solve(x): it has to return abs(x)."));
    }
}

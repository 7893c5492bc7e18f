//! Chooses the leak patterns of a repair: each function that it changes, and each change with
//! enough context to tell it from ordinary code.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use similar::DiffTag;

use super::source::{Line, blocks, functions, shape};
use super::{LeakPattern, NormalizedSource, PublicMatch};
use crate::model::{Case, Digest, diff};

/// How many bytes tell a pattern from ordinary code. Those of a changed line count twice.
const DISTINCTIVE_BYTES: usize = 64;
/// The most changes that get patterns. This and the next two limits, which count lines, bound the
/// work for a repair that rewrites a huge program.
const MOST_CHANGES: usize = 16;
const LONGEST_CHANGE: usize = 12;
const LONGEST_PATTERN: usize = 500;

/// The normalized sources of a case that has a repair.
pub struct NormalizedStages {
    pub repair: NormalizedSource,
    pub failing: Vec<NormalizedSource>,
}

/// Lines of the repair that differ from a failing stage.
struct ChangedLines {
    /// The changed lines. The range is empty if the repair only removes lines.
    lines: Range<usize>,
    /// The top-level statement that contains them.
    block: Range<usize>,
}

impl NormalizedStages {
    pub fn new(case: &Case) -> Option<Self> {
        let repair = NormalizedSource::new(case.stages.fixed.as_ref()?);
        Some(Self { repair, failing: case.stages.failing().map(NormalizedSource::new).collect() })
    }

    /// Returns the repair's leak patterns, both with and without its comments.
    pub fn leak_patterns(&self) -> Vec<LeakPattern> {
        let patterns_among = |lines: fn(&NormalizedSource) -> &[Line]| {
            patterns_of(lines(&self.repair), &Vec::from_iter(self.failing.iter().map(lines)))
        };
        let mut patterns = patterns_among(|source| &source.written);
        patterns.extend(patterns_among(|source| &source.bare));
        patterns.sort();
        patterns.dedup();
        patterns
    }

    /// Finds a pattern in the failing stages, except in those that contain the repair itself.
    pub fn public_matches(&self, pattern: &LeakPattern) -> Vec<PublicMatch> {
        let without_repair = self.failing.iter().filter(|source| !self.has_repair_in(source));
        without_repair.flat_map(|source| pattern.matches_in(source)).collect()
    }

    /// Returns the repair's lines of code that no failing stage has anywhere.
    pub(super) fn new_lines(&self) -> Vec<&Line> {
        let public = self.failing.iter().flat_map(|source| &source.bare);
        let public: HashSet<_> = public.map(|line| &line.significant).collect();
        let is_new = |line: &&Line| !public.contains(&line.significant) && !line.imports();
        self.repair.bare.iter().filter(is_new).collect()
    }

    /// Returns a key of the repair's functions that no failing stage has, which ignores the rest of
    /// the program. `lines` selects the lines with comments or those without.
    pub(super) fn functions_key(&self, lines: fn(&NormalizedSource) -> &[Line]) -> Option<Digest> {
        let public: HashSet<_> =
            self.failing.iter().flat_map(|source| functions(lines(source))).collect();
        let own = functions(lines(&self.repair)).filter(|function| !public.contains(function));
        let own: Vec<_> = own.map(shape).collect();
        (!own.is_empty()).then(|| Digest::key(&own))
    }

    /// Tells whether a failing stage is the repair, or has one of its functions beside the one that
    /// it runs: under another name, or before a second definition.
    pub(super) fn has_repair_in(&self, failing: &NormalizedSource) -> bool {
        let name_and_body = |function: &'_ [Line]| {
            let (name, parameters) = function.first()?.signature()?;
            Some((name.to_vec(), Digest::key(&(parameters, shape(&function[1..])))))
        };
        let defined: Vec<_> = functions(&failing.bare).filter_map(name_and_body).collect();
        let bodies: HashSet<_> = defined.iter().map(|(_, body)| body).collect();
        let last_defined: HashMap<_, _> = defined.iter().map(|(name, body)| (name, body)).collect();
        let repaired: HashMap<_, _> =
            functions(&self.repair.bare).filter_map(name_and_body).collect();
        let is_unused_copy = |(name, body)| {
            bodies.contains(body) && last_defined.get(name).is_some_and(|&run| run != body)
        };
        failing.has_code_of(&self.repair) || repaired.iter().any(is_unused_copy)
    }
}

fn patterns_of(repair: &[Line], failing: &[&[Line]]) -> Vec<LeakPattern> {
    let changes = changes(repair, failing);
    let pattern = |lines: Range<usize>, change: &ChangedLines, ends_block| {
        let lines = Some(&repair[lines]).filter(|lines| lines.len() <= LONGEST_PATTERN)?;
        let opening = Some(&repair[change.block.start]).filter(|line| line.defines());
        LeakPattern::new(lines, &repair[change.lines.clone()], opening, ends_block)
    };
    let mut patterns = Vec::new();
    for change in &changes {
        let is_in_function = repair[change.block.start].defines();
        let bounds = if is_in_function { change.block.clone() } else { 0..repair.len() };
        let widened = with_context(repair, &change.lines, &bounds);
        if widened != change.block || !is_in_function {
            patterns.extend(pattern(widened, change, false));
        }
        if is_in_function {
            patterns.extend(pattern(bounds, change, true));
        }
    }
    // Each function may be public by itself, with only their combination new.
    if let [first, .., last] = &changes[..] {
        patterns.extend(pattern(first.block.start..last.block.end, first, true));
    }
    patterns
}

/// Returns the repair's changes in line order, split so that each lies within one block.
fn changes(repair: &[Line], failing: &[&[Line]]) -> Vec<ChangedLines> {
    let blocks = blocks(repair);
    let block_of = |line| blocks.get(blocks.partition_point(|block| block.end <= line)).cloned();
    let mut changes = Vec::new();
    let differences = failing.iter().flat_map(|stage| diff::compare(stage, repair));
    for difference in differences.filter(|difference| difference.tag() != DiffTag::Equal) {
        let Range { mut start, end } = difference.new_range();
        if start == end {
            let block = block_of(start.saturating_sub(1));
            changes.extend(block.map(|block| ChangedLines { lines: start..end, block }));
        }
        while let Some(block) = block_of(start).filter(|_| start < end) {
            let lines = start..end.min(block.end).min(start + LONGEST_CHANGE);
            start = lines.end;
            changes.push(ChangedLines { lines, block });
        }
    }
    // Many programs have the same imports, so those count only if nothing else changed.
    let is_import = |change: &ChangedLines| repair[change.block.start].imports();
    if !changes.iter().all(is_import) {
        changes.retain(|change| !is_import(change));
    }
    changes.sort_by_key(|change| (change.lines.start, change.lines.end));
    changes.dedup_by(|a, b| a.lines == b.lines);
    changes.truncate(MOST_CHANGES);
    changes
}

/// Widens a change within `bounds` until it is distinctive. The first line of `bounds` is added
/// last, so that a function's body alone counts as a copy.
fn with_context(repair: &[Line], changed: &Range<usize>, bounds: &Range<usize>) -> Range<usize> {
    let size = |lines: &Range<usize>| -> usize {
        repair[lines.clone()].iter().map(|line| line.significant.len()).sum()
    };
    let is_distinctive =
        |lines: &Range<usize>| lines.len() > 1 && size(lines) + size(changed) >= DISTINCTIVE_BYTES;
    let mut lines = changed.clone();
    while !is_distinctive(&lines) && lines != *bounds {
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
        let failing = vec![NormalizedSource::from_text(failure)];
        let stages = NormalizedStages { repair: NormalizedSource::from_text(repair), failing };
        plain::decodings(text.as_bytes()).into_iter().any(|text| {
            let is_copied = |pattern: &LeakPattern| {
                pattern.is_copied_in(Excerpt::whole(&text), || stages.public_matches(pattern))
            };
            stages.leak_patterns().iter().any(is_copied)
        })
    }

    fn quotations(code: &str) -> Vec<String> {
        let each = |format_line: &dyn Fn(usize, &str) -> String| -> String {
            code.lines().enumerate().map(|(at, line)| format_line(at + 9, line)).collect()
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

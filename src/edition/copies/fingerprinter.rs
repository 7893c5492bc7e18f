//! Fingerprints a case for the leak scan, and finds its repair in its own public fields.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::{CheckPattern, Excerpt, LeakPattern, NormalizedStages, checks, plain, source};
use crate::model::{
    Case, Digest, FieldText, Fingerprints, Implementation, Keyword, Language, Marker, Prose,
    RepairFingerprint, Stage, Stages, TokenKind,
};

/// The fewest bytes of new lines that leak a repair by themselves. `return None` is too short.
const SHORTEST_LONE_CHANGE: usize = 12;
/// The most digests that are remembered from one record's fields.
const MOST_DIGESTS: usize = 8;

/// The form in which a text leaks a repair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeakForm {
    Source,
    Digest,
}

/// The analysis of a repair, which all of a mechanism's variants share.
struct AnalysedRepair {
    stages: NormalizedStages,
    patterns: Vec<LeakPattern>,
    /// The [`line_code`] of each new line. It is empty if they are too short to be distinctive.
    changed: Vec<Box<[u8]>>,
    /// A finder for each keyword, and for the letters of one new line. A text with none of them
    /// holds no copy.
    finders: Vec<Finder<'static>>,
    program: Digest,
    functions: Option<Digest>,
    bare_functions: Option<Digest>,
    /// The paths of the failing stages that contain the repair as code.
    copying_sources: Vec<String>,
    keywords: Arc<[Keyword]>,
    /// Texts already found to have no keyword and no digest. Variants share most of their texts.
    clean_texts: HashSet<Vec<u8>>,
}

/// Fingerprints the cases of one mechanism, and analyses each distinct repair only once.
#[derive(Default)]
pub struct Fingerprinter {
    repairs: Vec<(Stages<Implementation>, AnalysedRepair)>,
    /// Texts already found to hold no code. Variants share most of their prose.
    prose: HashSet<Vec<u8>>,
}

impl Fingerprinter {
    /// Returns what the index keeps of a case, so that the leak scan knows when to read it again.
    pub fn fingerprints(&mut self, case: &Case) -> Fingerprints {
        let mut marker = case.marker.clone().unwrap_or_default();
        marker.repair = true;
        let mut fields = public_fields(case, &marker);
        let repair = self.repair_fingerprint(case, &fields);

        // A failing stage may share lines with another mechanism's repair without leaking it.
        fields.retain(|field| !field.belongs_to_stage());
        let digests = fields.iter().filter(|field| field.path != "sha256");
        let mut digests: Vec<_> =
            digests.flat_map(|field| plain::digests(&field.text)).take(MOST_DIGESTS + 1).collect();
        let may_quote_repairs = digests.len() > MOST_DIGESTS
            || fields.into_iter().any(|field| self.may_hold_code(field.text));
        digests.truncate(MOST_DIGESTS);

        let checks = CheckPattern::all_of(case);
        let check_keywords: BTreeSet<_> = checks.iter().map(|pattern| pattern.keyword).collect();
        Fingerprints {
            repair,
            failing_code: [Some(&case.stages.broken), case.stages.attempt.as_ref()]
                .map(|stage| stage.map(source::code_key)),
            check_keywords: check_keywords.into_iter().collect(),
            fields_with_checks: checks::fields_holding(&checks, case),
            digests,
            may_quote_repairs,
        }
    }

    fn repair_fingerprint(
        &mut self,
        case: &Case,
        public_fields: &[FieldText],
    ) -> Option<RepairFingerprint> {
        let fixed = case.stages.fixed.as_ref()?;
        let is_same = |(stages, _): &(Stages<_>, _)| case.stages.are_same_programs(stages);
        let at = self.repairs.iter().rposition(is_same).unwrap_or(self.repairs.len());
        if at == self.repairs.len() {
            let analysed = AnalysedRepair::new(NormalizedStages::new(case)?);
            self.repairs.push((case.stages.clone(), analysed));
        }
        let (_, own) = &mut self.repairs[at];
        Some(RepairFingerprint {
            digest: fixed.digest,
            program: own.program,
            code: source::code_key(fixed),
            functions: own.functions,
            bare_functions: own.bare_functions,
            keywords: own.keywords.clone(),
            is_in_other_fields: public_fields
                .iter()
                .any(|field| own.found_in(field, fixed.digest).is_some()),
        })
    }

    fn may_hold_code(&mut self, text: Vec<u8>) -> bool {
        let may_hold_code = !self.prose.contains(&text) && plain::may_hold_code(&text);
        if !may_hold_code {
            self.prose.insert(text);
        }
        may_hold_code
    }
}

/// Returns the fields that `marker` leaves public and that leak the case's own repair.
pub fn copies_in(case: &Case, marker: &Marker) -> Vec<(String, LeakForm)> {
    let (Some(stages), Some(fixed)) = (NormalizedStages::new(case), &case.stages.fixed) else {
        return Vec::new();
    };
    let mut own = AnalysedRepair::new(stages);
    let copy = |field: FieldText| Some((field.path.clone(), own.found_in(&field, fixed.digest)?));
    public_fields(case, marker).into_iter().filter_map(copy).collect()
}

/// Returns the fields that `marker` leaves public. A failing stage's source is cut down to its
/// comments, strings and fixtures: its code is nearly the repair, and is compared as code instead.
fn public_fields(case: &Case, marker: &Marker) -> Vec<FieldText> {
    let mut fields = case.record.redacted(marker).texts();
    for field in &mut fields {
        let is_its_source = |stage: &&Implementation| field.path == stage.stage.source_path();
        if let Some(stage) = case.stages.failing().find(is_its_source) {
            field.text = non_code_text(stage);
        }
    }
    fields
}

/// Returns a source's comments, strings and fixtures, joined by newlines.
fn non_code_text(Implementation { source, outline, language, .. }: &Implementation) -> Vec<u8> {
    if *language == Language::Rust {
        let comments = source.lines().filter_map(|line| Some(line.split_once("//")?.1));
        return comments.collect::<Vec<_>>().join("\n").into();
    }
    let tokens = outline.tokens.iter();
    let quoting =
        tokens.filter(|token| matches!(token.kind, TokenKind::Comment | TokenKind::String));
    let ranges = quoting.map(|token| token.range.clone()).chain(outline.literal.clone());
    ranges.filter_map(|range| source.get(range)).collect::<Vec<_>>().join("\n").into()
}

impl AnalysedRepair {
    fn new(stages: NormalizedStages) -> Self {
        let patterns = stages.leak_patterns();
        let mut changed: Vec<_> =
            stages.new_lines().iter().map(|line| line_code(&line.text)).collect();
        changed.retain(|code| !code.is_empty());
        if changed.iter().map(|code| code.len()).sum::<usize>() < SHORTEST_LONE_CHANGE {
            changed.clear();
        }
        let keywords: BTreeSet<_> = patterns.iter().map(|pattern| pattern.keyword).collect();
        let changed_letters = changed.first().map(|code| plain::letters(code));
        let finders = keywords.iter().map(AsRef::as_ref).chain(changed_letters.as_deref());
        let failing = [Stage::Broken, Stage::Attempt].into_iter().zip(&stages.failing);
        let copying = failing.filter(|(_, source)| stages.has_repair_in(source));
        Self {
            finders: finders.map(|letters| Finder::new(letters).into_owned()).collect(),
            program: stages.repair.key(),
            functions: stages.functions_key(|source| &source.written),
            bare_functions: stages.functions_key(|source| &source.bare),
            copying_sources: copying.map(|(stage, _)| stage.source_path()).collect(),
            keywords: keywords.into_iter().collect(),
            clean_texts: HashSet::default(),
            stages,
            patterns,
            changed,
        }
    }

    /// Returns the form in which a field leaks the repair, whose digest is `digest`.
    fn found_in(&mut self, field: &FieldText, digest: Digest) -> Option<LeakForm> {
        let is_copying_source = self.copying_sources.contains(&field.path);
        if !is_copying_source && self.clean_texts.contains(&field.text) {
            return None;
        }
        let decodings = plain::decodings(&field.text);
        let digests: Vec<_> = decodings.iter().flat_map(|text| plain::digests(text)).collect();
        if digests.contains(&digest) {
            return Some(LeakForm::Digest);
        }
        let suspects: Vec<_> = decodings.iter().filter(|text| self.has_keyword(text)).collect();
        if digests.is_empty() && suspects.is_empty() {
            self.clean_texts.insert(field.text.clone());
        }
        // These may state the repair's formula, or its answer.
        let may_state_formula = field.path == Prose::Contract.key()
            || ["fixtures", "verification"].contains(&field.top_level_name());
        let holds_copy = |text: &[u8]| {
            let is_copied = |pattern: &LeakPattern| {
                pattern.is_copied_in(Excerpt::whole(text), || self.stages.public_matches(pattern))
            };
            self.patterns.iter().any(is_copied)
                || (!may_state_formula && self.has_new_lines_in(text))
        };
        let is_copy = is_copying_source || suspects.iter().any(|text| holds_copy(text));
        is_copy.then_some(LeakForm::Source)
    }

    fn has_keyword(&self, text: &[u8]) -> bool {
        let letters = plain::letters(text);
        self.finders.iter().any(|finder| finder.find(&letters).is_some())
    }

    /// Tells whether every new line of the repair is a whole line of the text. In another file that
    /// could be ordinary code, but in the repair's own record it is a leak.
    fn has_new_lines_in(&self, text: &[u8]) -> bool {
        let lines: HashSet<_> = text.split(|&byte| byte == b'\n').map(line_code).collect();
        !self.changed.is_empty() && self.changed.iter().all(|code| lines.contains(code))
    }
}

/// Returns a line's significant bytes, without any prefix or comment.
fn line_code(line: &[u8]) -> Box<[u8]> {
    let start = line.iter().position(u8::is_ascii_alphabetic).unwrap_or(line.len());
    source::significant_bytes(line[start..].split(|&byte| byte == b'#').next().unwrap_or_default())
}

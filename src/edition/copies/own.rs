//! A record's own repair, in the part of the record that gating would leave public.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::{CheckPattern, Excerpt, Passage, Scripts, checks, plain, script};
use crate::model::{
    Case, Clue, Digest, FieldText, Implementation, Language, Marker, Prose, RepairTraces, Stage,
    TokenKind, Traces,
};

/// Changed lines with fewer bytes than this, such as `return None`, give nothing away alone.
const SHORTEST_LONE_CHANGE: usize = 12;
/// The digests that a record spells out are remembered up to this many.
const MOST_DIGESTS: usize = 8;
/// A mechanism may have any number of variants.
const MOST_HARMLESS_TEXTS: usize = 200;

/// What some text gives away of a repair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Giveaway {
    Source,
    Digest,
}

impl Giveaway {
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Digest => "digest",
        }
    }
}

/// All that a mechanism's variants share of their repair.
struct OwnRepair {
    sources: Vec<String>,
    scripts: Scripts,
    telltales: Vec<Passage>,
    /// The [`code`] of its new lines, unless that is too little to tell anything.
    changed: Vec<Box<[u8]>>,
    /// Letters of each passage, and of a changed line. Text with none of them needs no closer look.
    signs: Vec<Finder<'static>>,
    program: Digest,
    functions: Option<Digest>,
    bare_functions: Option<Digest>,
    /// The paths of the failing stages that have it as code.
    copying_sources: Vec<String>,
    clues: Arc<[Clue]>,
    /// Texts with no sign and no digest. Variants share most of theirs.
    harmless: RefCell<HashSet<Vec<u8>>>,
}

/// What the archive has to remember of a case, to know later whether to read it again.
pub fn traces(case: &Case) -> Traces {
    let mut marker = case.marker.clone().unwrap_or_default();
    marker.repair = true;
    let fields = public_fields(case, &marker);
    let repair =
        OwnRepair::of(case).zip(case.stages.fixed.as_ref()).map(|(own, fixed)| RepairTraces {
            digest: fixed.digest,
            program: own.program,
            code: script::code_key(fixed),
            functions: own.functions,
            bare_functions: own.bare_functions,
            clues: own.clues.clone(),
            is_in_other_fields: fields
                .iter()
                .any(|field| own.found_in(field, fixed.digest).is_some()),
        });

    // A failing stage may share any lines with another mechanism's repair, and give nothing away.
    let free_texts = || fields.iter().filter(|field| !field.is_of_a_stage());
    let digests = free_texts().filter(|field| field.path != "sha256");
    let mut digests: Vec<_> =
        digests.flat_map(|field| plain::digests(&field.text)).take(MOST_DIGESTS + 1).collect();
    let may_quote_repairs =
        digests.len() > MOST_DIGESTS || free_texts().any(|field| plain::may_hold_code(&field.text));
    digests.truncate(MOST_DIGESTS);
    let failing_code = case.stages.failing().map(script::code_key);
    let checks = CheckPattern::all_of(case);
    let check_clues: BTreeSet<_> = checks.iter().map(|pattern| pattern.clue).collect();
    Traces {
        repair,
        failing_code,
        check_clues: check_clues.into_iter().collect(),
        fields_with_checks: checks::fields_holding(&checks, case),
        digests,
        may_quote_repairs,
    }
}

/// The fields that give the case's repair away, when `marker` is in force.
pub fn copies_in(case: &Case, marker: &Marker) -> Vec<(String, Giveaway)> {
    let Some((own, fixed)) = OwnRepair::of(case).zip(case.stages.fixed.as_ref()) else {
        return Vec::new();
    };
    let copy = |field: FieldText| Some((field.path.clone(), own.found_in(&field, fixed.digest)?));
    public_fields(case, marker).into_iter().filter_map(copy).collect()
}

/// A failing stage's own code is nearly the repair, and is compared as code instead.
fn public_fields(case: &Case, marker: &Marker) -> Vec<FieldText> {
    let mut fields = case.record.redacted(marker).texts();
    for field in &mut fields {
        let is_its_source = |stage: &&Implementation| field.path == stage.stage.source_path();
        if let Some(stage) = case.stages.failing().into_iter().find(is_its_source) {
            field.text = remarks(stage);
        }
    }
    fields
}

/// A source's comments, strings and fixtures, one after another.
fn remarks(Implementation { source, outline, language, .. }: &Implementation) -> Vec<u8> {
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

impl OwnRepair {
    /// A mechanism's variants come one after another, so each thread remembers its last.
    fn of(case: &Case) -> Option<Rc<Self>> {
        thread_local! {
            static LAST: RefCell<Option<Rc<OwnRepair>>> = RefCell::default();
        }
        case.stages.fixed.as_ref()?;
        let sources: Vec<_> = case.stages.iter().map(script::shared_text).collect();
        LAST.with_borrow_mut(|last| {
            if last.as_ref().is_none_or(|last| last.sources != sources) {
                *last = Some(Rc::new(Self::new(Scripts::new(case)?, sources)));
            }
            last.clone()
        })
    }

    fn new(scripts: Scripts, sources: Vec<String>) -> Self {
        let telltales = scripts.telltales();
        let mut changed: Vec<_> = scripts.new_lines().iter().map(|line| code(&line.text)).collect();
        changed.retain(|code| !code.is_empty());
        if changed.iter().map(|code| code.len()).sum::<usize>() < SHORTEST_LONE_CHANGE {
            changed.clear();
        }
        let clues: BTreeSet<_> = telltales.iter().map(|passage| passage.clue).collect();
        let changed_letters = changed.first().map(|code| plain::letters(code));
        let signs = clues.iter().map(AsRef::as_ref).chain(changed_letters.as_deref());
        let failing = [Stage::Broken, Stage::Attempt].into_iter().zip(&scripts.failing);
        let copying = failing.filter(|(_, script)| scripts.is_code_in(script));
        Self {
            signs: signs.map(|letters| Finder::new(letters).into_owned()).collect(),
            program: scripts.repair.key(),
            functions: scripts.functions_key(|script| &script.written),
            bare_functions: scripts.functions_key(|script| &script.bare),
            copying_sources: copying.map(|(stage, _)| stage.source_path()).collect(),
            clues: clues.into_iter().collect(),
            harmless: RefCell::default(),
            sources,
            scripts,
            telltales,
            changed,
        }
    }

    fn found_in(&self, field: &FieldText, digest: Digest) -> Option<Giveaway> {
        let is_copying_source = self.copying_sources.contains(&field.path);
        if !is_copying_source && self.harmless.borrow().contains(&field.text) {
            return None;
        }
        let readings = plain::readings(&field.text);
        let digests: Vec<_> = readings.iter().flat_map(|text| plain::digests(text)).collect();
        if digests.contains(&digest) {
            return Some(Giveaway::Digest);
        }
        let suspects: Vec<_> = readings.iter().filter(|text| self.has_a_sign(text)).collect();
        let mut harmless = self.harmless.borrow_mut();
        if digests.is_empty() && suspects.is_empty() && harmless.len() < MOST_HARMLESS_TEXTS {
            harmless.insert(field.text.clone());
        }
        // These may state the repair's formula, or its answer.
        let may_state_it = field.path == Prose::Contract.key()
            || ["fixtures", "verification"].contains(&field.top_level_name());
        let holds_copy = |text: &[u8]| {
            let is_copied = |passage: &Passage| {
                passage.is_copied_in(Excerpt::whole(text), || self.scripts.rivals(passage))
            };
            self.telltales.iter().any(is_copied) || (!may_state_it && self.stands_alone_in(text))
        };
        let is_copy = is_copying_source || suspects.iter().any(|text| holds_copy(text));
        is_copy.then_some(Giveaway::Source)
    }

    fn has_a_sign(&self, text: &[u8]) -> bool {
        let letters = plain::letters(text);
        self.signs.iter().any(|sign| sign.find(&letters).is_some())
    }

    /// Whether every changed line has a line of the text to itself. In any other file that could be
    /// ordinary code; in the repair's own record it is the repair.
    fn stands_alone_in(&self, text: &[u8]) -> bool {
        let lines: HashSet<_> = text.split(|&byte| byte == b'\n').map(code).collect();
        !self.changed.is_empty() && self.changed.iter().all(|code| lines.contains(code))
    }
}

/// A line's essence, less any prefix and any comment.
fn code(line: &[u8]) -> Box<[u8]> {
    let start = line.iter().position(u8::is_ascii_alphabetic).unwrap_or(line.len());
    script::essence(line[start..].split(|&byte| byte == b'#').next().unwrap_or_default())
}

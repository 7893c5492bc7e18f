//! A record's own repair, in the part of the record that gating would leave public.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::{CheckPattern, Excerpt, Passage, Scripts, checks, plain, script};
use crate::model::{
    Case, Clue, Digest, FieldText, Implementation, Language, Marker, Prose, RepairTraces, Stage,
    Stages, TokenKind, Traces,
};

/// Changed lines with fewer bytes than this, such as `return None`, give nothing away alone.
const SHORTEST_LONE_CHANGE: usize = 12;
/// The digests that a record spells out are remembered up to this many.
const MOST_DIGESTS: usize = 8;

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
    harmless: HashSet<Vec<u8>>,
}

/// Makes the [`Traces`] of one mechanism's cases, and analyses each distinct repair only once.
#[derive(Default)]
pub struct Tracer {
    repairs: Vec<(Stages<Implementation>, OwnRepair)>,
    /// Texts that hold no code. Variants share most of their prose.
    prose: HashSet<Vec<u8>>,
}

impl Tracer {
    /// Gives what the archive has to remember of a case, to know later whether to read it again.
    pub fn traces(&mut self, case: &Case) -> Traces {
        let mut marker = case.marker.clone().unwrap_or_default();
        marker.repair = true;
        let mut fields = public_fields(case, &marker);
        let repair = self.repair_traces(case, &fields);

        // A failing stage may share any lines with another mechanism's repair, and give nothing away.
        fields.retain(|field| !field.is_of_a_stage());
        let digests = fields.iter().filter(|field| field.path != "sha256");
        let mut digests: Vec<_> =
            digests.flat_map(|field| plain::digests(&field.text)).take(MOST_DIGESTS + 1).collect();
        let may_quote_repairs = digests.len() > MOST_DIGESTS
            || fields.into_iter().any(|field| self.may_hold_code(field.text));
        digests.truncate(MOST_DIGESTS);

        let checks = CheckPattern::all_of(case);
        let check_clues: BTreeSet<_> = checks.iter().map(|pattern| pattern.clue).collect();
        Traces {
            repair,
            failing_code: case.stages.failing().map(script::code_key),
            check_clues: check_clues.into_iter().collect(),
            fields_with_checks: checks::fields_holding(&checks, case),
            digests,
            may_quote_repairs,
        }
    }

    fn repair_traces(&mut self, case: &Case, public_fields: &[FieldText]) -> Option<RepairTraces> {
        let fixed = case.stages.fixed.as_ref()?;
        let is_this_one = |(stages, _): &(Stages<_>, _)| case.stages.are_same_programs(stages);
        if !self.repairs.iter().any(is_this_one) {
            self.repairs.push((case.stages.clone(), OwnRepair::new(Scripts::new(case)?)));
        }
        let (_, own) = self.repairs.iter_mut().rfind(|known| is_this_one(known))?;
        Some(RepairTraces {
            digest: fixed.digest,
            program: own.program,
            code: script::code_key(fixed),
            functions: own.functions,
            bare_functions: own.bare_functions,
            clues: own.clues.clone(),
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

/// The fields that give the case's repair away, when `marker` is in force.
pub fn copies_in(case: &Case, marker: &Marker) -> Vec<(String, Giveaway)> {
    let Some((mut own, fixed)) =
        Scripts::new(case).map(OwnRepair::new).zip(case.stages.fixed.as_ref())
    else {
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
    fn new(scripts: Scripts) -> Self {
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
            harmless: HashSet::default(),
            scripts,
            telltales,
            changed,
        }
    }

    fn found_in(&mut self, field: &FieldText, digest: Digest) -> Option<Giveaway> {
        let is_copying_source = self.copying_sources.contains(&field.path);
        if !is_copying_source && self.harmless.contains(&field.text) {
            return None;
        }
        let readings = plain::readings(&field.text);
        let digests: Vec<_> = readings.iter().flat_map(|text| plain::digests(text)).collect();
        if digests.contains(&digest) {
            return Some(Giveaway::Digest);
        }
        let suspects: Vec<_> = readings.iter().filter(|text| self.has_a_sign(text)).collect();
        if digests.is_empty() && suspects.is_empty() {
            self.harmless.insert(field.text.clone());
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

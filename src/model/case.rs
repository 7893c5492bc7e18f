//! A validated record, with each stage's source and fixtures resolved.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::traceback;
use super::{
    Call, CaseId, Digest, Fields, Hidden, Marker, Module, Outline, Prose, Record, Run,
    RunnerSettings, Stage, Stages, Table, Value,
};

pub struct Case {
    pub id: CaseId,
    pub fields: Fields,
    pub stages: Stages<Implementation>,
    /// The name of the case's built-in solver.
    pub solver: Option<&'static str>,
    /// The fixtures in the record's `fixtures` field, as opposed to those in a stage's source.
    pub listed_fixtures: Option<Table>,
    /// The record's own marker. The merged marker of its family may withhold more.
    pub marker: Option<Marker>,
    /// The hidden checks of the case's mechanism.
    pub hidden: Option<Hidden>,
    /// The original record, kept for republishing.
    pub record: Record,
}

impl Case {
    pub fn has_hidden_checks(&self) -> bool {
        let has_checks = self.hidden.as_ref().is_some_and(|hidden| !hidden.checks.is_empty());
        has_checks || self.record.has_hidden_checks()
    }

    /// Returns a digest of the prose, tags and code that search reads. Variants that differ only
    /// in their fixtures have the same one.
    pub fn search_key(&self) -> Digest {
        let prose = Prose::SEARCHED.map(|field| self.fields.verbatim(field));
        let code_of = |stage: &Implementation| {
            let own = stage.outline.own_code(stage.source.len());
            let own = Vec::from_iter(own.into_iter().map(|range| stage.source.get(range)));
            let modules = Vec::from_iter(stage.modules.iter().map(|module| &module.source));
            Digest::key(&(stage.stage, own, modules))
        };
        let code = Vec::from_iter(self.stages.iter().map(code_of));
        Digest::key(&(prose, &self.fields.credit.tags, code))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Python,
    Rust,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Python => "py",
            Self::Rust => "rs",
        }
    }
}

/// One stage's source, taken from the record or from its solver.
#[derive(Clone)]
pub struct Implementation {
    pub stage: Stage,
    pub language: Language,
    pub source: Arc<str>,
    pub digest: Digest,
    /// The parsed structure of a Python source. Empty for Rust.
    pub outline: Arc<Outline>,
    /// The value of `N`.
    pub variant: Option<usize>,
    /// The fixtures in the source, or else those that the record lists.
    pub fixtures: Option<Table>,
    pub recording: Option<Recording>,
    /// How the runner calls it. `None` for a program that holds its own checks, and for Rust.
    pub runner: Option<RunnerSettings>,
    /// The modules of its mechanism that it imports, directly or through each other.
    pub modules: Arc<[Module]>,
}

impl Implementation {
    /// Returns the name of the function that fixtures are passed to.
    pub fn entry(&self) -> Option<&str> {
        match &self.runner {
            Some(settings) => settings.entry.as_deref(),
            None => Some(RunnerSettings::DEFAULT_ENTRY),
        }
    }

    /// Returns how an input is passed, or `None` if the program does more than pass each one on.
    pub fn call(&self) -> Option<Call> {
        match (&self.runner, self.language) {
            (Some(settings), _) => Some(settings.call),
            (None, Language::Rust) => Some(Call::Whole),
            (None, Language::Python) => self.outline.call_style.as_ref().map(|style| style.call),
        }
    }

    /// Returns the source of each module by its file name, as a record stores them.
    pub fn modules_value(&self) -> Value {
        let pair = |module: &Module| (module.file_name().into(), module.source.clone().into());
        Value::Dict(self.modules.iter().map(pair).collect())
    }

    /// Tells whether Casebook's own Python runs and judges the fixtures.
    pub fn is_checked_by_casebook(&self) -> bool {
        self.runner.is_some() || self.outline.harness.is_some()
    }

    /// Returns the name that the source has in a traceback.
    pub fn file_name(&self) -> String {
        match self.runner {
            Some(_) => format!("{}.py", self.stage),
            None => traceback::PROGRAM.into(),
        }
    }

    /// Returns the fixtures that the source itself holds for this variant.
    pub fn written_fixtures(&self) -> Option<&Table> {
        self.outline.tables.as_ref()?.get(self.variant?.checked_sub(1)?)
    }

    /// Returns the value of `N` as written in the source.
    pub fn variant_digits(&self) -> Option<&str> {
        self.source.get(self.outline.variant_digits.clone()?)
    }

    /// Tells whether two sources of one loaded mechanism differ at most in the value of `N`.
    pub fn is_same_program(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outline, &other.outline)
            && self.runner == other.runner
            && self.modules == other.modules
    }
}

impl Stages<Implementation> {
    /// Tells whether two cases have the same stages, apart from the value of `N`.
    pub fn are_same_programs(&self, other: &Self) -> bool {
        self.fixed.is_some() == other.fixed.is_some()
            && self.attempt.is_some() == other.attempt.is_some()
            && self.iter().zip(other.iter()).all(|(own, other)| own.is_same_program(other))
    }

    /// Returns the modules that this stage imports, and no earlier stage does.
    pub fn modules_first_imported_by(&self, stage: Stage) -> impl Iterator<Item = &Module> {
        let earlier = self.iter().take_while(move |other| other.stage != stage);
        let imported = self.get(stage).into_iter().flat_map(|own| own.modules.iter());
        imported.filter(move |module| earlier.clone().all(|other| !other.modules.contains(module)))
    }

    /// Returns the modules that any of the stages imports, each once.
    pub fn modules(&self) -> Vec<Module> {
        let mut modules: Vec<_> = self.iter().flat_map(|stage| stage.modules.to_vec()).collect();
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        modules.dedup_by(|a, b| a.name == b.name);
        modules
    }
}

/// A past run, as stored in the record.
#[derive(Clone)]
pub struct Recording {
    pub run: Run,
    pub stdout: Option<Arc<str>>,
}

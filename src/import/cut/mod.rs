//! Cuts a package down to one file: an entry, and all that it needs from the package's own modules.
//!
//! Definitions keep their text. An import of one of the package's modules becomes the definitions
//! that it stands for. If two modules define one name, the one found later is renamed.

mod module;
mod registries;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::load::authored::examples;
use crate::load::python::entry::top_level_name;
use crate::model::Result;
use module::{Import, ParsedModule, Statement};

/// The most imports to follow for one name. Modules may import it from each other in a circle.
const MOST_HOPS: usize = 20;
/// The name of the module that the code of doctest examples counts as.
const EXAMPLES: &str = "<examples>";
const PROMPT_WIDTH: usize = ">>> ".len();
const NAMESPACE_IMPORT: &str = "from types import SimpleNamespace";

/// Returns the folder that a file is imported from, and its module's name from there.
pub fn module_of(file: &Path) -> (PathBuf, String) {
    let mut folders = file.ancestors().skip(1);
    let root = folders.find(|folder| !folder.join("__init__.py").exists()).unwrap_or(file);
    let inside = file.strip_prefix(root).unwrap_or(file).with_extension("");
    let parts = inside.iter().map(|part| part.to_string_lossy()).filter(|part| part != "__init__");
    (root.into(), parts.collect::<Vec<_>>().join("."))
}

/// Returns the source of the entry in `file` and of all that it needs. `project` is the folder that
/// tests run in. Whatever the file defines that `examples` mention is kept too.
pub fn cut(file: &Path, project: &Path, entry: &str, examples: &str) -> Result<String> {
    let (root, name) = module_of(file);
    let mut cutter = Cutter { roots: vec![root, project.into()], ..Cutter::default() };
    let module = Rc::new(ParsedModule::read(file, &name)?);
    cutter.modules.insert(name.clone(), Some(module.clone()));

    let for_examples = cutter.add_examples(examples);
    let is_defined = |word: &&str| {
        module.statements.iter().any(|own| own.binds.iter().any(|bound| bound == word))
    };
    let mut aliases = BTreeSet::new();
    for wanted in [top_level_name(entry)]
        .into_iter()
        .chain(for_examples.iter().map(String::as_str).filter(is_defined))
    {
        let found = cutter.need(&name, wanted, 0)?;
        aliases.extend((found != wanted).then(|| format!("{wanted} = {found}")));
    }
    cutter.need_examples_imports(&name)?;
    // A statement that is found later may use more of a module that an earlier one imports, so all
    // are written again until no more are found.
    let mut known = 0;
    while known < cutter.needed.len() {
        known = cutter.needed.len();
        let mut position = 0;
        while let Some((module, at)) = cutter.needed.get(position).cloned() {
            cutter.write_statement(&module, at)?;
            position += 1;
        }
    }
    Ok(cutter.finish(&name, aliases))
}

#[derive(Default)]
struct Cutter {
    /// The folders in which the package's own modules are looked for.
    roots: Vec<PathBuf>,
    /// Each module that was asked for by name, or `None` for one from outside the package.
    modules: HashMap<String, Option<Rc<ParsedModule>>>,
    /// The name in the cut file of each module's global.
    final_names: HashMap<(String, String), String>,
    /// What each name in the cut file stands for.
    meanings: HashMap<String, String>,
    /// The statements that are needed, as a module and a position, in the order of finding them.
    needed: Vec<(String, usize)>,
    /// The text of each needed statement, by module and position.
    written: HashMap<String, BTreeMap<usize, String>>,
    /// The modules whose definitions have to come before each module's.
    dependencies: HashMap<String, Vec<String>>,
    outside_imports: BTreeSet<String>,
}

impl Cutter {
    /// Takes the code of doctest examples as one more module, and returns the names that it reads.
    fn add_examples(&mut self, examples: &str) -> Vec<String> {
        let fixtures = examples::parse(examples).unwrap_or_default().with_output;
        let code: String =
            fixtures.iter().map(|example| format!("{}\n", example.fixture.input)).collect();
        let code =
            code.lines().map(|line| format!("{}\n", line.get(PROMPT_WIDTH..).unwrap_or_default()));
        // An example that does not parse is reported when it is run.
        let parsed = ParsedModule::parse(code.collect(), "").ok().map(Rc::new);
        self.modules.insert(EXAMPLES.into(), parsed.clone());
        parsed.iter().flat_map(|own| &own.statements).flat_map(|own| own.reads.clone()).collect()
    }

    /// Defines each name that the examples import from the package, so that they need not import it.
    fn need_examples_imports(&mut self, entry_module: &str) -> Result<()> {
        let Some(parsed) = self.module(EXAMPLES)? else { return Ok(()) };
        for (at, statement) in parsed.statements.iter().enumerate() {
            match &statement.import {
                Some(import) if top_level_name(&import.module) == top_level_name(entry_module) => {
                    self.keep(EXAMPLES, at)
                }
                // It counts as kept, so that a module has what it uses, and its text stays out.
                _ => {
                    drop(self.written.entry(EXAMPLES.into()).or_default().insert(at, String::new()))
                }
            }
        }
        Ok(())
    }

    fn examples_import(&self, import: &Import) -> bool {
        let examples = self.modules.get(EXAMPLES).into_iter().flatten();
        examples.flat_map(|own| &own.statements).any(|own| own.import.as_ref() == Some(import))
    }

    /// Returns one of the package's own modules, or `None` for any other.
    fn module(&mut self, name: &str) -> Result<Option<Rc<ParsedModule>>> {
        if !self.modules.contains_key(name) {
            let relative = name.replace('.', "/");
            let paths = |root: &PathBuf| {
                [root.join(&relative).join("__init__.py"), root.join(format!("{relative}.py"))]
            };
            let path = self.roots.iter().flat_map(paths).find(|path| path.is_file());
            let parsed = path.map(|path| ParsedModule::read(&path, name)).transpose()?;
            self.modules.insert(name.into(), parsed.map(Rc::new));
        }
        Ok(self.modules.get(name).cloned().flatten())
    }

    /// Returns the package's own module that an import binds, if it binds one.
    fn bound_module(&mut self, import: &Import) -> Result<Option<String>> {
        let name = match &import.member {
            Some(member) if self.defines(&import.module, member)? => return Ok(None),
            Some(member) => format!("{}.{member}", import.module).trim_start_matches('.').into(),
            None if import.is_aliased => import.module.clone(),
            None => import.bound.clone(),
        };
        Ok(self.module(&name)?.map(|_| name))
    }

    /// Tells whether a module binds a name to something other than its submodule of that name.
    fn defines(&mut self, module: &str, name: &str) -> Result<bool> {
        let is_submodule =
            |import: &Import| import.module == module && import.member.as_deref() == Some(name);
        let defines = |own: &Statement| {
            own.binds.iter().any(|bound| bound == name)
                && !own.import.as_ref().is_some_and(is_submodule)
        };
        Ok(self.module(module)?.is_some_and(|parsed| parsed.statements.iter().any(defines)))
    }

    /// Marks a module's global as needed, and returns its name in the cut file.
    fn need(&mut self, module: &str, name: &str, hops: usize) -> Result<String> {
        let key = (module.to_owned(), name.to_owned());
        if let Some(known) = self.final_names.get(&key) {
            return Ok(known.clone());
        }
        let Some(parsed) = self.module(module)?.filter(|_| hops < MOST_HOPS) else {
            return Ok(name.into());
        };
        let has = |names: &[String]| names.iter().any(|own| own == name);
        let binding: Vec<_> = parsed.statements.iter().filter(|own| has(&own.binds)).collect();
        let only_import = if let [only] = binding[..] { only.import.as_ref() } else { None };
        let found = match only_import {
            _ if binding.is_empty() => self.need_from_stars(module, &parsed, name, hops)?,
            Some(import) if self.module(&import.module)?.is_none() => {
                self.claim(name, module, import.to_source(name))
            }
            Some(import) if !import.is_aliased && self.bound_module(import)?.is_none() => {
                self.need_from(module, &import.module, name, hops)?
            }
            _ => self.claim(name, module, format!("{module}.{name}")),
        };
        self.final_names.insert(key, found.clone());
        for (at, statement) in parsed.statements.iter().enumerate() {
            let is_future =
                statement.import.as_ref().is_some_and(|import| import.module == "__future__");
            if has(&statement.binds) || has(&statement.alters) || is_future {
                self.keep(module, at);
            }
        }
        Ok(found)
    }

    fn keep(&mut self, module: &str, at: usize) {
        let written = self.written.entry(module.into()).or_default();
        if let Entry::Vacant(slot) = written.entry(at) {
            slot.insert(String::new());
            self.needed.push((module.into(), at));
        }
    }

    fn need_from(
        &mut self,
        importer: &str,
        module: &str,
        name: &str,
        hops: usize,
    ) -> Result<String> {
        self.dependencies.entry(importer.into()).or_default().push(module.into());
        self.need(module, name, hops + 1)
    }

    /// Looks for a name in the modules imported with `*`. If none has it, it is a built-in.
    fn need_from_stars(
        &mut self,
        module: &str,
        parsed: &ParsedModule,
        name: &str,
        hops: usize,
    ) -> Result<String> {
        for (at, statement) in parsed.statements.iter().enumerate().rev() {
            let Some(star) = statement.import.as_ref().filter(|import| import.bound == "*") else {
                continue;
            };
            if self.defines(&star.module, name)? {
                return self.need_from(module, &star.module, name, hops);
            }
            if self.module(&star.module)?.is_none() {
                self.keep(module, at);
            }
        }
        self.meanings.entry(name.into()).or_default();
        Ok(name.into())
    }

    /// Returns the name that something is to have: its own, unless that means something else.
    fn claim(&mut self, name: &str, module: &str, meaning: String) -> String {
        let mut candidate = name.to_owned();
        while *self.meanings.entry(candidate.clone()).or_insert(meaning.clone()) != meaning {
            let owner = module
                .rsplit('.')
                .next()
                .unwrap_or(module)
                .replace(|c: char| !c.is_alphanumeric(), "_");
            candidate = format!("{owner}_{candidate}");
        }
        candidate
    }

    /// Writes a needed statement's text, and marks what it needs in turn.
    fn write_statement(&mut self, module: &str, at: usize) -> Result<()> {
        let Some(parsed) = self.module(module)? else { return Ok(()) };
        let statement = &parsed.statements[at];
        let text = match &statement.import {
            Some(import) => {
                let bound = if import.bound == "*" {
                    "*".into()
                } else {
                    self.need(module, &import.bound, 0)?
                };
                let replacement = self.replace_import(module, &parsed, import, &bound)?;
                if replacement.is_none() {
                    self.outside_imports.insert(import.to_source(&bound));
                }
                replacement.unwrap_or_default()
            }
            None => self.edited_text(module, &parsed, statement)?,
        };
        self.written.entry(module.into()).or_default().insert(at, text);
        Ok(())
    }

    fn edited_text(
        &mut self,
        module: &str,
        parsed: &ParsedModule,
        statement: &Statement,
    ) -> Result<String> {
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        for name in statement.reads.iter().chain(&statement.binds) {
            let found = self.need(module, name, 0)?;
            let renamed = statement.uses.iter().filter(|own| own.name == *name && found != *name);
            edits.extend(renamed.map(|own| (own.start..own.start + name.len(), found.clone())));
        }
        for inner in &statement.inner_imports {
            let (mut parts, mut is_changed) =
                (Vec::new(), parsed.text[inner.range.clone()].starts_with("from ."));
            for import in &inner.parts {
                let replacement = self.replace_import(module, parsed, import, &import.bound)?;
                is_changed |= replacement.is_some();
                parts.push(replacement.unwrap_or_else(|| import.to_source(&import.bound)));
            }
            parts.retain(|part| !part.is_empty());
            let replacement = if parts.is_empty() { "pass".into() } else { parts.join("; ") };
            edits.extend(is_changed.then(|| (inner.range.clone(), replacement)));
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits.dedup();
        let (mut text, mut done) = (String::new(), statement.range.start);
        for (range, replacement) in edits {
            text.extend([parsed.text.get(done..range.start).unwrap_or_default(), &replacement]);
            done = range.end;
        }
        Ok(text + &parsed.text[done..statement.range.end])
    }

    /// Returns what takes the place of an import of the package's own code, which may be nothing.
    /// Returns `None` for an import from outside.
    fn replace_import(
        &mut self,
        module: &str,
        parsed: &ParsedModule,
        import: &Import,
        bound: &str,
    ) -> Result<Option<String>> {
        let value = match (self.bound_module(import)?, &import.member) {
            (Some(imported), _) => {
                let examples = self.module(EXAMPLES)?;
                let uses = parsed.statements.iter().enumerate();
                let uses = uses.filter(|(at, _)| {
                    self.written.get(module).is_some_and(|own| own.contains_key(at))
                });
                // The examples run among the stage's names, and so see this same object.
                let in_examples = examples.iter().flat_map(|own| &own.statements);
                let in_examples = in_examples.filter(|_| self.examples_import(import));
                let uses = uses.map(|(_, own)| own).chain(in_examples).flat_map(|own| &own.uses);
                let uses = uses.filter(|own| own.name == import.bound);
                let paths: Vec<_> = uses.map(|own| &own.attributes[..]).collect();
                self.namespace(module, &imported, &paths)?
            }
            (None, Some(member)) if self.module(&import.module)?.is_some() => {
                self.need_from(module, &import.module, member, 0)?
            }
            (None, _) => return Ok(None),
        };
        Ok(Some(if value == bound { String::new() } else { format!("{bound} = {value}") }))
    }

    /// Writes an object that stands in for a module. It has the attributes that `paths` start with.
    fn namespace(&mut self, importer: &str, module: &str, paths: &[&[String]]) -> Result<String> {
        self.outside_imports.insert(NAMESPACE_IMPORT.into());
        let mut members = Vec::new();
        for name in paths.iter().filter_map(|path| path.first()).collect::<BTreeSet<_>>() {
            let submodule = format!("{module}.{name}");
            let value = if !self.defines(module, name)? && self.module(&submodule)?.is_some() {
                let inner =
                    paths.iter().filter_map(|path| path.strip_prefix(std::slice::from_ref(name)));
                self.namespace(importer, &submodule, &Vec::from_iter(inner))?
            } else {
                self.need_from(importer, module, name, 0)?
            };
            members.push(format!("{name}={value}"));
        }
        Ok(format!("SimpleNamespace({})", members.join(", ")))
    }

    /// Joins the modules' opening comments, the imports from outside, the statements, and `aliases`.
    fn finish(mut self, entry_module: &str, aliases: BTreeSet<String>) -> String {
        let mut imports = Vec::from_iter(std::mem::take(&mut self.outside_imports));
        imports
            .sort_by_key(|line| (!line.starts_with("from __future__ "), line.starts_with("from ")));
        let modules = self.modules_in_order(entry_module);
        let written =
            |module: &String| self.written.get(module).into_iter().flat_map(BTreeMap::values);
        let statements: Vec<_> = modules.iter().flat_map(written).chain(&aliases).collect();
        let mut opening = Vec::new();
        for module in
            modules.iter().rev().filter(|module| written(module).any(|text| !text.is_empty()))
        {
            let header =
                self.modules.get(module).and_then(|parsed| Some(&*parsed.as_ref()?.header));
            opening.extend(header.filter(|header| !header.is_empty() && !opening.contains(header)));
        }
        let mut text = [opening.join("\n\n"), imports.join("\n")].join("\n\n").trim().to_owned();
        let mut follows_block = true;
        for statement in statements.iter().filter(|statement| !statement.is_empty()) {
            let is_block = statement.contains('\n');
            text += if is_block || follows_block { "\n\n\n" } else { "\n" };
            text += statement;
            follows_block = is_block;
        }
        format!("{}\n", text.trim_start())
    }

    /// Lists the modules that are needed, each after those that it needs. Where two need each other,
    /// an import at the top level decides, since one inside a function runs later.
    fn modules_in_order(&self, entry_module: &str) -> Vec<String> {
        let needs = |module: &str| self.dependencies.get(module).cloned().unwrap_or_default();
        let needs_to_load = |module: &str| {
            let parsed = self.modules.get(module).into_iter().flatten();
            let imports = parsed.flat_map(|own| &own.statements).flat_map(|own| &own.import);
            let is_imported = |needed: &String| {
                imports.clone().any(|Import { module, member, .. }| {
                    let submodule = member.as_ref().map(|member| format!("{module}.{member}"));
                    needed == module || submodule.as_ref() == Some(needed)
                })
            };
            needs(module).into_iter().filter(is_imported).collect()
        };
        post_order(post_order(vec![entry_module.into(), EXAMPLES.into()], &needs), &needs_to_load)
    }
}

/// Lists `modules` and all that they need, each after what it needs unless that is a circle.
fn post_order(modules: Vec<String>, needs: &dyn Fn(&str) -> Vec<String>) -> Vec<String> {
    let (mut ordered, mut visited) = (Vec::new(), HashSet::new());
    let mut path = vec![(None, modules.into_iter())];
    while let Some((_, unvisited)) = path.last_mut() {
        match unvisited.find(|module| visited.insert(module.clone())) {
            Some(module) => path.push((Some(module.clone()), needs(&module).into_iter())),
            None => ordered.extend(path.pop().and_then(|(module, _)| module)),
        }
    }
    ordered
}

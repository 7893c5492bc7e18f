//! The types of a record's fields: the one description that loading checks records against.

use crate::model::{Kind, Marker, Problem, Problems, Value};

/// The most problems to report for a record, since a list can be wrong in each of a million items.
const PROBLEMS_PER_RECORD: usize = 20;

pub enum Shape {
    Any,
    Text,
    Integer,
    Flag,
    List(&'static Shape),
    /// An object with these fields. Other fields are allowed, and kept.
    Object(&'static [Field]),
}

pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub about: &'static str,
}

const fn required(name: &'static str, shape: Shape, about: &'static str) -> Field {
    Field { name, shape, required: true, about }
}

const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Field {
    Field { name, shape, required: false, about }
}

use Shape::{Any, Flag, Integer, List, Object, Text};

const fn per_stage(fields: &'static [Field]) -> [Field; 3] {
    [
        optional("broken", Object(fields), "The failure"),
        optional("attempt", Object(fields), "The unsuccessful fix"),
        optional("fixed", Object(fields), "The verified repair"),
    ]
}

const IMPLEMENTATION: &[Field] = &[
    required(
        "source",
        Text,
        "The stage's whole program, or with `casebook_runner` its author's file",
    ),
    optional("sha256", Text, "SHA-256 of the source's UTF-8 bytes"),
    optional("language", Text, "`python` (the default) or `rust`"),
    optional("modules", Any, "With `casebook_runner`: the source of each file that it imports"),
];

pub const OBSERVATION: &[Field] = &[
    required("check", Any, "The fixture's label"),
    required("actual", Any, "What the stage returned"),
    required("expected", Any, "What the contract asks for"),
    required("passed", Flag, "The program's own verdict"),
    optional("actual_repr", Any, "Python's repr of the actual value, where JSON cannot hold it"),
    optional(
        "expected_repr",
        Any,
        "The same for the expected value, or `approx(…)` or `raises(…)`",
    ),
    optional("note", Any, "Why the check failed, where its values do not say"),
    optional(
        "limit",
        Any,
        "What cut this call short: `time`, `memory`, `output`, `scratch` or `crash`",
    ),
];

const RUN: &[Field] = &[
    optional(
        "observations",
        List(&Object(OBSERVATION)),
        "One per fixture; none if the program crashed",
    ),
    optional("passed", Flag, "Whether every check passed"),
    optional("exit_code", Integer, "0 only if every check passed"),
    optional("stdout", Text, "What the program printed"),
    optional("stderr", Text, "The program's error output"),
    optional(
        "limit",
        Text,
        "The limit that ended the program: `time`, `memory`, `output` or `scratch`",
    ),
    optional("recorded_by", Text, "What ran it, where `provenance` does not say"),
];

const RUNNER: &[Field] = &[
    required("version", Integer, "The version of the runner: 1"),
    optional("entry", Text, "The function to call, or `Class.method`"),
    required("call", Text, "How an input is passed: `whole`, `spread`, `keywords` or `mixed`"),
    optional("keeps_input", Flag, "Whether a stage fails by changing its arguments"),
];

const MARKER: &[Field] = &[
    optional("stages", List(&Text), "Withheld stages: `fixed`"),
    optional("fields", List(&Text), "Further withheld fields, as dotted paths"),
    optional("note", Text, "Why they are withheld"),
];

pub const RECORD: &[Field] = &[
    required("id", Text, "The permanent ID, such as FA-79866"),
    required("title", Text, "The page's heading"),
    required("category", Text, "The field that the bug comes from"),
    required("family", Text, "The mechanism, shared by its variants"),
    required("contract", Text, "What a correct program does"),
    required("root_cause", Text, "Why the first stage fails"),
    optional("abstract", Text, "The symptom, in a sentence"),
    optional("failed_approach", Text, "Why the second stage still fails"),
    optional("repair", Text, "What the repair does"),
    optional("relevance", Text, "Why the case matters"),
    optional("limitations", Text, "What the case does not claim"),
    optional("notes_markdown", Text, "Public notes, in Markdown"),
    optional("evaluation_group", Text, "Shared by mechanisms with one contract"),
    optional("variant", Integer, "The case's number within its mechanism"),
    optional("only_variant", Any, "True if the mechanism has no other variant"),
    optional("checks", Integer, "Fixtures per stage"),
    optional("solver", Text, "The name of a built-in solver"),
    optional(
        "casebook_runner",
        Object(RUNNER),
        "Present if the stages hold no checks of their own",
    ),
    optional("fixtures", List(&Any), "The variant's fixtures, each {check, input, expected}"),
    optional("implementations", Object(&per_stage(IMPLEMENTATION)), "Each stage's source"),
    optional("verification", Object(&per_stage(RUN)), "Each stage's recorded run"),
    optional("provenance", Object(&[]), "When and with what the runs were recorded"),
    optional("source", Any, "The URL of the original code"),
    optional("authors", Any, "A list of the names of its authors"),
    optional("tags", Any, "A list of short labels"),
    optional("license_text", Any, "The whole text of its licence"),
    optional("sha256", Text, "The case digest"),
    optional("corrections", Any, "A list of {date, note}, shown on the page and in the feed"),
    optional("withdrawn", Text, "Why the case is withdrawn; it then needs no other field but `id`"),
    optional("member_only", Object(MARKER), "What the public edition withholds"),
    optional("open_copy_of", Any, "The ID of a gated case whose repair this one is meant to show"),
    optional("hidden_checks", Any, "The mechanism's hidden checks, which are never public"),
    optional("hidden_summary", Any, "Their count, and the smallest input on which `broken` fails"),
    optional("visibility", Any, "Anything but `public` keeps the case out of the public edition"),
];

/// Reports every field of `record` that is missing or of the wrong type.
/// Those that its marker withholds may be missing.
pub fn check(record: &Value, marker: Option<&Marker>, problems: &mut Problems) {
    for field in RECORD {
        let is_withheld = || marker.is_some_and(|marker| marker.covers(field.name));
        if record.get(field.name).is_some() || !is_withheld() {
            field.check(record, &String::new, problems);
        }
    }
}

impl Field {
    fn check(&self, parent: &Value, prefix: &dyn Fn() -> String, problems: &mut Problems) {
        let path = || format!("{}{}", prefix(), self.name);
        let value =
            if matches!(self.shape, Any) { parent.entry(self.name) } else { parent.get(self.name) };
        match value {
            Some(value) => self.shape.check(value, &path, problems),
            None if self.required => {
                let message = format!("the required field `{}` is missing", path());
                let problem = Problem::error(Kind::Shape, message);
                problems.push(problem.remedy(format!("add it. {}", self.about)));
            }
            None => {}
        }
    }
}

impl Shape {
    /// Reports where `value` lacks this shape. `path` is lazy, since only a problem needs it.
    fn check(&self, value: &Value, path: &dyn Fn() -> String, problems: &mut Problems) {
        let wanted = match (self, value) {
            (Any, _)
            | (Text, Value::Str(_))
            | (Integer, Value::Int(_))
            | (Flag, Value::Bool(_)) => return,
            (List(shape), Value::List(items)) => {
                for (at, item) in items.iter().enumerate() {
                    if problems.0.len() >= PROBLEMS_PER_RECORD {
                        break;
                    }
                    shape.check(item, &|| format!("{}[{at}]", path()), problems);
                }
                return;
            }
            (Object(fields), Value::Dict(_)) => {
                return fields
                    .iter()
                    .for_each(|field| field.check(value, &|| path() + ".", problems));
            }
            (Text, _) => "text",
            (Integer, _) => "a 64-bit integer",
            (Flag, _) => "true or false",
            (List(_), _) => "a list",
            (Object(_), _) => "an object",
        };
        let problem = Problem::error(Kind::Shape, format!("`{}` is {}", path(), value.kind()));
        problems.push(problem.remedy(format!("make it {wanted}")));
    }
}

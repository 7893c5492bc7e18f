//! Renders a stage's whole source, line by line. The text content is the source, byte for byte:
//! line numbers come from the stylesheet.

use std::fmt::Write;

use super::diff::{ChangedLine, LineChange};
use super::highlight::Highlighted;
use crate::model::Stage;
use crate::render::html;

/// The lines of a source that one stage changes.
pub struct StageChanges {
    pub stage: Stage,
    /// The lines, in order.
    pub lines: Vec<ChangedLine>,
}

/// Writes the ID of a line. `source_name` is a stage's name, or a module's ID.
pub fn write_anchor(source_name: &str, line_number: usize, out: &mut String) {
    let _ = write!(out, "{source_name}-L{line_number}");
}

/// Returns the HTML of a source, with its changed lines labelled.
pub fn listing(code: &Highlighted, source_name: &str, changes: &[StageChanges]) -> String {
    let mut out = String::with_capacity(code.source.len() * 2);
    let folded = code.folded_lines();
    for (at, number) in (0..code.line_count()).zip(1..) {
        let line = code.byte_range(at..at + 1);
        if folded.contains(&at) && at == folded.start {
            out.push_str("<span class=\"fold\">");
        }
        out.push_str("<span id=\"");
        write_anchor(source_name, number, &mut out);
        out.push('"');
        let changed_in = changed_in(changes, number);
        if changed_in.is_empty() && code.is_harness(at) {
            // A folded line is dimmed by its fold, so it needs no class.
            out.push_str(if folded.contains(&at) { ">" } else { " class=\"h\">" });
            html::code(&code.source[line.clone()], &mut out);
        } else {
            if !changed_in.is_empty() {
                let _ = write!(out, " data-changed=\"{}\"", changed_in.join(" "));
            }
            out.push('>');
            code.write(line.clone(), &mut out);
        }
        out.push_str("</span>");
        if folded.contains(&at) && at + 1 == folded.end {
            out.push_str("</span>");
        }
        html::text(code.line_ending(at), &mut out);
    }
    out
}

/// Returns a label for each stage that changes this line: such as `fixed`, or `after-fixed` if that
/// stage only adds lines below it.
fn changed_in(changes: &[StageChanges], number: usize) -> Vec<String> {
    let name = |StageChanges { stage, lines }: &StageChanges| {
        let line = lines.get(lines.partition_point(|line| line.number < number))?;
        let prefix = match line.change {
            LineChange::Line => "",
            LineChange::Before => "before-",
            LineChange::After => "after-",
        };
        (line.number == number).then(|| format!("{prefix}{stage}"))
    };
    changes.iter().filter_map(name).collect()
}

//! A stage's whole source, line by line. Its text content is the source, byte for byte: the
//! numbers are the stylesheet's.

use std::fmt::Write;

use super::diff::{Change, Touch};
use super::highlight::Highlighted;
use crate::model::Stage;
use crate::render::html;

/// The lines that differ in one other stage.
pub struct Touches {
    pub stage: Stage,
    /// In order.
    pub lines: Vec<Touch>,
}

pub fn write_anchor(stage: Stage, line_number: usize, out: &mut String) {
    let _ = write!(out, "{}-L{line_number}", stage.name());
}

pub fn listing(code: &Highlighted, stage: Stage, touches: &[Touches]) -> String {
    let mut out = String::with_capacity(code.source.len() * 2);
    let folded = code.folded_lines();
    for (at, number) in (0..code.line_count()).zip(1..) {
        let line = code.extent(at..at + 1);
        if folded.contains(&at) && at == folded.start {
            out.push_str("<span class=\"fold\">");
        }
        out.push_str("<span id=\"");
        write_anchor(stage, number, &mut out);
        out.push('"');
        let changed_in = changed_in(touches, number);
        if changed_in.is_empty() && code.is_harness(at) {
            // What is folded recedes with its fold.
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

/// Such as `fixed`, or `after-fixed` if that stage only adds lines below this one.
fn changed_in(touches: &[Touches], number: usize) -> Vec<String> {
    let name = |Touches { stage, lines }: &Touches| {
        let touch = lines.get(lines.partition_point(|touch| touch.number < number))?;
        let prefix = match touch.change {
            Change::Line => "",
            Change::Before => "before-",
            Change::After => "after-",
        };
        (touch.number == number).then(|| format!("{prefix}{stage}"))
    };
    touches.iter().filter_map(name).collect()
}

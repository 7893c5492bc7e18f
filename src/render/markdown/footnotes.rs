//! Moves Markdown footnotes to the end, numbered in the order in which the text refers to them.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Tag, TagEnd};

/// Returns the events with their footnotes arranged as GitHub shows them. A footnote that nothing
/// refers to is dropped. The new anchors are added to `anchors`.
pub fn arrange<'t>(events: Vec<Event<'t>>, anchors: &mut HashSet<String>) -> Vec<Event<'t>> {
    let mut text = Vec::new();
    let mut footnotes = Footnotes::default();
    let mut open: Vec<(String, Vec<Event>)> = Vec::new();
    for event in events {
        match event {
            Event::Start(Tag::FootnoteDefinition(name)) => {
                open.push((name.to_lowercase(), Vec::new()))
            }
            Event::End(TagEnd::FootnoteDefinition) => {
                if let Some((name, body)) = open.pop() {
                    footnotes.definitions.entry(name).or_insert(body);
                }
            }
            _ => open.last_mut().map_or(&mut text, |(_, body)| body).push(event),
        }
    }

    let mut arranged = footnotes.with_references(text);
    // A footnote may refer to further ones, so the list can grow meanwhile.
    let mut done = 0;
    while let Some(body) = footnotes.referred.get_mut(done).map(std::mem::take) {
        done += 1;
        let opening =
            if done == 1 { "<ol class=\"footnotes\" aria-label=\"Footnotes\">\n" } else { "" };
        arranged.push(Event::Html(format!("{opening}<li id=\"fn:{done}\">").into()));
        let mut body = footnotes.with_references(body);
        let back =
            format!(" <a href=\"#fnref:{done}\" aria-label=\"Back to the text\">↩\u{fe0e}</a>");
        let ends_in_paragraph = body.last() == Some(&Event::End(TagEnd::Paragraph));
        body.insert(body.len() - usize::from(ends_in_paragraph), Event::InlineHtml(back.into()));
        arranged.extend(body.into_iter().chain([Event::Html("</li>\n".into())]));
        anchors.extend([format!("fn:{done}"), format!("fnref:{done}")]);
    }
    arranged.extend((done > 0).then(|| Event::Html("</ol>\n".into())));
    arranged
}

#[derive(Default)]
struct Footnotes<'t> {
    /// The footnotes that nothing has referred to yet, by name in lower case.
    definitions: HashMap<String, Vec<Event<'t>>>,
    /// The others, in order.
    referred: Vec<Vec<Event<'t>>>,
    numbers: HashMap<String, usize>,
}

impl<'t> Footnotes<'t> {
    /// Replaces each reference with a numbered link.
    fn with_references(&mut self, events: Vec<Event<'t>>) -> Vec<Event<'t>> {
        let link = |event| match event {
            Event::FootnoteReference(name) => {
                Event::InlineHtml(self.link(name.to_lowercase()).into())
            }
            other => other,
        };
        events.into_iter().map(link).collect()
    }

    /// Returns the link to a footnote. Only the first has an anchor to come back to.
    fn link(&mut self, name: String) -> String {
        if let Some(number) = self.numbers.get(&name) {
            return format!("<sup><a href=\"#fn:{number}\">{number}</a></sup>");
        }
        self.referred.push(self.definitions.remove(&name).unwrap_or_default());
        let number = self.referred.len();
        self.numbers.insert(name, number);
        format!("<sup><a id=\"fnref:{number}\" href=\"#fn:{number}\">{number}</a></sup>")
    }
}

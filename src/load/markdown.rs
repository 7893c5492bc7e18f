//! Reads Markdown before it is rendered, to remove its comments and to list its links and words.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

/// GitHub's additions to CommonMark.
pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);

/// Markdown with its HTML comments removed, so that what follows one on its line is Markdown again.
pub struct Uncommented {
    pub text: String,
    /// The ranges of the comments in the original text.
    comments: Vec<Range<usize>>,
}

impl Uncommented {
    pub fn new(written: &str) -> Self {
        let mut comments: Vec<Range<usize>> = Vec::new();
        // Tables are off here: one would split a comment at each `|`, or drop it as an extra cell.
        for (event, html) in Parser::new(written).into_offset_iter() {
            if !matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
                continue;
            }
            let mut done = html.start.max(comments.last().map_or(0, |last| last.end));
            while let Some(at) = written.get(done..html.end).and_then(|rest| rest.find("<!--")) {
                let (start, before) = (done + at, &written[done..done + at]);
                let is_inside_a_tag = before
                    .rfind('<')
                    .is_some_and(|tag| before[tag..].contains('=') && !before[tag..].contains('>'));
                if is_inside_a_tag {
                    done = start + written[start..html.end].find('>').unwrap_or(html.end - start);
                    continue;
                }
                let close = written[start..].find("-->");
                done = close.map_or(written.len(), |close| start + close + "-->".len());
                comments.push(start..done);
            }
        }
        let (mut text, mut done) = (String::new(), 0);
        for comment in &comments {
            text.push_str(&written[done..comment.start]);
            done = comment.end;
        }
        Self { text: text + &written[done..], comments }
    }

    /// Converts an offset in `text` to an offset in the original text.
    pub fn offset_as_written(&self, offset: usize) -> usize {
        self.comments
            .iter()
            .fold(offset, |at, comment| if comment.start <= at { at + comment.len() } else { at })
    }
}

/// Returns the link and image destinations that name no host, sorted and without duplicates.
pub fn local_links(markdown: &str) -> Box<[String]> {
    let destination = |event| match event {
        Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => None,
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    };
    let text = Uncommented::new(markdown).text;
    let all = Parser::new_ext(&text, OPTIONS).filter_map(destination).map(String::from);
    let mut local: Vec<_> =
        all.filter(|link| url::Url::parse(link).is_err() && !link.starts_with("//")).collect();
    local.sort();
    local.dedup();
    local.into()
}

/// Returns the words that a reader sees, without markup or comments.
pub fn plain_text(markdown: &str) -> String {
    let mut plain = String::new();
    for event in Parser::new_ext(&Uncommented::new(markdown).text, OPTIONS) {
        match event {
            Event::Text(text)
            | Event::Code(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text) => plain.push_str(&text),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            _ => plain.push(' '),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_are_taken_out() {
        for (written, kept) in [
            ("<!-- a --> *b* <!-- c -->d", " *b* d"),
            ("a <!-- b --> c", "a  c"),
            ("<!-- a\n\nb -->c\n", "c\n"),
            ("<div>\n<!-- a\n\nb -->\n</div>", "<div>\n\n</div>"),
            ("`<!-- a -->`\n\n    <!-- b -->", "`<!-- a -->`\n\n    <!-- b -->"),
            ("|a|\n|-|\n|b|<!-- c|d -->", "|a|\n|-|\n|b|"),
            ("a <i title='<!--'>\n\nb", "a <i title='<!--'>\n\nb"),
            ("a\n\n<!-- never closed\nb", "a\n\n"),
        ] {
            assert_eq!(Uncommented::new(written).text, kept);
        }
        assert_eq!(Uncommented::new("<!--a-->b<!--c-->d").offset_as_written(1), 17);
    }
}

//! Parses Python tracebacks in a run's error output.

const HEADING: &str = "Traceback (most recent call last):\n";
/// What Python prints between two tracebacks of one chain.
const CHAIN_LINKS: [&str; 2] = [
    "During handling of the above exception, another exception occurred:",
    "The above exception was the direct cause of the following exception:",
];
/// The name under which Casebook runs a self-contained program.
pub const PROGRAM: &str = "program.py";

pub struct Traceback<'t> {
    /// The heading and the frames.
    pub frames: &'t str,
    /// The exception, and whatever was printed before the next traceback.
    pub ending: &'t str,
}

/// A traceback line such as `  File "/tmp/a.py", line 3, in solve`.
pub struct Frame<'t> {
    pub indent: &'t str,
    /// The file name without its folders, which depend on the machine.
    pub file: &'t str,
    pub line: u32,
    pub rest: &'t str,
}

impl<'t> Traceback<'t> {
    /// Splits all of the output into tracebacks. Text before the first heading counts as one.
    pub fn split(stderr: &'t str) -> impl Iterator<Item = Self> {
        let headings = stderr.match_indices(HEADING).map(|(at, _)| at);
        // An indented heading is part of an exception group's traceback.
        let ends =
            headings.filter(|&at| at > 0 && !stderr[..at].ends_with(' ')).chain([stderr.len()]);
        ends.scan(0, |start, end| Some(Self::new(&stderr[std::mem::replace(start, end)..end])))
    }

    fn new(text: &'t str) -> Self {
        let is_heading_or_frame = |line: &&str| *line == HEADING || line.starts_with(' ');
        let length = text.split_inclusive('\n').take_while(is_heading_or_frame).map(str::len).sum();
        let (frames, ending) = text.split_at(length);
        Self { frames, ending }
    }

    /// Returns the exception's line, such as `KeyError: 'a'`.
    pub fn exception(&self) -> &'t str {
        self.ending.lines().next().unwrap_or_default()
    }

    /// Returns every line of the exception's message and notes, and of a group's members.
    pub fn message_lines(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let in_group = self.frames.lines().filter_map(|line| line.trim_start().strip_prefix("| "));
        let is_message = |line: &&str| {
            !line.starts_with(' ')
                && !line.ends_with(HEADING.trim_end())
                && !CHAIN_LINKS.contains(line)
        };
        in_group.chain(self.ending.lines()).filter(is_message)
    }

    /// Tells whether the next traceback is of an exception that this one led to.
    pub fn leads_to_next(&self) -> bool {
        CHAIN_LINKS.iter().any(|link| self.ending.trim_end().ends_with(link))
    }

    /// Returns the line numbers of the frames that are in this file, outermost first.
    pub fn lines_in(&self, file: &str) -> impl Iterator<Item = u32> {
        let frames = self.frames.lines().filter_map(Frame::read);
        frames.filter(move |frame| frame.file == file).map(|frame| frame.line)
    }
}

/// Returns the unqualified type in a line such as `decimal.InvalidOperation: […]`.
pub fn exception_type(line: &str) -> Option<&str> {
    line.split(':').next()?.rsplit('.').next().filter(|name| !name.is_empty())
}

impl<'t> Frame<'t> {
    pub fn read(text: &'t str) -> Option<Self> {
        let (indent, rest) = text.split_once("File \"")?;
        let (path, rest) = rest.split_once("\", line ")?;
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (file, line) = (path.rsplit(['/', '\\']).next()?, rest[..digits].parse().ok()?);
        Some(Self { indent, file, line, rest: &rest[digits..] })
    }

    pub fn is_in_program(&self) -> bool {
        self.file == PROGRAM
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_cut_into_tracebacks_and_nothing_is_lost() {
        let frames = "  File \"program.py\", line 9, in <module>\n    f()\n  \
            File \"/lib/json.py\", line 4, in f\n  File \"program.py\", line 2, in g\n";
        let stderr = format!("hello\n{HEADING}{frames}a.BError: c\nmore\n{HEADING}KeyError");
        let found: Vec<_> = Traceback::split(&stderr).collect();
        let whole: String = found.iter().flat_map(|part| [part.frames, part.ending]).collect();
        assert_eq!(whole, stderr);
        let exceptions: Vec<_> = found.iter().map(Traceback::exception).collect();
        assert_eq!(exceptions, ["hello", "a.BError: c", "KeyError"]);
        assert_eq!(exception_type(exceptions[1]), Some("BError"));
        assert!(found[1].lines_in(PROGRAM).eq([9, 2]));
        assert!(found[1].message_lines().eq(["a.BError: c", "more"]));
    }

    #[test]
    fn a_group_has_the_messages_of_its_members() {
        let stderr = format!(
            "  + Exception Group {HEADING}  |   File \"a.py\", line 1, in f\n  \
             | ExceptionGroup: all (1 sub-exception)\n  +-+------ 1 ------\n    | {HEADING}    \
             |   File \"a.py\", line 2, in g\n    | KeyError: 1\n    +------\n"
        );
        let lines = Traceback::split(&stderr).flat_map(|found| found.message_lines());
        assert!(lines.eq(["ExceptionGroup: all (1 sub-exception)", "KeyError: 1"]));
    }
}

//! Follows a guide of the manual from an empty folder.
//!
//! A `console` block's commands are run, and must print what the block shows. A block whose first
//! line has `file=PATH` or `append=PATH` is saved there. Other blocks need an account or a person.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{BINARY, REPOSITORY, Ran};

pub fn follow_guide(name: &str) {
    let guide = std::fs::read_to_string(format!("{REPOSITORY}/docs/guide/{name}.md")).unwrap();
    let home = tempfile::tempdir().unwrap();
    let (mut folder, mut commands_run) = (home.path().to_owned(), 0);
    for block in guide.split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if info == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                let printed = run(command, &mut folder, &home.path().join(".folder"));
                assert!(
                    matches(&lines(expected), &lines(&printed)),
                    "`{command}` printed:\n{printed}\nand the guide shows:\n{expected}"
                );
                commands_run += 1;
            }
        } else if let Some((how, path)) =
            info.split(' ').nth(1).and_then(|word| word.split_once('='))
        {
            let mut options = std::fs::File::options();
            options.create(true).write(true).append(how == "append").truncate(how == "file");
            writeln!(options.open(folder.join(path)).unwrap(), "{body}").unwrap();
        }
    }
    assert!(commands_run > 4);
}

/// Runs a command in `folder`, which a `cd` changes, and returns all that it printed.
fn run(command: &str, folder: &mut PathBuf, folder_note: &Path) -> String {
    let binaries = Path::new(BINARY).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("exec 2>&1\n{command}\npwd > \"$0\"")).arg(folder_note);
    shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
    let printed = Ran::of(shell.current_dir(&*folder)).text;
    *folder = std::fs::read_to_string(folder_note).unwrap().trim_end().into();
    printed
}

/// Returns each line's words, with a mark in place of a time or of Python's version.
fn lines(text: &str) -> Vec<String> {
    let line = |line: &str| {
        let mut words: Vec<_> = line.split_whitespace().collect();
        if let [.., seconds, "s"] = &mut words[..] {
            *seconds = "#";
        }
        let after_python = words.iter().position(|word| *word == "CPython").map(|at| at + 1);
        if let Some(version) = after_python.and_then(|at| words.get_mut(at)) {
            *version = "#";
        }
        words.join(" ")
    };
    text.lines().map(line).filter(|line| !line.is_empty()).collect()
}

/// A line of `…` stands for any lines, and a `…` at the end of one for the rest of it.
fn matches(expected: &[String], printed: &[String]) -> bool {
    match expected {
        [] => printed.is_empty(),
        [gap, rest @ ..] if gap == "…" => {
            (0..=printed.len()).any(|at| matches(rest, &printed[at..]))
        }
        [line, rest @ ..] => {
            let is_same = |found: &String| {
                line.strip_suffix('…').map_or(found == line, |start| found.starts_with(start))
            };
            printed.first().is_some_and(is_same) && matches(rest, &printed[1..])
        }
    }
}

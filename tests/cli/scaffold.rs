use std::path::Path;

use crate::support::*;

#[test]
fn what_init_and_new_write_builds_without_python() {
    let site = Site::empty();
    site.write("mine/.gitignore", "mine");
    site.run("init mine").ok();
    site.run("init mine").fails().says("a site already");
    assert_eq!(site.read("mine/.gitignore"), "mine");
    Ran::of(site.command("new --root mine").arg("A \"quoted\" bug")).ok().says("FA-00006");
    site.run("new a-quoted-bug --root mine").fails().says("exists already");
    site.run("new ../up --root mine").fails().says("not a path");
    site.run("new x --solver nothing --root mine").fails().says("use one of");
    for solver in tree(&Path::new(REPOSITORY).join("src/solvers"))
        .keys()
        .filter_map(|name| name.strip_suffix("/model.rs"))
    {
        site.run(&format!("new {solver} --solver {solver} --root mine")).ok();
    }
    site.build("--root mine").ok().says("30 only recorded");
    assert!(site.has("mine/public/cases/fa-00/fa-00046.html"));
    assert_eq!(
        Page::of(&site.read("mine/public/cases/fa-00/fa-00010.html")).text("h1"),
        "A \"quoted\" bug · case 05"
    );
}

#[test]
fn new_keeps_clear_of_the_ids_in_a_file_with_a_typo() {
    let site = Site::with(&[record("BUG-0999", "abs")]);
    site.run("new next").ok().says("BUG-1000");
    site.edit("content/cases/next/case.md", "title =", "title ==");
    site.run("new another --id BUG-1004").fails().says("BUG-1004 is in content/cases/next");
    site.run("new another").ok().says("next/case.md cannot be read").says("BUG-1005");
    site.write("content/cases/torn.json", "{\"id\": \"BUG-2000\", ");
    site.run("new third").ok().says("BUG-2001");
}

#[test]
fn the_schema_in_the_docs_is_the_binarys() {
    let committed =
        std::fs::read_to_string(Path::new(REPOSITORY).join("docs/record.schema.json")).unwrap();
    assert!(
        Site::empty().run("schema").ok().stdout == committed,
        "run `casebook schema > docs/record.schema.json`"
    );
}

#[test]
fn every_command_has_an_example_and_completes() {
    let site = Site::empty();
    let (help, completions) =
        (site.run("--help").ok().stdout, site.run("completions bash").ok().stdout);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.contains(&"serve"));
    for command in commands {
        site.run(&format!("{command} --help")).ok().says("Example");
        assert!(completions.contains(command));
    }
}

#[test]
fn two_contributors_can_be_kept_off_one_id() {
    let site = Site::with(&[record("FA-10003", "abs")]);
    site.run("new clash --id fa-10001")
        .fails()
        .says("fa-10003 is in")
        .says("the next free one is FA-10004");
    site.run("new nameless --id FA").fails().says("does not end in a number");
    site.run("new first --id FA-20001").ok().says("starting at FA-20001");
    site.add(&record("FA-20002", "abs"));
    for command in ["build", "check FA-20002"] {
        site.run(&format!("{command} --python off")).fails().says("the next free one is FA-20006");
    }
}

#[test]
fn a_printed_command_works_as_printed() {
    let site = Site::empty();
    let run_printed = |said: &str| {
        let command = said.split_once("`casebook ").unwrap().1.split_once('`').unwrap().0;
        Ran::of(site.command("").args(shlex::split(command).unwrap())).ok();
    };
    site.remove("content");
    run_printed(&site.build("").fails().text);
    run_printed(&site.run("init .").fails().text);
    run_printed(&site.run("members link Quokka").fails().text);
    let add = || Ran::of(site.command("members add --").args(["-Ann", "O'Neil $HOME"]));
    add().ok();
    run_printed(&add().fails().text);

    site.build("").ok();
    for name in ["public", "content"] {
        let said = site.run(&format!("new {name}")).ok().stdout;
        let argument = said.split_once("casebook serve ").unwrap().1.replace("--open", "");
        let preview = Preview::of(&site, &argument);
        assert!(
            Page::of(&preview.get(&preview.entrance).body)
                .text("h1")
                .to_lowercase()
                .starts_with(name)
        );
    }
}

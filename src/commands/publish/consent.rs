//! What a publish does only if it is told to.

use crate::cli;
use crate::members::{LIST_FILE, Membership};
use crate::model::words::count;
use crate::model::{Kind, Problem, Problems};
use crate::publish::{Difference, Openings, Target};

pub fn objections(
    difference: &Difference,
    target: &Target,
    membership: &Membership,
    args: &cli::Publish,
) -> Problems {
    let mut problems = Problems::default();
    if !args.allow_opening {
        problems.extend(to_openings(&difference.openings, target));
    }
    let (removed, most) =
        (difference.removed_case_pages().count(), target.settings.max_removed_cases());
    if removed > most && !args.allow_removals {
        let problem = objection(
            Kind::Target,
            format!("remove {}, and the limit is {most}", count(removed, "case")),
        );
        problems.push(
            problem.remedy(
                "confirm with --allow-removals, or raise `max_removed_cases` on the target",
            ),
        );
    }
    if difference.reuses_spent_key() {
        let problem = objection(
            Kind::Gating,
            format!("seal repairs under a key that someone has who left {LIST_FILE}"),
        );
        problems.push(
            problem.remedy("check `casebook members list`, and run `casebook members reseal`"),
        );
    }
    if difference.removes_slots()
        && matches!(membership, Membership::NoList)
        && !args.allow_removals
    {
        let problem = objection(
            Kind::Target,
            format!("lock every member out, since there is no {LIST_FILE}"),
        );
        problems.push(problem.remedy("restore it, or confirm with --allow-removals"));
    }
    for path in difference.foreign.iter().filter(|_| !args.allow_overwrites) {
        let problem =
            objection(Kind::Target, format!("overwrite {path}, which Casebook did not put there"));
        problems.push(problem.remedy("move it away, or confirm with --allow-overwrites"));
    }
    for path in difference.foreign_in_the_way.iter().filter(|_| target.has_folders()) {
        let problem = objection(
            Kind::Target,
            format!("need the place of {path}, which Casebook did not put there"),
        );
        problems.push(problem.remedy("move it away: a file and a folder cannot have one name"));
    }
    problems
}

fn to_openings(openings: &Openings, target: &Target) -> Vec<Problem> {
    let mut problems = Vec::new();
    if let Some(first) = openings.by_lost_markers().next() {
        let cases = count(openings.by_lost_markers().count(), "case");
        let deed = format!(
            "open the repair of {cases}, from {} on, because the case that held the marker was deleted or withdrawn",
            first.case.id
        );
        problems.push(
            objection(Kind::Gating, deed)
                .remedy("put `member_only` on a case that stays, or confirm with --allow-opening"),
        );
    }
    let opened = openings.opened.len();
    if let Some(most) = target.settings.max_opened_repairs.filter(|&most| opened > most) {
        let deed = format!(
            "open the repair of {}, and `max_opened_repairs` is {most}",
            count(opened, "case")
        );
        problems.push(
            objection(Kind::Gating, deed)
                .remedy("confirm with --allow-opening; it cannot be undone"),
        );
    }
    problems
}

fn objection(kind: Kind, deed: String) -> Problem {
    Problem::error(kind, format!("this would {deed}; nothing was changed"))
}

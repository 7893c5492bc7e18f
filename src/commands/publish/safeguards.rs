//! Refuses a publish that would do harm, unless a flag confirms it.

use crate::cli;
use crate::members::{LIST_FILE, Membership};
use crate::model::words::count;
use crate::model::{Kind, Problem, Problems};
use crate::publish::{PublishPlan, Target};

/// Fails with every reason to refuse this publish that no flag has overridden.
pub fn check(
    difference: &PublishPlan,
    target: &Target,
    membership: &Membership,
    args: &cli::Publish,
) -> Result<(), Problems> {
    let mut problems = Problems::default();
    let mut refuse = |kind, action: String, remedy: &'static str| {
        let message = format!("this would {action}; nothing was changed");
        problems.push(Problem::error(kind, message).remedy(remedy));
    };
    let openings = &difference.gate_changes;
    if !args.allow_opening
        && let Some(first) = openings.by_lost_markers().next()
    {
        let cases = count(openings.by_lost_markers().count(), "case");
        let action = format!(
            "open the repair of {cases}, from {} on, because the case that held the marker was deleted or withdrawn",
            first.case.id
        );
        let remedy = "put `member_only` on a case that stays, or confirm with --allow-opening";
        refuse(Kind::Gating, action, remedy);
    }
    let (opened, limit) = (openings.opened.len(), target.settings.max_opened_repairs);
    if !args.allow_opening
        && let Some(limit) = limit.filter(|&limit| opened > limit)
    {
        let cases = count(opened, "case");
        let action = format!("open the repair of {cases}, and `max_opened_repairs` is {limit}");
        refuse(Kind::Gating, action, "confirm with --allow-opening; it cannot be undone");
    }
    let removed = difference.removed_case_pages().count();
    let limit = target.settings.max_removed_cases();
    if !args.allow_removals && removed > limit {
        let action = format!("remove {}, and the limit is {limit}", count(removed, "case"));
        let remedy = "confirm with --allow-removals, or raise `max_removed_cases` on the target";
        refuse(Kind::Target, action, remedy);
    }
    if difference.reuses_revoked_key() {
        let action = format!(
            "seal repairs under a key that a former member still has, after they left {LIST_FILE}"
        );
        let remedy = "check `casebook members list`, and run `casebook members reseal`";
        refuse(Kind::Gating, action, remedy);
    }
    let has_no_list = matches!(membership, Membership::NoList);
    if !args.allow_removals && has_no_list && difference.removes_slots() {
        let action = format!("lock every member out, since there is no {LIST_FILE}");
        refuse(Kind::Target, action, "restore it, or confirm with --allow-removals");
    }
    for path in difference.foreign.iter().filter(|_| !args.allow_overwrites) {
        let action = format!("overwrite {path}, which Casebook did not put there");
        refuse(Kind::Target, action, "move it away, or confirm with --allow-overwrites");
    }
    for path in difference.foreign_in_the_way.iter().filter(|_| target.has_folders()) {
        let action = format!("have to replace {path}, which Casebook did not put there");
        refuse(Kind::Target, action, "move it away: a file and a folder cannot have one name");
    }
    problems.or(())
}

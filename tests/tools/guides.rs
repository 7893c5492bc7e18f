//! The manual's guides do what they say. The one on practice needs npm, and is in `tests/cli/`.

use crate::support::*;

needs! {
    Sandbox:
    an_archive_is_built_and_published,
    a_bug_is_brought_in,
    repairs_are_kept_for_members,
    a_model_is_evaluated,
}

fn an_archive_is_built_and_published() {
    follow_guide("publish");
}

fn a_bug_is_brought_in() {
    follow_guide("add-a-bug");
}

fn repairs_are_kept_for_members() {
    follow_guide("members");
}

fn a_model_is_evaluated() {
    follow_guide("evaluate");
}

//! `casebook members`: edits the member list. Only `list` prints names, and only `add`, `link` and
//! `relink` print a link.

use crate::cli::{self, MemberAction};
use crate::console::{notice, say};
use crate::members::key_file::{self, FILE as KEY_FILE, VARIABLE};
use crate::members::{Invitation, LIST_FILE, Member, MemberList, SiteKey};
use crate::model::words::count;
use crate::model::{Kind, Problem, Problems, Result, Route, names};
use crate::site::{BaseUrl, LockScope, Site};

pub fn run(args: &cli::Members) -> Result<(), Problems> {
    let site = &Site::open(&args.root)?;
    let only_reads = matches!(args.action, MemberAction::List | MemberAction::Link(_));
    let _lock = (!only_reads).then(|| site.lock(LockScope::Members)).transpose()?;
    let list = MemberList::load(site)?;
    let base_url = args.base_url.as_ref().or_else(|| public_base_url(site));
    let print = |invitation| print_link(&invitation, base_url);
    match &args.action {
        MemberAction::Add(name) => print(add(site, list, &name.joined())?),
        MemberAction::Link(name) => print(link(site, &required(list)?, &name.joined())?),
        MemberAction::Relink(name) => print(relink(site, required(list)?, &name.joined())?),
        MemberAction::Remove(name) => remove(site, required(list)?, &name.joined())?,
        MemberAction::Rekey => rekey(site, required(list)?)?,
        MemberAction::Reseal => reseal(site, required(list)?)?,
        MemberAction::List => {
            list.iter().flat_map(|list| &list.members).for_each(|member| say(&member.name))
        }
    }
    Ok(())
}

fn required(list: Option<MemberList>) -> Result<MemberList> {
    list.ok_or_else(|| {
        Problem::error(Kind::Usage, "this site has no members")
            .remedy("invite one with `casebook members add \"Reviewer 1\"`")
    })
}

fn find_member<'l>(list: &'l MemberList, name: &str) -> Result<&'l Member> {
    list.find(name).ok_or_else(|| {
        Problem::error(Kind::Usage, "no member has that name").remedy("see `casebook members list`")
    })
}

fn add(site: &Site, list: Option<MemberList>, name: &str) -> Result<Invitation> {
    if names::fold_lookalikes(name).is_empty() || name.contains(char::is_control) {
        return Err(Problem::error(Kind::Usage, "a member's name is one line of text"));
    }
    let invitation = match list {
        Some(list) => add_to(site, list, name)?,
        None => add_first(site, name)?,
    };
    notice(format!("the link works once you publish; commit {LIST_FILE}"));
    notice("ask the member to keep the link, since a browser may forget it");
    Ok(invitation)
}

fn add_to(site: &Site, mut list: MemberList, name: &str) -> Result<Invitation> {
    let key = key_file::load_for(site, &list)?;
    if list.find(name).is_some() {
        return Err(Problem::error(Kind::Usage, "a member has that name already")
            .remedy(format!("`{}` prints their link again", link_command(name))));
    }
    let id = list.add(name)?;
    list.save(site)?;
    Ok(key.invitation(&id))
}

/// Creates the list with its first member, and a site key unless there is one already.
fn add_first(site: &Site, name: &str) -> Result<Invitation> {
    if let Some(key) = key_file::load(site)? {
        key_file::keep_out_of_git(site)?;
        return add_to(site, MemberList::new(&key)?, name);
    }
    let key = SiteKey::generate()?;
    let mut list = MemberList::new(&key)?;
    let id = list.add(name)?;
    save_new_key(site, &key, &list)?;
    Ok(key.invitation(&id))
}

fn save_new_key(site: &Site, key: &SiteKey, list: &MemberList) -> Result<()> {
    key_file::save_with_list(site, key, list)?;
    let path = site.path(KEY_FILE);
    notice(format!("made the site key in {}, which git ignores", path.display()));
    notice("back it up now, in a password manager: without it, every member needs a new link");
    notice(format!(
        "give it to CI as the secret {VARIABLE}, as with `gh secret set {VARIABLE} < {KEY_FILE}`"
    ));
    Ok(())
}

fn link(site: &Site, list: &MemberList, name: &str) -> Result<Invitation> {
    Ok(key_file::load_for(site, list)?.invitation(&find_member(list, name)?.id))
}

fn relink(site: &Site, mut list: MemberList, name: &str) -> Result<Invitation> {
    let key = key_file::load_for(site, &list)?;
    let Member { name, id } = find_member(&list, name)?;
    let (name, old_id) = (name.clone(), *id);
    list.remove(old_id)?;
    let id = list.add(&name)?;
    list.save(site)?;
    notice(format!(
        "the old link works until you publish, and this one from then on; commit {LIST_FILE}"
    ));
    Ok(key.invitation(&id))
}

fn remove(site: &Site, mut list: MemberList, name: &str) -> Result<()> {
    list.remove(find_member(&list, name)?.id)?;
    list.save(site)?;
    let left = count(list.members.len(), "member");
    say(format!("Removed; {left} left. Their link works until you publish."));
    Ok(())
}

fn reseal(site: &Site, mut list: MemberList) -> Result<()> {
    list.begin_epoch()?;
    list.save(site)?;
    say(
        "The next publish seals everything under a new key. Every listed member's link goes on working.",
    );
    Ok(())
}

fn rekey(site: &Site, mut list: MemberList) -> Result<()> {
    let key = SiteKey::generate()?;
    list.rekey(&key)?;
    save_new_key(site, &key, &list)?;
    if key_file::is_in_environment() {
        notice(format!(
            "{VARIABLE} still holds the old key, and is used in place of the file, so unset it"
        ));
    }
    say("Every link ends when you publish. These commands print each member's new one:");
    list.members.iter().for_each(|member| say(format!("  {}", link_command(&member.name))));
    Ok(())
}

/// Returns the command that prints a member's link.
fn link_command(name: &str) -> String {
    let end_of_flags = if name.starts_with('-') { "-- " } else { "" };
    format!("casebook members link {end_of_flags}{}", shlex::try_quote(name).unwrap_or_default())
}

/// Returns the site's base URL, or else that of the first public target that has one.
fn public_base_url(site: &Site) -> Option<&BaseUrl> {
    let public_targets = site.config.publish.values().filter(|target| !target.private);
    site.config.base_url.iter().chain(public_targets.flat_map(|target| &target.base_url)).next()
}

fn print_link(invitation: &Invitation, base_url: Option<&BaseUrl>) {
    if base_url.is_none() {
        notice(
            "there is no base URL, so put the site's address before the link; or set `base_url` or --base-url",
        );
    }
    let base_url = base_url.map_or("", BaseUrl::as_str);
    say(format!("{base_url}{}{}", Route::sign_in().path(), invitation.fragment()));
}

//! `casebook members`. Only `list` prints a name, and only what is asked for a link prints one.

use crate::cli::{self, MemberAction};
use crate::console;
use crate::members::key_file::{self, FILE as KEY_FILE, VARIABLE};
use crate::members::{Invitation, LIST_FILE, List, Member, SiteKey};
use crate::model::words::count;
use crate::model::{Kind, Problem, Problems, Result, Route, names};
use crate::site::{BaseUrl, Edited, Site};

pub fn run(args: &cli::Members) -> Result<(), Problems> {
    let site = &Site::open(&args.root)?;
    let only_reads = matches!(args.action, MemberAction::List | MemberAction::Link(_));
    let _lock = (!only_reads).then(|| site.lock(Edited::Members)).transpose()?;
    let list = List::load(site)?;
    let invitation = match &args.action {
        MemberAction::Add(name) => Some(add(site, list, &name.joined())?),
        MemberAction::Link(name) => Some(link(site, &required(list)?, &name.joined())?),
        MemberAction::Relink(name) => Some(relink(site, required(list)?, &name.joined())?),
        MemberAction::Remove(name) => {
            remove(site, required(list)?, &name.joined()).map(|()| None)?
        }
        MemberAction::Rekey => rekey(site, required(list)?).map(|()| None)?,
        MemberAction::Reseal => reseal(site, required(list)?).map(|()| None)?,
        MemberAction::List => {
            list.iter()
                .flat_map(|list| &list.members)
                .for_each(|member| console::say(&member.name));
            None
        }
    };
    if let Some(invitation) = invitation {
        print_link(&invitation, args.base_url.as_ref().or_else(|| public_address(site)));
    }
    Ok(())
}

fn required(list: Option<List>) -> Result<List> {
    list.ok_or_else(|| {
        Problem::error(Kind::Usage, "this site has no members")
            .remedy("invite one with `casebook members add NAME`")
    })
}

fn named<'l>(list: &'l List, name: &str) -> Result<&'l Member> {
    list.find(name).ok_or_else(|| {
        Problem::error(Kind::Usage, "no member has that name").remedy("see `casebook members list`")
    })
}

fn add(site: &Site, list: Option<List>, name: &str) -> Result<Invitation> {
    if names::by_looks(name).is_empty() || name.contains(char::is_control) {
        return Err(Problem::error(Kind::Usage, "a member's name is one line of text"));
    }
    let invitation = match list {
        Some(list) => add_to(site, list, name)?,
        None => add_first(site, name)?,
    };
    console::notice(format!("the link works once you publish; commit {LIST_FILE}"));
    Ok(invitation)
}

fn add_to(site: &Site, mut list: List, name: &str) -> Result<Invitation> {
    let key = key_file::load_for(site, &list)?;
    if list.find(name).is_some() {
        return Err(Problem::error(Kind::Usage, "a member has that name already")
            .remedy("`casebook members link NAME` prints their link again"));
    }
    let id = list.add(name)?;
    list.save(site)?;
    Ok(key.invitation(&id))
}

/// Makes the list, and a key unless there is one already.
fn add_first(site: &Site, name: &str) -> Result<Invitation> {
    if let Some(key) = key_file::load(site)? {
        key_file::keep_out_of_git(site)?;
        return add_to(site, List::new(&key)?, name);
    }
    let key = SiteKey::generate()?;
    let mut list = List::new(&key)?;
    let id = list.add(name)?;
    save_new_key(site, &key, &list)?;
    Ok(key.invitation(&id))
}

fn save_new_key(site: &Site, key: &SiteKey, list: &List) -> Result<()> {
    key_file::save_with_list(site, key, list)?;
    console::notice(format!(
        "made the site key in {}, which git ignores",
        site.path(KEY_FILE).display()
    ));
    console::notice(
        "back it up now, in a password manager: without it, every member needs a new link",
    );
    console::notice(format!(
        "give it to CI as the secret {VARIABLE}, as with `gh secret set {VARIABLE} < {KEY_FILE}`"
    ));
    Ok(())
}

fn link(site: &Site, list: &List, name: &str) -> Result<Invitation> {
    Ok(key_file::load_for(site, list)?.invitation(&named(list, name)?.id))
}

fn relink(site: &Site, mut list: List, name: &str) -> Result<Invitation> {
    let key = key_file::load_for(site, &list)?;
    let Member { name, id } = named(&list, name)?;
    let (name, old_id) = (name.clone(), *id);
    list.remove(old_id)?;
    let id = list.add(&name)?;
    list.save(site)?;
    console::notice(format!(
        "the old link works until you publish, and this one from then on; commit {LIST_FILE}"
    ));
    Ok(key.invitation(&id))
}

fn remove(site: &Site, mut list: List, name: &str) -> Result<()> {
    list.remove(named(&list, name)?.id)?;
    list.save(site)?;
    console::say(format!(
        "Removed; {} left. Their link works until you publish.",
        count(list.members.len(), "member")
    ));
    Ok(())
}

fn reseal(site: &Site, mut list: List) -> Result<()> {
    list.begin_epoch()?;
    list.save(site)?;
    console::say(
        "The next publish seals everything under a new key. Every listed member's link goes on working.",
    );
    Ok(())
}

fn rekey(site: &Site, mut list: List) -> Result<()> {
    let key = SiteKey::generate()?;
    list.rekey(&key)?;
    save_new_key(site, &key, &list)?;
    if key_file::is_in_environment() {
        console::notice(format!(
            "{VARIABLE} still holds the old key, and counts before the file: unset it"
        ));
    }
    console::say(
        "Every link ends when you publish. Send each member theirs: `casebook members link NAME`.",
    );
    Ok(())
}

/// The site's own, or else that of its first public target that has one.
fn public_address(site: &Site) -> Option<&BaseUrl> {
    let mut public_targets = site.config.publish.values().filter(|target| !target.private);
    site.config
        .base_url
        .as_ref()
        .or_else(|| public_targets.find_map(|target| target.base_url.as_ref()))
}

fn print_link(invitation: &Invitation, base_url: Option<&BaseUrl>) {
    if base_url.is_none() {
        console::notice(
            "there is no base URL, so put the site's address before the link; or set `base_url` or --base-url",
        );
    }
    console::say(format!(
        "{}{}{}",
        base_url.map_or("", BaseUrl::as_str),
        Route::sign_in().path(),
        invitation.fragment()
    ));
}

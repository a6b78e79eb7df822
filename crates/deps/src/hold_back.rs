//! The command that undoes the causes in the user's project. It is tried before it is offered.

use std::path::PathBuf;

use firstbad_history::git::way_up;
use firstbad_packages::Change;
use firstbad_results::Role;
use firstbad_verdict::text::shell_line;

use crate::causes::relatives;
use crate::messages::DepsWarning;
use crate::mix::Mix;
use crate::stage::{OnMixes, passes};
use crate::subject::MixSubject;

/// For a shell at the user's prompt. `held` has passed.
pub fn line(engine: &mut OnMixes, held: &Mix) -> Option<String> {
    let (subject, all) = (engine.subject, engine.subject.mix_of_all().upgrades);
    let is_pinned =
        |it: &usize| held.pins.iter().any(|pin| pin.name == subject.upgrades.names[*it]);
    let kept = held.upgrades.without(all.items().filter(is_pinned));
    let line = tried(subject, held).or_else(|| {
        // A package that needs a cause may insist on its new version.
        let fewer = Mix::from(kept.without(relatives(engine, &all.without(kept.items()), true)));
        passes(engine, &fewer, Role::Confirm).ok()?.then(|| tried(subject, &fewer))?
    });
    let Some(line) = line else {
        subject.workspace.events.warn(DepsWarning::NoHoldBack(subject.installer.project.program()));
        return None;
    };
    let folder = subject.installer.project.folder();
    let way: PathBuf = match folder.strip_prefix(&subject.here) {
        Ok(down) => down.into(),
        Err(_) => way_up(&subject.here).iter().chain(folder).collect(),
    };
    let way = way.display().to_string();
    Some(if way.is_empty() { line } else { format!("({} && {line})", shell_line(["cd", &way])) })
}

/// The line that leads from the new lock to `held`, if it does.
fn tried(subject: &MixSubject, held: &Mix) -> Option<String> {
    let (site, names, new) =
        (&subject.site(), &subject.upgrades.names, subject.upgrades.locks()[1]);
    let lock = subject.lock_of(held, site).ok()?;
    let is_held = |name: &String| {
        let is_left_out =
            names.iter().position(|it| it == name).is_some_and(|it| !held.upgrades.has(it));
        is_left_out || held.pins.iter().any(|pin| pin.name == *name)
    };
    let mut changes = Change::all([&lock, new]);
    changes.retain(|it| is_held(&it.name));
    // Those that need others go first.
    changes.sort_by_cached_key(|it| new.needing(&it.name).len());
    let commands = subject.manager().hold_back(site, &lock, &changes);
    let installed = subject.installer.project.after(site, new, &commands).ok()?;
    let has = |name: &str, version: &Option<String>| {
        let is_it = |version: &String| {
            installed
                .iter()
                .any(|it| it.name == name && subject.ecosystem().is_same(version, &it.version))
        };
        version.as_ref().is_some_and(is_it)
    };
    let is_undone = |Change { name, new, .. }: &Change| {
        !has(name, new) || new.as_deref().is_some_and(|it| lock.versions(name).contains(it))
    };
    commands
        .iter()
        .map(shell_line)
        .reduce(|a, b| a + " && " + &b)
        .filter(|_| changes.iter().all(is_undone))
}

//! pnpm, whose lock has a snapshot for each copy of a package, and names the copies that it gets.

use std::collections::HashMap;
use std::path::Path;

use firstbad_verdict::Result;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::node::{self, SECTIONS, members};
use crate::ecosystem::SOURCE_MARK;
use crate::lock::{Edge, Entry};
use crate::manager::{Files, Manager, Reader, words, words_and};
use crate::messages::{damaged, unknown_version};
use crate::{Change, Installed, Lock, Pin, Site};

const FILE: &str = "pnpm-lock.yaml";
/// The key of the frame for a first document, in which newer versions lock themselves.
const PREFACE: &str = "";
const LOCK_ONLY: [&str; 5] = [
    "install",
    "--lockfile-only",
    "--no-frozen-lockfile",
    "--ignore-scripts",
    "--config.lockfile=true",
];

pub struct Pnpm;

/// A snapshot's key without its peers.
fn package_key(id: &str) -> &str {
    id.split('(').next().unwrap_or(id)
}

/// What a dependent writes for `target`.
fn reference<'a>(edge: &Edge, target: &'a Entry) -> &'a str {
    target.id.strip_prefix(&edge.alias).and_then(|it| it.strip_prefix('@')).unwrap_or(&target.id)
}

impl Manager for Pnpm {
    fn read(&self, text: &str, _others: &Reader) -> Result<Lock> {
        let (preface, text) = text.split_at(text.rfind("\n---\n").map_or(0, |at| at + 5));
        let mut frame =
            Value::Object(yaml_serde::from_str(text).map_err(|why| damaged(FILE, why))?);
        if frame["lockfileVersion"] != "9.0" {
            let found = frame["lockfileVersion"].to_string().replace('"', "");
            return Err(unknown_version(FILE, found, "9.0"));
        }
        let [importers, packages, snapshots] =
            ["importers", "packages", "snapshots"].map(|it| frame[it].take());
        let numbers: HashMap<&str, usize> =
            members(&snapshots).map(|it| &**it.0).zip(0..).collect();
        let edges = |raw: &Value| {
            let wanted =
                SECTIONS.iter().flat_map(|kind| members(&raw[kind]).map(move |it| (kind, it)));
            Vec::from_iter(wanted.filter_map(|(kind, (alias, it))| {
                let reference = it.as_str().or(it["version"].as_str())?;
                let to =
                    *numbers.get(&*format!("{alias}@{reference}")).or(numbers.get(reference))?;
                let range = it["specifier"].as_str().map(Into::into);
                Some(Edge { alias: alias.clone(), kind: kind.to_string(), range, to })
            }))
        };
        let mut entries = Vec::new();
        for (id, snapshot) in members(&snapshots) {
            let (key, package) = (package_key(id), &packages[package_key(id)]);
            let at = key
                .match_indices('@')
                .find(|it| it.0 > 0)
                .filter(|_| package.is_object() && snapshot.is_object());
            let (at, _) = at.ok_or_else(|| damaged(FILE, format!("it has no package for {id}")))?;
            let (name, rest) = (key[..at].into(), &key[at + 1..]);
            let version = package["version"].as_str().filter(|it| *it != rest);
            let version = version.map_or(rest.into(), |it| format!("{it}{SOURCE_MARK}{rest}"));
            let raw = json!([package, snapshot]);
            entries.push((
                Entry { name, version, id: id.clone(), raw, ..Entry::default() },
                edges(snapshot),
            ));
        }
        for (id, raw) in members(&importers).filter(|it| it.1.is_object()) {
            entries.push((
                Entry { id: id.clone(), is_local: true, raw: raw.clone(), ..Entry::default() },
                edges(raw),
            ));
        }
        frame[PREFACE] = preface.into();
        Ok(Lock::new(entries, frame))
    }

    fn write(&self, site: &Site, lock: &Lock) -> Result<Files> {
        let [mut importers, mut packages, mut snapshots] = [(); 3].map(|()| Map::new());
        for package in &lock.packages {
            let Entry { id, raw, is_local, .. } = &*package.entry;
            let mut own = if *is_local { raw } else { &raw[1] }.clone();
            let moved = lock.moved(package);
            for alias in moved.iter().filter(|it| it.1.is_empty()).map(|it| it.0) {
                SECTIONS.iter().for_each(|kind| {
                    own.get_mut(kind).into_iter().for_each(|it| node::remove(it, alias))
                });
            }
            for edge in &package.edges {
                let (target, alias) = (lock.entry(edge.to), &*edge.alias);
                let kind = SECTIONS
                    .into_iter()
                    .find(|it| own[it].get(alias).is_some())
                    .unwrap_or(&edge.kind);
                let (present, version) =
                    (own[kind][alias]["specifier"].as_str(), reference(edge, target));
                let specifier = match present {
                    Some(present) if !moved.contains_key(alias) => present.to_owned(),
                    _ => node::range_for(present, edge, target),
                };
                own[kind][alias] = if *is_local {
                    json!({ "specifier": specifier, "version": version })
                } else {
                    version.into()
                };
            }
            if *is_local {
                importers.insert(id.clone(), own);
            } else {
                packages.insert(package_key(id).into(), raw[0].clone());
                snapshots.insert(id.clone(), own);
            }
        }
        let mut frame = (*lock.frame).clone();
        for (key, mut part) in
            [("importers", importers), ("packages", packages), ("snapshots", snapshots)]
        {
            part.sort_keys();
            frame[key] = part.into();
        }
        node::remove(&mut frame, PREFACE);
        let text = yaml_serde::to_string(&frame).map_err(|why| damaged(FILE, why))?;
        let text = lock.frame[PREFACE].as_str().unwrap_or_default().to_owned() + &text;
        Ok([vec![(site.home.lock_name.clone(), text)], node::manifests(site, lock)?].concat())
    }

    fn install(&self, site: &Site, lock: &Lock) -> Result<()> {
        node::clear(site, lock)?;
        site.run(
            "pnpm",
            ["install", "--frozen-lockfile", "--prefer-offline", "--config.lockfile=true"],
        )
        .map(drop)
    }

    fn installed(&self, site: &Site) -> Result<Vec<Installed>> {
        Ok(node::installed(self, site))
    }

    fn releases(&self, site: &Site, _: &Lock, pin: &Pin) -> Result<Vec<String>> {
        node::releases(site, &pin.name)
    }

    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock> {
        node::with_release(
            self,
            site,
            lock,
            pin,
            &[&LOCK_ONLY[..], &["--ignore-workspace"]].concat(),
        )
    }

    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock> {
        let age = time.map(|it| {
            format!(
                "--config.minimum-release-age={}",
                Timestamp::now().duration_since(it).as_mins().max(0)
            )
        });
        node::fresh_lock(self, site, words_and(&LOCK_ONLY, age))
    }

    fn hold_back(&self, site: &Site, held: &Lock, changes: &[Change]) -> Vec<Vec<String>> {
        let (mut commands, overrides) = node::hold_back(held, changes);
        let settings =
            site.read("pnpm-workspace.yaml").ok().and_then(|it| yaml_serde::from_str(&it).ok());
        // Overrides in the manifest would switch off all those in the settings.
        let mut present =
            settings.and_then(|mut it: Map<_, _>| it.remove("overrides")).filter(Value::is_object);
        for [name, version] in &overrides {
            let edit = format!("{}={version}", node::key("pnpm.overrides", name));
            match &mut present {
                Some(present) => present[name] = version.clone().into(),
                None => commands.push(words_and(&["npm", "pkg", "set"], [edit])),
            }
        }
        let set = ["pnpm", "config", "set", "--location=project", "--json", "overrides"];
        let changed = present.filter(|_| !overrides.is_empty());
        commands.extend(changed.map(|it| words_and(&set, [it.to_string()])));
        [commands, vec![words(["pnpm", "install", "--no-frozen-lockfile"])]].concat()
    }

    /// pnpm would keep what it no longer needs for a week, and that would be read back.
    fn run(&self, site: &Site, words: &[String]) -> Result<()> {
        let prunes = (words[1] == "install").then_some("--config.modules-cache-max-age=0");
        site.run(&words[0], words[1..].iter().map(|it| &**it).chain(prunes)).map(drop)
    }

    fn replace(&self, site: &Site, name: &str, folder: &Path) -> Result<()> {
        node::replace(self, site, name, folder)
    }
}

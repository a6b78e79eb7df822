//! npm, whose lock lists the folders of `node_modules`.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::Path;

use firstbad_verdict::Result;
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::node::{self, MANIFEST, MODULES, PEERS, SECTIONS, members};
use crate::ecosystem::SOURCE_MARK;
use crate::lock::{Edge, Entry};
use crate::manager::{Files, Manager, Reader, words, words_and};
use crate::messages::{damaged, unknown_version};
use crate::{Change, Installed, Lock, PackageError, Pin, Site};

const FILE: &str = "package-lock.json";
const QUIETLY: [&str; 3] = ["--package-lock=true", "--no-audit", "--no-fund"];
/// Versions that need each other in a circle would nest for ever.
const DEEPEST: usize = 40;

pub struct Npm;

fn inside(folder: &str, alias: &str) -> String {
    format!("{folder}/{MODULES}/{alias}").trim_start_matches('/').to_owned()
}

/// The folder that holds the package at `path`, and its alias.
fn place(path: &str) -> Option<(&str, &str)> {
    path.rsplit_once("node_modules/").map(|(folder, alias)| (folder.trim_end_matches('/'), alias))
}

/// Where node looks for `alias` from `folder`, the nearest first.
fn lookups<'a>(folder: &'a str, alias: &'a str) -> impl Iterator<Item = String> {
    let folders = Path::new(folder).ancestors().filter(|it| !it.ends_with(MODULES));
    folders.map(move |it| inside(&it.to_string_lossy(), alias))
}

/// A folder for each copy that is needed. Each stays where its own lock had it if it can, since
/// programs use packages that they only happen to find.
fn lay_out(lock: &Lock) -> Result<BTreeMap<String, (usize, Vec<usize>)>> {
    let mut inner = HashMap::<&str, Vec<(&str, usize)>>::new();
    for at in 0..lock.packages.len() {
        let place = place(&lock.entry(at).id).into_iter();
        place.for_each(|(folder, alias)| inner.entry(folder).or_default().push((alias, at)));
    }
    let mut due = VecDeque::from_iter(lock.locals().map(|at| (lock.entry(at).id.clone(), at)));
    let mut taken = HashMap::new();
    for (path, link) in members(&lock.frame["packages"]) {
        taken.extend(
            lock.locals()
                .find(|&at| link["resolved"] == *lock.entry(at).id)
                .map(|at| (path.clone(), at)),
        );
    }
    let mut folders = BTreeMap::new();
    while let Some((folder, at)) = due.pop_front() {
        let package = &lock.packages[at];
        if folder.matches(MODULES).count() > DEEPEST {
            let Entry { name, version, .. } = (*package.entry).clone();
            return Err(PackageError::Unfit { name, version }.into());
        } else if folders.contains_key(&folder) {
            continue;
        }
        let is_same = |[a, b]: [usize; 2]| {
            let [a, b] = [a, b].map(|it| lock.entry(it));
            (&a.name, &a.version) == (&b.name, &b.version)
        };
        for &(alias, copy) in inner.get(&*package.entry.id).into_iter().flatten() {
            if package.edges.iter().all(|edge| edge.alias != alias || is_same([edge.to, copy])) {
                taken.entry(inside(&folder, alias)).or_insert(copy);
            }
        }
        let mut gets = Vec::new();
        for edge in &package.edges {
            let path =
                match lookups(&folder, &edge.alias).find_map(|it| Some((*taken.get(&it)?, it))) {
                    Some((copy, path)) if is_same([copy, edge.to]) || edge.kind == PEERS => path,
                    Some(_) => inside(&folder, &edge.alias),
                    None => inside("", &edge.alias),
                };
            let copy = *taken.entry(path.clone()).or_insert(edge.to);
            gets.push(copy);
            due.extend((!lock.entry(copy).is_local).then_some((path, copy)));
        }
        folders.insert(folder, (at, gets));
    }
    Ok(folders)
}

impl Manager for Npm {
    fn read(&self, text: &str, _others: &Reader) -> Result<Lock> {
        let mut frame =
            Value::Object(serde_json::from_str(text).map_err(|why| damaged(FILE, why))?);
        if !matches!(frame["lockfileVersion"].as_u64(), Some(2 | 3)) {
            return Err(unknown_version(FILE, &frame["lockfileVersion"], "2 and 3"));
        }
        let all: BTreeMap<String, Map<_, _>> =
            serde_json::from_value(frame["packages"].take()).map_err(|why| damaged(FILE, why))?;
        let all = all.into_iter().map(|(path, raw)| (path, Value::Object(raw)));
        let (links, all): (Vec<_>, Vec<_>) = all.partition(|(_, raw)| raw["link"] == true);
        let mut numbers: HashMap<&str, usize> = all.iter().map(|it| &*it.0).zip(0..).collect();
        for (path, link) in &links {
            let target = link["resolved"].as_str().and_then(|it| numbers.get(it).copied());
            numbers.extend(target.map(|at| (&**path, at)));
        }
        let read = |(path, raw): &(String, Value)| {
            let (alias, text) = (place(path).map(|it| it.1), |key: &str| raw[key].as_str());
            let source =
                text("resolved").filter(|it| it.starts_with("git") || it.starts_with("file:"));
            let entry = Entry {
                name: text("name").or(alias).unwrap_or_default().into(),
                version: Vec::from_iter(text("version").into_iter().chain(source))
                    .join(&SOURCE_MARK.to_string()),
                id: path.clone(),
                is_local: alias.is_none(),
                is_bundled: raw["inBundle"] == true
                    && place(path).is_some_and(|it| it.0.contains(MODULES)),
                raw: raw.clone(),
                ..Entry::default()
            };
            let wanted =
                SECTIONS.iter().flat_map(|kind| members(&raw[kind]).map(move |it| (kind, it)));
            let edges = wanted.filter_map(|(kind, (alias, range))| {
                let to = lookups(path, alias).find_map(|it| numbers.get(&*it).copied())?;
                Some(Edge {
                    alias: alias.clone(),
                    kind: kind.to_string(),
                    range: range.as_str().map(Into::into),
                    to,
                })
            });
            (entry, edges.collect())
        };
        let entries = all.iter().map(read).collect();
        // Version 2 has it all once more, for npm 6.
        node::remove(&mut frame, "dependencies");
        (frame["lockfileVersion"], frame["packages"]) = (3.into(), Map::from_iter(links).into());
        Ok(Lock::new(entries, frame))
    }

    fn write(&self, site: &Site, lock: &Lock) -> Result<Files> {
        let mut frame = (*lock.frame).clone();
        for (folder, (at, gets)) in lay_out(lock)? {
            let (package, mut raw) = (&lock.packages[at], lock.entry(at).raw.clone());
            if package.entry.is_local {
                node::agree(&mut raw, lock, package);
            } else if place(&folder).is_some_and(|it| it.1 != package.entry.name) {
                raw["name"] = package.entry.name.clone().into();
            }
            // npm goes by the ranges in the lock, so it installs a mix that the real ones forbid.
            let edges = package.edges.iter().zip(gets.into_iter().map(|it| lock.entry(it)));
            for (edge, target) in edges.filter(|it| !package.entry.is_local && !it.1.is_local) {
                raw[&edge.kind][&edge.alias] = node::range_for(None, edge, target).into();
            }
            frame["packages"][folder] = raw;
        }
        frame["packages"].as_object_mut().map(Map::sort_keys);
        Ok([
            vec![(site.home.lock_name.clone(), node::pretty(&frame))],
            node::manifests(site, lock)?,
        ]
        .concat())
    }

    fn install(&self, site: &Site, lock: &Lock) -> Result<()> {
        node::clear(site, lock)?;
        // The lock has what they came to on each side.
        let mut manifest = node::manifest(site, MANIFEST.as_ref())?;
        let has_overrides = manifest.get("overrides").is_some();
        node::remove(&mut manifest, "overrides");
        let _laid = site.lay(&Vec::from_iter(
            has_overrides.then(|| (MANIFEST.into(), node::pretty(&manifest))),
        ))?;
        // Peers are as the lock has them, also where it was made with this flag.
        let has_peers = lock.packages.iter().any(|it| it.entry.raw["peer"] == true);
        let peers = if has_peers { "--force" } else { "--legacy-peer-deps" };
        site.run("npm", ["ci", "--prefer-offline", peers].iter().chain(&QUIETLY)).map(drop)
    }

    fn installed(&self, site: &Site) -> Result<Vec<Installed>> {
        Ok(node::installed(self, site))
    }

    fn releases(&self, site: &Site, _: &Lock, pin: &Pin) -> Result<Vec<String>> {
        node::releases(site, &pin.name)
    }

    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock> {
        let locks = ["install", "--package-lock-only", "--ignore-scripts", "--force"];
        node::with_release(self, site, lock, pin, &[&locks[..], &QUIETLY].concat())
    }

    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock> {
        let mut locks = words(["install", "--package-lock-only", "--ignore-scripts"]);
        locks.extend(words(QUIETLY).into_iter().chain(time.map(|it| format!("--before={it}"))));
        node::fresh_lock(self, site, locks)
    }

    fn hold_back(&self, site: &Site, held: &Lock, changes: &[Change]) -> Vec<Vec<String>> {
        let (mut commands, overrides) = node::hold_back(held, changes);
        let manifest = node::manifest(site, MANIFEST.as_ref()).unwrap_or_default();
        for [name, version] in overrides {
            // One under a dependent would win over ours.
            let nested = members(&manifest["overrides"]).filter(|it| it.1[&name].is_string());
            let sections =
                nested.map(|it| node::key("overrides", it.0)).chain(["overrides".into()]);
            let edits = sections.map(|it| format!("{}={version}", node::key(&it, &name)));
            commands.push(words_and(&["npm", "pkg", "set"], edits));
        }
        [commands, vec![words(["npm", "install"])]].concat()
    }

    fn replace(&self, site: &Site, name: &str, folder: &Path) -> Result<()> {
        node::replace(self, site, name, folder)
    }
}

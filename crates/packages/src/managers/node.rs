//! What npm and pnpm share: `package.json`, `node_modules` and the registry.

use std::fs;
use std::path::{Path, PathBuf};

use firstbad_process::remove_tree;
use firstbad_verdict::{IoContext, Result};
use serde_json::{Value, json};

use crate::Ecosystem::Node;
use crate::ecosystem::SOURCE_MARK;
use crate::lock::{Edge, Entry, Package};
use crate::manager::{Files, Manager, words_and};
use crate::messages::damaged;
use crate::{Change, Installed, Lock, PackageError, Pin, Site, Upstream};

pub const MANIFEST: &str = "package.json";
pub const PEERS: &str = "peerDependencies";
pub const SECTIONS: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", PEERS];
pub const MODULES: &str = "node_modules";

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn remove(value: &mut Value, key: &str) {
    value.as_object_mut().map(|object| object.shift_remove(key));
}

pub fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}

pub fn manifest(site: &Site, file: &Path) -> Result<Value> {
    let text = site.read(file)?;
    let object = serde_json::from_str(&text);
    object.map(Value::Object).map_err(|why| damaged(&file.display().to_string(), why))
}

/// A range that has `target`: the `present` one if it will do.
pub fn range_for(present: Option<&str>, edge: &Edge, target: &Entry) -> String {
    let fitting = [present, edge.range.as_deref()]
        .into_iter()
        .flatten()
        .find(|it| Node.fits(it, &target.version));
    match (fitting, &edge.range) {
        (Some(range), _) => range.into(),
        (_, Some(range)) if target.version.contains(SOURCE_MARK) => range.clone(),
        _ if edge.alias == target.name => target.version.clone(),
        _ => format!("npm:{}@{}", target.name, target.version),
    }
}

/// Has the `sections` of one of the project's own packages ask for what `lock` gives it.
pub fn agree(sections: &mut Value, lock: &Lock, package: &Package) {
    for (alias, edges) in lock.moved(package) {
        let mut kinds =
            Vec::from_iter(SECTIONS.into_iter().filter(|it| sections[it].get(alias).is_some()));
        let Some(edge) = edges.first() else {
            kinds.into_iter().for_each(|kind| remove(&mut sections[kind], alias));
            continue;
        };
        kinds.extend(kinds.is_empty().then_some(&*edge.kind));
        for kind in kinds {
            sections[kind][alias] =
                range_for(sections[kind][alias].as_str(), edge, lock.entry(edge.to)).into();
        }
    }
}

/// Those that must change for `lock`.
pub fn manifests(site: &Site, lock: &Lock) -> Result<Files> {
    let mut files = Vec::new();
    for package in lock.packages.iter().filter(|it| it.entry.is_local && !lock.moved(it).is_empty())
    {
        let file = Path::new(&package.entry.id).join(MANIFEST);
        let was = manifest(site, &file)?;
        let mut now = was.clone();
        agree(&mut now, lock, package);
        files.extend((now != was).then(|| (file, pretty(&now))));
    }
    Ok(files)
}

/// Empties the `node_modules` of the project and its members.
pub fn clear(site: &Site, lock: &Lock) -> Result<()> {
    let members = lock.locals().map(|at| &*lock.entry(at).id).chain([""]);
    members.flat_map(|it| site.own(Path::new(it).join(MODULES))).try_for_each(|it| remove_tree(&it))
}

/// The folder and the manifest of each package in `modules`, and in theirs.
fn packages_in(modules: &Path, descends: bool, found: &mut Vec<(PathBuf, Value)>) {
    let folders = |path: &Path| {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path())
    };
    for folder in folders(modules) {
        let manifest =
            fs::read(folder.join(MANIFEST)).ok().and_then(|it| serde_json::from_slice(&it).ok());
        match (folder.file_name().unwrap_or_default().as_encoded_bytes(), manifest) {
            (b".pnpm", _) => {
                folders(&folder).for_each(|it| packages_in(&it.join(MODULES), false, found))
            }
            ([b'@', ..], _) => packages_in(&folder, descends, found),
            ([b'.', ..], _) | (_, None) => {}
            (_, Some(manifest)) => {
                if descends {
                    packages_in(&folder.join(MODULES), true, found);
                }
                found.push((folder, manifest));
            }
        }
    }
}

fn packages(manager: &dyn Manager, site: &Site) -> Vec<(PathBuf, Value)> {
    let lock = manager.reread(site).unwrap_or_default();
    let (members, mut found) = (lock.locals().map(|at| &*lock.entry(at).id), Vec::new());
    for member in members.filter(|it| !["", "."].contains(it) && !it.starts_with("..")).chain([""])
    {
        packages_in(&site.folder.join(member).join(MODULES), true, &mut found);
    }
    found
}

pub fn installed(manager: &dyn Manager, site: &Site) -> Vec<Installed> {
    let read = |(_, manifest): (_, Value)| {
        let repository = &manifest["repository"];
        let url = repository.as_str().or(repository["url"].as_str());
        Some(Installed {
            name: manifest["name"].as_str()?.into(),
            version: manifest["version"].as_str()?.trim_start_matches(['v', '=']).into(),
            upstream: url.and_then(|url| Upstream::new(url, repository["directory"].as_str())),
        })
    };
    packages(manager, site).into_iter().filter_map(read).collect()
}

pub fn releases(site: &Site, name: &str) -> Result<Vec<String>> {
    let listed = site.run(site.home.program, ["view", "--json", "--", name, "versions"])?;
    let only = || serde_json::from_str(&listed).map(|version| vec![version]);
    Ok(serde_json::from_str(&listed).or_else(|_| only()).unwrap_or_default())
}

/// Has the manager lock the release alone, with the versions of `lock` where they fit.
pub fn with_release(
    manager: &dyn Manager,
    site: &Site,
    lock: &Lock,
    pin: &Pin,
    locks: &[&str],
) -> Result<Lock> {
    let mut alone = json!({ "name": "firstbad-release", "dependencies": { &pin.name: pin.to } });
    if let Some(wanted) = manifest(site, MANIFEST.as_ref())?.get("packageManager") {
        alone["packageManager"] = wanted.clone();
    }
    clear(site, lock)?;
    let _laid =
        site.lay(&[manager.write(site, lock)?.swap_remove(0), (MANIFEST.into(), pretty(&alone))])?;
    site.run(site.home.program, locks)?;
    Ok(lock.grafted(&manager.reread(site)?, pin, false))
}

/// The lock that this command makes from nothing.
pub fn fresh_lock(manager: &dyn Manager, site: &Site, arguments: Vec<String>) -> Result<Lock> {
    clear(site, &Lock::default())?;
    let _laid = site.hide_lock()?;
    site.run(site.home.program, arguments)?;
    manager.reread(site)
}

/// As `npm pkg` names a member of `section`.
pub fn key(section: &str, name: &str) -> String {
    if name.contains(['.', '[']) {
        format!("{section}[{name}]")
    } else {
        format!("{section}.{name}")
    }
}

/// The edits to the manifests, and the overrides for what others need, each with its version.
pub fn hold_back(held: &Lock, changes: &[Change]) -> (Vec<Vec<String>>, Vec<[String; 2]>) {
    let (mut commands, mut overrides) = (Vec::new(), Vec::new());
    for Change { name, old, new } in changes {
        let (mut is_direct, mut is_indirect) = (false, false);
        // A linked folder outside the project is not ours to edit.
        for package in held.packages.iter().filter(|it| !it.entry.id.starts_with("..")) {
            let moved = held.moved(package);
            let is_it = |edge: &&&Edge| {
                held.entry(edge.to).name == *name
                    && Some(&held.entry(edge.to).version) == old.as_ref()
            };
            let edge = moved.values().flatten().find(is_it);
            let mut edit = |verb: &str, what: Vec<String>| {
                let member = Some(&*package.entry.id).filter(|it| !["", "."].contains(it));
                let place = member.map(|it| format!("--prefix={it}"));
                commands.push(words_and(&["npm", "pkg", verb], place.into_iter().chain(what)));
                is_direct = true;
            };
            match (package.entry.is_local, edge) {
                (false, _) => is_indirect |= edge.is_some(),
                (true, Some(edge)) => {
                    let target = held.entry(edge.to);
                    let range = edge.range.clone().filter(|_| target.version.contains(SOURCE_MARK));
                    let exact = range_for(None, &Edge { range, ..(*edge).clone() }, target);
                    edit("set", vec![format!("{}={exact}", key(&edge.kind, &edge.alias))]);
                }
                (true, None) if moved.get(&**name).is_some_and(Vec::is_empty) => {
                    edit("delete", SECTIONS[..3].iter().map(|it| key(it, name)).collect());
                }
                (true, None) => {}
            }
        }
        if let (Some(old), Some(new), true) = (old, new, is_indirect || !is_direct) {
            let which =
                if held.versions(name).len() > 1 { format!("{name}@{new}") } else { name.clone() };
            overrides.push([which, old.clone()]);
        }
    }
    (commands, overrides)
}

/// Into the newest version, if there are several.
pub fn replace(manager: &dyn Manager, site: &Site, name: &str, source: &Path) -> Result<()> {
    let mut copies = packages(manager, site);
    copies.retain(|(_, manifest)| manifest["name"] == name);
    let version = |manifest: &Value| {
        manifest["version"].as_str().and_then(|it| semver::Version::parse(it).ok())
    };
    let newest = copies.iter().map(|it| version(&it.1)).max();
    let newest = newest.ok_or_else(|| PackageError::NotInstalled(name.into()))?;
    let contents = |folder: &Path| -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(folder).cannot("read", folder)?.flatten().map(|it| it.path());
        Ok(entries.filter(|it| !it.ends_with(MODULES) && !it.ends_with(".git")).collect())
    };
    for (folder, _) in copies.into_iter().filter(|it| version(&it.1) == newest) {
        // The files are hard links into pnpm's store, so they may not be written over.
        contents(&folder)?.iter().try_for_each(|it| remove_tree(it))?;
        site.run("cp", [vec!["-R".into()], contents(source)?, vec![folder]].concat())?;
    }
    Ok(())
}

//! Cargo, which allows one version of each series, and no version outside a dependent's range.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use firstbad_verdict::Result;
use jiff::Timestamp;
use serde_json::{Value, json};
use toml_edit::{Item, Table, value};

use super::cargo_index::{self, Release};
use super::cargo_manifest::{self, MANIFEST};
use super::tables::{self, Tables};
use crate::Ecosystem::Rust;
use crate::ecosystem::{bare, series, with_source};
use crate::lock::{Edge, Entry};
use crate::manager::{Files, Manager, Reader, words};
use crate::messages::{damaged, unknown_version};
use crate::{Change, Installed, Lock, PackageError, Pin, Site, Upstream};

const FILE: &str = "Cargo.lock";

pub struct Cargo;

/// As a list of dependencies names it, in full.
fn reference(entry: &Entry) -> String {
    let source =
        entry.raw["source"].as_str().map(|it| format!(" ({})", it.split('#').next().unwrap_or(it)));
    format!("{} {}{}", entry.name, bare(&entry.version), source.unwrap_or_default())
}

fn own_entry<'a>(lock: &'a Lock, name: &str, version: &str) -> Result<&'a Entry> {
    let found = lock.entries_named(name).find(|it| it.version == version);
    found.ok_or_else(|| PackageError::Unfit { name: name.into(), version: version.into() }.into())
}

fn update(name: &str, from: &str, to: &str) -> Vec<String> {
    words(["cargo", "update", "-p", &format!("{name}@{from}"), "--precise", to])
}

impl Cargo {
    /// Moves one crate that is newer than `time` back, the dependents first. False if there is none.
    fn step_back(&self, site: &Site, time: Timestamp) -> Result<bool> {
        let (lock, mut is_stuck) = (with_ranges(self.reread(site)?), false);
        let published =
            |it: &Release| it.pubtime.as_ref().and_then(|it| it.parse::<Timestamp>().ok());
        for entry in
            lock.packages.iter().map(|it| &it.entry).filter(|it| it.raw["checksum"].is_string())
        {
            let own = cargo_index::release(entry, &entry.version).as_ref().and_then(published);
            if own.ok_or(PackageError::IgnoresDates("cargo"))? <= time {
                continue;
            }
            let mut then = cargo_index::releases(entry, |_| true);
            then.retain(|it| !it.yanked && published(it).is_some_and(|it| it <= time));
            let then = Rust
                .between(then.into_iter().map(|it| it.vers).collect(), ["0.0.0", &entry.version]);
            let pins = then.into_iter().rev().map(|to| Pin {
                name: entry.name.clone(),
                from: entry.version.clone(),
                to,
            });
            let newest = pins.into_iter().find(|pin| self.allows(&lock, pin));
            if newest.is_some_and(|it| self.run(site, &update(&it.name, &it.from, &it.to)).is_ok())
            {
                return Ok(true);
            }
            is_stuck = true;
        }
        if is_stuck { Err(PackageError::NoneThen(time).into()) } else { Ok(false) }
    }
}

fn with_ranges(mut lock: Lock) -> Lock {
    let entries = Vec::from_iter(lock.packages.iter().map(|it| it.entry.clone()));
    for package in &mut lock.packages {
        let Some(release) = cargo_index::release(&package.entry, &package.entry.version) else {
            continue;
        };
        for edge in &mut package.edges {
            let needs = release
                .deps
                .iter()
                .filter(|it| it.name() == edge.alias && it.kind.as_deref() != Some("dev"));
            let ranges = Vec::from_iter(
                needs
                    .map(|it| &*it.req)
                    .filter(|it| *it != "*" && Rust.fits(it, &entries[edge.to].version)),
            );
            edge.range = (!ranges.is_empty()).then(|| ranges.join(", "));
        }
    }
    lock
}

impl Manager for Cargo {
    fn read(&self, text: &str, _others: &Reader) -> Result<Lock> {
        let Tables { frame, settings, packages } = Tables::read(FILE, text)?;
        // The first two versions have no number.
        let unnumbered = if settings.contains_key("metadata") { 1 } else { 2 };
        let found =
            settings.get("version").map_or(Some(unnumbered), Item::as_integer).unwrap_or_default();
        if !(2..=4).contains(&found) {
            return Err(unknown_version(FILE, found, "2 to 4"));
        }
        let entry = |(_, package): &(String, Table)| {
            let [source, checksum] =
                ["source", "checksum"].map(|it| package.get(it).and_then(Item::as_str));
            let name = tables::text(package, "name").to_owned();
            let git = source.filter(|it| it.starts_with("git+"));
            let version = with_source(tables::text(package, "version"), git);
            let (id, raw) =
                (source.unwrap_or(&name).into(), json!({ "source": source, "checksum": checksum }));
            Entry { name, version, id, is_local: source.is_none(), raw, ..Entry::default() }
        };
        let entries = Vec::from_iter(packages.iter().map(entry));
        let mut numbers = HashMap::new();
        for (at, entry) in entries.iter().enumerate() {
            numbers.extend(
                [
                    entry.name.clone(),
                    format!("{} {}", entry.name, bare(&entry.version)),
                    reference(entry),
                ]
                .map(|it| (it, at)),
            );
        }
        let edges = |(_, package): &(String, Table)| {
            let targets =
                tables::strings(package.get("dependencies")).filter_map(|it| numbers.get(it));
            Vec::from_iter(targets.map(|&to| Edge {
                alias: entries[to].name.clone(),
                to,
                ..Edge::default()
            }))
        };
        let edges = Vec::from_iter(packages.iter().map(edges));
        Ok(Lock::new(entries.into_iter().zip(edges).collect(), frame))
    }

    fn complete(&self, site: &Site, lock: Lock) -> Result<Lock> {
        let _laid = site.lay(&self.write(site, &lock)?)?;
        // It fetches the index. Whatever goes wrong here, the install will say.
        let _ = site.run("cargo", ["update", "--dry-run"]);
        Ok(with_ranges(lock))
    }

    fn write(&self, site: &Site, lock: &Lock) -> Result<Files> {
        let mut entries = BTreeMap::new();
        for package in &lock.packages {
            let (entry, mut table) = (&package.entry, Table::new());
            let keys = [
                ("name", Some(&*entry.name)),
                ("version", Some(bare(&entry.version))),
                ("source", entry.raw["source"].as_str()),
                ("checksum", entry.raw["checksum"].as_str()),
            ];
            table.extend(keys.into_iter().filter_map(|(key, text)| Some((key, text?))));
            table["dependencies"] = value(toml_edit::Array::from_iter(
                package.edges.iter().map(|it| reference(lock.entry(it.to))),
            ));
            entries.insert(reference(entry), (&*entry.name, format!("[[package]]\n{table}")));
        }
        let mut files = vec![(
            site.home.lock_name.clone(),
            tables::write(tables::frame(lock), entries.into_values().collect()),
        )];
        for (file, old) in &site.home.old_manifests {
            let new = site.read(file)?;
            let mixed = cargo_manifest::mixed([old, &new], lock)?;
            files.extend((mixed != new).then(|| (file.clone(), mixed)));
        }
        Ok(files)
    }

    /// A mix may switch other features on, so Cargo has to tidy it before `--locked` takes it.
    fn install(&self, site: &Site, _: &Lock) -> Result<()> {
        site.run("cargo", ["fetch"]).map(drop)
    }

    fn installed(&self, site: &Site) -> Result<Vec<Installed>> {
        let listed = site.run("cargo", ["metadata", "--format-version=1", "--all-features"])?;
        let listed: Value =
            serde_json::from_str(&listed).map_err(|why| damaged("Cargo's metadata", why))?;
        let read = |package: &Value| {
            package["source"].as_str()?;
            let origin = fs::read(
                Path::new(package["manifest_path"].as_str()?)
                    .with_file_name(".cargo_vcs_info.json"),
            );
            let origin: Value =
                origin.ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
            let upstream = package["repository"]
                .as_str()
                .and_then(|it| Upstream::new(it, origin["path_in_vcs"].as_str()));
            let commit = origin["git"]["sha1"].as_str().map(Into::into);
            let upstream = upstream.map(|it| Upstream { commit, ..it });
            Some(Installed {
                name: package["name"].as_str()?.into(),
                version: package["version"].as_str()?.into(),
                upstream,
            })
        };
        Ok(listed["packages"].as_array().into_iter().flatten().filter_map(read).collect())
    }

    fn releases(&self, _: &Site, lock: &Lock, pin: &Pin) -> Result<Vec<String>> {
        let mut releases = cargo_index::releases(own_entry(lock, &pin.name, &pin.to)?, |_| true);
        releases.retain(|it| !it.yanked || it.vers == pin.from || it.vers == pin.to);
        Ok(releases.into_iter().map(|it| it.vers).collect())
    }

    fn allows(&self, lock: &Lock, pin: &Pin) -> bool {
        let is_it = |it: &&Edge| it.alias == pin.name && lock.entry(it.to).version == pin.from;
        let others = lock.packages.iter().filter(|it| !it.entry.is_local);
        let fits = |it: &Edge| {
            it.range
                .as_ref()
                .map_or(series(&pin.to) == series(&pin.from), |it| Rust.fits(it, &pin.to))
        };
        others.flat_map(|it| &it.edges).filter(is_it).all(fits)
    }

    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock> {
        let unfit = || PackageError::Unfit { name: pin.name.clone(), version: pin.to.clone() };
        let mut entry = own_entry(lock, &pin.name, &pin.from)?.clone();
        let release = cargo_index::release(&entry, &pin.to)
            .filter(|_| self.allows(lock, pin))
            .ok_or_else(unfit)?;
        // With no dependencies of its own, Cargo gives it those in the lock that fit.
        let own = lock.named(&pin.name).filter(|&at| lock.entry(at).version == pin.from);
        let (own, mut draft) = (Vec::from_iter(own), lock.clone());
        (entry.version, entry.raw["checksum"]) = (release.vers, release.cksum.into());
        for at in own {
            (draft.packages[at].entry, draft.packages[at].edges) =
                (entry.clone().into(), Vec::new());
        }
        let _laid = site.lay(&self.write(site, &draft)?)?;
        site.run("cargo", ["fetch"])?;
        let mut tidied = with_ranges(self.reread(site)?);
        own_entry(&tidied, &pin.name, &pin.to)?;
        // The manifests are still those of the new side.
        for at in Vec::from_iter(tidied.locals()) {
            let was = lock.twin(tidied.entry(at)).map(|it| lock.packages[it].entry.clone());
            was.into_iter().for_each(|was| tidied.packages[at].entry = was);
        }
        Ok(tidied)
    }

    /// Stable Cargo takes no date, but the index has the time of each release.
    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock> {
        let _laid = site.hide_lock()?;
        site.run("cargo", ["generate-lockfile"])?;
        while time.map_or(Ok(false), |time| self.step_back(site, time))? {}
        self.reread(site).map(with_ranges)
    }

    fn hold_back(&self, site: &Site, held: &Lock, changes: &[Change]) -> Vec<Vec<String>> {
        let manifests = Vec::from_iter(self.write(site, held).into_iter().flatten().skip(1));
        let command = |Change { name, old, new }: &Change| {
            let mut edits = Vec::new();
            for (file, mixed) in &manifests {
                let [now, mixed] = [&site.read(file).unwrap_or_default(), mixed]
                    .map(|it| tables::parse(MANIFEST, it).unwrap_or_default());
                let all = [&now, &mixed].into_iter().flat_map(cargo_manifest::dependencies);
                let Some(keys) = all.into_iter().find(|it| it.last() == Some(&&**name)) else {
                    continue;
                };
                let edit = old.as_ref().map_or(words(["cargo", "remove", name]), |old| {
                    words(["cargo", "add", &format!("{name}@={old}")])
                });
                let kind = keys[keys.len() - 2].split_once('-').map(|it| format!("--{}", it.0));
                let member = (file != Path::new(MANIFEST))
                    .then(|| format!("--manifest-path={}", file.display()));
                // Cargo cannot edit what a workspace hands down, so each member gets its own range.
                let users = held
                    .locals()
                    .filter(|&at| held.moved(&held.packages[at]).contains_key(&**name));
                let users = users.map(|at| Some(format!("--package={}", held.entry(at).name)));
                for member in if keys[0] == "workspace" { users.collect() } else { vec![member] } {
                    edits.push(edit.iter().cloned().chain(kind.clone()).chain(member).collect());
                }
            }
            if edits.is_empty() {
                edits.extend(
                    old.as_ref().zip(new.as_ref()).map(|(old, new)| update(name, new, old)),
                );
            }
            edits
        };
        changes.iter().flat_map(command).collect()
    }

    fn replace(&self, site: &Site, name: &str, folder: &Path) -> Result<()> {
        let lock = self.reread(site)?;
        let newest =
            lock.entries_named(name).max_by_key(|it| semver::Version::parse(&it.version).ok());
        let newest = newest.ok_or_else(|| PackageError::NotInstalled(name.into()))?;
        let registry = newest.id.strip_prefix("registry+").unwrap_or(&newest.id);
        let mut manifest = tables::parse(MANIFEST, &site.read(MANIFEST)?)?;
        manifest["patch"][registry][name]["path"] = value(folder.display().to_string());
        // It stays for the test, which is the last thing to run in this tree.
        std::mem::forget(site.lay(&[(MANIFEST.into(), manifest.to_string())])?);
        site.run("cargo", ["update", "-p", &format!("{name}@{}", newest.version)])?;
        let lock = self.reread(site)?;
        let unfit = PackageError::Unfit {
            name: name.into(),
            version: format!("from {}", folder.display()),
        };
        if lock.locals().any(|at| lock.entry(at).name == name) { Ok(()) } else { Err(unfit.into()) }
    }
}

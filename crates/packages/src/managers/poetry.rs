//! Poetry, whose lock says for which groups and markers each package is installed.

use std::collections::BTreeSet;
use std::path::Path;

use firstbad_verdict::Result;
use jiff::Timestamp;
use toml_edit::{Item, Table, value};

use super::pip::Pip;
use super::python::{self, MANIFEST, normal};
use super::tables::{self, Tables};
use crate::ecosystem::with_source;
use crate::lock::{Entry, Package};
use crate::manager::{Files, Manager, Reader, words, words_and};
use crate::messages::unknown_version;
use crate::{Change, Installed, Lock, Pin, Site};

const FILE: &str = "poetry.lock";

pub struct Poetry;

fn table_of(entry: &Entry) -> Table {
    tables::package(FILE, entry.raw.as_str().unwrap_or_default()).unwrap_or_default()
}

/// With any version of what has moved, for a lock that Poetry resolves again as it installs.
fn without_ranges(lock: &Lock, package: &Package) -> Result<String> {
    let mut document = tables::parse(FILE, package.entry.raw.as_str().unwrap_or_default())?;
    let (moved, needs) = (
        lock.moved(package),
        document["package"][0]
            .as_table_mut()
            .and_then(|it| it.get_mut("dependencies")?.as_table_mut()),
    );
    for (_, need) in needs
        .into_iter()
        .flat_map(|it| it.iter_mut())
        .filter(|it| moved.contains_key(&*normal(&it.0)))
    {
        if need.is_str() {
            *need = value("*");
        } else if need.get("version").is_some() {
            need["version"] = value("*");
        }
    }
    Ok(document.to_string())
}

/// Poetry installs an optional group only where it is asked to.
fn groups_in_use<'a>(site: &Site, manifest: &'a Table) -> Vec<&'a str> {
    let is_in_use = |&(name, group): &(&str, &Item)| {
        let listed = tables::strings(tables::at(manifest, &["dependency-groups", name]));
        let needs = listed.chain(tables::members(group.get("dependencies")).map(|it| it.0));
        python::is_in_use(site, &Vec::from_iter(needs.map(|it| python::split_requirement(it).0)))
    };
    let groups = tables::members(tables::at(manifest, &["tool", "poetry", "group"]));
    groups.filter(is_in_use).map(|it| it.0).collect()
}

fn run(site: &Site, arguments: Vec<String>) -> Result<String> {
    python::ensure_plain(site)?;
    let site = site
        .with("POETRY_INSTALLER_RE_RESOLVE", "false")
        .with("POETRY_VIRTUALENVS_CREATE", "false");
    site.run("poetry", arguments.into_iter().chain(words(["--no-interaction", "--no-ansi"])))
}

impl Manager for Poetry {
    fn read(&self, text: &str, _others: &Reader) -> Result<Lock> {
        let Tables { frame, settings, packages } = Tables::read(FILE, text)?;
        let found = tables::at(&settings, &["metadata", "lock-version"])
            .and_then(Item::as_str)
            .unwrap_or("none");
        if !["2.0", "2.1"].contains(&found) {
            return Err(unknown_version(FILE, found, "2.0 and 2.1"));
        }
        let read = |(text, package): (String, Table)| {
            let source = |key| tables::at(&package, &["source", key]).and_then(Item::as_str);
            let name = normal(tables::text(&package, "name"));
            let is_local = source("type") == Some("directory");
            let place = source("resolved_reference").or(source("url"));
            let direct = place.filter(|_| source("type") != Some("legacy"));
            let version = with_source(tables::text(&package, "version"), direct);
            let needs =
                tables::members(package.get("dependencies")).map(|it| normal(it.0)).collect();
            let id = if is_local { &name } else { place.unwrap_or_default() }.into();
            (Entry { name, version, id, is_local, raw: text.into(), ..Entry::default() }, needs)
        };
        Ok(Lock::of_list(packages.into_iter().map(read).collect(), frame))
    }

    fn write(&self, site: &Site, lock: &Lock) -> Result<Files> {
        let packages = || lock.packages.iter().filter_map(|it| Some((it, it.entry.raw.as_str()?)));
        let has_groups = packages().all(|(_, text)| text.contains("\ngroups = "));
        let text = |(package, text): (_, &str)| {
            if has_groups { Ok(text.into()) } else { without_ranges(lock, package) }
        };
        let entries =
            packages().map(|it| Ok((&*it.0.entry.name, text(it)?))).collect::<Result<_>>()?;
        let [head, tail] = tables::frame(lock);
        let tail = if has_groups {
            tail.into()
        } else {
            tail.replace("lock-version = \"2.1\"", "lock-version = \"2.0\"")
        };
        Ok(vec![(site.home.lock_name.clone(), tables::write([head, &tail], entries))])
    }

    fn install(&self, site: &Site, lock: &Lock) -> Result<()> {
        let settings = tables::parse(FILE, tables::frame(lock)[1])?;
        let is_in_use = |it: &(_, &Item)| {
            python::is_in_use(site, &Vec::from_iter(tables::strings(Some(it.1)).map(normal)))
        };
        let extras = tables::members(settings.get("extras"))
            .filter(is_in_use)
            .map(|it| format!("--extras={}", it.0));
        let run_by_name = site.home.words.iter().flat_map(|it| lock.entries_named(it));
        let run_by_name = Vec::from_iter(run_by_name.map(table_of));
        let manifest = tables::parse(MANIFEST, &site.read(MANIFEST)?)?;
        let groups = run_by_name.iter().flat_map(|it| tables::strings(it.get("groups")));
        let groups = BTreeSet::from_iter(groups.chain(groups_in_use(site, &manifest)));
        let groups = groups.into_iter().filter(|it| *it != "main").map(|it| format!("--with={it}"));
        run(site, words_and(&["install", "--sync", "--no-root"], extras.chain(groups)))?;
        if tables::at(&manifest, &["tool", "poetry", "package-mode"]).and_then(Item::as_bool)
            != Some(false)
        {
            // Many a project is no package, and is always installed without itself.
            let _ = run(site, words(["install", "--only-root"]));
        }
        Ok(())
    }

    fn installed(&self, site: &Site) -> Result<Vec<Installed>> {
        python::packages_of(site, &python::interpreter(site))
    }

    /// Poetry's own list has the yanked ones, and of PyPI perhaps only the newest. So it is asked only
    /// where pip is turned away, for lack of Poetry's credentials.
    fn releases(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Vec<String>> {
        let own = lock.entries_named(&pin.name).map(table_of).next().unwrap_or_default();
        let Some(index) = tables::at(&own, &["source", "url"]).and_then(Item::as_str) else {
            return Pip.releases(site, lock, pin);
        };
        if let Ok(releases) = Pip.releases(&site.with("PIP_INDEX_URL", index), lock, pin) {
            return Ok(releases);
        }
        let found = run(site, words(["search", &pin.name]))?;
        let release = |line: &str| {
            let mut words = line.split_whitespace();
            (normal(words.next()?) == pin.name).then(|| words.next().map(String::from))?
        };
        Ok(found.lines().filter_map(release).collect())
    }

    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock> {
        // The lock keeps an optional dependency only if some extra asks for it.
        let own = lock.entries_named(&pin.name).map(table_of).next().unwrap_or_default();
        let is_optional = |it: &(_, &Item)| it.1.get("optional").is_some();
        let markers = tables::members(own.get("dependencies"))
            .filter(is_optional)
            .filter_map(|it| it.1.get("markers")?.as_str());
        let extras = BTreeSet::from_iter(
            markers.filter_map(|it| it.split("extra == \"").nth(1)?.split('"').next()),
        );
        let requirement = python::requirement(pin, &Vec::from_iter(extras));
        let mut alone =
            python::manifest_for(site, requirement, "", ("poetry", &|key| key == "source"))?;
        let settings = tables::parse(FILE, tables::frame(lock)[1])?;
        let poetry = &mut alone["tool"]["poetry"];
        poetry["package-mode"] = value(false);
        poetry["dependencies"]["python"] =
            tables::at(&settings, &["metadata", "python-versions"]).cloned().unwrap_or(value("*"));
        if let Some(source) = tables::at(&own, &["source", "reference"]) {
            poetry["dependencies"][&pin.name]["source"] = source.clone();
        }
        let _laid = site
            .lay(&[self.write(site, lock)?.swap_remove(0), (MANIFEST.into(), alone.to_string())])?;
        run(site, words(["lock"]))?;
        Ok(lock.grafted(&self.reread(site)?, pin, true))
    }

    /// Poetry counts in whole days before now, so it takes the nearest such time that is not later.
    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock> {
        let days = |time| {
            (Timestamp::now().duration_since(time).as_mins().max(0) as u64).div_ceil(24 * 60)
        };
        let dated = time.map(|it| site.with("POETRY_SOLVER_MIN_RELEASE_AGE", days(it).to_string()));
        let _laid = site.hide_lock()?;
        run(dated.as_ref().unwrap_or(site), words(["lock"]))?;
        self.reread(site)
    }

    fn hold_back(&self, site: &Site, _: &Lock, changes: &[Change]) -> Vec<Vec<String>> {
        let manifest =
            site.read(MANIFEST).and_then(|it| tables::parse(MANIFEST, &it)).unwrap_or_default();
        let command = |Change { name, old, .. }: &Change| {
            let own = tables::members(tables::at(&manifest, &["tool", "poetry", "group"]));
            let mut own = own.filter(|it| {
                tables::members(it.1.get("dependencies")).any(|it| normal(it.0) == *name)
            });
            let mut standard = tables::members(manifest.get("dependency-groups"));
            let has_it = |it: &(_, &Item)| {
                tables::strings(Some(it.1)).any(|it| python::split_requirement(it).0 == *name)
            };
            let group = own.next().or(standard.find(has_it)).map(|it| format!("--group={}", it.0));
            let edit = old.as_ref().map_or(words(["poetry", "remove", name]), |old| {
                words(["poetry", "add", &format!("{name}=={old}")])
            });
            edit.into_iter().chain(group).collect()
        };
        changes.iter().map(command).collect()
    }

    fn run(&self, site: &Site, words: &[String]) -> Result<()> {
        run(site, words[1..].into()).map(drop)
    }

    fn replace(&self, site: &Site, name: &str, folder: &Path) -> Result<()> {
        Pip.replace(site, name, folder)
    }
}

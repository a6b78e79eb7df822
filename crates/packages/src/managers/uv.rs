//! uv, whose lock has the project's members, and names a dependency by its version only if it has several.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::Path;

use firstbad_verdict::Result;
use jiff::Timestamp;
use toml_edit::{Array, InlineTable, Item, Table, Value, table, value};

use super::python::{self, MANIFEST};
use super::tables::{self, Tables};
use crate::ecosystem::with_source;
use crate::lock::{Edge, Entry, Package};
use crate::manager::{Files, Manager, Reader, words, words_and};
use crate::messages::unknown_version;
use crate::{Change, Ecosystem, Installed, Lock, Pin, Site};

const FILE: &str = "uv.lock";
const PLAIN: &str = "dependencies";
/// The tables of lists that are installed on request, each with the flags that ask for one and add to it.
const OPTIONAL: [(&str, &str, &str); 2] = [
    ("optional-dependencies", "--extra", "--optional"),
    ("dev-dependencies", "--group", "--group"),
];
/// The settings that are about the project's own packages.
const OF_THE_PROJECT: [&str; 8] = [
    "workspace",
    "sources",
    "package",
    "conflicts",
    "default-groups",
    "dev-dependencies",
    "override-dependencies",
    "constraint-dependencies",
];

pub struct Uv;

/// Each list of dependencies, with its table and key joined by a space.
fn lists(package: &Table) -> Vec<(String, &Array)> {
    let named = OPTIONAL.iter().flat_map(|(table, ..)| {
        tables::members(package.get(table)).map(move |(key, list)| (format!("{table} {key}"), list))
    });
    let all = package.get(PLAIN).map(|it| (PLAIN.to_owned(), it)).into_iter().chain(named);
    all.filter_map(|(kind, list)| Some((kind, list.as_array()?))).collect()
}

fn name_in(wish: &Value) -> Option<&str> {
    wish.as_inline_table()?.get("name")?.as_str()
}

fn wish(edge: &Edge) -> InlineTable {
    let parsed = edge.range.as_ref().and_then(|it| it.parse::<Value>().ok());
    parsed.and_then(|it| it.as_inline_table().cloned()).unwrap_or_default()
}

/// `edge` as its dependent's list has it. Of several versions, each is for its own markers.
fn spelled(lock: &Lock, edge: &Edge) -> Result<InlineTable> {
    let (mut wish, target) = (wish(edge), lock.entry(edge.to));
    wish.retain(|key, _| !["version", "source"].contains(&key));
    if lock.named(&target.name).count() > 1 {
        let target = tables::package(FILE, target.raw.as_str().unwrap_or_default())?;
        wish.extend(
            ["version", "source"]
                .into_iter()
                .filter_map(|it| Some((it, target.get(it)?.as_value()?.clone()))),
        );
        let forks =
            Vec::from_iter(tables::strings(target.get("resolution-markers"))).join(") or (");
        let markers = [wish.get("marker").and_then(Value::as_str).unwrap_or_default(), &forks];
        let markers = Vec::from_iter(
            markers.iter().filter(|it| !it.is_empty()).map(|it| format!("(({it}))")),
        );
        wish.extend((!markers.is_empty()).then(|| ("marker", markers.join(" and "))));
    }
    Ok(wish)
}

fn entry_text(lock: &Lock, package: &Package) -> Result<String> {
    let (text, mut moved) = (package.entry.raw.as_str().unwrap_or_default(), lock.moved(package));
    moved.retain(|alias, edges| {
        let is_plain =
            |it: &&Edge| !wish(it).contains_key("version") && lock.named(alias).count() == 1;
        edges.is_empty()
            || !package.entry.had.contains_key(*alias)
            || !edges.iter().all(is_plain)
            || text.contains(&format!("\"{alias}\", version"))
    });
    if moved.is_empty() {
        return Ok(text.into());
    }
    let mut document = tables::parse(FILE, text)?;
    let own = &mut document["package"][0];
    let present = own.as_table().map(lists).unwrap_or_default().into_iter();
    let mut all = BTreeMap::from_iter(present.map(|(kind, list)| (kind, list.clone())));
    let stays = |it: &Value| name_in(it).is_none_or(|it| !moved.contains_key(it));
    all.values_mut().for_each(|list| list.retain(stays));
    for edge in moved.values().flatten() {
        all.entry(edge.kind.clone()).or_default().push(spelled(lock, edge)?);
    }
    for (kind, list) in all {
        match kind.split_once(' ') {
            Some((name, key)) => own[name].or_insert(table())[key] = value(list),
            None => own[PLAIN] = value(list),
        }
    }
    Ok(document.to_string())
}

/// A manifest with only `requirement`, and the user's indexes.
fn alone(site: &Site, requirement: String, pythons: &str) -> Result<String> {
    let settings = ("uv", &(|key: &str| !OF_THE_PROJECT.contains(&key)) as _);
    Ok(python::manifest_for(site, requirement, pythons, settings)?.to_string())
}

/// For the user's Python, or else the one that uv picks for the project.
fn ensure(site: &Site) -> Result<()> {
    let asked = std::env::var_os("UV_PYTHON").map(|it| {
        if Path::new(&it).exists() { std::path::absolute(&it).map_or(it, Into::into) } else { it }
    });
    let mut choosing = site.clone();
    let python = asked.or(site.home.python.clone().map(Into::into));
    choosing.environment.extend([("UV_PYTHON".into(), python), ("VIRTUAL_ENV".into(), None)]);
    python::ensure(site, |own| choosing.run("uv", [OsString::from("venv"), own.into()]))
}

impl Manager for Uv {
    fn read(&self, text: &str, _others: &Reader) -> Result<Lock> {
        let Tables { frame, settings, packages } = Tables::read(FILE, text)?;
        if settings.get("version").and_then(Item::as_integer) != Some(1) {
            let found = settings.get("version").map_or("none".into(), Item::to_string);
            return Err(unknown_version(FILE, found.trim(), "1"));
        }
        let mut numbers = HashMap::<&str, Vec<usize>>::new();
        packages
            .iter()
            .zip(0..)
            .for_each(|(it, at)| numbers.entry(tables::text(&it.1, "name")).or_default().push(at));
        let source = |it: Option<&Value>| it.map(|it| it.to_string().trim().to_owned());
        let edge = |kind: &str, wish: &Value| {
            let (alias, wish) = (name_in(wish)?, wish.as_inline_table()?);
            let is_it = |key, at: usize| {
                wish.get(key).is_none()
                    || source(wish.get(key))
                        == source(packages[at].1.get(key).and_then(Item::as_value))
            };
            let to = *numbers
                .get(alias)?
                .iter()
                .find(|&&at| is_it("version", at) && is_it("source", at))?;
            Some(Edge {
                alias: alias.into(),
                kind: kind.into(),
                range: Some(wish.to_string().trim().into()),
                to,
            })
        };
        let read = |(text, package): &(String, Table)| {
            let name = tables::text(package, "name").to_owned();
            let (kind, place) = tables::members(package.get("source"))
                .next()
                .map_or(("", ""), |it| (it.0, it.1.as_str().unwrap_or_default()));
            let is_local = ["editable", "virtual", "directory"].contains(&kind);
            let direct = (kind != "registry" && !is_local).then_some(place);
            let version = with_source(tables::text(package, "version"), direct);
            let (id, raw) = (if is_local { &name } else { place }.into(), text.clone().into());
            let entry = Entry { name, version, id, is_local, raw, ..Entry::default() };
            let edges = lists(package)
                .into_iter()
                .flat_map(|(kind, list)| list.iter().filter_map(move |it| edge(&kind, it)));
            (entry, edges.collect())
        };
        let mut entries: Vec<(Entry, Vec<Edge>)> = packages.iter().map(read).collect();
        // The top of a workspace need not be a package, and its groups are then in the frame.
        let groups = tables::members(tables::at(&settings, &["manifest", "dependency-groups"]));
        let wishes = groups.filter_map(|it| it.1.as_array()).flatten();
        entries.push((
            Entry { is_local: true, ..Entry::default() },
            wishes.filter_map(|it| edge(PLAIN, it)).collect(),
        ));
        Ok(Lock::new(entries, frame))
    }

    fn write(&self, site: &Site, lock: &Lock) -> Result<Files> {
        let packages = lock.packages.iter().filter(|it| it.entry.raw.is_string());
        let entries = packages
            .map(|it| Ok((&*it.entry.name, entry_text(lock, it)?)))
            .collect::<Result<_>>()?;
        Ok(vec![(site.home.lock_name.clone(), tables::write(tables::frame(lock), entries))])
    }

    fn install(&self, site: &Site, lock: &Lock) -> Result<()> {
        ensure(site)?;
        let mut lists = BTreeMap::<&str, Vec<String>>::new();
        for package in lock.packages.iter().filter(|it| it.entry.is_local) {
            let edges = package.edges.iter().filter(|it| package.entry.had.contains_key(&it.alias));
            edges.for_each(|edge| lists.entry(&edge.kind).or_default().push(edge.alias.clone()));
        }
        let flag = |kind: &str| {
            let (table, key) = kind.split_once(' ')?;
            OPTIONAL.iter().find(|it| it.0 == table).map(|it| format!("{}={key}", it.1))
        };
        let wanted =
            lists.iter().filter(|it| python::is_in_use(site, it.1)).filter_map(|it| flag(it.0));
        site.run("uv", words_and(&["sync", "--frozen", "--all-packages"], wanted)).map(drop)
    }

    fn installed(&self, site: &Site) -> Result<Vec<Installed>> {
        python::packages_of(site, &python::interpreter(site))
    }

    /// uv has no list, so it is asked for each release below the last.
    fn releases(&self, site: &Site, _: &Lock, pin: &Pin) -> Result<Vec<String>> {
        let (name, mut ends) = (&pin.name, [&*pin.from, &pin.to]);
        ends.sort_by(|a, b| Ecosystem::Python.compare(a, b).unwrap_or(std::cmp::Ordering::Equal));
        let (wish, mut releases) = (Path::new("firstbad-release.in"), Vec::<String>::new());
        ensure(site)?;
        // The project's own constraints would hide some.
        let _laid = site.lay(&[(MANIFEST.into(), alone(site, name.into(), "")?)])?;
        loop {
            let bound = releases.last().map_or(format!("<={}", ends[1]), |it| format!("<{it}"));
            let _laid = site.lay(&[(wish.into(), format!("{name}{bound}\n"))])?;
            let flags =
                ["pip", "compile", "--no-deps", "--no-header", "--no-annotate", "--color=never"];
            let found = match site.run("uv", flags.map(Path::new).iter().chain([&wish])) {
                Err(error) if error.to_string().contains("No solution found") => {
                    return Ok(releases);
                }
                found => found?,
            };
            let found =
                found.lines().find_map(|it| it.split_once("==")?.1.split_whitespace().next());
            let Some(found) = found.filter(|it| releases.last().is_none_or(|last| last != it))
            else {
                return Ok(releases);
            };
            releases.push(found.into());
            if Ecosystem::Python.compare(found, ends[0]).is_none_or(|it| it.is_lt()) {
                return Ok(releases);
            }
        }
    }

    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock> {
        let edges = lock.packages.iter().flat_map(|it| &it.edges).filter(|it| it.alias == pin.name);
        let wishes = Vec::from_iter(edges.map(wish));
        let extras = wishes
            .iter()
            .filter_map(|it| it.get("extra")?.as_array())
            .flatten()
            .filter_map(Value::as_str);
        let requirement = python::requirement(pin, &Vec::from_iter(BTreeSet::from_iter(extras)));
        let settings = tables::parse(FILE, tables::frame(lock)[0])?;
        let pythons = tables::text(&settings, "requires-python");
        let alone = alone(site, requirement, pythons)?;
        ensure(site)?;
        let _laid =
            site.lay(&[self.write(site, lock)?.swap_remove(0), (MANIFEST.into(), alone)])?;
        site.run("uv", ["lock"])?;
        Ok(lock.grafted(&self.reread(site)?, pin, true))
    }

    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock> {
        ensure(site)?;
        let _laid = site.hide_lock()?;
        site.run("uv", words_and(&["lock"], time.map(|it| format!("--exclude-newer={it}"))))?;
        let mut lock = tables::parse(FILE, &site.lock_text()?)?;
        // uv would disregard a lock that was made for another date.
        time.and_then(|_| lock.remove("options"));
        self.read(&lock.to_string(), &|_| None)
    }

    fn hold_back(&self, _: &Site, held: &Lock, changes: &[Change]) -> Vec<Vec<String>> {
        let (mut commands, mut sync) = (Vec::new(), words(["uv", "sync", "--inexact"]));
        for Change { name, old, .. } in changes {
            let wanted = old.as_ref().map(|old| format!("{name}=={old}"));
            sync.extend(wanted.iter().map(|it| format!("--upgrade-package={it}")));
            for package in
                held.packages.iter().filter(|it| it.entry.is_local && it.entry.raw.is_string())
            {
                let Some(edges) = held.moved(package).remove(&**name) else { continue };
                let own = tables::package(FILE, package.entry.raw.as_str().unwrap_or_default())
                    .unwrap_or_default();
                let has_it = |list: &Array| list.iter().any(|it| name_in(it) == Some(name));
                let kind = lists(&own)
                    .into_iter()
                    .find(|it| has_it(it.1))
                    .map(|it| it.0)
                    .or(edges.first().map(|it| it.kind.clone()));
                let list = kind.as_ref().and_then(|it| it.split_once(' '));
                let list = list.and_then(|(table, key)| {
                    Some(format!("{}={key}", OPTIONAL.iter().find(|it| it.0 == table)?.2))
                });
                let member = (held.locals().count() > 2)
                    .then(|| format!("--package={}", package.entry.name));
                let edit = wanted.as_ref().map_or(["remove", name], |it| ["add", it]);
                let place = list.into_iter().chain(member);
                commands.push(words_and(&["uv", edit[0], "--frozen", edit[1]], place));
            }
        }
        [commands, vec![sync]].concat()
    }

    fn replace(&self, site: &Site, _: &str, folder: &Path) -> Result<()> {
        site.run(
            "uv",
            ["pip", "install", "--no-deps", "--reinstall"].map(Path::new).iter().chain([&folder]),
        )
        .map(drop)
    }
}

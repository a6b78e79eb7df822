//! Has a `Cargo.toml` that changed with its lock ask for the versions of a mix.

use std::collections::BTreeSet;

use firstbad_verdict::Result;
use toml_edit::{DocumentMut, Item, value};

use super::tables::{self, members};
use crate::Ecosystem::Rust;
use crate::Lock;
use crate::ecosystem::bare;

pub const MANIFEST: &str = "Cargo.toml";
const KINDS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// The keys that lead to each dependency.
pub fn dependencies(manifest: &DocumentMut) -> Vec<Vec<&str>> {
    let targets = members(manifest.get("target")).map(|it| vec!["target", it.0]);
    let tables = [vec![], vec!["workspace"]]
        .into_iter()
        .chain(targets)
        .flat_map(|it| KINDS.map(|kind| [&it[..], &[kind]].concat()));
    tables
        .flat_map(|keys| {
            members(tables::at(manifest, &keys)).map(move |it| [&keys[..], &[it.0]].concat())
        })
        .collect()
}

fn range(dependency: &Item) -> Option<&str> {
    dependency.as_str().or_else(|| dependency.get("version")?.as_str())
}

/// The `new` text, with the old line for each crate that `lock` does not have as the new side does.
pub fn mixed([old, new]: [&str; 2], lock: &Lock) -> Result<String> {
    let [old, new] = [tables::parse(MANIFEST, old)?, tables::parse(MANIFEST, new)?];
    let locals = Vec::from_iter(lock.locals().map(|at| lock.moved(&lock.packages[at])));
    let mut manifest = new.clone();
    for keys in BTreeSet::from_iter([&old, &new].into_iter().flat_map(dependencies)) {
        let [was, now] = [&old, &new].map(|it| tables::at(it, &keys));
        let renamed = now.or(was).and_then(|it| it.get("package")?.as_str());
        let name = renamed.unwrap_or(keys[keys.len() - 1]);
        let Some(edges) = locals.iter().find_map(|it| it.get(name)) else { continue };
        let version = edges.first().map(|it| bare(&lock.entry(it.to).version));
        let fits = |it: &&Item| {
            version.is_some_and(|version| range(it).is_none_or(|it| Rust.fits(it, version)))
        };
        let line = match (was.filter(fits).or(now.filter(fits)), now.or(was).zip(version)) {
            (Some(line), _) => line.clone(),
            (None, None) => Item::None,
            (None, Some((line, version))) if line.is_str() => value(format!("={version}")),
            (None, Some((line, version))) => {
                let mut line = line.clone();
                line["version"] = value(format!("={version}"));
                line
            }
        };
        *keys.iter().fold(manifest.as_item_mut(), |item, key| &mut item[key]) = line;
    }
    Ok(manifest.to_string())
}

//! What a registry says of a crate. Cargo has no command that lists releases, but it keeps the
//! index files that it has fetched.

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use crate::lock::Entry;

#[derive(Deserialize)]
pub struct Release {
    pub vers: String,
    pub cksum: String,
    #[serde(default)]
    pub yanked: bool,
    pub pubtime: Option<String>,
    pub deps: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Dependency {
    name: String,
    package: Option<String>,
    pub req: String,
    pub kind: Option<String>,
}

impl Dependency {
    pub fn name(&self) -> &str {
        self.package.as_ref().unwrap_or(&self.name)
    }
}

/// Those of the crate of `entry` that are `wanted`, by their version. They come from the registry
/// that has its checksum, and so from the user's mirror if there is one.
pub fn releases(entry: &Entry, wanted: impl Fn(&str) -> bool) -> Vec<Release> {
    let name = entry.name.to_ascii_lowercase();
    let folder = match (name.len(), name.get(..1), name.get(..2), name.get(2..4)) {
        (3, Some(first), ..) => format!("3/{first}"),
        (.., Some(first), Some(second)) => format!("{first}/{second}"),
        (length, ..) => length.to_string(),
    };
    let home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let registries =
        home.into_iter().flat_map(|it| fs::read_dir(it.join("registry/index"))).flatten().flatten();
    let files = registries
        .filter_map(|it| fs::read(it.path().join(".cache").join(&folder).join(&name)).ok());
    let has_it = |text: &String| entry.raw["checksum"].as_str().is_some_and(|it| text.contains(it));
    let text = files
        .map(|it| String::from_utf8_lossy(&it).into_owned())
        .filter(has_it)
        .max_by_key(String::len);
    // After a header, each version is followed by its line of the index.
    let fields = Vec::from_iter(text.iter().flat_map(|it| it.split('\0')));
    let lines = fields.windows(2).filter(|it| it[1].starts_with('{') && wanted(it[0]));
    lines.filter_map(|it| serde_json::from_str(it[1]).ok()).collect()
}

pub fn release(entry: &Entry, version: &str) -> Option<Release> {
    releases(entry, |it| it == version).pop()
}

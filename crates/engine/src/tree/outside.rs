//! What lies outside the work tree and counts as a part of it: environments, the folders of its
//! builds, and scripts that name it.

use std::path::{Path, PathBuf};

use super::inventory::Kind;
use super::paths::Relocation;
use super::samples::{files_in, start_of};
use crate::toolchains::commands::Commands;
use crate::toolchains::shell::script_text;
use crate::toolchains::{compiled, python};

const MOST_FOLDERS: usize = 64;

pub struct Outsider {
    pub path: PathBuf,
    pub kind: Kind,
    /// The way that it was named.
    pub spelling: PathBuf,
    /// Whether it leads back to the work tree, so that no probe may use it where it is.
    pub is_tied: bool,
}

/// `paths` knows the spellings of the work tree's `top`, and `links` are other ways to a folder.
pub fn find(
    top: &Path,
    paths: &Relocation,
    commands: &Commands,
    links: impl Iterator<Item = PathBuf>,
) -> Vec<Outsider> {
    let is_outside = |real: &Path| !real.starts_with(top) && !top.starts_with(real);
    let names_it = |file: &Path| match file.is_symlink() {
        true => file.canonicalize().is_ok_and(|real| real.starts_with(top)),
        false => paths.in_text(&start_of(file)).is_some(),
    };
    let mut found = Vec::<Outsider>::new();
    let mut add = |path: &Path, kind, typed: &Path, is_tied| {
        let Ok(real) = path.canonicalize() else { return };
        if is_outside(&real) && !found.iter().any(|it| it.path == real && it.spelling == typed) {
            found.push(Outsider {
                path: real,
                kind,
                spelling: typed.components().collect(),
                is_tied,
            });
        }
    };
    let named = commands.paths().into_iter().chain(mentioned(top, commands));
    let named = Vec::from_iter(named.flat_map(std::path::absolute));
    let links = Vec::from_iter(links.filter(|link| link.is_dir()));
    let reached = named.iter().chain(&links);
    let environments = reached.clone().filter_map(|path| python::environment_around(path));
    for environment in python::active_environments(commands).into_iter().chain(environments) {
        add(&environment, Kind::Installed, &environment, false);
    }

    let mut reached = Vec::from_iter(reached.filter_map(|it| Some((it.canonicalize().ok()?, it))));
    let is_installed = |it: &Path| python::environment_around(it).is_some_and(|it| is_outside(&it));
    reached.retain(|(real, _)| is_outside(real) && !is_installed(real));
    reached.sort_unstable();
    reached.dedup();
    let home = std::env::home_dir().unwrap_or_default();
    for (real, typed) in reached.into_iter().take(MOST_FOLDERS) {
        if commands.scripts.iter().flat_map(|it| it.canonicalize()).any(|it| it == real)
            && script_text(&real).is_some()
        {
            if names_it(&real) || goes_to(&real, top) {
                add(&real, Kind::New, typed, true);
            }
            continue;
        }
        let has = |folder: &Path, depth, is_it: &dyn Fn(&Path) -> bool| {
            files_in(folder, depth).iter().any(|it| is_it(it))
        };
        let way = real.ancestors().take_while(|it| is_outside(it) && !home.starts_with(it));
        let way = Vec::from_iter(way.filter(|it| it.is_dir()));
        let itself = way.first().filter(|it| **it == real);
        let tied = way.iter().rfind(|it| has(it, 1, &names_it));
        let tied = tied.or(itself.filter(|it| has(it, usize::MAX, &names_it)));
        // A build need not keep the path. What the command reaches from the tree is no system's.
        let is_output = |it: &&&Path| typed.starts_with(top) && has(it, 2, &compiled::is_code);
        if let Some(folder) = tied.or(itself.filter(is_output)) {
            let mut spellings = typed.ancestors();
            let spelling = spellings.find(|it| it.canonicalize().is_ok_and(|it| it == *folder));
            add(folder, Kind::Ignored, spelling.unwrap_or(folder), tied.is_some());
        }
    }
    found
}

/// The folders beside the tree that the scripts, or a file such as its Makefile, reach as `../name`.
fn mentioned(top: &Path, commands: &Commands) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let files = files_in(top, 1).into_iter().chain(commands.scripts.iter().cloned());
    for text in files.filter(|it| it.is_file()).filter_map(|it| script_text(&it)) {
        let is_of_a_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let names =
            text.split("../").skip(1).filter_map(|it| it.split(|c| !is_of_a_name(c)).next());
        folders.extend(names.map(|name| top.join("..").join(name)));
    }
    folders.sort_unstable();
    folders.dedup();
    // Another project has a life of its own.
    folders.retain(|it| it.is_dir() && !it.join(".git").exists());
    folders
}

/// Whether a script above the work tree finds that from its own place, as in `$(dirname $0)/repo`.
fn goes_to(script: &Path, top: &Path) -> bool {
    let way = script.parent().and_then(|folder| top.strip_prefix(folder).ok());
    way.zip(script_text(script)).is_some_and(|(way, text)| {
        [")", ")\"", "}", "}\""]
            .iter()
            .any(|end| text.contains(&format!("{end}/{}", way.display())))
    })
}

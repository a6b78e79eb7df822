//! What lies outside the work tree and counts as a part of it: environments, the folders of its
//! builds, and scripts that name it.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::inventory::Kind;
use super::paths::Relocation;
use crate::toolchains::commands::Commands;
use crate::toolchains::python;
use crate::toolchains::shell::script_text;

/// A build's folder shows the path of its sources among its first files.
const MOST_FILES_READ: usize = 300;
const MOST_BYTES_READ: u64 = 256 << 10;
const MOST_FOLDERS: usize = 64;

pub struct Outsider {
    pub path: PathBuf,
    pub kind: Kind,
    /// The way that it was named.
    pub spelling: PathBuf,
}

/// `paths` knows the spellings of the work tree's `top`, and `links` lie in that.
pub fn find(
    top: &Path,
    paths: &Relocation,
    commands: &Commands,
    links: impl Iterator<Item = PathBuf>,
) -> Vec<Outsider> {
    let is_outside = |real: &Path| !real.starts_with(top) && !top.starts_with(real);
    let names_it = |file: &Path| {
        let mut start = Vec::new();
        let mut read = |file: File| file.take(MOST_BYTES_READ).read_to_end(&mut start);
        file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
            && File::open(file).and_then(&mut read).is_ok()
            && paths.in_text(&start).is_some()
    };
    let mut found = Vec::<Outsider>::new();
    let mut add = |path: &Path, kind, typed: &Path| {
        let Ok(real) = path.canonicalize() else { return };
        if is_outside(&real) && !found.iter().any(|it| it.path == real && it.spelling == typed) {
            let spelling = typed.components().collect();
            found.push(Outsider { path: real, kind, spelling });
        }
    };
    let named = Vec::from_iter(commands.paths().flat_map(std::path::absolute));
    let links = Vec::from_iter(links.filter(|link| link.is_dir()));
    let reached = named.iter().chain(&links);
    let environments = reached.clone().filter_map(|path| python::environment_around(path));
    for environment in python::active_environments(commands).into_iter().chain(environments) {
        add(&environment, Kind::Installed, &environment);
    }

    let reached = Vec::from_iter(reached.filter_map(|it| Some((it.canonicalize().ok()?, it))));
    let is_installed = |real| python::environment_around(real).is_some_and(|it| is_outside(&it));
    let mut reached = Vec::from_iter(
        reached.iter().filter(|(it, _)| is_outside(it) && !is_installed(it)).cloned(),
    );
    reached.sort_unstable();
    reached.dedup();
    let home = std::env::home_dir().unwrap_or_default();
    for (real, typed) in reached.into_iter().take(MOST_FOLDERS) {
        if commands.scripts.iter().flat_map(|it| it.canonicalize()).any(|it| it == real) {
            if names_it(&real) || goes_to(&real, top) {
                add(&real, Kind::New, typed);
            }
            continue;
        }
        let holds_it =
            |folder: &&Path, depth| files_in(folder, depth).iter().any(|it| names_it(it));
        let way = real.ancestors().take_while(|it| is_outside(it) && !home.starts_with(it));
        let way = Vec::from_iter(way.filter(|it| it.is_dir()));
        let folder = way.iter().rfind(|it| holds_it(it, 1));
        let folder = folder.or(way.first().filter(|it| **it == real && holds_it(it, usize::MAX)));
        if let Some(folder) = folder {
            let mut spellings = typed.ancestors();
            let spelling = spellings.find(|it| it.canonicalize().is_ok_and(|it| it == *folder));
            add(folder, Kind::Ignored, spelling.unwrap_or(folder));
        }
    }
    found
}

/// Whether a script above the work tree finds that from its own place, as in `$(dirname $0)/repo`.
fn goes_to(script: &Path, top: &Path) -> bool {
    let way = script.parent().and_then(|folder| top.strip_prefix(folder).ok());
    let both = way.zip(script_text(script));
    both.is_some_and(|(way, text)| {
        [")", ")\"", "}", "}\""]
            .iter()
            .any(|end| text.contains(&format!("{end}/{}", way.display())))
    })
}

/// The nearest ones, down to `depth`. A hidden one, such as a shell's history, is no build's.
fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let (mut due, mut files, mut seen) = (VecDeque::from([(folder.to_owned(), 1)]), Vec::new(), 0);
    while let Some((folder, level)) = due.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            match entry.file_type() {
                _ if seen > MOST_FILES_READ => return files,
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                Ok(it) if it.is_dir() && level < depth => due.push_back((entry.path(), level + 1)),
                _ => files.push(entry.path()),
            }
        }
    }
    files
}

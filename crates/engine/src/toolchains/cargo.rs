//! Cargo's shared output folders. Cargo takes two checkouts of a project for one, so a build in
//! either would pass for fresh in the other, and in the user's own tree.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use toml::{Table, Value};

/// Each folder's key under `[build]`, and its variables, the strongest first.
const FOLDERS: [(&str, &[&str]); 2] = [
    ("target-dir", &["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"]),
    ("build-dir", &["CARGO_BUILD_BUILD_DIR"]),
];
const DEEPEST_INCLUDE: usize = 8;

/// The variables that move into `own` each folder that cargo has outside of `project`, when it runs
/// at the top or in one of the `inner` folders.
pub fn unshared(
    project: &Path,
    inner: &[PathBuf],
    own: &Path,
    in_copy: impl Fn(&Path) -> Option<PathBuf>,
) -> Vec<(OsString, Option<OsString>)> {
    let is_shared = |(base, folder): (PathBuf, PathBuf)| {
        let leaves = |part| matches!(part, Component::ParentDir | Component::RootDir);
        let stays = base.starts_with(project) && !folder.starts_with("{cargo-cache-home}")
            || folder.starts_with("{workspace-root}");
        // An inner project may well name the `target` at the top.
        let depth = base.strip_prefix(project).map_or(0, |inside| inside.iter().count());
        let climbs = folder.components().take(depth).take_while(|it| *it == Component::ParentDir);
        !stays || folder.components().skip(climbs.count()).any(leaves)
    };
    let mut environment = Vec::new();
    for (key, variables) in FOLDERS {
        let places = [project].into_iter().chain(inner.iter().map(PathBuf::as_path));
        let shared = match variables.iter().find_map(std::env::var_os) {
            Some(folder) => {
                Some((project.into(), folder.into())).filter(|it| is_shared(it.clone()))
            }
            None => {
                places.filter_map(|place| configured(place, key)).find(|it| is_shared(it.clone()))
            }
        };
        if let Some((_, folder)) = shared {
            let folder = in_copy(&folder).unwrap_or_else(|| own.join(key));
            environment
                .extend(variables.iter().map(|name| (name.into(), Some(folder.clone().into()))));
        }
    }
    environment
}

/// The folders outside of `project` that cargo has built it in: as they are set, and their real paths.
pub fn shared_folders(project: &Path) -> Vec<(PathBuf, PathBuf)> {
    let folder = |(key, variables): (&str, &[&str])| {
        let set = variables.iter().find_map(std::env::var_os).map(PathBuf::from);
        let set =
            set.or_else(|| Some(configured(project, key)?.1)).filter(|it| it.is_absolute())?;
        let real = set.canonicalize().ok()?;
        (!real.starts_with(project) && !project.starts_with(&real)).then_some((set, real))
    };
    let mut folders = Vec::from_iter(FOLDERS.into_iter().filter_map(folder));
    folders.dedup_by(|inner, outer| inner.1.starts_with(&outer.1));
    folders
}

/// Whether cargo has built `file`. It goes by its own records, and not by the times of its output.
pub fn is_output(file: &Path) -> bool {
    file.ancestors().skip(1).take(4).any(|folder| folder.join(".fingerprint").is_dir())
}

/// The setting that wins, after the folder that it is relative to.
fn configured(project: &Path, key: &str) -> Option<(PathBuf, PathBuf)> {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    project.ancestors().map(|folder| folder.join(".cargo")).chain(home).find_map(|folder| {
        let files = ["config", "config.toml"].map(|name| folder.join(name));
        let file = files.into_iter().find(|it| it.is_file())?;
        Some((folder.parent()?.to_owned(), setting_in(&file, key, 0)?))
    })
}

/// A file that cannot be read is cargo's to complain of.
fn setting_in(file: &Path, key: &str, depth: usize) -> Option<PathBuf> {
    let table: Table = fs::read_to_string(file).ok()?.parse().ok()?;
    let own = table.get("build").and_then(|build| build.get(key)?.as_str()).map(PathBuf::from);
    let includes =
        table.get("include").and_then(Value::as_array).filter(|_| depth < DEEPEST_INCLUDE);
    own.or_else(|| {
        includes?.iter().rev().find_map(|include| {
            let path = include.get("path").unwrap_or(include).as_str()?;
            setting_in(&file.with_file_name(path), key, depth + 1)
        })
    })
}

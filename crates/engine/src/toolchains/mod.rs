//! All that we know of shells, compilers, Python, node and cargo.

pub(crate) mod cargo;
pub mod commands;
pub(crate) mod compiled;
pub(crate) mod pickle;
pub mod python;
pub mod shell;

use std::path::Path;

/// Whether a package manager has filled `folder`.
pub fn holds_packages(folder: &Path) -> bool {
    folder.ends_with("node_modules") || python::is_environment(folder)
}

/// Python's caches name the user's sources, and would hide which of those a test reads. And rustc
/// drops its own wherever its directory has changed.
pub(crate) fn is_useless_elsewhere(path: &Path) -> bool {
    path.ends_with("__pycache__") || path.ends_with("incremental") && cargo::is_output(path)
}

/// CMake's FetchContent keeps its clones there, and fails if one has lost its `.git`.
pub(crate) fn is_a_builds_clone(git_dir: &Path) -> bool {
    git_dir.ancestors().nth(2).is_some_and(|folder| folder.ends_with("_deps"))
}

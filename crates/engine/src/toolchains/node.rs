//! What a JavaScript test needs beside its commit.

use std::path::PathBuf;

use firstbad_history::git::Repository;

use super::commands::Commands;

const PACKAGES: &str = "node_modules";
const JAVASCRIPT: &[&str] = &["node", "npm", "npx", "pnpm", "yarn", "bun"];

/// The packages that a JavaScript test needs, unless the search installs its own.
pub fn installed_packages(commands: &Commands, repository: &Repository) -> Vec<PathBuf> {
    let is_needed = commands.has(&[JAVASCRIPT]) || commands.words().any(|it| it.contains(PACKAGES));
    let installs = commands.has(&[JAVASCRIPT, &["install", "i", "ci"]]);
    if is_needed && !installs { repository.ignored_folders(PACKAGES) } else { Vec::new() }
}

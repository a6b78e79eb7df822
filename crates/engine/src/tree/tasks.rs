//! Has a task use a copy wherever it would use the work tree.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use firstbad_process::Task;

use super::copy::TreeCopy;
use super::work_tree::WorkTree;
use crate::toolchains::python::Import;

impl WorkTree {
    pub fn adapt(&self, copy: &TreeCopy, task: &mut Task) {
        // A script that is found by its name alone would be the user's own.
        let bare = task.command.first().filter(|it| !it.as_encoded_bytes().contains(&b'/'));
        let script = bare.and_then(|program| which::which(program).ok());
        if let Some(script) = script.filter(|it| self.contents.snapshots.contains_key(it)) {
            task.command[0] = script.into();
        }
        for word in task.command.iter_mut().chain(&mut task.setup) {
            *word = copy.paths.in_word(&word);
        }
        let mut variables = Vec::new();
        for (name, value) in std::env::vars_os() {
            let is_search_path =
                name.to_str().is_some_and(|it| it.ends_with("PATH") || it.ends_with("LIB"));
            let own = if is_search_path { &copy.search_paths } else { &copy.paths }.in_word(&value);
            variables.extend((own != value && name != "PWD").then_some((name, Some(own))));
        }
        variables
            .extend(python_path(copy, &self.imports).map(|it| ("PYTHONPATH".into(), Some(it))));
        let managed = self.contents.managed.as_ref().and_then(|it| copy.place_of(it));
        variables.extend(managed.map(|it| ("VIRTUAL_ENV".into(), Some(it.into()))));
        task.environment.splice(..0, variables);
    }
}

/// What has a Python outside any copied environment import the copy's code.
fn python_path(copy: &TreeCopy, imports: &[Import]) -> Option<OsString> {
    let (mut folders, packages) = (Vec::new(), copy.base.join("python"));
    for import in imports {
        let own = PathBuf::from(copy.search_paths.in_word(&import.path));
        if own == import.path {
            continue;
        } else if import.name.as_os_str().is_empty() {
            folders.push(own);
        } else if fs::create_dir_all(&packages).is_ok() {
            // It may be a package or a single module. The links outlast a probe.
            let link = packages.join(&import.name);
            let _ = symlink(own.with_extension("py"), link.with_extension("py"));
            let _ = symlink(own, link);
            folders.push(packages.clone());
        }
    }
    folders.dedup();
    let users = std::env::var_os("PYTHONPATH").filter(|users| !users.is_empty());
    let users = users.map(|users| copy.search_paths.in_word(users));
    let users = users.iter().flat_map(std::env::split_paths);
    (!folders.is_empty()).then(|| std::env::join_paths(users.chain(folders)).ok())?
}

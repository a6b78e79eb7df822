//! Where a submodule's objects and settings come from.

use std::path::Path;
use std::sync::Arc;

use firstbad_verdict::lock;

use super::repository::{Availability, Repository};

impl Repository {
    /// Whether the user has this submodule checked out.
    pub(super) fn is_populated(&self) -> bool {
        self.is_users && self.work_tree().is_some_and(|folder| folder.join(".git").exists())
    }

    /// Whether this submodule could be had, as all workers know it.
    pub(super) fn availability(&self) -> Availability {
        let mut known = lock(&self.availability);
        Arc::clone(known.entry(self.lineage.clone()).or_default())
    }

    /// What a submodule's relative URL may be relative to, the likeliest first.
    pub(super) fn urls(&self) -> Vec<String> {
        let settings = &self.template.settings;
        let url_of = |remote: &str| settings.get(&format!("remote.{remote}.url"));
        let branch = self.ask_users(&["symbolic-ref", "--quiet", "--short", "HEAD"]);
        let upstream = branch.and_then(|branch| settings.get(&format!("branch.{branch}.remote")));
        let first = settings.0.iter().find_map(|setting| setting.name_in("remote", "url"));
        let remotes = [upstream.and_then(|name| name.to_str()), Some("origin"), first];
        let home =
            self.work_tree().or(self.is_users.then(|| self.common_dir())).map(Path::as_os_str);
        let urls = remotes.into_iter().flatten().filter_map(url_of);
        let urls = urls.chain(home.filter(|_| url_of("origin").is_none()));
        urls.map(|url| url.to_string_lossy().into_owned()).collect()
    }

    /// The one line that git says in the user's repository, if there is one.
    pub(super) fn ask_users(&self, question: &[&str]) -> Option<String> {
        let answer = self.is_users.then(|| self.git.read(question))?;
        answer.ok().map(|line| line.trim_end().to_owned())
    }

    /// The user's own copy of a submodule, or else a new clone.
    pub(super) fn of_submodule(&self, name: &str, path: &Path) -> Self {
        let work_tree = self.work_tree.as_ref().map(|top| top.join(path));
        let named = self.template.settings.get(&format!("submodule.{name}.gitdir"));
        let named = named.zip(self.work_tree.as_ref()).map(|(git_dir, top)| top.join(git_dir));
        let git_dirs = self.git_dirs.iter().filter(|_| self.is_users);
        let by_name = git_dirs.map(|git_dir| git_dir.join("modules").join(name));
        let by_path = work_tree.iter().map(|folder| folder.join(".git"));
        let mut found = named.into_iter().chain(by_name).chain(by_path).filter(|it| it.exists());
        let copy =
            found.find_map(|it| Self::read(self.git.at_git_dir(&it, work_tree.as_deref())).ok());
        let origin = copy.unwrap_or_else(|| {
            let template = Arc::new(self.template.of_new_clone());
            Self { template, is_users: false, ..self.clone() }
        });
        let lineage = [&self.lineage[..], &[name.to_owned()]].concat();
        Self { work_tree, lineage, availability: Arc::clone(&self.availability), ..origin }
    }
}

//! Where a checkout's objects and settings come from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::repository::Reach;
use super::template::Template;
use super::{Git, Repository};

#[derive(Clone)]
pub struct Origin {
    pub git: Git,
    pub template: Arc<Template>,
    /// The user's git directories. There are none for a submodule that was never cloned.
    git_dirs: Vec<PathBuf>,
    work_tree: Option<PathBuf>,
    /// The names of the submodules that lead here.
    lineage: Vec<String>,
    reach: Arc<Mutex<HashMap<Vec<String>, Reach>>>,
}

impl Origin {
    pub fn of(repository: &Repository) -> Self {
        Self {
            git: repository.git.clone(),
            template: Arc::clone(&repository.template),
            git_dirs: vec![repository.git_dir.clone(), repository.common_dir.clone()],
            work_tree: repository.work_tree.clone(),
            lineage: Vec::new(),
            reach: Arc::clone(&repository.reach),
        }
    }

    /// Whether the user has this submodule checked out.
    pub fn is_populated(&self) -> bool {
        self.work_tree.as_ref().is_some_and(|folder| folder.join(".git").exists())
            && self.is_users()
    }

    fn is_users(&self) -> bool {
        !self.git_dirs.is_empty()
    }

    /// Whether this submodule could be had, as all workers know it.
    pub fn reach(&self) -> Reach {
        let mut known = self.reach.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(self.lineage.clone()).or_default())
    }

    /// What a submodule's relative URL may be relative to, the likeliest first.
    pub fn urls(&self) -> Vec<String> {
        let settings = &self.template.settings;
        let url_of = |remote: &str| settings.get(&format!("remote.{remote}.url"));
        let branch = self.ask_users(&["symbolic-ref", "--quiet", "--short", "HEAD"]);
        let upstream = branch.and_then(|branch| settings.get(&format!("branch.{branch}.remote")));
        let first = settings.0.iter().find_map(|setting| setting.name_in("remote", "url"));
        let remotes = [upstream.and_then(|name| name.to_str()), Some("origin"), first];
        let home = self.work_tree.as_ref().or(self.git_dirs.last()).map(|home| home.as_os_str());
        let urls = remotes.into_iter().flatten().filter_map(url_of);
        let urls = urls.chain(home.filter(|_| url_of("origin").is_none()));
        urls.map(|url| url.to_string_lossy().into_owned()).collect()
    }

    /// The one line that git says in the user's repository, if there is one.
    pub fn ask_users(&self, question: &[&str]) -> Option<String> {
        let answer = self.is_users().then(|| self.git.read(question))?;
        answer.ok().map(|line| line.trim_end().to_owned())
    }

    /// The user's own copy of a submodule, or else a new clone.
    pub fn of_submodule(&self, name: &str, path: &Path) -> Self {
        let work_tree = self.work_tree.as_ref().map(|top| top.join(path));
        let named = self.template.settings.get(&format!("submodule.{name}.gitdir"));
        let named = named.zip(self.work_tree.as_ref()).map(|(git_dir, top)| top.join(git_dir));
        let by_name = self.git_dirs.iter().map(|git_dir| git_dir.join("modules").join(name));
        let by_path = work_tree.iter().map(|folder| folder.join(".git"));
        let copy = (named.into_iter().chain(by_name).chain(by_path).filter(|it| it.exists()))
            .find_map(|git_dir| {
                Repository::read(self.git.at_git_dir(&git_dir, work_tree.as_deref())).ok()
            });
        let origin = copy.as_ref().map(Self::of).unwrap_or_else(|| {
            let template = Arc::new(self.template.of_new_clone());
            Self { template, git_dirs: Vec::new(), ..self.clone() }
        });
        let lineage = [&self.lineage[..], &[name.to_owned()]].concat();
        Self { work_tree, lineage, reach: Arc::clone(&self.reach), ..origin }
    }
}

//! Where a checkout's objects and settings come from.

use std::path::PathBuf;
use std::sync::Arc;

use super::template::Template;
use super::{Git, Repository};

#[derive(Clone)]
pub struct Origin {
    pub git: Git,
    pub template: Arc<Template>,
    /// Where the user's copies of its submodules may be: by name, and by path.
    pub module_dirs: Vec<PathBuf>,
    pub work_tree: Option<PathBuf>,
    /// What a submodule's relative URL is relative to.
    pub url: String,
}

impl Origin {
    pub fn of(repository: &Repository) -> Self {
        let home = repository.work_tree.as_ref().unwrap_or(&repository.common_dir);
        let remote = repository.template.setting("remote.origin.url");
        Self {
            git: repository.git.clone(),
            template: Arc::new(repository.template.clone()),
            module_dirs: [&repository.git_dir, &repository.common_dir]
                .map(|d| d.join("modules"))
                .into(),
            work_tree: repository.work_tree.clone(),
            url: remote.map_or_else(|| home.to_string_lossy().into_owned(), str::to_owned),
        }
    }

    /// The user's own copy of a submodule, or else its URL.
    pub fn of_submodule(&self, name: &str, path: &str, url: &str) -> Self {
        let work_tree = self.work_tree.as_ref().map(|top| top.join(path));
        let by_name = self.module_dirs.iter().map(|modules| modules.join(name));
        let by_path = work_tree.iter().map(|folder| folder.join(".git"));
        let copy = (by_name.chain(by_path).filter(|git_dir| git_dir.exists()))
            .find_map(|git_dir| Repository::read(self.git.at_git_dir(&git_dir)).ok());
        let origin = match copy {
            Some(copy) => Self::of(&copy),
            None => {
                let template = Arc::new(self.template.without_objects());
                Self { template, module_dirs: Vec::new(), ..self.clone() }
            }
        };
        Self { work_tree, url: url.to_owned(), ..origin }
    }
}

//! A commit's submodules: from the user's own copies, else from their URLs.

use std::path::Path;
use std::sync::Arc;

use firstbad_cli::text::inline;
use firstbad_cli::{Error, Result};

use super::checkout::Origin;
use super::template::{setting, settings_in};
use super::{Checkout, Files, Git, Repository};

const GITLINK: &str = "160000 ";

/// `staged` is the index, as `ls-files --stage -z` lists it.
pub fn update_all(parent: &mut Checkout, staged: &str, files: Files) -> Result<()> {
    let declared = match parent.root.join(".gitmodules").is_file() {
        true => parent.git().text(["config", "--file", ".gitmodules", "-z", "--list"])?,
        false => String::new(),
    };
    let declared = settings_in(&declared);
    parent.links.clear();
    for link in staged.split('\0').filter_map(|entry| entry.strip_prefix(GITLINK)) {
        let Some(((commit, _), (_, path))) = link.split_once(' ').zip(link.split_once('\t')) else {
            continue;
        };
        parent.links.push(path.into());
        let Some(name) = declared.iter().find_map(|(key, value)| {
            let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
            (Path::new(value) == Path::new(path)).then_some(name)
        }) else {
            continue;
        };
        let configured = |what: &str| {
            let key = format!("submodule.{name}.{what}");
            parent.origin.template.setting(&key).or(setting(&declared, &key))
        };
        if configured("update") == Some("none") {
            continue;
        }
        let url = absolute_url(&parent.origin.url, configured("url").unwrap_or_default());
        let root = parent.root.join(path);
        let mut checkout = parent.submodules.remove(name).unwrap_or_else(|| {
            let store = parent.store.join(format!("submodule-{}", parent.submodules.len()));
            Checkout::from_origin(origin(&parent.origin, name, path, &url), root.clone(), store)
        });
        let updated =
            checkout.move_to(root).and_then(|()| checkout.update(commit, files, Some(&url)));
        parent.submodules.insert(name.to_owned(), checkout);
        updated.map_err(|error| match error {
            Error::Input(why) => Error::Input(format!(
                "cannot check out the submodule {}; if the test needs none of it, set \
                 submodule.{}.update to none in the repository\n{why}",
                inline(path),
                inline(name)
            )),
            other => other,
        })?;
    }
    Ok(())
}

fn origin(parent: &Origin, name: &str, path: &str, url: &str) -> Origin {
    let work_tree = parent.work_tree.as_ref().map(|top| top.join(path));
    let by_name = parent.module_dirs.iter().map(|modules| modules.join(name));
    let by_path = work_tree.iter().map(|folder| folder.join(".git"));
    let copy = (by_name.chain(by_path).filter(|git_dir| git_dir.exists()))
        .find_map(|git_dir| Repository::read(parent.git.at_git_dir(&git_dir)).ok());
    let origin = match copy {
        Some(copy) => Origin::of(&copy),
        None => {
            let template = Arc::new(parent.template.without_objects());
            Origin { template, module_dirs: Vec::new(), ..parent.clone() }
        }
    };
    Origin { work_tree, url: url.to_owned(), ..origin }
}

pub fn fetch_if_missing(git: &Git, commit: &str, url: &str) -> Result<()> {
    let is_missing = || git.ask(["cat-file", "-e", commit]).map(|answer| answer.is_none());
    // Not every server hands out a commit by its id, so the branches and tags come first.
    let by_ref = ["+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*"];
    for wanted in [&by_ref[..], &[commit]] {
        if is_missing()? {
            // Git checks what it fetched against HEAD, which names the commit that we lack.
            git.bytes(["symbolic-ref", "HEAD", "refs/heads/unborn"])?;
            let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url];
            git.bytes(fetch.iter().chain(wanted))?;
            if !is_missing()? {
                git.bytes(["update-ref", "--no-deref", "HEAD", commit])?;
            }
        }
    }
    Ok(())
}

/// Resolves `./x` and `../x` against the superproject's URL, as git does.
fn absolute_url(base: &str, url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.to_owned();
    }
    let (mut base, mut rest) = (format!("{}/", base.trim_end_matches('/')), url);
    while let Some((step @ ("." | ".."), after)) = rest.split_once('/') {
        if step == ".." {
            base.pop();
            base.truncate(base.rfind(['/', ':']).map_or(0, |separator| separator + 1));
        }
        rest = after;
    }
    base + rest
}

#[cfg(test)]
mod tests {
    use super::absolute_url;

    #[test]
    fn relative_urls_start_from_the_superproject() {
        assert_eq!(absolute_url("https://host/a/b.git", "../c.git"), "https://host/a/c.git");
        assert_eq!(absolute_url("git@host:a/b.git/", "../../x/c"), "git@host:x/c");
        assert_eq!(absolute_url("/srv/b", "./c"), "/srv/b/c");
        assert_eq!(absolute_url("/srv/b", "ssh://other/c"), "ssh://other/c");
    }
}

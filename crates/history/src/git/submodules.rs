//! A commit's submodules: from the user's own copies, else from their URLs.

use std::path::Path;

use super::origin::Origin;
use super::program::{Git, GitResult};
use super::template::{setting, settings_in};

const GITLINK: &str = "160000 ";

/// A commit of another repository, at a path of this one.
pub struct Link<'a> {
    pub path: &'a str,
    pub commit: &'a str,
    /// The submodule's name and URL, unless it is not to be checked out.
    pub source: Option<(String, String)>,
}

/// The links of the work tree of `git`. `staged` is its index, as `ls-files --stage -z` lists it.
pub fn links<'a>(git: &Git, origin: &Origin, staged: &'a str) -> GitResult<Vec<Link<'a>>> {
    let declared = match git.directory().join(".gitmodules").is_file() {
        true => git.read(["config", "--file", ".gitmodules", "-z", "--list"])?,
        false => String::new(),
    };
    let declared = settings_in(&declared);
    let source = |path: &str| {
        let name = declared.iter().find_map(|(key, value)| {
            let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
            (Path::new(value) == Path::new(path)).then_some(name)
        })?;
        let configured = |what: &str| {
            let key = format!("submodule.{name}.{what}");
            origin.template.setting(&key).or(setting(&declared, &key))
        };
        let url = absolute_url(&origin.url, configured("url").unwrap_or_default());
        (configured("update") != Some("none")).then(|| (name.to_owned(), url))
    };
    let link = |entry: &'a str| {
        let link = entry.strip_prefix(GITLINK)?;
        let ((commit, _), (_, path)) = link.split_once(' ').zip(link.split_once('\t'))?;
        Some(Link { path, commit, source: source(path) })
    };
    Ok(staged.split('\0').filter_map(link).collect())
}

pub fn fetch_if_missing(git: &Git, commit: &str, url: &str) -> GitResult<()> {
    let is_missing = || git.ask(["cat-file", "-e", commit]).map(|answer| answer.is_none());
    // Not every server hands out a commit by its id, so the branches and tags come first.
    let by_ref = ["+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*"];
    for wanted in [&by_ref[..], &[commit]] {
        if is_missing()? {
            // Git checks what it fetched against HEAD, which names the commit that we lack.
            git.run(["symbolic-ref", "HEAD", "refs/heads/unborn"])?;
            let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", url];
            git.run(fetch.iter().chain(wanted))?;
            if !is_missing()? {
                git.run(["update-ref", "--no-deref", "HEAD", commit])?;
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

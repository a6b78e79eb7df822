//! A commit's submodules: from the user's own copies, else from their URLs.

use std::path::Path;

use super::error::{GitError, GitResult, unless_refused};
use super::listing::Listing;
use super::program::Git;
use super::repository::Repository;
use super::settings::Settings;
use crate::error::HistoryError;

/// A commit of another repository, at a path of this one.
pub struct Link<'a> {
    pub path: &'a Path,
    pub commit: &'a str,
    pub name: String,
    /// As the superproject's commit gives it.
    url: Option<String>,
}

/// The submodules that are to be checked out. `git` has just written `listing`.
pub fn links<'a>(git: &Git, origin: &Repository, listing: &'a Listing) -> GitResult<Vec<Link<'a>>> {
    let Some(file) = listing.gitmodules.as_ref().filter(|_| !listing.links.is_empty()) else {
        return Ok(Vec::new());
    };
    // From the object, since a sparse checkout may leave the file out.
    let declared = Settings::parse(&git.run(Settings::LIST.iter().chain(&["--blob", file]))?);
    let links = listing.links.iter().filter_map(|(path, commit)| {
        let mut at_path = declared.0.iter().filter(|it| Path::new(&it.value) == path);
        let name = at_path.find_map(|setting| setting.name_in("submodule", "path"))?.to_owned();
        let update = format!("submodule.{name}.update");
        let update = origin.template.settings.get(&update).or(declared.get(&update));
        let url = declared.get(&url_key(&name)).map(|url| url.to_string_lossy().into_owned());
        update.is_none_or(|it| it != "none").then_some(Link { path, commit, name, url })
    });
    Ok(links.collect())
}

pub fn url_key(name: &str) -> String {
    format!("submodule.{name}.url")
}

/// The places at which a submodule may be found, whichever commit names it.
pub struct Addresses {
    /// The user's own choice.
    pub configured: Option<String>,
    /// In the user's `HEAD`. A repository that has moved has its old commits at the new place.
    newest: Option<String>,
    superproject: Vec<String>,
}

impl Addresses {
    pub fn of(superproject: &Repository, name: &str) -> Self {
        let key = url_key(name);
        let configured = superproject.template.settings.get(&key);
        Self {
            configured: configured.map(|url| url.to_string_lossy().into_owned()),
            newest: superproject.ask_users(&["config", "--blob", "HEAD:.gitmodules", &key]),
            superproject: superproject.urls(),
        }
    }

    /// The URLs to try, in order. Any will do, since the commit's id fixes the contents.
    pub fn for_link(&self, link: &Link) -> Vec<String> {
        let mut urls = Vec::new();
        for url in [&self.configured, &link.url, &self.newest].into_iter().flatten() {
            for url in self.superproject.iter().map(|base| absolute_url(base, url)) {
                if !urls.contains(&url) {
                    urls.push(url);
                }
            }
        }
        urls
    }
}

/// Makes sure of `commit`. If it had to be fetched, gives the URL that had it.
pub fn fetch_if_missing<'a>(
    git: &Git,
    commit: &str,
    urls: &'a [String],
) -> GitResult<Option<&'a str>> {
    // A partial clone dies where it cannot fetch the commit by itself.
    let has_it = || unless_refused(git.ask(["cat-file", "-e", commit])).map(|it| it.is_some());
    if has_it()? {
        return Ok(None);
    }
    // Git checks what it fetched against HEAD, which names the commit that we lack.
    git.run(["symbolic-ref", "HEAD", "refs/heads/unborn"])?;
    let mut first_failure = None;
    for url in urls {
        let fetch = |wanted: &[&str]| {
            git.run(["fetch", "--progress", "--no-tags", "--", url].iter().chain(wanted))
        };
        // Not every server hands out a commit by its id, so the branches and tags come first.
        let fetched = fetch(&["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"])
            .and_then(|said| if has_it()? { Ok(said) } else { fetch(&[commit]) });
        match fetched {
            Ok(_) => {
                return git.run(["update-ref", "--no-deref", "HEAD", commit]).map(|_| Some(&**url));
            }
            Err(GitError::Other(error)) => return Err(error.into()),
            Err(failure) => first_failure = first_failure.or(Some(failure)),
        }
    }
    Err(first_failure.unwrap_or(GitError::Refused(HistoryError::SubmoduleWithoutUrl)))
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

//! A commit's page on the web, by the repository's remotes. No remote is contacted.

use firstbad_results::commit_page;

use super::Git;
use super::deadline::read_within;

const MOST_REMOTES: usize = 20;

/// On a remote that is known to hold the commit, or else on `origin`, or else on the first.
pub fn page_of(git: &Git, id: &str) -> Option<String> {
    let settings = git.settings().ok()?;
    let remotes = settings.0.iter().filter_map(|it| Some((it.name_in("remote", "url")?, it)));
    let mut remotes: Vec<_> = remotes.filter(|(name, _)| !name.starts_with('-')).collect();
    remotes.sort_by_key(|(name, _)| *name != "origin");
    let pages = remotes.into_iter().take(MOST_REMOTES).filter_map(|(name, url)| {
        // This only applies `insteadOf`, which may spell out a short name, or lead to a mirror.
        let rewritten = || page(git.read(["ls-remote", "--get-url", name]).ok()?.trim_end(), id);
        Some((name, page(url.value.to_str()?, id).or_else(rewritten)?))
    });
    let pages: Vec<_> = pages.collect();
    let holder = (pages.len() > 1).then(|| {
        let refs = pages.iter().map(|(name, _)| format!("refs/remotes/{name}/"));
        let question = ["for-each-ref", "--format=%(refname)", "--contains", id];
        let question = question.map(str::to_owned).into_iter().chain(refs);
        let holders = read_within(git, question, 1 << 20)?;
        pages.iter().find(|(name, _)| holders.contains(&format!("refs/remotes/{name}/")))
    });
    holder.flatten().or(pages.first()).map(|(_, page)| page.clone())
}

/// The address is built anew from the host and the project, so no credential can come along.
fn page(remote: &str, id: &str) -> Option<String> {
    let (authority, path, port) = match remote.split_once("://") {
        Some((scheme, rest)) => {
            let port = match scheme {
                "https" => ":443",
                "ssh" | "git+ssh" => ":22",
                _ => return None,
            };
            let (authority, path) = rest.split_once('/')?;
            (authority, path, port)
        }
        None => {
            let (authority, path) = remote.split_once(':')?;
            (authority, path.strip_prefix('/').unwrap_or(path), "")
        }
    };
    // With one of these, programs disagree about where the host is.
    if authority.contains(['/', '\\', '#', '?']) {
        return None;
    }
    let host = authority.rsplit('@').next()?;
    let path = path.strip_suffix('/').unwrap_or(path);
    let project = path.strip_suffix(".git").unwrap_or(path);
    commit_page(host.strip_suffix(port).unwrap_or(host), project, id)
}

#[cfg(test)]
mod tests {
    use super::page;

    const ID: &str = "0123456789abcdef0123456789abcdef01234567";

    #[test]
    fn each_form_of_a_remote_gives_the_page_without_credentials() {
        for (remote, start) in [
            ("https://github.com/o/r", "github.com/o/r"),
            ("https://me:s3cret@GitHub.com:443/o/r.git/", "github.com/o/r"),
            ("https://me@x:s3@cret@github.com/o/r.js.git", "github.com/o/r.js"),
            ("git@codeberg.org:o/r.git", "codeberg.org/o/r"),
            ("github.com:/o/r", "github.com/o/r"),
            ("ssh://git@gitlab.com:22/group/sub/r.git", "gitlab.com/group/sub/r/-"),
        ] {
            assert_eq!(page(remote, ID), Some(format!("https://{start}/commit/{ID}")), "{remote}");
        }
    }

    #[test]
    fn any_other_remote_gives_none() {
        for remote in [
            "https://github.com.example.invalid/o/r",
            "https://github.com@example.invalid/o/r",
            "https://example.invalid#@github.com/o/r",
            "https://example.invalid\\@github.com/o/r",
            "https://example.invalid/@github.com/o/r",
            "https://github.com/s3cret@example.invalid/r",
            "https://github.com:8443/o/r",
            "https://github.com/o/r?token=s3cret",
            "https://github.com/o/r/s3cret",
            "https://github.com/../r",
            "https://github.com/o/r)<script>",
            "https://github.com/o/r\n",
            "file://github.com/o/r",
            "./a@github.com:o/r",
            "",
        ] {
            assert_eq!(page(remote, ID), None, "{remote}");
        }
    }
}

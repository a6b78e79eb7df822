//! A commit's page on the web. Only an address that is built here is ever shown as a link.

use crate::Commit;

/// Each host, what stands between a project and a commit's id, and how deep a project may lie.
const FORGES: [(&str, &str, usize); 3] = [
    ("github.com", "/commit/", 2),
    ("gitlab.com", "/-/commit/", 21),
    ("codeberg.org", "/commit/", 2),
];
const LONGEST_PROJECT: usize = 300;

/// The page of the commit `id` in `project`, such as `owner/name`, if `host` is a known one.
pub fn commit_page(host: &str, project: &str, id: &str) -> Option<String> {
    let (host, infix, deepest) = FORGES.iter().find(|it| it.0.eq_ignore_ascii_case(host))?;
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
            && !["", ".", "..", "-"].contains(&name)
    };
    let is_project = project.len() <= LONGEST_PROJECT
        && (2..=*deepest).contains(&project.split('/').count())
        && project.split('/').all(is_name);
    let is_id = [40, 64].contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_project && is_id).then(|| format!("https://{host}/{project}{infix}{id}"))
}

impl Commit {
    /// Its `url`, if that is this commit's page on a known host. A result may come from anyone.
    pub fn link(&self) -> Option<&str> {
        let url = self.url.as_deref()?;
        let (host, path) = url.strip_prefix("https://")?.split_once('/')?;
        let (_, infix, _) = FORGES.iter().find(|it| it.0 == host)?;
        let project = path.strip_suffix(&self.id)?.strip_suffix(infix)?;
        commit_page(host, project, &self.id).map(|_| url)
    }
}

//! The files of a private repository that borrows the user's objects.
//!
//! `git clone --shared` will not do: it shares nothing of a shallow clone, fails on a partial one,
//! and loses replace refs and local settings.

use std::fs;
use std::path::Path;

use firstbad_cli::{IoContext, Result};
use firstbad_probe::remove_tree;

use super::Git;
use super::program::GitResult;

/// These override the user's global settings. LFS is always on, so that a missing `git-lfs` is an
/// error and not a checkout full of pointers.
const OWN_SETTINGS: &str = "\
[core]
repositoryformatversion = 1
bare = false
hooksPath = .git/hooks
sparseCheckout = false
splitIndex = false
untrackedCache = false
ignoreStat = false
checkStat = default
trustctime = true
fileMode = true
[gc]
auto = 0
[maintenance]
auto = false
[submodule]
recurse = false
[filter \"lfs\"]
clean = git-lfs clean -- %f
smudge = git-lfs smudge -- %f
process = git-lfs filter-process
required = true
";

/// The local settings that decide how files are checked out and fetched.
const SHARED_SECTIONS: [&str; 8] =
    ["credential", "filter", "http", "lfs", "protocol", "remote", "url", "user"];
const SHARED_KEYS: [&str; 9] = [
    "core.attributesfile",
    "core.autocrlf",
    "core.eol",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.sshcommand",
    "core.symlinks",
    "extensions.objectformat",
    "extensions.partialclone",
];

#[derive(Clone)]
pub struct Template {
    /// The user's local settings.
    settings: Vec<(String, String)>,
    files: Vec<(&'static str, Vec<u8>)>,
}

/// Keys and values, from `git config -z`.
pub fn settings_in(listing: &str) -> Vec<(String, String)> {
    let entries = listing.split_terminator('\0').map(|e| e.split_once('\n').unwrap_or((e, "true")));
    entries.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// The value that wins for `key`.
pub fn setting<'a>(settings: &'a [(String, String)], key: &str) -> Option<&'a str> {
    settings.iter().rfind(|(known, _)| known == key).map(|(_, value)| value.as_str())
}

impl Template {
    pub fn of(git: &Git, common_dir: &Path) -> GitResult<Self> {
        let settings =
            settings_in(&git.read(["config", "--local", "--includes", "-z", "--list"])?);
        // Builds ask for tags to find their version, and tests may read from a branch.
        let kinds = ["refs/heads", "refs/remotes", "refs/replace", "refs/tags"];
        let listing = ["for-each-ref", "--format=%(objectname) %(refname)"];
        let objects = common_dir.join("objects").into_os_string().into_encoded_bytes();
        let mut files = vec![
            ("config", config(&settings)),
            ("packed-refs", git.run(listing.iter().chain(&kinds))?),
            ("objects/info/alternates", [objects, b"\n".to_vec()].concat()),
        ];
        for name in ["shallow", "info/attributes", "info/grafts"] {
            files.extend(fs::read(common_dir.join(name)).map(|contents| (name, contents)));
        }
        Ok(Self { settings, files })
    }

    /// For a submodule that the user has no copy of.
    pub fn without_objects(&self) -> Self {
        let mut settings = self.settings.clone();
        settings.retain(|(key, _)| !key.starts_with("remote.") && key != "extensions.partialclone");
        Self { files: vec![("config", config(&settings))], settings }
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        setting(&self.settings, key)
    }

    pub fn is_partial(&self) -> bool {
        let is_sign = |key: &str| key == "extensions.partialclone" || key.ends_with(".promisor");
        self.settings.iter().any(|(key, _)| is_sign(key))
    }

    /// Makes `git_dir` anew, at `commit`. Of what a probe did there, only fetched objects stay.
    pub fn lay(&self, git_dir: &Path, commit: &str) -> Result<()> {
        if git_dir.is_symlink() || !git_dir.is_dir() {
            remove_tree(git_dir)?;
        }
        for entry in fs::read_dir(git_dir).into_iter().flatten().flatten() {
            if entry.file_name() != "objects" && entry.file_name() != "lfs" {
                remove_tree(&entry.path())?;
            }
        }
        let action = "make the private repository";
        for folder in ["objects/info", "objects/pack", "refs", "info"] {
            fs::create_dir_all(git_dir.join(folder)).cannot(action, git_dir)?;
        }
        let head = format!("{commit}\n").into_bytes();
        for (name, contents) in
            self.files.iter().chain(&[("HEAD", head.clone()), ("BISECT_HEAD", head)])
        {
            fs::write(git_dir.join(name), contents).cannot(action, git_dir)?;
        }
        Ok(())
    }
}

fn config(settings: &[(String, String)]) -> Vec<u8> {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    };
    let mut config = OWN_SETTINGS.to_owned();
    for (key, value) in settings {
        let Some((section, rest)) = key.split_once('.') else { continue };
        // With the user's storage, LFS would download into their repository.
        let is_ours = key == "lfs.storage" || key.starts_with("filter.lfs.");
        if !is_ours && (SHARED_SECTIONS.contains(&section) || SHARED_KEYS.contains(&key.as_str())) {
            let (header, name) = match rest.rsplit_once('.') {
                Some((subsection, name)) => (format!("{section} {}", quoted(subsection)), name),
                None => (section.to_owned(), rest),
            };
            config += &format!("[{header}]\n{name} = {}\n", quoted(value));
        }
    }
    config.into_bytes()
}

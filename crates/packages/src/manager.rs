//! What is needed of a package manager.

use std::path::{Path, PathBuf};

use firstbad_verdict::Result;
use jiff::Timestamp;

use crate::site::Site;
use crate::{Change, Lock, Pin};

#[derive(Clone, Debug)]
pub struct Installed {
    pub name: String,
    pub version: String,
    pub upstream: Option<Upstream>,
}

/// Where a package is developed.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub url: String,
    /// Its place in that repository, if not the top.
    pub folder: Option<String>,
    /// The one that this release was made from, if it says.
    pub commit: Option<String>,
}

/// Files with their text, by their paths from the lock's folder.
pub type Files = Vec<(PathBuf, String)>;
/// Gives one of those, as it is on one side.
pub type Reader<'a> = dyn Fn(&Path) -> Option<String> + 'a;

/// Its own program talks to the registry, so that the user's mirrors and credentials work.
pub trait Manager: Sync {
    /// `others` has the files that a lock may include.
    fn read(&self, text: &str, others: &Reader) -> Result<Lock>;

    /// The lock as the manager's program has left it.
    fn reread(&self, site: &Site) -> Result<Lock> {
        self.read(&site.lock_text()?, &|_| None)
    }

    /// With what a mix must know, and the file does not say.
    fn complete(&self, _site: &Site, lock: Lock) -> Result<Lock> {
        Ok(lock)
    }

    /// The lock file, and after it each manifest that must change to agree with it.
    fn write(&self, site: &Site, lock: &Lock) -> Result<Files>;

    /// Installs what was written, and nothing else.
    fn install(&self, site: &Site, lock: &Lock) -> Result<()>;

    /// What is there now.
    fn installed(&self, site: &Site) -> Result<Vec<Installed>>;

    /// At least those between the two of `pin` that are not yanked, in any order.
    fn releases(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Vec<String>>;

    /// Whether `lock` can have that release.
    fn allows(&self, _lock: &Lock, _pin: &Pin) -> bool {
        true
    }

    /// `lock` with that release, and with as few other changes as it needs.
    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock>;

    /// What the project would have got at that `time`, or gets now.
    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock>;

    /// The commands that take the user's project from the new lock to `held`, which undoes `changes`.
    fn hold_back(&self, site: &Site, held: &Lock, changes: &[Change]) -> Vec<Vec<String>>;

    /// Runs one of those.
    fn run(&self, site: &Site, words: &[String]) -> Result<()> {
        site.run(&words[0], &words[1..]).map(drop)
    }

    /// Puts the source in `folder` in the place of an installed package.
    fn replace(&self, site: &Site, name: &str, folder: &Path) -> Result<()>;
}

impl Upstream {
    /// From what a package says of itself, which may be a page of the repository, or no address at all.
    pub(crate) fn new(said: &str, folder: Option<&str>) -> Option<Self> {
        let said = said.trim().trim_start_matches("git+").replace("github:", "");
        let address = said.split_once("://").map_or(&*said, |it| it.1);
        let address =
            address.rsplit('@').next()?.split(['#', '?']).next()?.replacen(".com:", ".com/", 1);
        let url = match Vec::from_iter(address.split('/'))[..] {
            [owner, name] if !owner.contains('.') && !said.contains("://") => {
                format!("https://github.com/{owner}/{name}")
            }
            ["github.com", owner, name, ..] => format!("https://github.com/{owner}/{name}"),
            _ if said.starts_with("http") => format!("{}://{address}", said.split(':').next()?),
            _ => return None,
        };
        Some(Self { url, commit: None, folder: folder.filter(|it| !it.is_empty()).map(Into::into) })
    }
}

/// The words of a command.
pub(crate) fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

/// The same, with `more` after them.
pub(crate) fn words_and(words: &[&str], more: impl IntoIterator<Item = String>) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).chain(more).collect()
}

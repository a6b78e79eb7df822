//! The folder in which `firstbad` remembers: verdicts, answers, and each directory's last result.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use firstbad_engine::Identity;
use firstbad_results::{BisectResult, SetResult, VerifyResult};
use firstbad_verdict::{IoContext, Result};
use serde::{Deserialize, Serialize};

use crate::messages::FrontError;

/// Above this, the files that were written longest ago go.
const MOST_BYTES: u64 = 64 << 20;
const LARGEST_RESULT: usize = 16 << 20;
const KINDS: [&str; 3] = ["verdicts", "journal", "json"];
/// What is kept beside a search, if it is about that one's culprit.
const CHECK: &str = "check.json";
const HUNKS: &str = "hunks.json";

/// A search of a history, with the command that `firstbad hunk` goes on from.
#[derive(Serialize, Deserialize)]
pub struct Remembered<R = BisectResult> {
    #[serde(flatten)]
    pub result: R,
    /// With its secrets. Where it is missing, the result's own command has them.
    #[serde(default)]
    pub typed: Vec<String>,
}

pub struct State {
    pub folder: PathBuf,
}

impl State {
    /// Where it is, whether it exists or not.
    pub fn find() -> Result<Self> {
        let home = etcetera::base_strategy::Xdg::new().ok().and_then(|xdg| xdg.state_dir());
        Ok(Self { folder: home.ok_or(FrontError::NoHome)?.join("firstbad") })
    }

    /// The same, made if need be, for the user alone, and shown to take a file.
    pub fn open() -> Result<Self> {
        let state = Self::find()?;
        let folder = &state.folder;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o700)))
            .and_then(|()| tempfile::tempfile_in(folder))
            .cannot("write in", folder)?;
        Ok(state)
    }

    fn result_of(&self, directory: &Path) -> PathBuf {
        let mut identity = Identity::default();
        identity.add("the directory", directory.as_os_str().as_encoded_bytes());
        self.folder.join(identity.digest()).with_extension("json")
    }

    fn result_here(&self) -> Result<PathBuf> {
        Ok(self.result_of(&std::env::current_dir().cannot("find", "the current directory")?))
    }

    /// The result of the last search in the current directory, and of what has looked into its culprit.
    pub fn last_results(&self) -> Result<Vec<PathBuf>> {
        let search = self.result_here()?;
        if !search.is_file() {
            return Err(FrontError::NoLastSearch.into());
        }
        let later = [CHECK, HUNKS].map(|kind| search.with_extension(kind));
        Ok([search].into_iter().chain(later.into_iter().filter(|path| path.is_file())).collect())
    }

    /// The last result here, if it is that of a history.
    pub fn last_search(&self) -> Option<Remembered> {
        serde_json::from_slice(&fs::read(self.result_here().ok()?).ok()?).ok()
    }

    /// Makes `result` the last one here. If that fails, there is none, and not an older one.
    pub fn keep(&self, result: &impl Serialize) -> Result<()> {
        let path = self.result_here()?;
        [CHECK, HUNKS].iter().for_each(|kind| drop(fs::remove_file(path.with_extension(kind))));
        self.keep_at(&path, result)
    }

    pub fn keep_check(&self, check: &VerifyResult) -> Result<()> {
        self.keep_about(check.boundary.as_deref(), CHECK, check)
    }

    pub fn keep_set(&self, set: &SetResult) -> Result<()> {
        self.keep_about(set.source.commit.as_ref().map(|commit| &*commit.id), HUNKS, set)
    }

    /// Keeps `result` beside the last search if that blamed `build`, and else in its place.
    fn keep_about(&self, build: Option<&str>, kind: &str, result: &impl Serialize) -> Result<()> {
        let is_blamed = |search: Remembered| search.result.culprit() == build;
        match build.is_some() && self.last_search().is_some_and(is_blamed) {
            true => self.keep_at(&self.result_here()?.with_extension(kind), result),
            false => self.keep(result),
        }
    }

    fn keep_at(&self, path: &Path, result: &impl Serialize) -> Result<()> {
        let kept = self.replace(path, result).inspect_err(|_| drop(fs::remove_file(path)));
        self.prune();
        kept.cannot("write", path)
    }

    fn replace(&self, path: &Path, result: &impl Serialize) -> io::Result<()> {
        let bytes = serde_json::to_vec(result)?;
        if bytes.len() > LARGEST_RESULT {
            let most = LARGEST_RESULT >> 20;
            return Err(io::Error::other(format!("it is over {most} MiB; keep it with --out")));
        }
        let mut draft = tempfile::Builder::new().suffix(".json").tempfile_in(&self.folder)?;
        draft.write_all(&bytes)?;
        draft.persist(path)?;
        Ok(())
    }

    /// A file that cannot be looked at or removed only leaves the folder larger.
    fn prune(&self) {
        let is_ours = |path: &PathBuf| {
            path.extension().is_some_and(|it| KINDS.iter().any(|kind| it == *kind))
        };
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path());
        let stamped = |path: PathBuf| {
            let file = path.symlink_metadata().ok()?;
            // Each takes a block, however small it is.
            Some((file.modified().ok()?, file.len().max(4096), path))
        };
        let mut files: Vec<_> = paths.filter(is_ours).filter_map(stamped).collect();
        files.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0;
        for (_, bytes, path) in files {
            total += bytes;
            if total > MOST_BYTES {
                let _ = fs::remove_file(path);
            }
        }
    }
}

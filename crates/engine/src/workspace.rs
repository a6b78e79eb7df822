//! All that a search sets up before its first probe, and what it gives back after its last.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use firstbad_process::{OutputFile, Scratch, signals};
use firstbad_results::{FORMAT, Origin, Settings, Stored};
use firstbad_search::failure::Failure;
use firstbad_verdict::secrets::Secrets;
use firstbad_verdict::{Error, Events, IoContext, Result, lock};

use crate::store::Journal;
use crate::{Finish, Identity, RunOptions, Runner};

/// What a search gives back. `hints` are what its tool needs to offer the next command.
pub struct Outcome<R, Hints = ()> {
    pub result: R,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: Option<OutputFile>,
    /// An error is why the status is `aborted`.
    pub finish: Result<Finish>,
    /// The place of the run that says most about the result, and what that said.
    pub witness: Option<(usize, Failure)>,
    /// The files that were written, each with its flag.
    pub written: Vec<(&'static str, PathBuf)>,
    pub hints: Hints,
    pub secrets: Secrets,
    /// A large checkout takes long to remove, so a command does that once it has told its answer.
    pub scratch: Option<Arc<Scratch>>,
}

pub struct Workspace {
    pub scratch: Arc<Scratch>,
    runner: Runner,
    out: Option<OutputFile>,
    /// After `scratch`, which may lie in one of them and so must be dropped first.
    new_folders: NewFolders,
}

impl Deref for Workspace {
    type Target = Runner;

    fn deref(&self) -> &Runner {
        &self.runner
    }
}

impl Workspace {
    /// Checks every place against `inputs`, the user's files, before it makes anything.
    /// From here on, a signal waits for the caller to tidy up.
    pub fn open(options: &RunOptions, inputs: &[PathBuf], events: &Events) -> Result<Self> {
        let out =
            options.out.as_ref().map(|out| OutputFile::check("--out", out, inputs)).transpose()?;
        options.keep_apart_from(inputs)?;
        let runner = Runner::new(options, events)?;
        let mut new_folders = NewFolders::default();
        options.folders().try_for_each(|(flag, folder)| new_folders.make(flag, folder))?;
        let parent = options.work_dir.clone().unwrap_or_else(std::env::temp_dir);
        let scratch = Scratch::for_probes(&parent, events)?.into();
        Ok(Self { out, scratch, runner, new_folders })
    }

    /// The real paths of what the search writes, also through the shell.
    pub fn own_files(&self) -> impl Iterator<Item = PathBuf> {
        let RunOptions { journal, logs, memory, .. } = &self.options;
        let files = journal.iter().chain(logs).chain(self.options.out_file());
        let files = files.chain(memory.iter().map(|it| &it.folder)).map(PathBuf::as_path);
        let streams = ["/dev/stdout", "/dev/stderr"].map(Path::new);
        files.chain(streams).chain([self.scratch.path()]).flat_map(Path::canonicalize)
    }

    pub(crate) fn keep_new_folders(&self) {
        lock(&self.new_folders.0).clear();
    }

    /// Whether the journal was made for just this `identity`, if there is one with anything in it.
    pub fn has_journal_of(&self, identity: impl FnOnce() -> Result<Identity>) -> Option<bool> {
        let is_begun =
            |path: &&PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        let path = self.options.journal.as_ref().filter(is_begun)?;
        Some(identity().is_ok_and(|it| Journal::fits(path, it)))
    }

    /// Completes the result of a search that has ended so.
    pub fn finish<R: Stored, H: Default>(
        &self,
        mut result: R,
        settings: Settings,
        finish: Result<Finish>,
    ) -> Outcome<R, H> {
        let directory = std::env::current_dir().unwrap_or_default().display().to_string();
        let origin = Origin {
            format: FORMAT,
            command: self.events.secrets.clean_command(&self.options.command),
            directory,
            settings: Some(settings),
        };
        result.complete(origin, self.events.warnings(), finish.as_ref().err().map(Error::summary));
        // Only a number that JSON cannot hold makes this fail, and the output is clean by now.
        let (secrets, (witness, written, hints)) =
            (self.events.secrets.clone(), Default::default());
        let result = result.cleaned(&secrets).unwrap_or(result);
        let scratch = (!self.options.command.is_empty()).then(|| self.scratch.clone());
        Outcome { result, secrets, scratch, out: self.out.clone(), finish, witness, written, hints }
    }
}

/// The folders that we made, innermost first. A run that is refused takes them away again.
#[derive(Default)]
struct NewFolders(Mutex<Vec<PathBuf>>);

impl NewFolders {
    fn make(&mut self, flag: &str, folder: &Path) -> Result<()> {
        let missing = folder.ancestors().take_while(|path| path.symlink_metadata().is_err());
        lock(&self.0).splice(..0, missing.map(Path::to_owned));
        fs::create_dir_all(folder).cannot(&format!("make the {flag} directory"), folder)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        // A signal is no refusal. A folder that is no longer empty stays too.
        if signals::received().is_none() {
            self.0.get_mut().into_iter().flatten().for_each(|folder| drop(fs::remove_dir(folder)));
        }
    }
}

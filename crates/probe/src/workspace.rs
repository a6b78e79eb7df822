//! All that a searcher sets up before its first probe.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_cli::{Events, IoContext, Result, ResultFile, signals};
use firstbad_results::{JudgeInfo, Origin, Settings};

use crate::journal::Journal;
use crate::{Ledger, Options, Prober, Runner, Scratch, Ticket, Workers};

pub type Engine<'a, P> = (Ledger<'a, P>, Workers<'a, P>);

pub struct Workspace {
    pub out: ResultFile,
    pub scratch: Scratch,
    options: Options,
    runner: Runner,
    /// After `scratch`, which may lie in one of them and so must be dropped first.
    new_folders: NewFolders,
}

impl Workspace {
    /// Checks every place against `inputs`, the user's files, before it makes anything.
    /// From here on, a signal waits for the caller to tidy up.
    pub fn open(options: &Options, inputs: &[PathBuf], events: &Events) -> Result<Self> {
        let out = ResultFile::check(options.out.as_deref(), inputs)?;
        options.keep_apart_from(inputs)?;
        let runner = Runner::new(options, events)?;
        let new_folders = NewFolders::default();
        options.folders().try_for_each(|(flag, folder)| new_folders.make(flag, folder))?;
        let parent = options.work_dir.clone().unwrap_or_else(std::env::temp_dir);
        let scratch = Scratch::for_probes(&parent, events)?;
        Ok(Self { out, scratch, options: options.clone(), runner, new_folders })
    }

    /// Opens the journal, which is the last thing that can be refused.
    pub fn start<'a, P: Prober>(&'a self, prober: &'a P) -> Result<Engine<'a, P>> {
        let ledger = Ledger::open(prober, &self.options, &self.runner.events)?;
        self.new_folders.0.take();
        Ok((ledger, Workers::new(prober, &self.runner, &self.scratch)))
    }

    /// Whether the journal exists, and was made for `prober`.
    pub fn has_journal_of(&self, prober: &impl Prober) -> bool {
        let path = self.options.journal.as_ref().filter(|path| path.is_file());
        path.is_some_and(|path| prober.identity().is_ok_and(|it| Journal::fits(path, it)))
    }

    /// For a probe that the caller runs itself, with no workers.
    pub fn ticket<'a>(&'a self, number: usize, label: &'a str) -> Ticket<'a> {
        self.runner.ticket(number, label)
    }

    /// What opens the result. `stdin` says that the list or the file came from there.
    pub fn origin(&self, judge: JudgeInfo, stdin: bool) -> Origin {
        let mut settings = Settings::default();
        settings.jobs = self.options.jobs();
        settings.journal = self.options.journal.is_some();
        settings.judge = judge;
        settings.by_hand = self.options.by_hand;
        settings.stdin = stdin;
        let directory = std::env::current_dir().unwrap_or_default().display().to_string();
        Origin { settings: Some(settings), ..Origin::new(self.options.command.clone(), directory) }
    }
}

/// The folders that we made, innermost first. A run that is refused takes them away again.
#[derive(Default)]
struct NewFolders(RefCell<Vec<PathBuf>>);

impl NewFolders {
    fn make(&self, flag: &str, folder: &Path) -> Result<()> {
        let missing = folder.ancestors().take_while(|path| path.symlink_metadata().is_err());
        self.0.borrow_mut().splice(..0, missing.map(Path::to_owned));
        fs::create_dir_all(folder).cannot(&format!("make the {flag} directory"), folder)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        // A signal is no refusal. A folder that is no longer empty stays too.
        if signals::received().is_none() {
            self.0.take().iter().for_each(|folder| drop(fs::remove_dir(folder)));
        }
    }
}

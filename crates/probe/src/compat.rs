//! Released items that the tools no longer use. They print, as they always did.

use std::fs;
use std::path::{Path, PathBuf};

use firstbad_cli::console::shared_events;
use firstbad_cli::{Args, IoContext, OutputFile, Result};
use firstbad_search::Search;

use crate::flags::{self, WORK_DIR};
use crate::{Finish, Ledger, Prober, Record, Runner, Scratch, Workers};

impl Runner {
    /// `inputs` are the user's files, which no log may touch.
    pub fn from_args(args: &Args, inputs: &[PathBuf]) -> Result<Self> {
        let options = flags::options(args)?;
        let runner = Self::new(&options, shared_events())?;
        if let Some(logs) = &options.logs {
            OutputFile::keep_apart("--logs", logs, inputs)?;
            fs::create_dir_all(logs).cannot("make the --logs directory", logs)?;
        }
        Ok(runner)
    }
}

impl Scratch {
    /// See [`Scratch::new`].
    pub fn inside(parent: &Path) -> Result<Self> {
        Self::new(parent, shared_events())
    }

    /// A searcher's scratch directory: in `--work-dir`, or else the temporary directory.
    pub fn from_args(args: &Args, inputs: &[PathBuf]) -> Result<Self> {
        let Some(work_dir) = args.path(&WORK_DIR) else {
            return Self::inside(&std::env::temp_dir());
        };
        OutputFile::keep_apart("--work-dir", &work_dir, inputs)?;
        fs::create_dir_all(&work_dir).cannot("make the work directory", &work_dir)?;
        Self::inside(&work_dir)
    }
}

/// A [`Ledger`] and its [`Workers`] in one.
pub struct Driver<'a, P: Prober> {
    /// Every probe so far, in the order asked.
    pub records: Vec<Record<P::Probe>>,
    pub max_probes: usize,
    /// Whether the records keep each probe's output.
    pub keeps_output: bool,
    ledger: Ledger<'a, P>,
    workers: Workers<'a, P>,
}

impl<'a, P: Prober> Driver<'a, P> {
    /// Reads `--jobs` and opens `--journal`, which may not be one of `inputs`.
    pub fn from_args(
        args: &Args,
        inputs: &[PathBuf],
        prober: &'a P,
        runner: &'a Runner,
        scratch: &'a Scratch,
    ) -> Result<Self> {
        let mut options = flags::options(args)?;
        (options.logs, options.work_dir) = (None, None);
        options.keep_apart_from(inputs)?;
        Ok(Self {
            records: Vec::new(),
            max_probes: usize::MAX,
            keeps_output: true,
            ledger: Ledger::open(prober, &options, shared_events())?,
            workers: Workers::new(prober, runner, scratch),
        })
    }

    /// Leaves the word `good` out of the progress, for a judge that only takes numbers.
    pub fn only_measure(&mut self) {
        self.ledger.only_measures = true;
    }

    pub fn reused(&self) -> usize {
        self.records.iter().filter(|record| record.reused).count()
    }

    /// See [`Workers::drive`].
    pub fn drive<S: Search<Probe = P::Probe>>(&mut self, search: &mut S) -> Result<Finish> {
        self.lend(|workers, ledger| workers.drive(ledger, search))
    }

    /// For a search that believes each verdict: if the journal holds a probe as good and as bad,
    /// the search hears both, although it would not ask twice.
    pub fn replay_with_dispute<S: Search<Probe = P::Probe>>(&mut self, search: &mut S) {
        self.lend(|_, ledger| ledger.hear_dispute(search));
    }

    /// Lends the public fields to the ledger.
    fn lend<T>(&mut self, work: impl FnOnce(&mut Workers<'a, P>, &mut Ledger<'a, P>) -> T) -> T {
        (self.ledger.max_probes, self.ledger.keeps_output) = (self.max_probes, self.keeps_output);
        std::mem::swap(&mut self.records, &mut self.ledger.records);
        let value = work(&mut self.workers, &mut self.ledger);
        std::mem::swap(&mut self.records, &mut self.ledger.records);
        value
    }
}

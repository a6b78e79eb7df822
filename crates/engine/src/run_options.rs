//! How probes run, and where a searcher's files go.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use firstbad_process::OutputFile;
use firstbad_verdict::Result;

use crate::Memory;
use crate::messages::EngineError;

/// The default runs one probe at a time, here, with no limit, and keeps nothing.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub timeout: Option<Duration>,
    /// Whether a command that runs into it is bad, and not unknown.
    pub timeout_is_bad: bool,
    /// Whether it stays unknown even if the bad end runs into it too.
    pub timeout_is_unknown: bool,
    /// Whether the probes' own output is told as events.
    pub echo: bool,
    /// Whether each probe is told with its commit's subject, which takes a call of git.
    pub tells_subjects: bool,
    /// A person judges, so the probes run on the terminal, or are echoed if there is none.
    pub by_hand: bool,
    pub jobs: Option<NonZeroUsize>,
    pub max_probes: Option<usize>,
    /// Where verdicts are kept for later searches, unless there is a journal.
    pub memory: Option<Memory>,
    pub journal: Option<PathBuf>,
    pub retry_unknown: bool,
    pub logs: Option<PathBuf>,
    /// A program that gives one must call [`serve`](firstbad_process::launcher::serve) first in its `main`.
    pub launcher: Vec<String>,
    pub work_dir: Option<PathBuf>,
    /// Where the result is to go; `-` is stdout.
    pub out: Option<PathBuf>,
    /// What the result records as its `command`.
    pub command: Vec<String>,
}

impl RunOptions {
    pub fn jobs(&self) -> usize {
        self.jobs.map_or(1, NonZeroUsize::get)
    }

    /// `out`, unless that is stdout.
    pub fn out_file(&self) -> Option<&PathBuf> {
        self.out.as_ref().filter(|out| out.as_os_str() != "-")
    }

    /// The folders that are written in, each with its flag.
    pub fn folders(&self) -> impl Iterator<Item = (&'static str, &PathBuf)> {
        let folders = [("--logs", &self.logs), ("--work-dir", &self.work_dir)];
        folders.into_iter().filter_map(|(flag, folder)| Some((flag, folder.as_ref()?)))
    }

    /// The other `files` that a tool is to write, each with its flag. None may be one of `inputs`,
    /// or share its place with another output.
    pub fn check_files(
        &self,
        files: &[(&str, &PathBuf)],
        inputs: &[PathBuf],
    ) -> Result<Vec<OutputFile>> {
        let out = self.out.as_ref().map(|out| OutputFile::check("--out", out, &[])).transpose()?;
        let mut is_stdout_taken = matches!(out, None | Some(OutputFile::Stdout));
        let mut taken: Vec<_> = inputs.iter().chain(&self.journal).cloned().collect();
        taken.extend(self.out_file().cloned());
        let mut check = |&(flag, path): &(&str, &PathBuf)| {
            let file = OutputFile::check(flag, path, &taken)?;
            if matches!(file, OutputFile::Stdout) && std::mem::replace(&mut is_stdout_taken, true) {
                return Err(EngineError::SharesStdout(flag.into()).into());
            }
            taken.push(path.clone());
            Ok(file)
        };
        files.iter().map(&mut check).collect()
    }

    /// Refuses a folder or a journal that would change one of `inputs`.
    pub(crate) fn keep_apart_from(&self, inputs: &[PathBuf]) -> Result<()> {
        self.folders().try_for_each(|(flag, path)| OutputFile::keep_apart(flag, path, inputs))?;
        let taken: Vec<_> = inputs.iter().chain(self.out_file()).cloned().collect();
        self.journal.iter().try_for_each(|path| OutputFile::keep_apart("--journal", path, &taken))
    }
}

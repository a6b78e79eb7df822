//! `--clean`, `--rejects` and `--repro`.

use std::path::PathBuf;

use firstbad_cli::{Error, OutputFile, Result};
use firstbad_search::rows::{Blame, Findings, Stop};

use crate::Options;
use crate::prober::Loader;

const CLEAN: &str = "--clean";
const REJECTS: &str = "--rejects";

/// Each file's flag and path.
pub type Written = Vec<(&'static str, PathBuf)>;

pub struct Files(Vec<(&'static str, PathBuf, OutputFile)>);

impl Files {
    pub fn check(options: &Options, inputs: &[PathBuf]) -> Result<Self> {
        let Options { clean, rejects, repro, probes, .. } = options;
        let out =
            probes.out.as_ref().map(|out| OutputFile::check("--out", out, &[])).transpose()?;
        let mut is_stdout_taken = matches!(out, None | Some(OutputFile::Stdout));
        let mut taken: Vec<_> = inputs.iter().chain(&probes.journal).cloned().collect();
        taken.extend(probes.out_file().cloned());
        let mut files = Vec::new();
        for (flag, path) in [(CLEAN, clean), (REJECTS, rejects), ("--repro", repro)] {
            let Some(path) = path else { continue };
            let file = OutputFile::check(flag, path, &taken)?;
            if matches!(file, OutputFile::Stdout) && std::mem::replace(&mut is_stdout_taken, true) {
                return Err(Error::Usage(format!(
                    "{flag} would share stdout with another output; name a file for it, or for --out"
                )));
            }
            taken.push(path.clone());
            files.push((flag, path.clone(), file));
        }
        Ok(Self(files))
    }

    /// Writes those that the findings can fill, and gives their paths.
    pub fn write(&self, loader: &Loader, findings: &Findings) -> Result<Written> {
        let rest = match &findings.stop {
            None => findings.rest.as_ref().map(|(rest, _)| rest),
            Some(Stop::NoBadRow(whole)) => Some(whole),
            Some(_) => None,
        };
        let mut written = Vec::new();
        for (flag, path, file) in &self.0 {
            let pieces = match *flag {
                CLEAN => rest.map(|rest| loader.sets.pieces(rest)),
                REJECTS => rest.map(|_| findings.culprits.iter().map(Blame::pieces).collect()),
                _ => findings.minimized.as_ref().map(|least| loader.sets.pieces(&least.failing)),
            };
            if let Some(pieces) = pieces {
                loader.table.save(&pieces, file)?;
                written.push((*flag, path.clone()));
            } else {
                loader.events.warn(format!("{flag} {} was not written", path.display()));
            }
        }
        Ok(written)
    }
}

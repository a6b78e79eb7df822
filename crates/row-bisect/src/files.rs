//! `--clean`, `--rejects` and `--repro`.

use std::path::PathBuf;

use firstbad_process::OutputFile;
use firstbad_search::rows::pieces::rows_before;
use firstbad_search::rows::{Blame, Findings, Stop};
use firstbad_verdict::Result;

use crate::Options;
use crate::messages::{RowError, RowWarning};
use crate::subject::RowSubject;

const CLEAN: &str = "--clean";
const REJECTS: &str = "--rejects";

/// Each file's flag and path.
pub type Written = Vec<(&'static str, PathBuf)>;

pub struct Files(Vec<(&'static str, PathBuf, OutputFile)>);

impl Files {
    pub fn check(options: &Options, inputs: &[PathBuf]) -> Result<Self> {
        let Options { clean, rejects, repro, probes, .. } = options;
        let named = [(CLEAN, clean), (REJECTS, rejects), ("--repro", repro)].into_iter();
        let named = Vec::from_iter(named.filter_map(|(flag, path)| Some((flag, path.as_ref()?))));
        let taken = |(_, path): &&(_, &PathBuf)| path.exists() || path.as_os_str() == "-";
        if let Some((flag, path)) = named.iter().find(taken).filter(|_| options.file.is_dir()) {
            return Err(RowError::NoNewFolder { flag, path: path.into() }.into());
        }
        let files = probes.check_files(&named, inputs)?.into_iter().zip(named);
        Ok(Self(files.map(|(file, (flag, path))| (flag, path.clone(), file)).collect()))
    }

    /// Writes those that the findings can fill, and gives their paths.
    pub fn write(&self, subject: &RowSubject, findings: &Findings) -> Result<Written> {
        let rest = match &findings.stop {
            None => findings.rest.as_ref().map(|(rest, _)| rest),
            Some(Stop::NoBadRow(whole)) => Some(whole),
            Some(_) => findings.cleared.as_ref(),
        };
        let (mut written, is_partial) =
            (Vec::new(), !matches!(findings.stop, None | Some(Stop::NoBadRow(_))));
        for (flag, path, file) in &self.0 {
            let pieces = match *flag {
                CLEAN => rest.map(|rest| subject.sets.pieces(rest)),
                REJECTS => rest.map(|_| findings.culprits.iter().map(Blame::pieces).collect()),
                _ => findings.minimized.as_ref().map(|least| subject.sets.pieces(&least.failing)),
            };
            if let Some(pieces) = pieces {
                subject.table.save(&pieces, &subject.options.file, file)?;
                written.push((*flag, path.clone()));
                if let Some(rest) = rest.filter(|_| is_partial && *flag == CLEAN) {
                    subject.events.warn(RowWarning::PartlyClean(rows_before(rest.run.end)));
                }
                subject.table.about.caveat.iter().for_each(|it| subject.events.warn(it));
            } else {
                subject.events.warn(RowWarning::NotWritten { flag, path: path.clone() });
            }
        }
        Ok(written)
    }
}

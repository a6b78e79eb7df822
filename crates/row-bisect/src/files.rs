//! `--clean`, `--rejects` and `--repro`.

use std::path::PathBuf;

use firstbad_process::OutputFile;
use firstbad_search::rows::pieces::{joined, rows_before};
use firstbad_search::rows::{Blame, Findings, Fragment, Stop};
use firstbad_table::Purpose;
use firstbad_verdict::{Result, RunVerdict};

use crate::Options;
use crate::messages::{RowError, RowWarning};
use crate::runs::Runs;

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

    /// Writes those that the findings can fill, and gives their paths. Where the clean one cannot
    /// hold all the other rows, that is why the search has ended.
    pub fn write(&self, runs: &Runs, findings: &mut Findings) -> Result<Written> {
        let subject = runs.subject;
        // A fragment that does not match a pattern may still fail, and a padded one is no file.
        let has_loaded = |it: &&Fragment| {
            let contents = subject.sets.contents(it);
            let run = runs.run_of(it, RunVerdict::Good).filter(|run| run.judged.is_pass());
            contents.rows() == 0 || run.is_some() && contents.stand_ins.is_empty()
        };
        let rest = match &findings.stop {
            None | Some(Stop::NotAsWritten(_)) => findings.rest.as_ref().map(|(rest, _)| rest),
            Some(Stop::NoBadRow(whole)) => Some(whole),
            Some(_) => None,
        };
        let rest = rest.filter(has_loaded);
        let clean =
            rest.or(findings.cleared.as_ref().filter(has_loaded)).map(|it| subject.sets.pieces(it));
        let left_out = findings.culprits.iter().chain(&findings.dependants);
        let rejects = joined(left_out.map(Blame::pieces).collect());
        let repro = findings.minimized.as_ref().map(|least| subject.sets.contents(&least.failing));
        let mut written = Vec::new();
        for (flag, path, file) in &self.0 {
            let (pieces, purpose) = match *flag {
                CLEAN => (clean.as_ref(), Purpose::Clean),
                REJECTS => (
                    Some(&rejects).filter(|it| clean.is_some() || !it.is_empty()),
                    Purpose::Rejects,
                ),
                _ => (
                    repro.as_ref().filter(|it| it.stand_ins.is_empty()).map(|it| &it.pieces),
                    Purpose::Repro,
                ),
            };
            let Some(pieces) = pieces else {
                subject.events.warn(RowWarning::NotWritten { flag, path: path.clone() });
                continue;
            };
            subject.table.save(pieces, purpose, &subject.options.file, file)?;
            written.push((*flag, path.clone()));
            if rest.is_none() && *flag == CLEAN {
                let last = pieces.last().map_or(0, |run| rows_before(run.end));
                subject.events.warn(RowWarning::PartlyClean(last));
            }
        }
        let is_split = self.0.iter().any(|it| [CLEAN, REJECTS].contains(&it.0));
        if is_split && rest.is_none() && matches!(findings.stop, None | Some(Stop::NoBadRow(_))) {
            findings.stop = Some(Stop::Incomplete);
        }
        Ok(written)
    }
}

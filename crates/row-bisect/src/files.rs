//! `--clean`, `--rejects` and `--repro`.

use std::path::PathBuf;

use firstbad_process::OutputFile;
use firstbad_search::rows::pieces::{Pieces, joined, rows_before};
use firstbad_search::rows::{Blame, Fragment, Stop};
use firstbad_table::{Dataset, Purpose, Sort};
use firstbad_verdict::{Result, RunVerdict};

use crate::Options;
use crate::attempt::{Attempt, Inquiry};
use crate::messages::{RowError, RowWarning};
use crate::tables::Answer;

const CLEAN: &str = "--clean";
const REJECTS: &str = "--rejects";
const REPRO: &str = "--repro";

/// Each file's flag and path.
pub type Written = Vec<(&'static str, PathBuf)>;

pub struct Files(Vec<(&'static str, PathBuf, OutputFile)>);

impl Files {
    pub fn check(options: &Options, inputs: &[PathBuf]) -> Result<Self> {
        let Options { clean, rejects, repro, probes, .. } = options;
        let named = [(CLEAN, clean), (REJECTS, rejects), (REPRO, repro)].into_iter();
        let named = Vec::from_iter(named.filter_map(|(flag, path)| Some((flag, path.as_ref()?))));
        let taken = |(_, path): &&(_, &PathBuf)| path.exists() || path.as_os_str() == "-";
        if let Some((flag, path)) = named.iter().find(taken).filter(|_| options.file.is_dir()) {
            return Err(RowError::NoNewFolder { flag, path: path.into() }.into());
        }
        let files = probes.check_files(&named, inputs)?.into_iter().zip(named);
        Ok(Self(files.map(|(file, (flag, path))| (flag, path.clone(), file)).collect()))
    }

    pub fn has_repro(&self) -> bool {
        self.0.iter().any(|it| it.0 == REPRO)
    }

    /// Writes those that the answer can fill, and gives their paths. Where the clean one cannot hold
    /// all the other rows, that is why the search has ended. A repro is cut from the `smallest` table.
    pub fn write(
        &self,
        inquiry: &Inquiry,
        answer: &mut Answer,
        smallest: &Dataset,
    ) -> Result<Written> {
        let (subject, last) = (inquiry.subject, answer.later.last().unwrap_or(&answer.first));
        let (Attempt { scope, findings, .. }, runs) =
            (&last.attempt, inquiry.runs(&last.attempt.scope));
        // A fragment that does not match a pattern may still fail, and a padded one is no file.
        let has_loaded = |it: &&Fragment| {
            let contents = scope.sets.contents(it);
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
            rest.or(findings.cleared.as_ref().filter(has_loaded)).map(|it| scope.sets.pieces(it));
        let is_complete = rest.is_some() && answer.left_out.is_empty();
        let mut written = Vec::new();
        for (flag, path, file) in &self.0 {
            let (purpose, contents) = match *flag {
                CLEAN => {
                    let table = answer.tables.one(last.choice.table, &answer.left_out);
                    (Purpose::Clean, clean.clone().map(|it| (table, it)))
                }
                REJECTS => (
                    Purpose::Rejects,
                    Some(rejects(answer)).filter(|it| clean.is_some() || !it.1.is_empty()),
                ),
                _ => {
                    let Attempt { scope, findings, .. } = &answer.first.attempt;
                    let least =
                        findings.minimized.as_ref().map(|it| scope.sets.contents(&it.failing));
                    (
                        Purpose::Repro,
                        least
                            .filter(|it| it.stand_ins.is_empty())
                            .map(|it| (smallest.clone(), it.pieces)),
                    )
                }
            };
            let Some((table, pieces)) = contents else {
                subject.events.warn(RowWarning::NotWritten { flag, path: path.clone() });
                continue;
            };
            table.save(&pieces, purpose, &subject.options.file, file)?;
            written.push((*flag, path.clone()));
            if rest.is_none() && *flag == CLEAN {
                let last = pieces.last().map_or(0, |run| rows_before(run.end));
                subject.events.warn(RowWarning::PartlyClean(last));
            }
        }
        let is_split = self.0.iter().any(|it| [CLEAN, REJECTS].contains(&it.0));
        let is_not_as_written = matches!(findings.stop, Some(Stop::NotAsWritten(_)));
        let stop = &mut answer.first.attempt.findings.stop;
        if is_split
            && (!is_complete || is_not_as_written)
            && matches!(stop, None | Some(Stop::NoBadRow(_)))
        {
            *stop = Some(Stop::Incomplete);
        }
        Ok(written)
    }
}

/// The first table that was searched and its rejected pieces, beside those of every other.
fn rejects(Answer { tables, first, later, .. }: &Answer) -> (Dataset, Vec<Pieces>) {
    let of = |table: usize| {
        let own = [first].into_iter().chain(later).filter(|it| it.choice.table == table);
        let own = own
            .map(|it| &it.attempt.findings)
            .flat_map(|it| it.culprits.iter().chain(&it.dependants));
        joined(own.map(Blame::pieces).collect())
    };
    // Plain values, or a row for each cell, name the columns or describe the table. Those stay.
    let table = &first.attempt.scope.table;
    let cells = table.cells(1).ok().flatten().map(|it| it.len());
    let describes = |it: &Dataset| match it.about.sort {
        Sort::Text => it.about.title_lines.is_none(),
        Sort::Inner => Some(it.rows()) == cells && it.rows() < table.rows(),
        _ => false,
    };
    let others = tables.all.iter().enumerate().filter(|it| it.0 != first.choice.table);
    let others =
        others.map(|(place, it)| (it, of(place))).filter(|it| !it.1.is_empty() || !describes(it.0));
    let mut table = table.beside(others);
    table.drops_empty_documents = table.is_in_documents();
    (table, of(first.choice.table))
}

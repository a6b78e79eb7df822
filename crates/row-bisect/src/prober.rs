//! Runs the loader on one fragment.

use std::path::{Path, PathBuf};

use firstbad_cli::{Events, Result};
use firstbad_harness::{Judge, out_of_space};
use firstbad_probe::{Identity, Judged, Placeholders, Prober, Ticket, empty_directory};
use firstbad_results::RowRole;
use firstbad_search::proof::OUT_OF_SPACE;
use firstbad_search::rows::{Fragment, Probe, Sets};
use firstbad_table::{Data, Dialect, Table};
use firstbad_verdict::Verdict;

use crate::Options;

/// The user's loader, with the file that it gets fragments of.
pub struct Loader<'a> {
    pub options: &'a Options,
    pub events: &'a Events,
    pub table: Table<Data>,
    pub judge: Judge,
    /// The caller's files that make up the loader.
    pub scripts: Vec<PathBuf>,
    pub sets: Sets,
}

impl Loader<'_> {
    pub fn words(&self, fragment: &Fragment) -> String {
        firstbad_words::rows::fragment(&self.sets.pieces(fragment), |row| {
            self.table.has_blank_before(row).unwrap_or(false)
        })
    }

    pub fn has_pattern(&self) -> bool {
        self.judge.options.pattern.is_some()
    }

    /// A full disk fails every fragment from some size on, just as a bad row would.
    fn check_for_full_disk(&self, output: &str) -> Result<()> {
        for words in OUT_OF_SPACE.iter().filter(|words| output.contains(**words)) {
            // The loader may only be quoting a row.
            if !self.table.source.holds(words)? {
                return Err(out_of_space("the loader", "row", output));
            }
        }
        Ok(())
    }
}

impl Prober for Loader<'_> {
    type Probe = Probe;
    type Slot = PathBuf;

    fn slot(&self, directory: &Path) -> PathBuf {
        directory.to_owned()
    }

    fn run(&self, directory: &mut PathBuf, probe: &Probe, ticket: &Ticket) -> Result<Judged> {
        let (folder, tmp) = (directory.join("fragment"), directory.join("tmp"));
        empty_directory(&folder)?;
        empty_directory(&tmp)?;
        let (pieces, path) =
            (self.sets.pieces(&probe.fragment), folder.join(&self.table.source.name));
        self.table.write_fragment(&pieces, &path)?;
        let mut task = self.judge.task(&Placeholders {
            path: Some(path.as_os_str()),
            name: path.file_name(),
            tmp: Some(tmp.as_os_str()),
        });
        task.needs.extend(self.scripts.iter().flat_map(std::path::absolute).chain([path]));
        let judged = self.judge.verdict(&ticket.run(&task)?, true)?;
        if judged.failed_otherwise || judged.verdict == Verdict::Bad && !self.has_pattern() {
            self.check_for_full_disk(&judged.output)?;
        }
        Ok(Judged { bytes: Some(self.table.size_of(&pieces)?), ..judged })
    }

    fn label(&self, probe: &Probe) -> String {
        let purpose = match probe.role {
            RowRole::Premise => " (a check)",
            RowRole::Confirm => " (to confirm)",
            _ => "",
        };
        self.words(&probe.fragment) + purpose
    }

    fn key(&self, probe: &Probe) -> String {
        probe.key()
    }

    fn probe_of(&self, key: &str) -> Option<Probe> {
        Probe::from_key(key)
    }

    fn identity(&self) -> Result<Identity> {
        let Table { source, layout, rows, .. } = &self.table;
        let mut identity = self.judge.identity(&self.scripts)?;
        identity.add_contents("the file", &source.path)?;
        identity.add("the file", [u8::from(source.is_gzip)]);
        // Stored journals hold the digest of exactly this text.
        let Dialect { delimiter, escape, quotes, .. } = layout.dialect;
        let (escape, quotes, header) =
            (escape.unwrap_or(0), u8::from(quotes), layout.header_records);
        identity.add("what a row is", format!("[{delimiter}, {escape}, {quotes}] {header} {rows}"));
        Ok(identity)
    }
}

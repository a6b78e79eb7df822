//! Joins the search to the real file and the real loader.

use std::fs::File;
use std::path::{Path, PathBuf};

use firstbad_cli::text::excerpt;
use firstbad_cli::{Error, OutputFile, Result, signals};
use firstbad_probe::{Driver, Identity, Judged, Prober, Record, Ticket, empty_directory};
use firstbad_results::{RowRole, RunVerdict};
use firstbad_row_bisect::search::{Bench, Fragment, Pieces, Probe, Sets, in_words};
use firstbad_row_bisect::table::Table;
use firstbad_search::{Search, Verdict};
use flate2::Compression;

use crate::input::{Data, OrSignal};
use crate::loader::Loader;

/// What the C library and SQLite say of a full disk.
const OUT_OF_SPACE: &[&str] =
    &["No space left on device", "Disk quota exceeded", "database or disk is full"];

pub struct Feeder {
    pub table: Table<Data>,
    pub loader: Loader,
    pub sets: Sets,
}

impl Feeder {
    pub fn words(&self, fragment: &Fragment) -> String {
        in_words(&self.sets.pieces(fragment), |row| {
            self.table.has_blank_before(row).unwrap_or(false)
        })
    }

    pub fn read<T>(&self, read: impl FnOnce(&Table<Data>) -> std::io::Result<T>) -> Result<T> {
        let value = read(&self.table);
        self.table.source.check_unchanged()?;
        value.or_signal("read", &self.table.source.path)
    }

    pub fn size_of(&self, pieces: &[Pieces]) -> Result<u64> {
        let parts = self.read(|table| table.file_of(pieces))?;
        Ok(parts.iter().map(|part| part.end - part.start).sum())
    }

    /// Writes a file for the user.
    pub fn save(&self, pieces: &[Pieces], to: &OutputFile) -> Result<()> {
        let (data, parts) = (&self.table.source, self.read(|table| table.file_of(pieces))?);
        let written = to.write(|out| data.write(&parts, Compression::default(), out));
        signals::check().and(data.check_unchanged()).and(written)
    }

    fn write_fragment(&self, pieces: &[Pieces], path: &Path) -> Result<()> {
        let (data, parts) = (&self.table.source, self.read(|table| table.file_of(pieces))?);
        let written = File::create(path)
            .and_then(|mut file| data.write(&parts, Compression::fast(), &mut file));
        data.check_unchanged()?;
        written.or_signal("write a fragment in the scratch directory (see --work-dir) at", path)
    }

    /// A full disk fails every fragment from some size on, just as a bad row would.
    fn check_for_full_disk(&self, output: &str) -> Result<()> {
        for words in OUT_OF_SPACE.iter().filter(|words| output.contains(**words)) {
            // The loader may only be quoting a row.
            if !self.table.source.holds(words)? {
                return Err(Error::Input(format!(
                    "the loader ran out of disk space, which is no row's fault; free some, or use \
                     another disk:\n{}",
                    excerpt(output, 8)
                )));
            }
        }
        Ok(())
    }
}

impl Prober for Feeder {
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
        self.write_fragment(&pieces, &path)?;
        let judged = self.loader.judge(&ticket.run(&self.loader.task(&path, &tmp))?)?;
        if judged.failed_otherwise || judged.verdict == Verdict::Bad && !self.loader.has_pattern() {
            self.check_for_full_disk(&judged.output)?;
        }
        Ok(Judged { bytes: Some(self.size_of(&pieces)?), ..judged })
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
        let mut identity = Identity::default();
        identity.add_contents("the file", &source.path)?;
        identity.add("the file", [u8::from(source.is_gzip)]);
        let dialect = layout.dialect;
        let marks = [dialect.delimiter, dialect.escape.unwrap_or(0), dialect.quotes.into()];
        identity.add("what a row is", format!("{marks:?} {} {rows}", layout.header_records));
        self.loader.identify(&mut identity)?;
        Ok(identity)
    }
}

pub struct RealBench<'a> {
    pub feeder: &'a Feeder,
    pub driver: Driver<'a, Feeder>,
}

impl RealBench<'_> {
    /// The last run of these rows that ended with `verdict`.
    pub fn run_of(&self, fragment: &Fragment, verdict: RunVerdict) -> Option<&Record<Probe>> {
        let runs = || self.driver.records.iter().rev().filter(|run| run.verdict == verdict);
        runs().find(|run| run.probe.fragment == *fragment).or_else(|| {
            let pieces = self.feeder.sets.pieces(fragment);
            runs().find(|run| self.feeder.sets.pieces(&run.probe.fragment) == pieces)
        })
    }

    pub fn error_of(&self, fragment: &Fragment) -> &str {
        self.run_of(fragment, RunVerdict::Bad).map_or("", |run| run.judged.output.trim_end())
    }

    /// Whether the loader said much the same about two fragments that failed.
    pub fn failed_alike(&self, one: &Fragment, other: &Fragment) -> bool {
        // Line numbers, counts and scratch paths differ between runs of the same failure.
        let gist = |fragment| {
            let last_line = self.error_of(fragment).lines().last().unwrap_or_default();
            let words = last_line.split_whitespace().filter(|word| !word.contains('/'));
            words.flat_map(str::chars).filter(|c| c.is_alphabetic()).collect::<String>()
        };
        gist(one) == gist(other)
    }
}

impl Bench for RealBench<'_> {
    fn drive(&mut self, search: &mut impl Search<Probe = Probe>) -> Result<()> {
        self.driver.drive(search).map(drop)
    }

    fn has_blank_before(&self, row: usize) -> Result<bool> {
        self.feeder.read(|table| table.has_blank_before(row))
    }

    fn first_after_blank(&self) -> Option<usize> {
        self.feeder.table.first_after_blank
    }

    fn quotes_row(&self, failed: &Fragment, row: usize) -> Result<bool> {
        let said = self.error_of(failed).lines().last().unwrap_or_default();
        let text = self.feeder.read(|table| table.text(2 * row - 1))?;
        let delimiter = char::from(self.feeder.table.layout.dialect.delimiter);
        // Something short, such as a number, may be in the error by chance.
        let is_telling = |text: &str| text.len() >= 3 && text.contains(char::is_alphabetic);
        let is_quoted =
            |cell: &str| ['\'', '"'].iter().any(|q| said.contains(&format!("{q}{cell}{q}")));
        Ok(is_telling(&text) && text.contains(delimiter) && said.contains(&text)
            || text.split(delimiter).any(|cell| is_telling(cell) && is_quoted(cell)))
    }
}

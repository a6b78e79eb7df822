//! Runs the loader on one fragment.

use std::path::{Path, PathBuf};

use firstbad_engine::{Identity, Judged, Slot, Subject, Tester, Ticket, Version, out_of_space};
use firstbad_process::empty_directory;
use firstbad_results::Role;
use firstbad_search::failure::OUT_OF_SPACE;
use firstbad_search::rows::{Contents, Fragment, Probe, Sets, Swap};
use firstbad_table::Dataset;
use firstbad_verdict::text::count;
use firstbad_verdict::{Events, Result, Verdict};

use crate::Options;

/// The user's loader, with the file that it gets fragments of.
pub struct RowSubject<'a> {
    pub options: &'a Options,
    pub events: &'a Events,
    pub table: Dataset,
    pub tester: &'a Tester<'a>,
    pub sets: Sets,
}

impl RowSubject<'_> {
    pub fn words(&self, fragment: &Fragment) -> String {
        let mut words = firstbad_words::rows::fragment(&self.sets.pieces(fragment), |row| {
            self.table.has_blank_before(row).unwrap_or(false)
        });
        let Contents { stand_ins, swap, is_as_written, .. } = self.sets.contents(fragment);
        match &stand_ins[..] {
            [] if is_as_written => words += ", as --clean writes them",
            [] => {}
            [one, other] if other.rows.contains(&one.donor) => {
                words += &format!(", with rows {} and {} exchanged", other.donor, one.donor);
            }
            [one] => words += &format!(", filled up with copies of row {}", one.donor),
            _ => words += ", filled up with copies",
        }
        let Some(Swap { row, donor, columns, .. }) = swap else { return words };
        format!("{words}, with {} of row {donor} in row {row}", count(columns.len(), "cell"))
    }

    pub fn has_pattern(&self) -> bool {
        self.tester.judge.options.pattern.is_some()
    }

    /// A full disk fails every fragment from some size on, just as a bad row would.
    fn check_for_full_disk(&self, output: &str) -> Result<()> {
        for words in OUT_OF_SPACE.iter().filter(|words| output.contains(**words)) {
            // The loader may only be quoting a row.
            if !self.table.holds(words)? {
                return Err(out_of_space("the loader", "row", output));
            }
        }
        Ok(())
    }
}

/// The verdict on a load that passed, given the number that `--count` found. The reason has no
/// numbers, since it is the kind of such a failure.
fn counted(passed: Judged, number: Option<&str>, rows: usize) -> Judged {
    // As in `1,234`, `1.234` or `1 234`.
    let groups = number.map(|it| Vec::from_iter(it.trim().split([',', '.', '_', '\'', ' '])));
    let groups = groups.filter(|groups| groups[1..].iter().all(|group| group.len() == 3));
    let loaded = groups.and_then(|groups| groups.concat().parse::<usize>().ok());
    // A pattern without the comma takes only the `000` of `1,000`, or the `1`.
    let is_cut = |digits: &str| {
        let mut numbers = passed.output.split(|c: char| !c.is_ascii_digit() && !",.".contains(c));
        numbers.any(|number| {
            let groups = Vec::from_iter(number.trim_matches([',', '.']).split([',', '.']));
            groups[1..].iter().all(|it| it.len() == 3)
                && groups.len() > 1
                && groups.contains(&digits)
        })
    };
    let loaded = loaded.filter(|it| *it == rows || rows < 1000 || !number.is_some_and(is_cut));
    let (verdict, more) = match loaded {
        Some(loaded) if loaded == rows => (Verdict::Good, ""),
        Some(_) => (Verdict::Bad, ", but its count is not that of the rows"),
        None => (Verdict::Unknown, ", but --count finds no whole number in its output"),
    };
    Judged { verdict, reason: passed.reason + more, value: loaded.map(|it| it as f64), ..passed }
}

impl Subject for RowSubject<'_> {
    type Probe = Probe;
    type Slot = (Slot, PathBuf);

    fn slot(&self, directory: &Path) -> Self::Slot {
        (self.tester.slot(directory), directory.join("fragment"))
    }

    fn run(
        &self,
        (slot, folder): &mut Self::Slot,
        probe: &Probe,
        ticket: &Ticket,
    ) -> Result<Judged> {
        let (contents, path) = (self.sets.contents(&probe.fragment), folder.join(&self.table.name));
        let (name, label, rows) =
            (&self.table.name.to_string_lossy(), &self.words(&probe.fragment), contents.rows());
        let version = Version { name, label, is_newer_end: Some(true), number: None };
        let (report, bytes) = loop {
            self.tester.prepare(slot, version, ticket)?;
            empty_directory(folder)?;
            let bytes = self.table.write_fragment(&contents, &path)?;
            let mut task = self.tester.task(slot, name, &path);
            task.environment.push(("FIRSTBAD_ROWS".into(), Some(rows.to_string().into())));
            if let Some(report) = self.tester.perform((slot, version), task, ticket)? {
                break (report, bytes);
            }
        };
        let mut judged = self.tester.judge.verdict(&report, true)?;
        if judged.failed_otherwise || judged.verdict == Verdict::Bad && !self.has_pattern() {
            self.check_for_full_disk(&judged.output)?;
        }
        let has_loaded = judged.verdict == Verdict::Good && !judged.failed_otherwise;
        if has_loaded && self.tester.judge.options.count.is_some() {
            judged = counted(judged, report.seen.number.as_deref(), rows);
        }
        Ok(Judged { bytes: Some(bytes), ..judged })
    }

    fn label(&self, probe: &Probe) -> String {
        let purpose = match probe.role {
            Role::Premise => " (a check)",
            Role::Confirm => " (to confirm)",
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
        let mut identity = self.tester.identity()?;
        // Stored journals hold the digests of exactly these.
        for (file, packing, rows) in self.table.identity() {
            identity.add_contents("the file", file)?;
            identity.add("the file", [packing]);
            identity.add("what a row is", rows);
        }
        Ok(identity)
    }
}

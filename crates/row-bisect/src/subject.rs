//! Runs the loader on one fragment.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use firstbad_engine::{Identity, Judged, Slot, Subject, Tester, Ticket, Version, out_of_space};
use firstbad_process::empty_directory;
use firstbad_results::Role;
use firstbad_search::failure::OUT_OF_SPACE;
use firstbad_search::rows::{Probe, Sets};
use firstbad_table::{Dataset, Mix, Pair};
use firstbad_verdict::{Events, Result, Verdict, lock};

use crate::Options;
use crate::scope::{Label, Scope, Trial};

const WHAT_A_ROW_IS: &str = "what a row is";

/// The user's loader, with the file that it gets fragments of.
pub struct RowSubject<'a> {
    pub options: &'a Options,
    pub events: &'a Events,
    pub tester: &'a Tester<'a>,
    /// The ways to cut the file into tables, the likeliest first.
    pub readings: Vec<Vec<Dataset>>,
    /// The journal was made for other rows than the first table's, so none of its keys is ours.
    pub has_other_journal: bool,
    /// By their keys.
    pub scopes: Mutex<HashMap<String, Arc<Scope>>>,
}

impl RowSubject<'_> {
    pub fn first_table(&self) -> &Dataset {
        &self.readings[0][0]
    }

    pub fn scope(&self, table: Dataset, label: Label) -> Arc<Scope> {
        let description = table.description();
        // Stored journals know the probes of the first table by these keys.
        let is_first = !self.has_other_journal
            && matches!(label, Label::After(_))
            && description == self.first_table().description();
        let key = if is_first { String::new() } else { key_of(&format!("{description}{label:?}")) };
        self.known(Scope { key, table, sets: Sets::default(), label, mix: None })
    }

    /// `good` is a digest of the good file.
    pub fn mixed(&self, (pair, good): (&Arc<Pair>, &str), mix: Mix, words: String) -> Arc<Scope> {
        let (table, label) = (self.first_table().clone(), Label::Whole(words));
        let key = key_of(&format!("{}{good} {mix:?} {label:?}", table.description()));
        self.known(Scope {
            key,
            table,
            sets: Sets::default(),
            label,
            mix: Some((Arc::clone(pair), mix)),
        })
    }

    fn known(&self, scope: Scope) -> Arc<Scope> {
        Arc::clone(lock(&self.scopes).entry(scope.key.clone()).or_insert(Arc::new(scope)))
    }

    /// Stored journals hold the digests of exactly these.
    pub fn identity_of(&self, tables: &[Dataset]) -> Result<Identity> {
        let mut identity = self.tester.identity()?;
        for (file, packing) in Dataset::files_of(tables) {
            identity.add_contents("the file", file)?;
            identity.add("the file", [packing]);
        }
        tables[0].identity().for_each(|rows| identity.add(WHAT_A_ROW_IS, rows));
        Ok(identity)
    }

    pub fn has_pattern(&self) -> bool {
        self.tester.judge.options.pattern.is_some()
    }

    /// A full disk fails every fragment from some size on, just as a bad row would.
    fn check_for_full_disk(table: &Dataset, output: &str) -> Result<()> {
        for words in OUT_OF_SPACE.iter().filter(|words| output.contains(**words)) {
            // The loader may only be quoting a row.
            if !table.holds(words)? {
                return Err(out_of_space("the loader", "row", output));
            }
        }
        Ok(())
    }
}

fn key_of(scope: &str) -> String {
    let mut identity = Identity::default();
    identity.add("scope", scope);
    identity.digest()[..16].to_owned()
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
    type Probe = Trial;
    type Slot = (Slot, PathBuf);

    fn slot(&self, directory: &Path) -> Self::Slot {
        (self.tester.slot(directory), directory.join("fragment"))
    }

    fn run(
        &self,
        (slot, folder): &mut Self::Slot,
        Trial { scope, fragment, .. }: &Trial,
        ticket: &Ticket,
    ) -> Result<Judged> {
        let (contents, file_name) = (scope.sets.contents(fragment), scope.table.file_name());
        let (path, name) = (folder.join(file_name), &file_name.to_string_lossy());
        let (label, rows) = (&scope.words(fragment), scope.table.counted(scope.rows(&contents)));
        let version = Version { name, label, is_newer_end: Some(true), number: None };
        let (report, bytes) = loop {
            self.tester.prepare(slot, version, ticket)?;
            empty_directory(folder)?;
            let bytes = scope.write(&contents, &path)?;
            let mut task = self.tester.task(slot, name, &path);
            task.environment.push(("FIRSTBAD_ROWS".into(), Some(rows.to_string().into())));
            if let Some(report) = self.tester.perform((slot, version), task, ticket)? {
                break (report, bytes);
            }
        };
        let mut judged = self.tester.judge.verdict(&report, true)?;
        if judged.failed_otherwise || judged.verdict == Verdict::Bad && !self.has_pattern() {
            Self::check_for_full_disk(&scope.table, &judged.output)?;
        }
        let has_loaded = judged.verdict == Verdict::Good && !judged.failed_otherwise;
        if has_loaded && self.tester.judge.options.count.is_some() {
            judged = counted(judged, report.seen.number.as_deref(), rows);
        }
        Ok(Judged { bytes: Some(bytes), ..judged })
    }

    fn label(&self, Trial { scope, role, fragment }: &Trial) -> String {
        let purpose = match role {
            Role::Premise if matches!(scope.label, Label::After(_)) => " (a check)",
            Role::Confirm => " (to confirm)",
            _ => "",
        };
        scope.words(fragment) + purpose
    }

    fn key(&self, trial: &Trial) -> String {
        trial.scope.key.clone() + &trial.probe().key()
    }

    fn probe_of(&self, key: &str) -> Option<Trial> {
        let (scope, probe) = key.split_at(key.find('[')?);
        let Probe { role, fragment } = Probe::from_key(probe)?;
        Some(lock(&self.scopes).get(scope)?.trial(role, fragment))
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = self.identity_of(&self.readings[0])?;
        // An earlier release may have taken other rows of the same file.
        if self.options.reading.is_default() {
            identity.excuse(WHAT_A_ROW_IS);
        }
        Ok(identity)
    }
}

//! From the whole file to the reading and the table that have an answer.

use std::cmp::Reverse;
use std::collections::HashMap;

use firstbad_results::Check;
use firstbad_search::rows::tables::{Choice, choices, without};
use firstbad_search::rows::{self, Doubt, Stop};
use firstbad_table::Dataset;
use firstbad_verdict::text::{count, inline, some_of};
use firstbad_verdict::{Result, RunVerdict};

use crate::attempt::Inquiry;
use crate::scope::Label;
use crate::tables::{Answer, Searched, Tables};

impl Inquiry<'_> {
    /// Tries each reading of the file, until one has an answer. Its `whole` may have been run.
    pub fn answer(&mut self, mut whole: Option<usize>) -> Result<Answer> {
        let mut first = None::<(Tables, Searched)>;
        for all in &self.subject.readings {
            let has_suspects = first
                .as_ref()
                .map(|it| &it.1.attempt.findings)
                .is_some_and(|it| !it.suspects.is_empty() && !it.no_prefix_loaded);
            if has_suspects && all[0].names_no_row {
                continue;
            }
            let tables = Tables { all: all.clone(), split: Vec::new() };
            let searched = self.among(&tables, tables.open(), &mut whole)?;
            if !searched.attempt.is_open() {
                return self.go_on(tables, searched);
            }
            first.get_or_insert((tables, searched));
        }
        let (tables, first) = first.expect("a file has a reading");
        Ok(Answer { tables, first, later: Vec::new(), left_out: Vec::new() })
    }

    /// Loads the file with these tables emptied, and the rows that were found so far left out.
    pub fn run_without(&mut self, tables: &Tables, emptied: &[usize]) -> Result<usize> {
        let kept = tables.open().into_iter().find(|it| !emptied.contains(it));
        let rest = if tables.split.is_empty() { "the file" } else { "the rest" };
        let words = match (emptied, kept) {
            ([], _) if tables.split.is_empty() => "the whole file".to_owned(),
            ([], _) => "the file without the culprits".to_owned(),
            (_, None) => format!("{rest} with every table emptied"),
            _ => format!("{rest} with {} emptied", tables.listed(emptied)),
        };
        let (table, others) = kept.map_or_else(|| (emptied[0], &emptied[1..]), |it| (it, emptied));
        let scope = self.subject.scope(tables.one(table, others), Label::Whole(words));
        let mut trial = scope.whole()?;
        trial.fragment = if kept.is_some() { trial.fragment } else { rows::Fragment::default() };
        self.run(&trial)
    }

    /// The first of the `open` tables that has an answer, or else the likeliest.
    pub fn among(
        &mut self,
        tables: &Tables,
        mut open: Vec<usize>,
        whole: &mut Option<usize>,
    ) -> Result<Searched> {
        if open.len() > 1 && whole.is_none() {
            self.introduce_tables(tables);
            *whole = Some(self.run_without(tables, &[])?);
        }
        let failed = whole.filter(|it| self.record(*it).verdict == RunVerdict::Bad);
        let said =
            failed.map_or(String::new(), |it| self.record(it).failure.error_proper().join("\n"));
        open.sort_by_cached_key(|it| {
            let table = &tables.all[*it];
            Reverse((table.names().any(|name| said.contains(&name)), table.rows()))
        });
        let mut seen = HashMap::new();
        let all = match failed {
            None => vec![Choice { table: open[0], emptied: Vec::new(), is_guess: false }],
            Some(failed) => choices(&open, &mut |kept| {
                let emptied = without(&open, kept);
                let run = seen
                    .get(&emptied)
                    .copied()
                    .map_or_else(|| self.run_without(tables, &emptied), Ok)?;
                seen.insert(emptied, run);
                Ok(self.load(run, failed))
            })?,
        };
        let mut first = None;
        for (place, choice) in all.into_iter().enumerate() {
            let is_doubtful = place > 0 || choice.is_guess;
            let (mut searched, mut others) =
                (self.within(tables, choice, is_doubtful, whole)?, tables.open());
            while let Some(failed) = failed
                && let Some(choice) =
                    self.follow_reference((tables, &mut others), &mut searched, failed)?
            {
                match self.within(tables, choice, false, whole)? {
                    other if other.attempt.is_open() => return Ok(searched),
                    other => searched = other,
                }
            }
            if !searched.attempt.is_open() {
                return Ok(searched);
            }
            first.get_or_insert(searched);
        }
        Ok(first.expect("there is a table to choose"))
    }

    /// Searches a table. If it `is_doubtful`, two of its rows are tried first.
    fn within(
        &mut self,
        tables: &Tables,
        choice: Choice,
        is_doubtful: bool,
        whole: &mut Option<usize>,
    ) -> Result<Searched> {
        let (mut table, mut wanted) =
            (tables.one(choice.table, &choice.emptied), self.subject.options.implied_search());
        (wanted.has_frame, wanted.is_partial) = (tables.all.len() > 1, !choice.emptied.is_empty());
        // Where the file needs its rows, stand-ins must keep their keys.
        table.keys =
            choice.is_guess.then(|| tables.key_of(choice.table)).into_iter().flatten().collect();
        if table.names_no_row {
            (wanted.all, wanted.minimize, wanted.fields) = Default::default();
        }
        let mut beside = String::new();
        beside.extend(wanted.has_frame.then(|| format!(" of {}", tables.listed(&[choice.table]))));
        beside.extend(
            wanted.is_partial.then(|| format!(", with {} emptied", tables.listed(&choice.emptied))),
        );
        if let Some(whole) = whole.filter(|_| is_doubtful)
            && let Some(attempt) = self.rule_out(&table, &beside, wanted, whole)?
        {
            return Ok(Searched { attempt, choice });
        }
        self.introduce(&table);
        let mut attempt =
            self.search(table, &beside, wanted, whole.filter(|_| !wanted.is_partial))?;
        *whole = whole.or(attempt.whole);
        let findings = &mut attempt.findings;
        let Some(first) = findings.culprits.first().cloned() else {
            return Ok(Searched { attempt, choice });
        };
        if attempt.scope.table.names_no_row || tables.is_odd_part(choice.table)? {
            findings.retract(Stop::NotARowButFile { row: first.row, failed: first.failing });
        } else if let Some((own, file)) = attempt.whole.zip(*whole).filter(|_| wanted.is_partial) {
            // A row that refers to an emptied table fails too. So the error must be the file's
            // very own, or else this must be the only row that fails.
            let [own, file] = [own, file].map(|it| &self.record(it).failure);
            let is_tied = own.headline().is_some() && own.is_part_of(file);
            let is_undone = first.ruling.is_some_and(|it| it.checks().undo == Some(Check::Held));
            if !(is_tied || is_undone && findings.culprits.len() == 1) {
                let rows = findings.culprits.iter().map(|it| it.row).collect();
                findings.retract(Stop::Suspects(rows, Doubt::MayNeedTable));
            }
        }
        Ok(Searched { attempt, choice })
    }

    fn file_name(&self) -> String {
        let name = inline(&self.subject.options.file.to_string_lossy());
        if name == "-" { "The input".to_owned() } else { name }
    }

    fn introduce_tables(&self, tables: &Tables) {
        let (all, names) =
            (count(tables.all.len(), "table"), some_of(&tables.names(&tables.open()), 5));
        self.subject.events.note(format!("{} has {all}: {names}.", self.file_name()));
    }

    fn introduce(&self, table: &Dataset) {
        let (about, events) = (&table.about, self.subject.events);
        events.note(format!(
            "{} has {}{}.",
            self.file_name(),
            count(table.rows(), "row"),
            about.rows_are
        ));
        about.notes.iter().for_each(|note| events.note(note));
        about.warnings.iter().for_each(|warning| events.warn(warning));
    }
}

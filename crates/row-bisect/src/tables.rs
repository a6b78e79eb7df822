//! From the whole file to the table at fault, and on to the next under `--all`.

use std::cmp::Reverse;
use std::collections::HashMap;

use firstbad_results::Check;
use firstbad_search::rows::pieces::Pieces;
use firstbad_search::rows::tables::{Choice, choices, needed};
use firstbad_search::rows::{self, Doubt, Load, Stop};
use firstbad_table::Dataset;
use firstbad_verdict::text::{count, inline, some_of};
use firstbad_verdict::{Result, RunVerdict};

use crate::attempt::{Attempt, Inquiry};
use crate::cells;
use crate::scope::Label;

/// The tables of one reading.
#[derive(Clone)]
pub struct Tables {
    pub all: Vec<Dataset>,
    /// Those that have been searched, each with its rows that load.
    pub split: Vec<(usize, Vec<Pieces>)>,
}

/// The search of a table among others.
pub struct Searched {
    pub attempt: Attempt,
    pub choice: Choice,
}

pub struct Answer {
    pub tables: Tables,
    pub first: Searched,
    /// Under `--all`, the other tables that have culprits.
    pub later: Vec<Searched>,
    /// Those that were not seen to load beside the rest.
    pub left_out: Vec<usize>,
}

impl Tables {
    /// One of them, beside what is left of the others.
    pub fn one(&self, table: usize, emptied: &[usize]) -> Dataset {
        let emptied = emptied.iter().map(|it| (*it, Vec::new()));
        let split = self.split.iter().filter(|it| it.0 != table).cloned();
        self.all[table].beside(emptied.chain(split).map(|(it, pieces)| (&self.all[it], pieces)))
    }

    pub fn names(&self, tables: &[usize]) -> Vec<String> {
        let name = |place: &usize| match &*self.all[*place].about.name {
            "" => format!("table {}", place + 1),
            name => name.to_owned(),
        };
        tables.iter().map(name).collect()
    }

    /// Whether it is one row under a header that is nearly another table's. Nothing then tells a
    /// fault of that row from one of its header.
    fn is_odd_part(&self, table: usize) -> Result<bool> {
        let names = |it: &Dataset| {
            let cells = it.about.title_lines.map(|_| it.cells(1)).transpose()?.flatten();
            Ok(Vec::from_iter(cells.into_iter().flatten().map(|it| it.name)))
        };
        if self.all[table].rows() > 1 || self.all[table].place(1)?.1.is_none() {
            return Ok(false);
        }
        let all = self.all.iter().map(names).collect::<Result<Vec<_>>>()?;
        let shared =
            |other: &Vec<String>| all[table].iter().filter(|it| other.contains(it)).count();
        Ok(all.iter().filter(|it| **it != all[table]).any(|it| 2 * shared(it) > it.len()))
    }

    fn listed(&self, tables: &[usize]) -> String {
        some_of(&self.names(tables), 3)
    }

    fn open(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|it| self.split.iter().all(|done| done.0 != *it)).collect()
    }
}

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
            let searched = self.among(&tables, &mut whole)?;
            if !searched.attempt.is_open() {
                return self.go_on(tables, searched);
            }
            first.get_or_insert((tables, searched));
        }
        let (tables, first) = first.expect("a file has a reading");
        Ok(Answer { tables, first, later: Vec::new(), left_out: Vec::new() })
    }

    /// Loads the file with these tables emptied, and the rows that were found so far left out.
    fn run_without(&mut self, tables: &Tables, emptied: &[usize]) -> Result<usize> {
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

    /// The first table that has an answer, or else the likeliest.
    fn among(&mut self, tables: &Tables, whole: &mut Option<usize>) -> Result<Searched> {
        let mut open = tables.open();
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
                let emptied = Vec::from_iter(open.iter().copied().filter(|it| !kept.contains(it)));
                let run = seen
                    .get(&emptied)
                    .copied()
                    .map_or_else(|| self.run_without(tables, &emptied), Ok)?;
                seen.insert(emptied, run);
                Ok(self.load(run, failed))
            })?,
        };
        let mut first = None;
        for choice in all {
            let searched = self.within(tables, choice, whole)?;
            if !searched.attempt.is_open() {
                return Ok(searched);
            }
            first.get_or_insert(searched);
        }
        Ok(first.expect("there is a table to choose"))
    }

    fn within(
        &mut self,
        tables: &Tables,
        choice: Choice,
        whole: &mut Option<usize>,
    ) -> Result<Searched> {
        let (table, mut wanted) =
            (tables.one(choice.table, &choice.emptied), self.subject.options.implied_search());
        (wanted.has_frame, wanted.is_partial) = (tables.all.len() > 1, !choice.emptied.is_empty());
        if table.names_no_row {
            (wanted.all, wanted.minimize, wanted.fields) = Default::default();
        }
        let mut beside = String::new();
        beside.extend(wanted.has_frame.then(|| format!(" of {}", tables.listed(&[choice.table]))));
        beside.extend(
            wanted.is_partial.then(|| format!(", with {} emptied", tables.listed(&choice.emptied))),
        );
        if let Some(whole) = whole.filter(|_| choice.is_guess)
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
            if !is_tied && !(is_undone && findings.culprits.len() == 1) {
                let rows = findings.culprits.iter().map(|it| it.row).collect();
                findings.retract(Stop::Suspects(rows, Doubt::MayNeedTable));
            }
        }
        Ok(Searched { attempt, choice })
    }

    /// Under `--all`, searches the tables that were emptied, each beside the rest of the earlier ones.
    fn go_on(&mut self, tables: Tables, first: Searched) -> Result<Answer> {
        let left_out = first.choice.emptied.clone();
        let mut answer = Answer { tables, first, later: Vec::new(), left_out };
        loop {
            let Searched { attempt, choice } = answer.later.last().unwrap_or(&answer.first);
            answer.tables.all[choice.table] = attempt.scope.table.clone();
            let is_due = attempt.wanted.all
                && attempt.findings.stop.is_none()
                && !answer.left_out.is_empty();
            let Some((rest, true)) = attempt.findings.rest.as_ref().filter(|_| is_due) else {
                return Ok(answer);
            };
            answer.tables.split.push((choice.table, attempt.scope.sets.pieces(rest)));
            let whole = self.run_without(&answer.tables, &[])?;
            if self.record(whole).judged.is_pass() {
                return Ok(Answer { left_out: Vec::new(), ..answer });
            }
            let mut next = self.among(&answer.tables, &mut Some(whole))?;
            if let Some(Stop::Aborted(error)) =
                next.attempt.findings.stop.take_if(|it| matches!(it, Stop::Aborted(_)))
            {
                answer.first.attempt.findings.stop = Some(Stop::Aborted(error));
            }
            if next.attempt.findings.culprits.is_empty() {
                return Ok(answer);
            }
            self.spare_the_dependants(&answer, &mut next)?;
            answer.left_out.clone_from(&next.choice.emptied);
            answer.later.push(next);
        }
    }

    /// In a table that needs an earlier one, a row that holds a culprit's first cell only lacks that.
    fn spare_the_dependants(&mut self, answer: &Answer, next: &mut Searched) -> Result<()> {
        let (Attempt { scope, findings, whole, .. }, mut keys) = (&mut next.attempt, Vec::new());
        let (Some((rest, true)), Some(whole)) = (&findings.rest, *whole) else { return Ok(()) };
        for Searched { attempt, choice } in [&answer.first].into_iter().chain(&answer.later) {
            let mut tables = answer.tables.clone();
            tables.split.retain(|it| it.0 != choice.table);
            let emptied = [&next.choice.emptied[..], &[choice.table]].concat();
            let words = format!("the rest with {} emptied", tables.listed(&emptied));
            tables.all[next.choice.table] = scope.table.clone();
            let alone =
                self.subject.scope(tables.one(next.choice.table, &emptied), Label::Whole(words));
            if self.loads(&alone, &scope.sets.pieces(rest), whole)? != Load::Passes {
                for it in attempt.findings.culprits.iter().chain(&attempt.findings.dependants) {
                    keys.extend(cells::values(&attempt.scope.table, it.row)?.into_iter().next());
                }
            }
        }
        let refers = |row| {
            cells::values(&scope.table, row).is_ok_and(|it| it.iter().any(|it| keys.contains(it)))
        };
        let sound = Vec::from_iter(findings.culprits.extract_if(.., |it| refers(it.row)));
        findings.dependants.extend(sound);
        Ok(())
    }

    /// The first table beside only those others without which its smallest failing file would not fail.
    pub fn smallest(&mut self, Answer { tables, first, .. }: &Answer) -> Result<Dataset> {
        let (Attempt { scope, findings, whole, .. }, Choice { table, emptied, .. }) =
            (&first.attempt, &first.choice);
        let tables = Tables { all: tables.all.clone(), split: Vec::new() };
        let Some((least, whole)) = findings.minimized.as_ref().zip(*whole) else {
            return Ok(scope.table.clone());
        };
        let others = Vec::from_iter(tables.open().into_iter().filter(|it| it != table));
        let without =
            |kept: &[usize]| Vec::from_iter(others.iter().copied().filter(|it| !kept.contains(it)));
        let said = self.runs(scope).failure_of(&least.failing);
        let kept = needed(&without(emptied), &mut |kept| {
            let words = format!("the smallest file with {} emptied", tables.listed(&without(kept)));
            let smaller =
                self.subject.scope(tables.one(*table, &without(kept)), Label::Whole(words));
            let load = self.loads(&smaller, &scope.sets.pieces(&least.failing), whole)?;
            // A row that only lacks those of another table may fail in words of the same kind.
            let is_exact =
                self.engine.ledger.records.last().is_some_and(|it| it.failure.is_part_of(&said));
            Ok(if is_exact { load } else { Load::FailsOtherwise })
        })?;
        Ok(tables.one(*table, &without(&kept)))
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

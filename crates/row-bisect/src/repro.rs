//! What the smallest failing file keeps of the other tables.

use firstbad_results::Role;
use firstbad_search::rows::pieces::{Pieces, joined, pieces_of};
use firstbad_search::rows::tables::{Choice, needed, without};
use firstbad_search::rows::{Cells, Load, Sets, Swap};
use firstbad_table::{Dataset, Sort};
use firstbad_verdict::Result;
use firstbad_verdict::text::count;

use crate::attempt::{Attempt, Inquiry};
use crate::cells::neighbour;
use crate::scope::Label;
use crate::tables::{Answer, Tables};

impl Inquiry<'_> {
    /// The first table beside only those rows of the others without which its smallest file would not
    /// fail as it does.
    pub fn smallest(&mut self, Answer { tables, first, .. }: &mut Answer) -> Result<Dataset> {
        let (Attempt { scope, findings, whole, wanted }, Choice { table, emptied, .. }) =
            (&mut first.attempt, &first.choice);
        let Some((least, whole)) = findings.minimized.as_mut().zip(*whole) else {
            return Ok(scope.table.clone());
        };
        let (said, pieces) =
            (self.runs(scope).failure_of(&least.failing), scope.sets.pieces(&least.failing));
        // Mended, the culprit must load, or it might only lack a row of another table.
        let (row, cells) = (findings.culprits[0].row, findings.cells.clone());
        let neighbour = neighbour(&scope.table, row);
        let is_silent = said.headline().is_none();
        let control = |sets: &Sets, pieces: &[Pieces]| match cells.clone() {
            Some(Cells { row, donor, columns }) => {
                Some(sets.swapped(&sets.of(pieces), Swap { row, donor, columns }))
            }
            None => is_silent.then(|| sets.replaced(&sets.of(pieces), row, neighbour)),
        };
        let mut load_of = |pieces: &[Pieces], smaller: &Dataset, words: String| {
            let smaller = self
                .subject
                .scope(smaller.clone(), Label::Whole(format!("the smallest file {words}")));
            let load = self.loads(&smaller, pieces, whole)?;
            // A row that only lacks those of another table may fail in words of the same kind.
            let is_exact =
                self.engine.ledger.records.last().is_some_and(|it| it.failure.is_part_of(&said));
            let mended = control(&smaller.sets, pieces).filter(|_| is_exact && load == Load::Fails);
            let mended =
                mended.map(|it| self.run(&smaller.trial(Role::Premise, it))).transpose()?;
            let holds = is_exact && mended.is_none_or(|it| self.record(it).judged.is_pass());
            Ok(if holds { load } else { Load::FailsOtherwise })
        };
        let mut load = |smaller: &Dataset, words| load_of(&pieces, smaller, words);
        let mut tables = Tables { all: tables.all.clone(), split: Vec::new() };
        let others = without(&tables.open(), &[*table]);
        let all_but = |kept: &[usize]| without(&others, kept);
        let kept = needed(&all_but(emptied), usize::MAX, &mut |kept| {
            load(
                &tables.one(*table, &all_but(kept)),
                format!("with {} emptied", tables.listed(&all_but(kept))),
            )
        })?;
        // A neighbour in its place needs other rows than it does, unless it keeps a file's name.
        let keeps_its_keys = cells.is_some() || scope.table.about.sort == Sort::Files;
        for &other in kept.iter().filter(|_| keeps_its_keys || !is_silent) {
            let with = |rows: &[usize]| {
                let mut tables = tables.clone();
                tables.split.push((other, of_rows(rows)));
                tables
            };
            let rows = needed(
                &Vec::from_iter(1..=tables.all[other].rows()),
                wanted.max_bad(),
                &mut |rows| {
                    let words =
                        format!("with {} of {}", count(rows.len(), "row"), tables.listed(&[other]));
                    load(&with(rows).one(*table, &all_but(&kept)), words)
                },
            )?;
            tables = with(&rows);
        }
        let smallest = tables.one(*table, &all_but(&kept));
        // The rows of the others that have gone may be all that needed some of its own.
        let culprit = findings.culprits[0].pieces();
        let with = |rows: &[usize]| joined([of_rows(rows), vec![culprit.clone()]].concat());
        if !kept.is_empty() && !least.rows.is_empty() {
            least.rows = needed(&least.rows, usize::MAX, &mut |rows| {
                load_of(&with(rows), &smallest, format!("with {}", count(rows.len() + 1, "row")))
            })?;
            least.failing = scope.sets.of(&with(&least.rows));
        }
        let (pieces, mut bare) = (scope.sets.pieces(&least.failing), smallest.clone());
        bare.drops_empty_documents = true;
        let is_enough = bare.is_in_documents()
            && load_of(&pieces, &bare, "without the other documents".into())? == Load::Fails;
        Ok(if is_enough { bare } else { smallest })
    }
}

fn of_rows(rows: &[usize]) -> Vec<Pieces> {
    joined(rows.iter().map(|it| pieces_of(*it)).collect())
}

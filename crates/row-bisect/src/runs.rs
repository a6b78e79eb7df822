//! What the loader said about the fragments so far.

use std::collections::BTreeSet;

use firstbad_cli::Result;
use firstbad_probe::{Ledger, Record};
use firstbad_results::RunVerdict;
use firstbad_search::proof::{Banners, Failure, Likeness};
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Fragment, Probe, Question};

use crate::prober::Loader;

pub struct Runs<'a> {
    pub loader: &'a Loader<'a>,
    pub records: &'a [Record<Probe>],
    /// The places of those whose verdicts were taken back.
    pub withdrawn: &'a BTreeSet<usize>,
}

impl<'a> Runs<'a> {
    pub fn new(loader: &'a Loader, ledger: &'a Ledger<Loader>) -> Self {
        Self { loader, records: ledger.records(), withdrawn: ledger.withdrawn() }
    }

    /// The last run of these rows that ended with `verdict`.
    pub fn run_of(&self, fragment: &Fragment, verdict: RunVerdict) -> Option<&Record<Probe>> {
        let runs = || self.records.iter().rev().filter(|run| run.verdict == verdict);
        runs().find(|run| run.probe.fragment == *fragment).or_else(|| {
            let pieces = self.loader.sets.pieces(fragment);
            runs().find(|run| self.loader.sets.pieces(&run.probe.fragment) == pieces)
        })
    }

    pub fn error_of(&self, fragment: &Fragment) -> &str {
        self.run_of(fragment, RunVerdict::Bad).map_or("", |run| run.judged.output.trim_end())
    }

    /// Whether `part` failed as `whole` did.
    pub fn failed_alike(&self, part: &Fragment, whole: &Fragment) -> bool {
        let mut banners = Banners::default();
        let passes = self.records.iter().filter(|run| run.verdict == RunVerdict::Good);
        passes.for_each(|run| banners.add(&run.judged.account()));
        let failure = |it| Some(Failure::of(&self.run_of(it, RunVerdict::Bad)?.judged.account()));
        let both = failure(part).zip(failure(whole));
        both.is_none_or(|(part, whole)| part.likeness(&whole, &banners) == Likeness::Same)
    }

    /// The failure of each fragment in a few words that tell it from the other's.
    pub fn both_failures(&self, fragments: [&Fragment; 2]) -> Option<[String; 2]> {
        let [one, other] = fragments.map(|it| Some(&self.run_of(it, RunVerdict::Bad)?.judged));
        let runs = || self.records.iter().map(|run| &run.judged);
        Some([one?.failure_beside(other?, runs()), other?.failure_beside(one?, runs())])
    }

    pub fn answer(&self, question: Question) -> Result<bool> {
        match question {
            Question::HasBlankBefore(row) => {
                self.loader.table.checked(|it| it.has_blank_before(row))
            }
            Question::Quotes(failed, row) => self.quotes_row(&failed, row),
            Question::HasCell(row, values) => {
                let text = self.loader.table.checked(|table| table.text(piece_of(row)))?;
                let delimiter = char::from(self.loader.table.layout.dialect.delimiter);
                let mut cells = text.split(|c: char| c == delimiter || "\" {}[]".contains(c));
                Ok(cells
                    .any(|cell| values.iter().any(|value| value == cell.trim_start_matches(':'))))
            }
        }
    }

    fn quotes_row(&self, failed: &Fragment, row: usize) -> Result<bool> {
        let said = self.error_of(failed).lines().last().unwrap_or_default();
        let text = self.loader.table.checked(|table| table.text(piece_of(row)))?;
        let delimiter = char::from(self.loader.table.layout.dialect.delimiter);
        // Something short, such as a number, may be in the error by chance.
        let is_telling = |text: &str| text.len() >= 3 && text.contains(char::is_alphabetic);
        let is_quoted =
            |cell: &str| ['\'', '"'].iter().any(|q| said.contains(&format!("{q}{cell}{q}")));
        Ok(is_telling(&text) && text.contains(delimiter) && said.contains(&text)
            || text.split(delimiter).any(|cell| is_telling(cell) && is_quoted(cell)))
    }
}

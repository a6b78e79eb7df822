//! What the loader said about the fragments so far.

use firstbad_cli::Result;
use firstbad_probe::Record;
use firstbad_results::RunVerdict;
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Fragment, Probe, Question};

use crate::prober::Loader;

pub struct Runs<'a> {
    pub loader: &'a Loader<'a>,
    pub records: &'a [Record<Probe>],
}

impl Runs<'_> {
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

    pub fn answer(&self, question: Question) -> Result<bool> {
        match question {
            Question::HasBlankBefore(row) => {
                self.loader.table.checked(|it| it.has_blank_before(row))
            }
            Question::Quotes(failed, row) => self.quotes_row(&failed, row),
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

//! What the search asks about the file, and about the loader's output.

use std::sync::Arc;

use firstbad_engine::Engine;
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Fragment, Loader, Probe};
use firstbad_search::{Search, Watched};
use firstbad_verdict::{Result, RunVerdict};

use crate::pace::Pace;
use crate::runs::Runs;
use crate::scope::{Scope, Within};
use crate::subject::RowSubject;
use crate::{cells, clues, kinds};

pub struct Loading<'r, 'a> {
    pub subject: &'a RowSubject<'a>,
    pub scope: &'r Arc<Scope>,
    pub engine: &'r mut Engine<'a, RowSubject<'a>>,
    pub pace: Pace<'r>,
    /// The place of a run of the scope's whole, which the search has yet to hear of.
    pub whole: Option<usize>,
}

impl<'a> Loading<'_, 'a> {
    fn runs(&self) -> Runs<'_, 'a> {
        Runs { subject: self.subject, scope: self.scope, ledger: &self.engine.ledger }
    }
}

impl Loader for Loading<'_, '_> {
    fn run(&mut self, stage: &mut dyn Search<Probe = Probe>) -> Result<()> {
        if let Some(run) = self.whole.take().map(|place| &self.engine.ledger.records[place])
            && stage.matters(&run.probe.probe())
        {
            stage.record(&run.probe.probe(), run.observation());
        }
        self.engine.run(&mut Within(self.scope, &mut Watched(stage, &mut self.pace))).map(drop)
    }

    fn has_blank_before(&self, row: usize) -> Result<bool> {
        self.scope.table.has_blank_before(row)
    }

    fn quotes(&self, failed: &Fragment, row: usize) -> Result<bool> {
        let runs = self.runs();
        let printed = runs.run_of(failed, RunVerdict::Bad).map_or("", |run| &run.judged.printed);
        let said = printed.trim_end().lines().last().unwrap_or_default();
        let (text, cells) =
            (self.scope.table.text(piece_of(row))?, cells::values(&self.scope.table, row)?);
        // Something short, such as a number, may be in the error by chance.
        let is_telling = |text: &str| text.len() >= 3 && text.contains(char::is_alphabetic);
        let is_quoted =
            |cell: &str| ['\'', '"'].iter().any(|q| said.contains(&format!("{q}{cell}{q}")));
        Ok(is_telling(&text) && cells.len() > 1 && said.contains(&text)
            || cells.iter().any(|cell| is_telling(cell) && is_quoted(cell)))
    }

    fn values(&self, row: usize) -> Result<Vec<String>> {
        if row > self.scope.table.rows() {
            Ok(Vec::new())
        } else {
            cells::values(&self.scope.table, row)
        }
    }

    fn is_in_another_column(&self, row: usize, column: usize) -> Result<bool> {
        cells::is_in_another_column(&self.scope.table, row, column)
    }

    fn end_of_part(&self, row: usize) -> Option<usize> {
        self.scope.table.end_of_part(row)
    }

    fn open_rows(&self) -> &[usize] {
        &self.scope.table.about.open_rows
    }

    fn leads(&self, failed: &Fragment) -> Result<Vec<usize>> {
        clues::leads(self.scope, failed, &self.runs().failure_of(failed))
    }

    fn kind(&self, failed: &Fragment, rows: &[usize]) -> Result<String> {
        kinds::of(&self.runs(), failed, rows)
    }

    fn differences(&self, rows: [usize; 2], failed: Option<&Fragment>) -> Result<Vec<usize>> {
        let mut cells = cells::differing(&self.scope.table, rows)?;
        cells.retain(|cell| !self.scope.table.keys.contains(&cell.column));
        failed.inspect(|failed| cells::keep_named(&mut cells, &self.runs().failure_of(failed)));
        Ok(cells.iter().map(|cell| cell.id).collect())
    }
}

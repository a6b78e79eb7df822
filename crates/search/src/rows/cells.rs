//! The cells at fault in a row, found by putting those of a row that loads in the place of others.

use std::collections::HashMap;

use firstbad_results::RowRole;

use super::neighbours::first_row;
use super::pieces::{end_of, piece_of, rows_before};
use super::procedure::{Procedure, Step};
use super::script::Question;
use super::{Blame, Cells, Fragment, Swap};

/// More cells than these explain nothing.
const MOST_CELLS: usize = 8;

/// The kind of failure, or `None` for a pass.
type Outcome = Option<String>;

/// A culprit, and a row that loads in its place.
struct Pair {
    /// It fails, and lacks the donor.
    failing: Fragment,
    /// The culprit and the donor.
    rows: [usize; 2],
    /// The columns in which they differ.
    columns: Vec<usize>,
    /// By the columns that were the culprit's own.
    outcomes: HashMap<Vec<usize>, Outcome>,
}

impl Procedure<'_> {
    pub(super) async fn cells_at_fault(&mut self, culprit: &Blame) -> Step<Option<Cells>> {
        self.doubt = Some([culprit.row; 2]);
        let (row, last) = (culprit.row, rows_before(culprit.failing.run.end));
        let later = self.followers(last).into_iter().filter(|it| *it <= self.options.rows);
        let earlier = (first_row(culprit)..row).rev().take(2);
        let mut donors = Vec::from_iter(later.filter(|it| *it > last).chain(earlier));
        donors.sort_by_key(|donor| Some(*donor) != self.stand_in);

        let kind = self.script.kind(&culprit.failing, &[row]).await;
        for &donor in &donors {
            let Some(mut pair) = self.pair(culprit, donor, &kind).await? else { continue };
            let others = donors.iter().copied().find(|it| *it != donor);
            let columns = match self.named_cell(&mut pair, culprit, &kind).await? {
                Some(column) => vec![column],
                None => self.search_cells(&mut pair, kind, others).await?,
            };
            return Ok((!columns.is_empty()).then_some(Cells { columns, donor }));
        }
        Ok(None)
    }

    async fn pair(&mut self, culprit: &Blame, donor: usize, kind: &str) -> Step<Option<Pair>> {
        let rows = [culprit.row, donor];
        let columns = self.script.numbers(Question::Differences(rows)).await;
        if columns.is_empty() {
            return Ok(None);
        }
        // A donor that stayed in would clash with its own key.
        let failing = self.sets.without(&culprit.failing, donor);
        let mut pair = Pair { failing, rows, columns, outcomes: HashMap::new() };
        let is_last = rows_before(culprit.failing.run.end) == culprit.row;
        if self.stand_in == Some(donor) || donor + 1 == culprit.row && is_last {
            pair.outcomes.insert(Vec::new(), None);
        }
        let still_fails = donor > culprit.row
            || self.stand_in == Some(donor)
            || self.outcome(&pair.failing.clone(), &rows).await?.as_deref() == Some(kind);
        Ok((still_fails && self.keeping(&mut pair, &[]).await?.is_none()).then_some(pair))
    }

    async fn outcome(&mut self, fragment: &Fragment, rows: &[usize]) -> Step<Outcome> {
        let loads = self.loads(RowRole::Minimize, fragment).await?;
        Ok(if loads { None } else { Some(self.script.kind(fragment, rows).await) })
    }

    /// Loads the culprit with only these columns of its `own`, which ascend.
    async fn keeping(&mut self, pair: &mut Pair, own: &[usize]) -> Step<Outcome> {
        if let Some(known) = pair.outcomes.get(own) {
            return Ok(known.clone());
        }
        let ([row, donor], columns) = (pair.rows, apart_from(&pair.columns, own));
        let changed = self.sets.swapped(&pair.failing, Swap { row, donor, columns });
        let outcome = self.outcome(&changed, &[row]).await?;
        pair.outcomes.insert(own.to_vec(), outcome.clone());
        Ok(outcome)
    }

    /// The one cell that the loader names, if that proves to be all.
    async fn named_cell(
        &mut self,
        pair: &mut Pair,
        culprit: &Blame,
        kind: &str,
    ) -> Step<Option<usize>> {
        let question = Question::NamedCells(culprit.failing.clone(), pair.rows);
        let (true, &[named]) = (self.options.prove, &self.script.numbers(question).await[..])
        else {
            return Ok(None);
        };
        let is_all = self.keeping(pair, &apart_from(&pair.columns, &[named])).await?.is_none()
            && (self.options.trusts_named_cell
                || self.keeping(pair, &[named]).await?.as_deref() == Some(kind));
        Ok(is_all.then_some(named))
    }

    /// Finds cells that fail together, and goes on without them until the row loads. `control` is
    /// one more row that is likely to be sound.
    async fn search_cells(
        &mut self,
        pair: &mut Pair,
        kind: String,
        control: Option<usize>,
    ) -> Step<Vec<usize>> {
        let [row, _] = pair.rows;
        let alone = Fragment::only(piece_of(row)..end_of(row));
        if self.options.windows && self.outcome(&alone, &[row]).await?.as_ref() == Some(&kind) {
            pair.failing = alone;
        }
        let (mut open, mut outcome, mut causes) = (pair.columns.clone(), Some(kind), Vec::new());
        while let Some(kind) = outcome {
            let cause = self.least_cells(pair, open.clone(), &kind).await?;
            open = apart_from(&open, &cause);
            if cause.is_empty() || pair.columns.len() - open.len() > MOST_CELLS {
                return Ok(Vec::new());
            }
            causes.push((cause, kind));
            outcome = self.keeping(pair, &open).await?;
        }
        if let [(only, _)] = &causes[..] {
            return Ok(only.clone());
        }
        // Some may only clash with the donor's cells. Then another is all that needs replacing.
        for (cause, _) in &causes {
            if self.keeping(pair, &apart_from(&pair.columns, cause)).await?.is_none() {
                return Ok(cause.clone());
            }
        }
        let mut columns = Vec::new();
        for (cause, kind) in &causes {
            match control.filter(|_| *kind != causes[0].1) {
                Some(control) if self.is_tied(pair, control, cause, kind).await? => {}
                _ => columns.extend(cause),
            }
        }
        columns.sort_unstable();
        Ok(columns)
    }

    /// Some of `pool` that fail in this way, none of them spare. Nothing if they are too many.
    async fn least_cells(
        &mut self,
        pair: &mut Pair,
        mut pool: Vec<usize>,
        kind: &str,
    ) -> Step<Vec<usize>> {
        let mut needed = Vec::new();
        while !pool.is_empty() {
            let (mut good, mut bad) = (0, pool.len());
            while bad - good > 1 {
                let middle = good.midpoint(bad);
                let outcome = self.keeping(pair, &[&pool[..middle], &needed].concat()).await?;
                if outcome.as_deref() == Some(kind) { bad = middle } else { good = middle }
            }
            needed.insert(0, pool[good]);
            pool.truncate(good);
            if needed.len() > MOST_CELLS {
                return Ok(Vec::new());
            } else if !pool.is_empty()
                && self.keeping(pair, &needed).await?.as_deref() == Some(kind)
            {
                break;
            }
        }
        Ok(needed)
    }

    /// Whether these cells fail in the same way when they come from a sound row. A total does, once
    /// the cells that it sums are the donor's.
    async fn is_tied(
        &mut self,
        pair: &Pair,
        control: usize,
        cause: &[usize],
        kind: &str,
    ) -> Step<bool> {
        let [row, donor] = pair.rows;
        let differing = self.script.numbers(Question::Differences([control, donor])).await;
        let mut fragment = self.sets.without(&pair.failing, row);
        if !self.sets.pieces(&fragment).iter().any(|run| run.contains(&piece_of(control))) {
            let others = self.sets.with(fragment.fixed, fragment.run);
            fragment = Fragment::new(others, piece_of(control)..end_of(control));
        }
        let swap = Swap { row: control, donor, columns: apart_from(&differing, cause) };
        let changed = self.sets.swapped(&fragment, swap);
        Ok(!differing.is_empty()
            && self.outcome(&changed, &[control]).await?.as_deref() == Some(kind))
    }
}

/// Both ascend.
fn apart_from(columns: &[usize], others: &[usize]) -> Vec<usize> {
    columns.iter().copied().filter(|column| others.binary_search(column).is_err()).collect()
}

//! The cells at fault in a row, found by putting those of a row that loads in the place of others.

use std::collections::HashMap;

use firstbad_results::Role;

use super::fragment::Change;
use super::procedure::{Procedure, Step};
use super::{Blame, Cells, Fragment, Swap};
use crate::minimiser::Minimiser;

/// More cells than these explain nothing.
const MOST_CELLS: usize = 8;
/// So many are swapped one by one, where a row cannot do without some of its own.
const MOST_TRIED: usize = 20;

/// The kind of failure, or `None` for a pass.
type Kind = Option<String>;

/// A culprit, and a row that loads in its place.
struct Pair {
    /// It fails, and lacks the donor.
    failing: Fragment,
    /// The culprit and the donor.
    rows: [usize; 2],
    /// The columns in which they differ.
    columns: Vec<usize>,
    /// By the columns that were the culprit's own.
    kinds: HashMap<Vec<usize>, Kind>,
}

impl Procedure<'_> {
    pub(super) fn cells_at_fault(&mut self, culprit: &Blame) -> Step<Option<Cells>> {
        self.doubt = Some([culprit.row; 2]);
        let (row, mut failing) = (culprit.row, self.known(&culprit.failing));
        // Its copies would keep their cells.
        let in_its_place = self.with(&culprit.rest, row);
        if self.is_padded(&failing) && !self.loads(Role::Minimize, &in_its_place)? {
            failing = in_its_place;
        }
        let culprit = &Blame { failing, ..culprit.clone() };
        let last = self.rows_of(&culprit.failing).next_back().unwrap_or(row);
        let mut donors = self.followers(last, &self.whole());
        donors.truncate(if culprit.is_from_here_on { 0 } else { 2 });
        donors.extend(self.rows_of(&self.up_to(&culprit.rest, row)).rev().take(2));
        let other = self
            .stand_in
            .filter(|it| *it > last && !donors.contains(it) && !culprit.is_from_here_on);
        donors.extend(other);
        donors.sort_by_key(|donor| Some(*donor) != self.stand_in);

        let kind = self.loader.kind(&culprit.failing, &[row])?;
        for &donor in &donors {
            let Some(mut pair) = self.pair(culprit, donor, &kind)? else { continue };
            let others = donors.iter().copied().find(|it| *it != donor);
            let columns = match self.named_cell(&mut pair, culprit, &kind)? {
                Some(column) => vec![column],
                None => self.search_cells(&mut pair, kind, others)?,
            };
            return Ok((!columns.is_empty()).then_some(Cells { row, columns, donor }));
        }
        Ok(None)
    }

    /// `failing` as it loads once `row` has cells of the `donor`: all but its key, or else one.
    pub(super) fn mended(
        &mut self,
        row: usize,
        donor: usize,
        failing: &Fragment,
    ) -> Step<Option<Fragment>> {
        let others = apart_from(&self.loader.differences([row, donor], None)?, &[1]);
        let singles = others.iter().take(MOST_TRIED).map(|column| vec![*column]);
        for columns in [others.clone()].into_iter().chain(singles).filter(|it| !it.is_empty()) {
            let mended = self.sets.changed(failing, Change::Cells(Swap { row, donor, columns }));
            if self.passes(&mended)? {
                return Ok(Some(mended));
            }
        }
        Ok(None)
    }

    fn pair(&mut self, culprit: &Blame, donor: usize, kind: &str) -> Step<Option<Pair>> {
        let rows = [culprit.row, donor];
        let columns = self.loader.differences(rows, None)?;
        if columns.is_empty() {
            return Ok(None);
        }
        // A donor that stayed in would clash with its own key.
        let failing = self.without(&culprit.failing, donor);
        let mut pair = Pair { failing, rows, columns, kinds: HashMap::new() };
        let is_in = self.rows_of(&culprit.failing).any(|row| row == donor);
        let mut held = self.rows_of(&culprit.failing).rev();
        if self.stand_in == Some(donor) && !is_in || [held.next(), held.next()] == rows.map(Some) {
            pair.kinds.insert(Vec::new(), None);
        }
        if is_in && self.kind_of(&pair.failing.clone(), &rows)?.as_deref() != Some(kind) {
            // The culprit may fail only in its own place.
            (pair.failing, pair.kinds) = (culprit.failing.clone(), HashMap::new());
        }
        Ok(self.keeping(&mut pair, &[])?.is_none().then_some(pair))
    }

    fn kind_of(&mut self, fragment: &Fragment, rows: &[usize]) -> Step<Kind> {
        let loads = self.loads(Role::Minimize, fragment)?;
        Ok(if loads { None } else { Some(self.loader.kind(fragment, rows)?) })
    }

    /// Loads the culprit with only these columns of its `own`, which ascend.
    fn keeping(&mut self, pair: &mut Pair, own: &[usize]) -> Step<Kind> {
        if let Some(known) = pair.kinds.get(own) {
            return Ok(known.clone());
        }
        let ([row, donor], columns) = (pair.rows, apart_from(&pair.columns, own));
        let changed = self.sets.changed(&pair.failing, Change::Cells(Swap { row, donor, columns }));
        let seen = self.kind_of(&changed, &[row])?;
        pair.kinds.insert(own.to_vec(), seen.clone());
        Ok(seen)
    }

    /// The one cell that the loader names, if that proves to be all.
    fn named_cell(&mut self, pair: &mut Pair, culprit: &Blame, kind: &str) -> Step<Option<usize>> {
        let named = self.loader.differences(pair.rows, Some(&culprit.failing))?;
        let (true, &[named]) = (self.options.prove, &named[..]) else {
            return Ok(None);
        };
        let is_all = self.keeping(pair, &apart_from(&pair.columns, &[named]))?.is_none()
            && (self.options.trusts_named_cell
                || self.keeping(pair, &[named])?.as_deref() == Some(kind));
        Ok(is_all.then_some(named))
    }

    /// Finds cells that fail together, and goes on without them until the row loads. `control` is
    /// one more row that is likely to be sound.
    fn search_cells(
        &mut self,
        pair: &mut Pair,
        kind: String,
        control: Option<usize>,
    ) -> Step<Vec<usize>> {
        let [row, _] = pair.rows;
        let alone = Fragment::of_row(row);
        if self.options.windows && self.kind_of(&alone, &[row])?.as_ref() == Some(&kind) {
            pair.failing = alone;
        }
        let (mut open, mut seen, mut causes) = (pair.columns.clone(), Some(kind), Vec::new());
        while let Some(kind) = seen {
            let cause = self.least_cells(pair, &open, &kind)?;
            open = apart_from(&open, &cause);
            if cause.is_empty() || pair.columns.len() - open.len() > MOST_CELLS {
                return Ok(Vec::new());
            }
            causes.push((cause, kind));
            seen = self.keeping(pair, &open)?;
        }
        if let [(only, _)] = &causes[..] {
            return Ok(only.clone());
        }
        // Some may only clash with the donor's cells. Then another is all that needs replacing.
        for (cause, _) in &causes {
            if self.keeping(pair, &apart_from(&pair.columns, cause))?.is_none() {
                return Ok(cause.clone());
            }
        }
        let mut columns = Vec::new();
        for (cause, kind) in &causes {
            match control.filter(|_| *kind != causes[0].1) {
                Some(control) if self.is_tied(pair, control, cause, kind)? => {}
                _ => columns.extend(cause),
            }
        }
        columns.sort_unstable();
        Ok(columns)
    }

    /// Some of `pool` that fail in this way, none of them spare. Nothing if they are too many.
    fn least_cells(&mut self, pair: &mut Pair, pool: &[usize], kind: &str) -> Step<Vec<usize>> {
        let mut minimiser = Minimiser::new(pool.len());
        while minimiser.kept.len() <= MOST_CELLS {
            let places = (0..minimiser.next().unwrap_or(0)).chain(minimiser.kept.iter().copied());
            let own = Vec::from_iter(places.map(|place| pool[place]));
            let Some(prefix) = minimiser.next() else { return Ok(own) };
            minimiser.learn(prefix, self.keeping(pair, &own)?.as_deref() == Some(kind));
        }
        Ok(Vec::new())
    }

    /// Whether these cells fail in the same way when they come from a sound row. A total does, once
    /// the cells that it sums are the donor's.
    fn is_tied(&mut self, pair: &Pair, control: usize, cause: &[usize], kind: &str) -> Step<bool> {
        let [row, donor] = pair.rows;
        let differing = self.loader.differences([control, donor], None)?;
        let fragment = self.with(&self.without(&pair.failing, row), control);
        let swap = Swap { row: control, donor, columns: apart_from(&differing, cause) };
        let changed = self.sets.changed(&fragment, Change::Cells(swap));
        Ok(!differing.is_empty() && self.kind_of(&changed, &[control])?.as_deref() == Some(kind))
    }
}

/// Both ascend.
fn apart_from(columns: &[usize], others: &[usize]) -> Vec<usize> {
    columns.iter().copied().filter(|column| others.binary_search(column).is_err()).collect()
}

//! Where to ask before halving: at the rows that the loader points to, and a usual gap further on.

use super::Fragment;
use super::pieces::rows_before;
use super::procedure::{Procedure, Step};
use super::stages::{Halving, Plan};
use crate::{Search, Verdict, halvings};

/// So many more wrong leads than right ones, and the loader is seldom asked.
const MOST_MISSES: usize = 2;
/// Fewer gaps mislead too often, and a wasted step costs a file with a few bad rows most.
const FEWEST_GAPS: usize = 5;
/// How many of the last gaps between culprits set the length of a step.
const RECENT_GAPS: usize = 24;
/// With culprits at random, a step of ln 2 gaps fails half of the time, and so tells most.
const EVEN_STEP: f64 = std::f64::consts::LN_2;
/// A step whose failure will name the row may as well be sure to fail.
const SURE_STEP: f64 = 6.0;
/// The steps in turn. Few go on past the third, so the later ones can be long.
const GROWTH: [usize; 7] = [1, 1, 1, 2, 4, 16, 256];

impl Procedure<'_> {
    /// Tries the rows that the loader's complaint about `failed` points to.
    pub(super) fn follow_leads(&mut self, search: &mut Halving, failed: &Fragment) -> Step<()> {
        self.leads.rows.clear();
        // A loader that lists every error may do better on a shorter fragment.
        let is_trusted = self.leads.misses < self.leads.hits + MOST_MISSES
            || self.findings.culprits.len().is_power_of_two();
        if !self.options.prove || !is_trusted {
            return Ok(());
        }
        let mut rows = self.loader.leads(failed)?;
        rows.retain(|row| *row > rows_before(failed.run.start));
        self.leads.rows.clone_from(&rows);
        let Some(&likeliest) = rows.first() else { return Ok(()) };
        self.runs
            .all
            .iter_mut()
            .filter(|run| run.key == *failed)
            .for_each(|it| it.names_a_place = true);
        // A loader that counts from 0, or with the header, does so every time.
        rows.sort_by_key(|&row| row != likeliest.wrapping_add_signed(self.leads.shift));

        let earlier = std::mem::take(&mut search.verdicts);
        (search.plan, search.tree) = (Plan::Leads(rows), Some([search.good, search.bad]));
        self.drive(search)?;
        search.plan = Plan::Halves;
        search.verdicts.splice(..0, earlier);
        Ok(())
    }

    /// Notes whether the last leads held `row`.
    pub(super) fn score_leads(&mut self, row: usize) {
        let leads = &mut self.leads;
        match std::mem::take(&mut leads.rows) {
            rows if rows.contains(&row) => {
                (leads.hits, leads.shift) = (leads.hits + 1, row as isize - rows[0] as isize);
            }
            rows => leads.misses += usize::from(!rows.is_empty()),
        }
    }

    /// Goes ahead by the gaps so far, until a fragment fails.
    /// `must_fail` says that some row in doubt is known to.
    pub(super) fn step(&mut self, search: &mut Halving, must_fail: bool) -> Step<()> {
        let (found, left) = (self.findings.culprits.len(), search.left());
        if found < FEWEST_GAPS || search.seen(Verdict::Bad).next().is_some() || left < 2 {
            return Ok(());
        }
        let first = found.saturating_sub(RECENT_GAPS);
        let since = self.findings.culprits[..first].last().map_or(0, |blame| blame.row);
        let mean =
            (self.findings.culprits[found - 1].row.abs_diff(since)) as f64 / (found - first) as f64;
        // A few gaps say little, so all that is left counts as one more.
        let gap = mean.max(1.0) * (left as f64 / mean.max(1.0)).powf(1.0 / (found + 1) as f64);
        let is_told = !must_fail && 2 * self.leads.hits > found;
        let step = (gap * if is_told { SURE_STEP } else { EVEN_STEP }).ceil() as usize;

        let more = ((left as f64 / gap) as usize).min(self.most.saturating_sub(found + 1));
        self.probes_later = more * if is_told { 3 } else { halvings(step) + 2 };
        let rows = GROWTH.iter().scan(search.good, |row, times| {
            // Past the middle of what must fail, halving is better.
            let limit = if must_fail { row.midpoint(search.bad) } else { search.bad - 1 };
            *row += times * step;
            (*row <= limit).then_some(*row)
        });
        (search.plan, search.tree) = (Plan::Steps(rows.collect()), None);
        self.drive(search)?;
        search.plan = Plan::Halves;
        Ok(())
    }
}

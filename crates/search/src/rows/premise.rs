//! What bisection takes for granted, and the checks of it.

use firstbad_results::Role;

use super::procedure::{Procedure, Step};
use super::stages::Halving;
use super::{Fragment, Options, Stop};
use crate::Verdict;

const MOST_SINGLE_ROWS: usize = 3;

impl Procedure<'_> {
    /// Bisection takes it that the file fails, that its rows can load, and that the loader forgets
    /// earlier runs. Each is checked only if the probes have not shown it.
    pub(super) fn check_premise(&mut self, search: &Halving, whole: &Fragment) -> Step<()> {
        let passes: Vec<_> = search.seen(Verdict::Good).collect();
        let is_one_sided = passes.is_empty() || search.seen(Verdict::Bad).next().is_none();
        if !self.options.prove && is_one_sided && self.loads(Role::Premise, whole)? {
            return Err(Stop::NoBadRow(whole.clone()).into());
        }
        match passes[..] {
            [] => self.try_single_rows(whole),
            [only] => self.repeat(Role::Premise, only, true),
            _ => Ok(()),
        }
    }

    /// No prefix has loaded. Stops the search unless some row does by itself.
    pub(super) fn try_single_rows(&mut self, whole: &Fragment) -> Step<()> {
        let Options { rows, prove, has_frame, .. } = self.options;
        self.findings.no_prefix_loaded = rows > 0;
        let mut singles: Vec<_> = middle_rows(rows).into_iter().map(Fragment::of_row).collect();
        if singles.is_empty() && rows > 0 && (has_frame || prove) {
            // Unless something loads, the fault is as likely to be in what every fragment holds.
            singles.extend((rows == 2).then(|| Fragment::of_row(2)));
            singles.push(Fragment::only(0..0));
        }
        for alone in &singles {
            if self.loads(Role::Premise, alone)? {
                return self.repeat(Role::Premise, alone, true);
            }
        }
        if singles.is_empty() && rows > 0 {
            return Ok(());
        } else if prove && self.runs.failure(whole).is_none() {
            return Err(Stop::Undecided(whole.clone()).into());
        }
        // Only the file's own error can show that the loader has broken down, or has been mended.
        let (last, at_first) = (singles.last().unwrap_or(whole), self.runs.failure(whole).cloned());
        if self.runs.differs(last, whole) && !self.options.has_pattern {
            self.again(whole)?;
        }
        let both = self.runs.failure(whole).zip(at_first);
        let has_changed =
            both.is_some_and(|(now, then)| !now.is_of_the_kind(&then, &self.runs.passes));
        Err(if has_changed { Stop::Changed } else { Stop::NotARow }(whole.clone()).into())
    }
}

/// Rows to try alone. They lie apart, since bad rows come in runs. The last may be a total.
fn middle_rows(rows: usize) -> Vec<usize> {
    let mut chosen = Vec::new();
    for row in [rows.div_ceil(2), rows * 2 / 3, rows / 3, 2, 3, 4] {
        if (2..rows).contains(&row) && !chosen.contains(&row) && chosen.len() < MOST_SINGLE_ROWS {
            chosen.push(row);
        }
    }
    chosen
}

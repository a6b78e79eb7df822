//! Results that contradict themselves, as one that was edited or made by another program may.

use firstbad_results::{
    BisectResult, BisectStatus, RowResult, RowStatus, SetResult, VerifyResult, VerifyStatus,
};

pub trait Consistency {
    /// Each way in which a result could contradict itself, and whether it does.
    fn faults(&self) -> Vec<(bool, &'static str)>;

    fn contradiction(&self) -> Option<&'static str> {
        self.faults().into_iter().find_map(|(is_so, fault)| is_so.then_some(fault))
    }
}

/// A result need not list its probes.
fn miscounts<T>(listed: &[T], count: usize) -> bool {
    !listed.is_empty() && listed.len() != count
}

impl Consistency for RowResult {
    fn faults(&self) -> Vec<(bool, &'static str)> {
        use RowStatus::{Found, NoBadRow, NotARow, Unstable};
        let all = self.bad_rows.as_deref().unwrap_or_default();
        let culprits = self.culprits.iter().map(|culprit| &culprit.row);
        // A blank line at the end counts as the row after the last.
        let is_outside = |row: &usize| *row == 0 || row - 1 > self.rows;
        let has_text = self.text.as_deref().is_some_and(|text| !text.trim().is_empty());
        let is_blamed = self.bad_row.is_some();
        let is_earlier = |row: &usize| *row > 0 && Some(*row) < self.bad_row;
        vec![
            (
                self.bad_row.iter().chain(all).chain(culprits).any(is_outside)
                    || has_text && self.bad_row > Some(self.rows),
                "a bad row is not among its `rows`",
            ),
            (self.status == Some(Found) && !is_blamed, "it is `found`, with no `bad_row`"),
            (
                is_blamed && matches!(self.status, Some(NoBadRow | NotARow | Unstable)),
                "it has a `bad_row`, and a `status` that blames none",
            ),
            (
                !all.is_empty() && all.first() != self.bad_row.as_ref(),
                "`bad_row` is not the first of `bad_rows`",
            ),
            (
                is_blamed && !self.together_with.iter().flatten().all(is_earlier),
                "`together_with` holds a row that is not before `bad_row`",
            ),
            (is_blamed && self.probe_count == 0, "it blames a row without a probe"),
            (miscounts(&self.runs, self.probe_count), "`probe_count` is not the number of `runs`"),
        ]
    }
}

impl Consistency for BisectResult {
    fn faults(&self) -> Vec<(bool, &'static str)> {
        let [before, after] = self.sides();
        let is_found = self.status == Some(BisectStatus::Found);
        let is_blamed = after.is_some() && (is_found || self.status.is_none());
        vec![
            (is_found && after.is_none(), "it is `found`, and names no build"),
            (is_blamed && before == after, "one build is on both sides of the boundary"),
            (
                is_found && self.candidates.iter().any(|name| Some(name.as_str()) != after),
                "it is `found`, with other `candidates`",
            ),
            (
                self.status == Some(BisectStatus::NoBoundary) && after.is_some(),
                "it is `no_boundary`, and names one",
            ),
            (
                self.revisions.is_some_and(|builds| builds < self.candidates.len()),
                "it has more `candidates` than `revisions`",
            ),
            (
                self.confidence.is_some_and(|chance| !(0.0..=1.0 + 1e-6).contains(&chance)),
                "`confidence` is no probability",
            ),
            (is_blamed && self.probe_count == 0, "it blames a build without a probe"),
            (
                miscounts(&self.probes, self.probe_count),
                "`probe_count` is not the number of `probes`",
            ),
        ]
    }
}

impl Consistency for SetResult {
    fn faults(&self) -> Vec<(bool, &'static str)> {
        use BisectStatus::{Found, NoBoundary, Range, Unstable};
        let is_blamed = !self.culprits.is_empty();
        let without = self.culprits.iter().map(|culprit| culprit.run_without);
        let mut numbers = without.chain([self.culprits_run, self.rest_run]).flatten();
        vec![
            (self.status == Some(Found) && !is_blamed, "it is `found`, with no `culprits`"),
            (self.status == Some(Range), "it is a `range`, which no search of a set gives"),
            (
                is_blamed && matches!(self.status, Some(NoBoundary | Unstable)),
                "it has `culprits`, and a `status` that blames none",
            ),
            (self.culprits.len() > self.items, "it has more `culprits` than `items`"),
            (is_blamed && self.probe_count == 0, "it has `culprits` without a probe"),
            (miscounts(&self.runs, self.probe_count), "`probe_count` is not the number of `runs`"),
            (
                numbers.any(|number| !(1..=self.probe_count).contains(&number)),
                "`culprits_run`, `rest_run` or a `run_without` is not the number of a run",
            ),
        ]
    }
}

impl Consistency for VerifyResult {
    fn faults(&self) -> Vec<(bool, &'static str)> {
        let is_sound = self.boundary_bad && self.prev_good && self.monotone;
        vec![
            (
                self.monotone && !self.contradictions.is_empty(),
                "it is `monotone`, with `contradictions`",
            ),
            (
                self.status == Some(VerifyStatus::Holds) && !is_sound,
                "it `holds`, but `boundary_bad`, `prev_good` or `monotone` is false",
            ),
            (
                self.contradictions.len() + self.unknown_builds.len() > self.checked,
                "it names more builds than were `checked`",
            ),
        ]
    }
}

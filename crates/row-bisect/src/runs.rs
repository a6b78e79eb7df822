//! What the loader said about the fragments so far.

use std::collections::BTreeSet;

use firstbad_probe::{Ledger, Record};
use firstbad_results::RunVerdict;
use firstbad_search::proof::{Banners, Failure, Likeness};
use firstbad_search::rows::{Fragment, Probe};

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
            let contents = |it| (self.loader.sets.pieces(it), self.loader.sets.swap(it));
            let wanted = contents(fragment);
            runs().find(|run| contents(&run.probe.fragment) == wanted)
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
}

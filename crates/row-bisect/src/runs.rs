//! What the loader said about the fragments of one scope so far.

use std::sync::Arc;

use firstbad_engine::{Ledger, Record};
use firstbad_search::failure::{Failure, Likeness};
use firstbad_search::rows::Fragment;
use firstbad_verdict::RunVerdict;

use crate::scope::{Scope, Trial};
use crate::subject::RowSubject;

pub struct Runs<'r, 'a> {
    pub subject: &'a RowSubject<'a>,
    pub scope: &'r Arc<Scope>,
    pub ledger: &'r Ledger<'a, RowSubject<'a>>,
}

impl Runs<'_, '_> {
    pub fn is_own(&self, run: &Record<Trial>) -> bool {
        Arc::ptr_eq(&run.probe.scope, self.scope)
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Record<Trial>> + Clone {
        self.ledger.records.iter().filter(|run| self.is_own(run))
    }

    /// The last run of these rows that ended with `verdict`.
    pub fn run_of(&self, fragment: &Fragment, verdict: RunVerdict) -> Option<&Record<Trial>> {
        let runs = || self.all().rev().filter(|run| run.verdict == verdict);
        runs().find(|run| run.probe.fragment == *fragment).or_else(|| {
            let contents = |it| self.scope.sets.summary(it);
            let wanted = contents(fragment);
            runs().find(|run| contents(&run.probe.fragment) == wanted)
        })
    }

    /// The place of that run among all of them.
    pub fn place_of(&self, fragment: &Fragment, verdict: RunVerdict) -> Option<usize> {
        let run = self.run_of(fragment, verdict)?;
        self.ledger.records.iter().rposition(|it| std::ptr::eq(it, run))
    }

    pub fn error_of(&self, fragment: &Fragment) -> &str {
        self.run_of(fragment, RunVerdict::Bad).map_or("", |run| run.judged.output.trim_end())
    }

    pub fn failure_of(&self, fragment: &Fragment) -> Arc<Failure> {
        self.run_of(fragment, RunVerdict::Bad).map(|run| run.failure.clone()).unwrap_or_default()
    }

    /// Whether `part` failed as `whole` did.
    pub fn failed_alike(&self, part: &Fragment, whole: &Fragment) -> bool {
        let [part, whole] = [part, whole].map(|it| self.run_of(it, RunVerdict::Bad));
        let likeness =
            part.zip(whole).map(|it| it.0.failure.likeness(&it.1.failure, &self.ledger.passes()));
        likeness.is_none_or(|it| it == Likeness::Same)
    }
}

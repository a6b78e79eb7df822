//! A search of a set goes on where an unfinished one stopped, if that is remembered.

use firstbad_search::sets::Options;
use firstbad_verdict::Result;

use crate::{Engine, Finish, Judge, Record, Subject};

impl<S: Subject> Engine<'_, S> {
    /// Runs `search` in the way that suits `judge`, with the `confirm` and the spare time of `way`. If
    /// what was remembered leads to nothing that `is_answer`, it runs again without that.
    pub fn resume<T>(
        &mut self,
        (judge, way): (&Judge, Options),
        mut search: impl FnMut(&mut Self, Options) -> (T, Result<Finish>),
        is_answer: impl Fn(&T) -> bool,
    ) -> (T, Result<Finish>) {
        let (jobs, prove) = (self.workspace.options.jobs(), judge.options.proves());
        let compares_failures = prove && judge.options.takes_any_failure();
        self.ledger.compares_failures = compares_failures;
        loop {
            let is_anew = self.ledger.records.iter().any(Record::is_of_another_tree);
            let doubts_the_past = !is_anew && self.ledger.resume();
            let way = Options { jobs, compares_failures, prove, doubts_the_past, ..way };
            let (found, finish) = search(self, way);
            if !matches!(finish, Ok(Finish::Done)) {
                return (found, finish);
            }
            self.ledger.end_resumed();
            if !doubts_the_past || self.ledger.reused() == 0 || is_answer(&found) {
                return (found, finish);
            }
            let events = &self.workspace.events;
            events.note("What was remembered no longer holds, so the search starts over.");
            if let Err(error) = self.ledger.start_over() {
                return (found, Err(error));
            }
        }
    }
}

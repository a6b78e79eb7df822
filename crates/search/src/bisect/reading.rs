//! What each run says of the change that is looked for.

use std::collections::HashMap;

use super::probe::Probe;
use crate::Verdict;
use crate::proof::{Evidence, Runs, State};

#[derive(Clone)]
pub(super) struct Reading<'a> {
    runs: &'a Runs<Probe>,
    pub states: HashMap<Probe, State>,
    /// The probe whose failure is the one in question, if failures are compared.
    pub sought: Option<Probe>,
}

impl<'a> Reading<'a> {
    pub fn new(runs: &'a Runs<Probe>, sought: Option<Probe>, find_fix: bool) -> Self {
        let mut reading = Self { runs, states: HashMap::new(), sought };
        let [passes, fails] =
            if find_fix { [State::New, State::Old] } else { [State::Old, State::New] };
        for probe in runs.all.iter().map(|run| &run.key) {
            let is_other = reading.sought.as_ref().is_some_and(|it| runs.differs(probe, it));
            let state = match runs.verdict(probe) {
                Some(Verdict::Good) => passes,
                // Some runners fail where there is no such test, and others pass.
                Some(Verdict::Bad) if is_other && !find_fix && reading.ran_no_test(probe) => passes,
                Some(Verdict::Bad) if is_other => State::Other,
                Some(Verdict::Bad) => fails,
                _ => State::Unknown,
            };
            reading.states.insert(probe.clone(), state);
        }
        reading
    }

    pub fn is(&self, probe: &Probe, state: State) -> bool {
        self.states.get(probe) == Some(&state)
    }

    pub fn ran_no_test(&self, probe: &Probe) -> bool {
        let last = self.runs.of(probe).rfind(|run| run.verdict != Verdict::Unknown);
        last.is_some_and(|run| run.ran_no_test)
    }

    /// Whether their runners counted more tests at `probe` than at `other`.
    pub fn ran_more_tests(&self, probe: &Probe, other: &Probe) -> bool {
        let tally = |probe| self.runs.of(probe).map(|run| run.tally).max().unwrap_or(0);
        (1..tally(probe)).contains(&tally(other))
    }

    /// Whether it fails with other values than the failure in question.
    pub fn has_other_values(&self, probe: &Probe) -> bool {
        let sought = self.sought.as_ref().and_then(|it| self.runs.failure(it));
        let both = self.runs.failure(probe).zip(sought);
        both.is_some_and(|(own, sought)| !own.has_the_values_of(sought, &self.runs.passes))
    }

    /// Whether values may tell one bug from another. Those that differ in each of three runs do not.
    pub fn has_lasting_values(&self) -> bool {
        let is_alike = |probe: &Probe| self.is(probe, State::New) || self.is(probe, State::Old);
        let runs =
            self.runs.all.iter().filter(|run| run.verdict == Verdict::Bad && is_alike(&run.key));
        let runs = Vec::from_iter(runs.filter_map(|run| Some((&run.key, run.failure.as_ref()?))));
        let agrees = |at: usize| {
            let (probe, own) = runs[at];
            let mut others = runs[..at].iter().filter(|(other, _)| other.build != probe.build);
            others.any(|(_, other)| own.has_the_values_of(other, &self.runs.passes))
        };
        runs.len() < 3 || (0..runs.len()).any(agrees)
    }
}

impl Evidence for Reading<'_> {
    type Probe = Probe;

    fn runs(&self) -> &Runs<Probe> {
        self.runs
    }

    fn state(&self, probe: &Probe) -> Option<State> {
        self.states.get(probe).copied()
    }
}

//! The procedure for rows, as a [`Search`].

use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use super::procedure::Procedure;
use super::script::{Answer, Question, Request, Script, Stage};
use super::{Findings, Options, Probe, Sets, Stop};
use crate::proof::Account;
use crate::{Observation, Search};

/// Finds the rows that break a loader.
///
/// It reads no file. Where it wants no probe and has a [`question`](Self::question), give it the
/// [`answer`](Self::answer) and go on.
pub struct RowSearch<'a> {
    script: Rc<Script>,
    proves: bool,
    procedure: Pin<Box<dyn Future<Output = ()> + 'a>>,
}

impl<'a> RowSearch<'a> {
    /// A search that has asked nothing. It keeps the sets of its fragments in `sets`.
    pub fn new(sets: &'a Sets, options: Options) -> Self {
        let script = Rc::new(Script::default());
        script.findings.borrow_mut().stop = Some(Stop::Unfinished);
        let procedure = Box::pin(Procedure::new(Rc::clone(&script), sets, options).run());
        let mut search = Self { script, proves: options.prove, procedure };
        search.resume();
        search
    }

    /// What the search waits to be told.
    pub fn question(&self) -> Option<Question> {
        let Request::Answer(question) = &*self.script.request.borrow() else { return None };
        Some(question.clone())
    }

    /// Answers the question, if there is one.
    pub fn answer(&mut self, answer: impl Into<Answer>) {
        if self.question().is_some() {
            self.script.answer.set(answer.into());
            self.resume();
        }
    }

    /// What is known, whether the search is over or not.
    pub fn into_findings(self) -> Findings {
        self.script.findings.take()
    }

    fn stage(&self) -> Option<Stage> {
        let Request::Probes(stage) = &*self.script.request.borrow() else { return None };
        Some(Rc::clone(stage))
    }

    fn resume(&mut self) {
        // A procedure that is over leaves no request, and so is never resumed.
        let _ = self.procedure.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    }
}

impl Search for RowSearch<'_> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        self.stage().map_or_else(Vec::new, |stage| stage.borrow_mut().next(running, free))
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        self.hear(probe, observation, &Account::default());
    }

    fn hear(&mut self, probe: &Probe, mut observation: Observation, account: &Account) {
        if self.proves {
            let (Script { runs, is_outdated, .. }, is_late) = (&*self.script, !self.matters(probe));
            if runs.borrow_mut().hear(probe.fragment.clone(), observation.verdict, account, is_late)
            {
                is_outdated.set(true);
            }
            let heard = runs.borrow().all.last().map(|run| self.script.verdict_of(run));
            observation.verdict = heard.unwrap_or(observation.verdict);
        }
        self.stage().inspect(|stage| stage.borrow_mut().record(probe, observation));
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.script.runs.borrow_mut().take_withdrawn()
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.stage().is_some_and(|stage| stage.borrow().matters(probe))
    }

    fn advance(&mut self) -> bool {
        if self.stage().is_some() {
            self.resume();
        }
        self.stage().is_some()
    }

    fn left(&self) -> usize {
        self.stage().map_or(0, |stage| stage.borrow().left())
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.stage().and_then(|stage| stage.borrow().span())
    }

    fn probes_to_go(&self) -> usize {
        let now = self.stage().map_or(0, |stage| stage.borrow().probes_to_go());
        now + self.script.probes_later.get()
    }
}

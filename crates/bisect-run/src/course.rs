//! The three ways that a search runs: plain, under noise, and by hand. Each has its own memory.

use firstbad_cli::text::count;
use firstbad_cli::{Error, Result};
use firstbad_harness::{Harness, Testbed};
use firstbad_history::git::Log;
use firstbad_probe::{Engine, Finish, Judged, Memory};
use firstbad_search::Search;
use firstbad_search::bisect::Finding;
use firstbad_search::noise::Model;
use firstbad_search::prior::{Guided, Prior};
use firstbad_words::{Reasons, Stop};

use crate::guide::{self, Guess};
use crate::hand::{self, Person};
use crate::result::Conclusion;
use crate::{Options, noisy, plain};

/// Fewer runs than this say less of a noisy test than its files and words do.
const FEWEST_RECALLED: usize = 10;

pub struct Course<'r, 'a> {
    pub testbed: &'a Testbed,
    pub harness: &'a Harness<'a>,
    pub options: &'a Options,
    pub engine: &'r mut Engine<'a, Harness<'a>>,
}

/// How it ended.
pub struct Ending {
    pub conclusion: Conclusion,
    pub stop: Option<Stop>,
    pub abort: Option<Error>,
    pub guess: Option<Guess>,
}

impl<'a> Course<'_, 'a> {
    pub fn plain(&mut self) -> Ending {
        let mut search = plain::start(self.testbed, self.options);
        for (build, judged) in &self.recall() {
            let mut account = judged.account();
            account.name = self.testbed.history.name(*build);
            search.recall(*build, judged.verdict, &account);
        }
        let (finish, guess) = self.drive(&mut search, self.options.has_prior());
        let proven = search.proven();
        if let Some(build) = proven.refuted_at {
            self.testbed.events.note(format!(
                "The verdict on {} has changed since an earlier search, so that one is forgotten.",
                self.testbed.history.short_name(build)
            ));
        }
        let is_unstable = matches!(proven.finding, Finding::Unstable(_));
        if is_unstable || proven.refuted_at.is_some() {
            self.engine.0.forget(!is_unstable);
        }
        self.end(finish.map(Some), guess, |it| plain::conclude(self.testbed, proven, it))
    }

    pub fn noisy(&mut self, model: Model) -> Ending {
        let (history, options) = (&self.testbed.history, self.options);
        let start = || noisy::start(history, model, options.confidence());
        let (mut search, recalled) = (start(), self.recall());
        let is_steered = recalled.len() >= FEWEST_RECALLED;
        if is_steered {
            // As a prior, old runs order the new ones and are no part of the confidence.
            let mut earlier = start();
            for (build, judged) in recalled.iter().rev().take(noisy::MOST_PROBES).rev() {
                earlier.record(build, judged.observation());
            }
            search.follow(Prior::new(&history.graph, &earlier.outcome().posterior));
        }
        let (finish, guess) = self.drive(&mut search, options.has_prior() && !is_steered);
        self.end(finish.map(Some), guess, |it| noisy::conclude(history, &search, options, it))
    }

    pub fn by_hand(&mut self, person: &mut dyn Person) -> Ending {
        let (testbed, options) = (self.testbed, self.options);
        let journal = self.memory().and_then(|memory| self.engine.0.resume(memory));
        let afresh = || plain::start(testbed, options);
        let mut search = afresh();
        let ground = (testbed, self.harness);
        let finish = hand::drive(ground, &mut self.engine.0, (&mut search, afresh), person);
        let is_answered = matches!(finish, Ok(Some(Finish::Done)));
        // If it stays, the next search only gives the same answer, and `--fresh` is the remedy.
        journal.filter(|_| is_answered).into_iter().for_each(|it| drop(std::fs::remove_file(it)));
        self.end(finish, None, |it| plain::conclude(testbed, search.proven(), it))
    }

    fn memory(&self) -> Option<&'a Memory> {
        self.options.memory.as_ref().filter(|_| self.options.testbed.probes.journal.is_none())
    }

    fn recall(&mut self) -> Vec<(usize, Judged)> {
        let (Some(memory), Ok(judge)) = (self.memory(), self.harness.identity_for_memory()) else {
            return Vec::new();
        };
        let recalled = self.engine.0.recall(memory, judge);
        if !recalled.is_empty() {
            let runs = count(recalled.len(), "run");
            self.testbed.events.note(format!(
                "Going by {runs} of earlier searches. The answer will rest on new runs alone."
            ));
        }
        recalled
    }

    fn drive(
        &mut self,
        search: &mut impl Guided,
        has_prior: bool,
    ) -> (Result<Finish>, Option<Guess>) {
        let log = has_prior.then(|| Log::new(&self.testbed.history)).flatten();
        let (ledger, workers) = &mut *self.engine;
        guide::drive((self.testbed, self.harness, log.as_ref()), (ledger, workers), search)
    }

    /// `finish` has no value if a person stopped the search.
    fn end(
        &self,
        finish: Result<Option<Finish>>,
        guess: Option<Guess>,
        conclude: impl FnOnce(&Reasons) -> Conclusion,
    ) -> Ending {
        let history = &self.testbed.history;
        let stop = match finish {
            Ok(Some(Finish::OutOfProbes)) => Some(Stop::MaxProbes(self.engine.0.max_probes)),
            Ok(None) => Some(Stop::ByHand),
            _ => None,
        };
        let conclusion = conclude(&Reasons {
            graph: &history.graph,
            name: &|build| history.short_name(build),
            direction: history.direction,
            first_parent: history.git().is_some_and(|git| git.first_parent),
            is_cut_off: &|build| history.is_cut_off(build),
            stop,
        });
        Ending { conclusion, stop, abort: finish.err(), guess }
    }
}

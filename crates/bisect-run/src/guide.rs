//! Makes a prior of what the first probes read and print, and hands it to the search.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use firstbad_cli::{Result, signals};
use firstbad_harness::{Harness, Testbed};
use firstbad_history::git::Log;
use firstbad_probe::{Finish, Ledger, Workers};
use firstbad_results::{PriorBasis, PriorInfo};
use firstbad_search::prior::{Focus, Guided, Prior, Words};
use firstbad_search::proof::Account;
use firstbad_search::{Observation, Search, Stretch, Verdict};
use firstbad_words::prior::line;

use crate::reader::Reader;

/// The search waits for its prior as long as its longest probe took, or this long.
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
/// About what it takes to rank one commit and to rehearse the search for it.
const WEIGHING_A_COMMIT: Duration = Duration::from_micros(25);
/// The weighing may overrun by this much, so that a busy machine does not lose a small prior.
const GRACE: Duration = Duration::from_millis(200);
/// A prior may cost three probes, which a look-back that leaves so few commits cannot spare.
const FEW_COMMITS: usize = 16;

/// A prior, and what a result says of it.
pub type Guess = (Prior, PriorInfo);

/// What the probes have shown so far.
#[derive(Default)]
struct Clues {
    read: BTreeSet<String>,
    /// The builds whose reads are in that, and which gave a verdict.
    watched: Vec<usize>,
    /// The output of a failure, and whether it is an end's.
    failure: Option<(Words, bool)>,
    longest_probe: Duration,
    /// Whether the search has yet to get a prior from these.
    are_new: bool,
}

/// A search, with the prior following the clues.
struct Guide<'a, S> {
    search: &'a mut S,
    testbed: &'a Testbed,
    harness: &'a Harness<'a>,
    log: &'a Log<'a>,
    reader: Reader<'a>,
    test_words: Words,
    clues: Clues,
    /// Whether the reader has yet to hear of some of the files that were read.
    has_new_files: bool,
    /// Zero until the first weighing.
    waited: Duration,
    guess: Option<Guess>,
    /// What a look-back has left to search, once it has found a good commit.
    stretch: Option<Stretch>,
}

/// Drives `search` as `workers` do, with a prior if there is a `log` to make one of.
pub fn drive<'a, S: Guided>(
    (testbed, harness, log): (&Testbed, &Harness, Option<&Log>),
    (ledger, workers): (&mut Ledger<'a, Harness<'a>>, &mut Workers<'a, Harness<'a>>),
    search: &mut S,
) -> (Result<Finish>, Option<Guess>) {
    std::thread::scope(|scope| {
        let Some((log, reader)) = log.and_then(|log| Some((log, Reader::new(log, scope)?))) else {
            return (workers.drive(ledger, search), None);
        };
        let mut guide = Guide {
            search,
            testbed,
            harness,
            log,
            reader,
            test_words: harness.rig.test_words(),
            clues: Clues::default(),
            has_new_files: false,
            waited: Duration::ZERO,
            guess: None,
            stretch: None,
        };
        let finish = workers.drive(ledger, &mut guide);
        // The journal may have answered all, and the result is to be the same.
        if finish.is_ok() && guide.waited.is_zero() {
            guide.weigh();
        }
        (finish, guide.guess)
    })
}

impl<S: Guided> Guide<'_, S> {
    /// How many commits there are to weigh; `None` if a look-back has yet to say, or leaves few.
    fn commits(&self) -> Option<usize> {
        let graph = &self.testbed.history.graph;
        let left = self.stretch.as_ref().map(|stretch| stretch.graph().candidates().len());
        if graph.looks_back() {
            left.filter(|&left| left > FEW_COMMITS)
        } else {
            Some(graph.candidates().len())
        }
    }

    fn start_reading(&mut self) {
        if self.commits().is_none() {
            return;
        }
        self.reader.start_list();
        if std::mem::take(&mut self.has_new_files) {
            self.reader.start_diffs(&self.clues.read);
        }
    }

    /// Gives the search the best prior that can be had in time. False if it keeps the one it has.
    fn weigh(&mut self) -> bool {
        let Some(commits) = self.commits() else { return false };
        if self.clues.watched.is_empty() || !std::mem::take(&mut self.clues.are_new) {
            return false;
        }
        // Once the culprit is known, a new prior would be reported and not used.
        if self.search.left() <= usize::from(!self.waited.is_zero()) {
            return false;
        }
        let (start, events) = (Instant::now(), &self.testbed.events);
        let patience = self.clues.longest_probe.max(LEAST_PATIENCE).saturating_sub(self.waited);
        let weighing = WEIGHING_A_COMMIT * commits as u32;
        if weighing > patience + GRACE / 2 {
            self.log.halt();
            return false;
        }
        self.start_reading();
        let is_listed = self.reader.finish(patience.saturating_sub(weighing), events);
        let limit = patience.max(start.elapsed() + weighing) + GRACE;
        let goes_on = || start.elapsed() < limit && signals::received().is_none();
        let guess = (is_listed && goes_on()).then(|| self.guess(goes_on)).flatten();
        self.waited += start.elapsed();

        let Some((prior, info)) = guess else { return false };
        if self.guess.as_ref().is_none_or(|(_, old)| line(old) != line(&info)) {
            events.note(line(&info));
        }
        self.search.follow(prior.clone());
        self.guess = Some((prior, info));
        true
    }

    fn guess(&self, goes_on: impl Fn() -> bool) -> Option<Guess> {
        let (graph, changes) = (&self.testbed.history.graph, self.log.changes());
        let mut query = self.test_words.clone();
        self.clues.failure.iter().for_each(|(words, _)| query.join(words));
        let focus = changes.focus(&self.clues.read);
        let ranking = Some(changes.rank(graph.size(), focus, &query)).filter(|it| !it.is_even)?;
        let prior = match &self.stretch {
            Some(stretch) => Prior::within(stretch, &ranking.weights, goes_on),
            None => Prior::as_long_as(graph, &ranking.weights, goes_on),
        };
        let prior = Some(prior).filter(|it| it.even_share() < 1.0)?;
        let mut info = PriorInfo::default();
        info.basis = if focus == Focus::Sources { PriorBasis::Paths } else { PriorBasis::Reads };
        (info.commits, info.suspects) = (self.commits()?, ranking.suspects);
        info.even_share = prior.even_share();
        Some((prior, info))
    }
}

impl Clues {
    /// True if there are new files among those that were read.
    fn take(&mut self, build: usize, is_end: bool, verdict: Verdict, account: &Account) -> bool {
        let took = Duration::try_from_secs_f64(account.seconds).unwrap_or_default();
        self.longest_probe = self.longest_probe.max(took);
        // A build between the ends may fail for another reason.
        let is_better = self.failure.as_ref().is_none_or(|&(_, was_end)| is_end && !was_end);
        if verdict == Verdict::Bad && is_better {
            self.failure = Some((Words::of(account.output.as_bytes()), is_end));
            self.are_new = true;
        }
        let Some(files) = account.files_read else { return false };
        let (known, is_first) = (self.read.len(), self.watched.is_empty());
        self.read.extend(files.iter().cloned());
        self.watched.extend((verdict != Verdict::Unknown).then_some(build));
        let has_new_files = !self.watched.is_empty() && (is_first || self.read.len() > known);
        self.are_new |= has_new_files;
        has_new_files
    }
}

impl<S: Guided> Search for Guide<'_, S> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        let graph = &self.testbed.history.graph;
        let mut probes = self.search.next(running, free);
        if !probes.iter().all(|&build| graph.is_end(build)) && self.weigh() {
            probes = self.search.next(running, free);
        }
        // Work beside a probe that measures would change its number.
        if !probes.is_empty() && self.testbed.judge.options.measure.is_none() {
            self.start_reading();
        }
        let watched = &self.clues.watched;
        let tells_more =
            |it: &&usize| watched.is_empty() || graph.is_end(**it) && !watched.contains(it);
        probes.iter().filter(tells_more).for_each(|&build| self.harness.rig.watch_reads(build));
        probes
    }

    fn record(&mut self, build: &usize, observation: Observation) {
        self.search.record(build, observation);
    }

    fn hear(&mut self, &build: &usize, observation: Observation, account: &Account) {
        let history = &self.testbed.history;
        let is_end = history.graph.is_end(build);
        self.has_new_files |= self.clues.take(build, is_end, observation.verdict, account);
        self.search.hear(&build, observation, account);
        let is_old = observation.verdict == history.direction.states()[0];
        if let Some([_, newest]) = self.search.span()
            && history.graph.looks_back()
            && is_old
            && self.stretch.is_none()
        {
            let stretch = self.stretch.insert(Stretch::new(&history.graph, build, newest));
            self.log.confine(stretch.builds()[1..].iter().copied());
        }
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.search.take_withdrawn()
    }

    fn matters(&self, build: &usize) -> bool {
        self.search.matters(build)
    }

    fn advance(&mut self) -> bool {
        self.search.advance()
    }

    fn trusts_each_verdict(&self) -> bool {
        self.search.trusts_each_verdict()
    }

    fn left(&self) -> usize {
        self.search.left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.search.span()
    }

    fn probes_to_go(&self) -> usize {
        self.search.probes_to_go()
    }
}

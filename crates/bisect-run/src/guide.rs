//! What orders the probes: earlier searches, and a prior made of what the first probes read and print.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use firstbad_engine::{Engine, Finish, HistorySubject, Ledger, Record};
use firstbad_history::git::Log;
use firstbad_process::signals;
use firstbad_results::{PriorBasis, PriorInfo};
use firstbad_search::bisect::Probe;
use firstbad_search::prior::{Focus, Guided, Prior, Words};
use firstbad_search::{Observation, Stretch, Verdict, Watched, Watcher};
use firstbad_verdict::Result;
use firstbad_verdict::text::count;
use firstbad_words::history::prior as line;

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

/// Has the prior of a search follow the clues.
struct Guide<'a> {
    subject: &'a HistorySubject<'a>,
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

/// The runs of earlier searches with this judge, if there is a memory.
pub fn recall(subject: &HistorySubject, ledger: &mut Ledger<HistorySubject>) -> Vec<Record<Probe>> {
    let mut recalled = ledger.recall(|| subject.identity_for_memory());
    recalled.retain(|run| run.probe.patches.is_empty());
    if !recalled.is_empty() {
        let runs = count(recalled.len(), "run");
        subject.workspace.events.note(format!(
            "Going by {runs} of earlier searches. The answer will rest on new runs alone."
        ));
    }
    recalled
}

/// Runs `search`, with a prior if it `has_prior` and one can be made.
pub fn run(
    subject: &HistorySubject,
    engine: &mut Engine<HistorySubject>,
    search: &mut impl Guided<Probe = Probe>,
    has_prior: bool,
) -> (Result<Finish>, Option<Guess>) {
    let log = has_prior.then(|| Log::new(subject.history)).flatten();
    std::thread::scope(|scope| {
        let Some((log, reader)) =
            log.as_ref().and_then(|log| Some((log, Reader::new(log, scope)?)))
        else {
            return (engine.run(search), None);
        };
        let mut guide = Guide {
            subject,
            log,
            reader,
            test_words: subject.tester.test_words(),
            clues: Clues::default(),
            has_new_files: false,
            waited: Duration::ZERO,
            guess: None,
            stretch: None,
        };
        let finish = engine.run(&mut Watched(search, &mut guide));
        // The journal may have answered all, and the result is to be the same.
        if finish.is_ok() && guide.waited.is_zero() {
            guide.weigh(search);
        }
        (finish, guide.guess)
    })
}

impl Guide<'_> {
    /// How many commits there are to weigh; `None` if a look-back has yet to say, or leaves few.
    fn commits(&self) -> Option<usize> {
        let graph = &self.subject.history.graph;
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
    fn weigh(&mut self, search: &mut impl Guided) -> bool {
        let Some(commits) = self.commits() else { return false };
        if self.clues.watched.is_empty() || !std::mem::take(&mut self.clues.are_new) {
            return false;
        }
        // Once the culprit is known, a new prior would be reported and not used.
        if search.left() <= usize::from(!self.waited.is_zero()) {
            return false;
        }
        let (start, events) = (Instant::now(), &self.subject.workspace.events);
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
        search.follow(prior.clone());
        self.guess = Some((prior, info));
        true
    }

    fn guess(&self, goes_on: impl Fn() -> bool) -> Option<Guess> {
        let (graph, changes) = (&self.subject.history.graph, self.log.changes());
        let mut query = self.test_words.clone();
        self.clues.failure.iter().for_each(|(words, _)| query.join(words));
        let focus = changes.focus(&self.clues.read);
        let ranking = Some(changes.rank(graph.size(), focus, &query)).filter(|it| !it.is_even)?;
        let prior = match &self.stretch {
            Some(stretch) => Prior::within(stretch, &ranking.weights, goes_on),
            None => Prior::as_long_as(graph, &ranking.weights, goes_on),
        };
        let prior = Some(prior).filter(|it| it.even_share() < 1.0)?;
        let basis = if focus == Focus::Sources { PriorBasis::Paths } else { PriorBasis::Reads };
        let (commits, suspects, even_share) =
            (self.commits()?, ranking.suspects, prior.even_share());
        Some((prior, PriorInfo { basis, commits, suspects, even_share, likeliest: Vec::new() }))
    }
}

impl Clues {
    /// True if there are new files among those that were read.
    fn take(&mut self, build: usize, is_end: bool, run: Observation) -> bool {
        let verdict = run.verdict;
        let took = Duration::try_from_secs_f64(run.seconds).unwrap_or_default();
        self.longest_probe = self.longest_probe.max(took);
        // A build between the ends may fail for another reason.
        let is_better = self.failure.as_ref().is_none_or(|&(_, was_end)| is_end && !was_end);
        if verdict == Verdict::Bad && is_better {
            self.failure = run.failure.map(|failure| (failure.words(), is_end));
            self.are_new = true;
        }
        let Some(files) = run.files_read else { return false };
        // A build that is there already reads only what has changed.
        let files = if run.reads_are_partial { &[] } else { files };
        let (known, is_first) = (self.read.len(), self.watched.is_empty());
        self.read.extend(files.iter().cloned());
        self.watched.extend((verdict != Verdict::Unknown).then_some(build));
        let has_new_files = !self.watched.is_empty() && (is_first || self.read.len() > known);
        self.are_new |= has_new_files;
        has_new_files
    }
}

impl<S: Guided<Probe = Probe>> Watcher<S> for Guide<'_> {
    fn next(&mut self, search: &mut S, running: &[Probe], free: usize) -> Vec<Probe> {
        let graph = &self.subject.history.graph;
        let mut probes = search.next(running, free);
        if !probes.iter().all(|probe| graph.is_end(probe.build)) && self.weigh(search) {
            probes = search.next(running, free);
        }
        // Work beside a probe that measures would change its number.
        if !probes.is_empty() && self.subject.tester.judge.options.measure.is_none() {
            self.start_reading();
        }
        let watched = &self.clues.watched;
        let tells_more =
            |it: &usize| watched.is_empty() || graph.is_end(*it) && !watched.contains(it);
        let builds = probes.iter().filter_map(Probe::plain);
        builds.filter(tells_more).for_each(|build| self.subject.tester.watch_reads(build));
        probes
    }

    fn heard(&mut self, search: &S, probe: &Probe, observation: Observation) {
        let (history, Some(build)) = (&self.subject.history, probe.plain()) else { return };
        let is_end = history.graph.is_end(build);
        self.has_new_files |= self.clues.take(build, is_end, observation);
        let is_old = observation.verdict == history.direction.states()[0];
        if let Some([_, newest]) = search.span()
            && history.graph.looks_back()
            && is_old
            && self.stretch.is_none()
        {
            let stretch = self.stretch.insert(Stretch::new(&history.graph, build, newest));
            self.log.confine(stretch.builds()[1..].iter().copied());
        }
    }
}

//! The verdicts of one run, and the store behind them. It starts no probe itself.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use firstbad_results::Aside;
use firstbad_search::failure::{Failure, Passes};
use firstbad_search::{Search, Timing};
use firstbad_verdict::secrets::Text;
use firstbad_verdict::text::inline;
use firstbad_verdict::{Event, Events, Result, RunVerdict, Verdict};

use crate::judged::Oddity;
use crate::messages::{EngineError, EngineWarning};
use crate::store::{Entry, Identity, Store};
use crate::{Judged, Record, RunOptions, Subject};

/// This many unknowns in a row draw a warning.
const STREAK: usize = 10;
const HEADLINE_CHARS: usize = 200;

/// Any search whose probes `S` can run.
pub type SearchOn<'s, S> = dyn Search<Probe = <S as Subject>::Probe> + 's;

/// Why a search has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Done,
    /// It wanted more than `max_probes`.
    OutOfProbes,
    /// The person who answers has had enough.
    Quit,
    /// Old output has decided verdicts, so it must begin again. Its probes now run from scratch.
    Anew,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step<Probe> {
    /// Get a verdict for this, and [`record`](Ledger::record) it.
    Ask(Probe),
    Over(Finish),
}

/// An [`Engine`](crate::Engine) drives it with commands. Whoever gets verdicts in another way steps
/// it with [`next`](Self::next), [`record`](Self::record) and [`undo`](Self::undo).
pub struct Ledger<'a, S: Subject> {
    /// Every probe so far, in the order asked.
    pub records: Vec<Record<S::Probe>>,
    pub max_probes: usize,
    /// Whether the records keep each probe's output.
    pub keeps_output: bool,
    /// Whether `good` only means that a probe gave a number.
    pub only_measures: bool,
    /// Whether the search compares failures, and so must run one again whose stored words are masked.
    pub compares_failures: bool,
    /// Whether a hang or a high exit code is a failure where the user's whole ends so.
    pub learns_the_failure: bool,
    /// What the next runs are, if no part of the search. The store neither answers nor keeps them.
    pub(crate) marks: Option<Aside>,
    options: RunOptions,
    subject: &'a S,
    events: Events,
    store: Store,
    /// The places of the records that a search has yet to hear again, after an undo.
    unheard: Range<usize>,
    /// How often each reason occurred in the present run of unknowns.
    streak: BTreeMap<String, usize>,
}

impl<'a, S: Subject> Ledger<'a, S> {
    /// Opens and locks the journal, if `options` name one.
    pub fn open(subject: &'a S, options: &RunOptions, events: &Events) -> Result<Self> {
        let mut ledger = Self {
            records: Vec::new(),
            max_probes: options.max_probes.unwrap_or(usize::MAX),
            keeps_output: true,
            only_measures: false,
            compares_failures: false,
            learns_the_failure: false,
            marks: None,
            options: options.clone(),
            subject,
            events: events.clone(),
            store: Store::open(options, events, || subject.identity())?,
            unheard: 0..0,
            streak: BTreeMap::new(),
        };
        ledger.drop_outdated();
        Ok(ledger)
    }

    /// Goes on where the same search stopped, if there is a memory. Call it before the first probe.
    pub fn resume(&mut self) -> bool {
        let is_resumed = self.store.resume(|| self.subject.identity());
        if is_resumed {
            self.drop_outdated();
        }
        is_resumed
    }

    /// Drops the journal's verdicts on files that have changed since.
    fn drop_outdated(&mut self) {
        let mut outdated = Vec::new();
        for (key, then) in self.store.backlog.stamps() {
            let Some(probe) = self.subject.probe_of(key) else { continue };
            // Files that are gone, such as a setup's download, contradict nothing.
            if self.subject.stamp(&probe).is_some_and(|now| !now.is_empty() && now != then) {
                let name = self.subject.label(&probe);
                self.events
                    .note(format!("The files of {name} have changed, so its answer is dropped."));
                outdated.push(key.to_owned());
            }
        }
        let dropped = self.store.backlog.discard(|entry| outdated.contains(&entry.probe));
        self.blank_out(dropped.into_iter().map(|entry| entry.line));
    }

    /// The answer does not depend on it, and the next sitting doubts these verdicts anyway.
    fn blank_out(&self, lines: impl IntoIterator<Item = Range<u64>>) {
        if let Err(error) = lines.into_iter().try_for_each(|line| self.store.withdraw(&line)) {
            self.events.warn(EngineWarning::StayInJournal(error));
        }
    }

    pub(crate) fn counted(&self) -> impl Iterator<Item = &Record<S::Probe>> {
        self.records.iter().filter(|record| record.counts())
    }

    /// Takes each verdict that `is_doubted` out of the journal, heard or not.
    pub(crate) fn leave_the_journal(&mut self, is_doubted: impl Fn(&Judged) -> bool) {
        let unheard = self.store.backlog.discard(|entry| is_doubted(&entry.judged));
        let heard = self.records.iter_mut().filter(|record| is_doubted(&record.judged));
        let heard = Vec::from_iter(heard.filter_map(|record| record.line.take()));
        self.blank_out(unheard.into_iter().map(|entry| entry.line).chain(heard));
    }

    /// Has the next search begin with only the runs at these `places`. The others stay on record.
    pub(crate) fn begin_anew(&mut self, places: &[usize]) {
        self.leave_the_journal(|judged| judged.turn.is_none_or(|it| it.has_old_output));
        self.forget(false);
        for record in self.records.iter_mut().filter(|it| !it.is_of_another_tree()) {
            record.aside = Some(Aside::OldOutput);
        }
        places.iter().for_each(|&place| self.records[place].aside = None);
        self.unheard = 0..self.records.len();
        self.streak.clear();
    }

    /// Takes a resumed search out of the memory, once it is over.
    pub fn end_resumed(&mut self) {
        self.store.end_resumed();
    }

    /// Begins anew, without the runs so far and without the memory's.
    pub fn start_over(&mut self) -> Result<()> {
        self.options.memory.iter_mut().for_each(|memory| memory.is_fresh = true);
        let Self { compares_failures, learns_the_failure, .. } = *self;
        let fresh = Self::open(self.subject, &self.options, &self.events)?;
        *self = Self { compares_failures, learns_the_failure, ..fresh };
        Ok(())
    }

    /// Goes on with a `subject` that has more probes. The next search hears all the runs so far.
    pub(crate) fn move_to(&mut self, subject: &'a S) {
        let old = std::mem::replace(&mut self.subject, subject);
        self.records.retain_mut(|record| {
            subject.probe_of(&old.key(&record.probe)).map(|probe| record.probe = probe).is_some()
        });
        self.unheard = 0..self.records.len();
    }

    pub(crate) fn retell(&mut self, search: &mut SearchOn<S>) {
        self.unheard = 0..0;
        let counted =
            Vec::from_iter((0..self.records.len()).filter(|&it| self.records[it].counts()));
        counted.into_iter().for_each(|place| self.tell(search, place));
    }

    /// Whether the verdict at `place` depends on a run that is not over.
    pub(crate) fn must_wait(&self, place: usize, judged: &Judged, running: &[usize]) -> bool {
        let shows_it = |&place: &usize| self.subject.shows_the_failure(&self.records[place].probe);
        judged.oddity.is_some() && !shows_it(&place) && running.iter().any(shows_it)
    }

    /// Decides what an odd ending at `place` means.
    pub(crate) fn weigh(&self, place: usize, mut judged: Judged) -> Result<Judged> {
        let Some(Oddity { verdict, abort }) = judged.oddity.take() else { return Ok(judged) };
        let shows_it = |record: &Record<_>| self.subject.shows_the_failure(&record.probe);
        let ends_so =
            |it: &&Record<_>| it.verdict == RunVerdict::Bad && it.judged.ending == judged.ending;
        let is_shown =
            shows_it(&self.records[place]) || self.records.iter().filter(ends_so).any(shows_it);
        match abort {
            _ if is_shown && self.learns_the_failure => {
                Ok(Judged { verdict, ends_as_the_whole: true, ..judged })
            }
            Some(why) => Err(EngineError::Odd(why).into()),
            None => Ok(judged),
        }
    }

    /// What `judge` said in earlier searches, oldest first. What it says from now on is kept.
    pub fn recall(&mut self, judge: impl Fn() -> Result<Identity>) -> Vec<Record<S::Probe>> {
        let entries = self.store.recall(judge);
        let known = |entry: Entry| {
            let mut record = self.started(self.subject.probe_of(&entry.probe)?);
            record.take(entry.judged, &entry.probe);
            Some(record)
        };
        entries.into_iter().filter_map(known).collect()
    }

    /// Drops what was recalled. With `keeps_own`, the verdicts of this search stay.
    pub fn forget(&mut self, keeps_own: bool) {
        let own = self.records.iter().filter(|it| keeps_own && it.counts());
        self.store.replace_recalled(own.map(|record| self.entry_of(record, record.judged.clone())));
    }

    /// The place of its last run that was neither cut short nor, if another was not, unknown.
    pub fn place_of(&self, probe: &S::Probe) -> Option<usize> {
        let is_it = |run: &Record<S::Probe>| run.probe == *probe && run.counts();
        let known =
            self.records.iter().rposition(|it| is_it(it) && it.verdict != RunVerdict::Unknown);
        known.or(self.records.iter().rposition(is_it))
    }

    /// How many verdicts came from the journal.
    pub fn reused(&self) -> usize {
        self.records.iter().filter(|record| record.reused).count()
    }

    /// What the runs that passed have said.
    pub fn passes(&self) -> Passes {
        let mut passes = Passes::default();
        self.records.iter().filter(|it| it.judged.is_pass()).for_each(|it| passes.add(&it.failure));
        passes
    }

    /// What a run said, without its credentials.
    pub fn shown(&self, record: &Record<S::Probe>) -> Failure {
        let output = self.events.secrets.clean(&record.judged.output, Text::Output);
        Failure::read(record.judged.ending, &output, &self.subject.key(&record.probe))
    }

    /// The reason of each run, with the line that best tells its failure from the other's.
    pub fn contrast(&self, [one, other]: [&Record<S::Probe>; 2]) -> [String; 2] {
        let passes = self.passes();
        [(one, other), (other, one)].map(|(own, other)| {
            let [said, other] = [own, other].map(|record| self.shown(record));
            let line = said.line_beside(&other, &passes).map(|line| {
                String::from_iter(": ".chars().chain(line.chars().take(HEADLINE_CHARS)))
            });
            own.judged.reason.clone() + &line.unwrap_or_default()
        })
    }

    /// The next probe that `search` wants, and that the journal cannot answer.
    pub fn next(&mut self, search: &mut SearchOn<S>) -> Step<S::Probe> {
        loop {
            self.catch_up(search);
            if let Some(mut probes) = self.due(search, &[], 1) {
                return probes.pop().map_or_else(|| Step::Over(self.finish(search)), Step::Ask);
            }
        }
    }

    /// Takes in a verdict that took `time` to get, and tells `search`.
    pub fn record(
        &mut self,
        search: &mut SearchOn<S>,
        probe: S::Probe,
        judged: Judged,
        time: Duration,
    ) -> Result<()> {
        self.begin(probe).took(time);
        self.settle(search, self.records.len() - 1, judged)
    }

    /// Takes the last verdict back, out of the journal too, and gives its probe. A search cannot
    /// forget, so `search` is replaced by `fresh`, which hears the other verdicts at the next step.
    pub fn undo<T>(&mut self, search: &mut T, fresh: T) -> Result<Option<S::Probe>> {
        let last = self.records.iter().rposition(|record| record.verdict.verdict().is_some());
        let Some(last) = last else { return Ok(None) };
        self.records[last].line.iter().try_for_each(|line| self.store.withdraw(line))?;
        (*search, self.unheard) = (fresh, 0..last);
        self.streak.clear();
        Ok(self.records.drain(last..).next().map(|record| record.probe))
    }

    /// Tells `search` all that is known and of use to it, wherever it would have looked first.
    pub(crate) fn catch_up(&mut self, search: &mut SearchOn<S>) {
        while !self.unheard.is_empty() {
            if search.next(&[], 1).is_empty() {
                return;
            }
            if self.records[self.unheard.start].counts() {
                self.tell(search, self.unheard.start);
                let record = &mut self.records[self.unheard.start];
                (record.left, record.span) = (search.left(), search.span());
            }
            self.unheard.start += 1;
        }
        if search.trusts_each_verdict() {
            self.hear_dispute(search);
        }
        self.replay(search);
    }

    /// If the journal holds a probe as good and as bad, the search hears both.
    fn hear_dispute(&mut self, search: &mut SearchOn<S>) {
        let disputed = self.store.backlog.disputed().and_then(|key| self.subject.probe_of(key));
        self.replay(search);
        let Some(probe) = disputed else { return };
        for verdict in [RunVerdict::Good, RunVerdict::Bad] {
            let is_it = |record: &Record<_>| record.probe == probe && record.verdict == verdict;
            while !self.records.iter().any(is_it) && self.budget() > 0 && self.reuse(search, &probe)
            {
            }
        }
    }

    fn replay(&mut self, search: &mut SearchOn<S>) {
        for place in self.store.backlog.places() {
            let Some(key) = self.store.backlog.probe_at(place).map(str::to_owned) else { continue };
            let probe = self.subject.probe_of(&key);
            if let Some(probe) = probe.filter(|it| self.budget() > 0 && search.matters(it)) {
                self.reuse_as(search, &probe, &key);
            }
        }
    }

    fn reuse(&mut self, search: &mut SearchOn<S>, probe: &S::Probe) -> bool {
        self.reuse_as(search, probe, &self.subject.key(probe))
    }

    fn reuse_as(&mut self, search: &mut SearchOn<S>, probe: &S::Probe, key: &str) -> bool {
        let is_of_use = |entry: &Entry| !(self.compares_failures && entry.judged.hides_words);
        let Some(entry) = self.store.take(key, is_of_use) else { return false };
        let (place, record) = (self.records.len(), self.begin(probe.clone()));
        let Entry { tick, overlaps, sitting, .. } = entry;
        let began = (tick - 1).saturating_sub(overlaps);
        record.timing = Timing { began, ended: tick, sitting, is_past: true };
        (record.seconds, record.reused) = (entry.seconds, true);
        record.line = Some(entry.line);
        self.close(search, place, Some(entry.judged));
        true
    }

    fn budget(&self) -> usize {
        self.max_probes.saturating_sub(self.records.len())
    }

    /// Up to `free` probes to start; `None` if the journal answered one, which may change the rest.
    pub(crate) fn due(
        &mut self,
        search: &mut SearchOn<S>,
        running: &[S::Probe],
        free: usize,
    ) -> Option<Vec<S::Probe>> {
        let probes = match free.min(self.budget()) {
            0 => Vec::new(),
            free => search.next(running, free),
        };
        (self.marks.is_some() || !probes.iter().any(|it| self.reuse(search, it))).then_some(probes)
    }

    /// Why nothing is due.
    pub(crate) fn finish(&self, search: &mut SearchOn<S>) -> Finish {
        let is_done = self.budget() > 0 || search.next(&[], 1).is_empty();
        if is_done { Finish::Done } else { Finish::OutOfProbes }
    }

    fn started(&self, probe: S::Probe) -> Record<S::Probe> {
        let (began, sitting) = (self.store.clock, self.store.sitting);
        Record::begun(probe, Timing { began, sitting, ..Timing::default() }, self.marks)
    }

    pub(crate) fn begin(&mut self, probe: S::Probe) -> &mut Record<S::Probe> {
        let place = self.records.len();
        self.records.push(self.started(probe));
        &mut self.records[place]
    }

    /// Gives a probe that has begun its verdict. That stands even if the journal fails.
    pub(crate) fn settle(
        &mut self,
        search: &mut SearchOn<S>,
        place: usize,
        judged: Judged,
    ) -> Result<()> {
        let mut entry = self.entry_of(&self.records[place], judged);
        let record = &mut self.records[place];

        entry.judged.is_transient |= self.marks.is_some();
        entry.stamp = self.subject.stamp(&record.probe);
        entry.overlaps = self.store.clock - record.timing.began;
        let line = self.store.add(&entry);
        record.timing.ended = self.store.clock;
        record.line = line.as_ref().ok().cloned().flatten();
        self.close(search, place, Some(entry.judged));
        line.map(drop)
    }

    fn entry_of(&self, record: &Record<S::Probe>, mut judged: Judged) -> Entry {
        judged.reason = self.events.clean(judged.reason);
        if !judged.is_pass() && judged.printed != judged.output {
            let [printed, stored] =
                [&judged.printed, &judged.output].map(|it| Failure::of_output(it));
            judged.hides_words = !stored.reads_as(&printed);
        }
        let (probe, seconds, sitting) =
            (self.subject.key(&record.probe), record.seconds, self.store.sitting);
        let timeout = self.options.timeout.map(|timeout| timeout.as_secs_f64());
        Entry { probe, seconds, timeout, sitting, judged, ..Entry::default() }
    }

    /// Tells the search, completes the record, and tells the listener.
    pub(crate) fn close(&mut self, search: &mut SearchOn<S>, place: usize, judged: Option<Judged>) {
        if let Some(mut judged) = judged {
            if !self.keeps_output {
                (judged.output, judged.printed) = Default::default();
            }
            let name = self.subject.key(&self.records[place].probe);
            self.records[place].take(judged, &name);
            self.tell(search, place);
        }
        let record = &mut self.records[place];
        (record.left, record.span) = (search.left(), search.span());
        let title =
            self.options.tells_subjects.then(|| self.subject.title(&record.probe)).flatten();
        let is_other = record.verdict == RunVerdict::Bad && search.fails_otherwise(&record.probe);
        let how = match self.marks {
            Some(_) => ", from scratch",
            None if is_other => ", but in another way",
            None => "",
        };
        self.events.tell(Event::Probed {
            number: place + 1,
            label: &self.events.clean(self.subject.label(&record.probe)),
            verdict: record.verdict,
            is_measurement: self.only_measures && record.judged.value.is_some(),
            reason: &format!("{}{how}", record.judged.reason),
            subject: title.map(|it| self.events.clean(it)).as_deref(),
            seconds: record.seconds,
            stages: record.judged.stages,
            reused: record.reused,
            left: record.left,
        });
        match record.verdict.verdict() {
            Some(Verdict::Unknown) => self.count_unknown(place),
            Some(_) => self.streak.clear(),
            None => {}
        }
    }

    fn tell(&mut self, search: &mut SearchOn<S>, place: usize) {
        search.record(&self.records[place].probe, self.records[place].observation());
        search.take_withdrawn().iter().for_each(|ticks| self.withdraw(ticks));
    }

    /// Takes the failures of these ticks out of the journal, heard or not.
    pub fn withdraw(&mut self, ticks: &Range<usize>) {
        let is_false = |tick, judged: &Judged| ticks.contains(&tick) && !judged.is_pass();
        let unheard = self.store.backlog.discard(|entry| is_false(entry.tick, &entry.judged));
        let mut lines: Vec<_> = unheard.into_iter().map(|entry| entry.line).collect();
        for record in self.records.iter_mut().filter(|it| is_false(it.timing.ended, &it.judged)) {
            record.aside.get_or_insert(Aside::Withdrawn);
            lines.extend(record.line.take());
        }
        self.blank_out(lines);
    }

    fn count_unknown(&mut self, place: usize) {
        *self.streak.entry(self.records[place].judged.reason.clone()).or_default() += 1;
        if self.streak.values().sum::<usize>() == STREAK {
            let reasons =
                self.streak.iter().map(|(why, times)| format!("{times} × {}", inline(why)));
            let reasons = Vec::from_iter(reasons).join("; ");
            self.events.warn(EngineWarning::ManyUnknown { count: STREAK, reasons });
        }
    }
}

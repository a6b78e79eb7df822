//! The verdicts of one run, and the journal behind them. It starts no probe itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use firstbad_cli::text::inline;
use firstbad_cli::{Event, Events, Result};
use firstbad_results::RunVerdict;
use firstbad_search::Search;
use firstbad_search::proof::Timing;
use firstbad_verdict::Verdict;

use crate::backlog::{Backlog, Reuse};
use crate::journal::{Entry, Journal};
use crate::notebook::Notebook;
use crate::{Judged, Options, Prober, Record};

/// This many unknowns in a row draw a warning.
const STREAK: usize = 10;

/// Any search whose probes `P` can run.
pub type SearchOn<'s, P> = dyn Search<Probe = <P as Prober>::Probe> + 's;

/// Why a search wants no more probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Done,
    /// The search wanted more than `max_probes`.
    OutOfProbes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step<Probe> {
    /// Get a verdict for this, and [`record`](Ledger::record) it.
    Ask(Probe),
    Over(Finish),
}

/// What the ledger knows of a probe, beside its record.
#[derive(Clone, Default)]
struct Mark {
    timing: Timing,
    /// Where its verdict is in the journal.
    line: Option<Range<u64>>,
    files_read: Option<Vec<String>>,
    /// The seconds of its setup and of its command.
    stages: Option<[f64; 2]>,
}

/// [`Workers`](crate::Workers) drive it with commands. Whoever gets verdicts in another way steps
/// it with [`next`](Self::next), [`record`](Self::record) and [`undo`](Self::undo).
pub struct Ledger<'a, P: Prober> {
    pub max_probes: usize,
    /// Whether the records keep each probe's output.
    pub keeps_output: bool,
    pub(crate) records: Vec<Record<P::Probe>>,
    /// Whether `good` only means that a probe gave a number.
    pub only_measures: bool,
    tells_subjects: bool,
    pub(crate) prober: &'a P,
    pub(crate) events: Events,
    journal: Option<Journal>,
    pub(crate) notebook: Option<Notebook>,
    backlog: Backlog,
    /// By the places of the records.
    marks: HashMap<usize, Mark>,
    withdrawn: BTreeSet<usize>,
    /// How many verdicts there have been, with those of the journal.
    clock: usize,
    sitting: usize,
    /// The places of the records that a search has yet to hear again, after an undo.
    unheard: Range<usize>,
    /// How often each reason occurred in the present run of unknowns.
    streak: BTreeMap<String, usize>,
}

impl<'a, P: Prober> Ledger<'a, P> {
    /// Opens and locks the journal, if `options` name one.
    pub fn open(prober: &'a P, options: &Options, events: &Events) -> Result<Self> {
        let timeout = options.timeout.map(|timeout| timeout.as_secs_f64());
        let timeout_is_bad = options.timeout_is_bad;
        let reuse = Reuse { retry_unknown: options.retry_unknown, timeout, timeout_is_bad };
        let mut ledger = Self {
            max_probes: usize::MAX,
            keeps_output: true,
            records: Vec::new(),
            only_measures: false,
            tells_subjects: options.tells_subjects,
            prober,
            events: events.clone(),
            journal: None,
            notebook: None,
            clock: 0,
            sitting: 0,
            backlog: Backlog::new(Vec::new(), reuse),
            marks: HashMap::new(),
            withdrawn: BTreeSet::new(),
            unheard: 0..0,
            streak: BTreeMap::new(),
        };
        if let Some(path) = &options.journal {
            let (journal, entries) = Journal::open(path, prober.identity()?)?;
            ledger.adopt(journal, entries);
        }
        Ok(ledger)
    }

    /// Takes a journal, before the first probe.
    pub(crate) fn adopt(&mut self, journal: Journal, entries: Vec<Entry>) {
        let sittings = entries.iter().map(|entry| entry.sitting.saturating_add(1));
        (self.clock, self.sitting) = (entries.len(), sittings.max().unwrap_or(0));
        self.backlog = Backlog::new(entries, self.backlog.reuse);
        self.journal = Some(journal);
    }

    /// Every probe so far, in the order asked.
    pub fn records(&self) -> &[Record<P::Probe>] {
        &self.records
    }

    /// The places of the records whose verdicts the search has taken back.
    pub fn withdrawn(&self) -> &BTreeSet<usize> {
        &self.withdrawn
    }

    /// The next probe that `search` wants, and that the journal cannot answer.
    pub fn next(&mut self, search: &mut SearchOn<P>) -> Step<P::Probe> {
        loop {
            self.catch_up(search);
            let Some(mut probes) = self.due(search, &[], 1) else { continue };
            match (probes.pop(), self.finish(search)) {
                (Some(probe), _) => return Step::Ask(probe),
                (None, Finish::Done) if self.advance(search) => {}
                (None, finish) => return Step::Over(finish),
            }
        }
    }

    /// Takes in a verdict that took `seconds` to get, and tells `search`.
    pub fn record(
        &mut self,
        search: &mut SearchOn<P>,
        probe: P::Probe,
        judged: Judged,
        seconds: f64,
    ) -> Result<()> {
        self.begin(probe).seconds = seconds;
        self.settle(search, self.records.len() - 1, judged)
    }

    /// Takes the last verdict back, out of the journal too, and gives its probe. A search cannot
    /// forget, so `search` is replaced by `fresh`, which hears the other verdicts at the next step.
    pub fn undo<S>(&mut self, search: &mut S, fresh: S) -> Result<Option<P::Probe>> {
        let last = self.records.iter().rposition(|record| record.verdict.verdict().is_some());
        let Some(last) = last else { return Ok(None) };
        let line = self.marks.get(&last).and_then(|mark| mark.line.as_ref());
        if let (Some(journal), Some(line)) = (&self.journal, line) {
            journal.withdraw(line)?;
        }
        (*search, self.unheard) = (fresh, 0..last);
        self.streak.clear();
        self.withdrawn.retain(|&place| place < last);
        Ok(self.records.drain(last..).next().map(|record| record.probe))
    }

    /// Tells `search` all that is known and of use to it, wherever it would have looked first.
    pub(crate) fn catch_up(&mut self, search: &mut SearchOn<P>) {
        while !self.unheard.is_empty() {
            if search.next(&[], 1).is_empty() {
                return;
            }
            if self.records[self.unheard.start].verdict.verdict().is_some() {
                self.tell(search, self.unheard.start);
            }
            self.unheard.start += 1;
        }
        if search.trusts_each_verdict() {
            self.hear_dispute(search);
        }
        self.replay(search);
    }

    /// If the journal holds a probe as good and as bad, the search hears both.
    pub(crate) fn hear_dispute(&mut self, search: &mut SearchOn<P>) {
        let disputed = self.backlog.disputed().and_then(|key| self.prober.probe_of(key));
        self.replay(search);
        let Some(probe) = disputed else { return };
        for verdict in [RunVerdict::Good, RunVerdict::Bad] {
            let is_it = |record: &Record<_>| record.probe == probe && record.verdict == verdict;
            while !self.records.iter().any(is_it) && self.budget() > 0 && self.reuse(search, &probe)
            {
            }
        }
    }

    fn replay(&mut self, search: &mut SearchOn<P>) {
        for place in self.backlog.places() {
            let probe = self.backlog.probe_at(place).and_then(|key| self.prober.probe_of(key));
            if let Some(probe) = probe.filter(|probe| self.budget() > 0 && search.matters(probe)) {
                self.reuse(search, &probe);
            }
        }
    }

    fn reuse(&mut self, search: &mut SearchOn<P>, probe: &P::Probe) -> bool {
        let Some(entry) = self.backlog.take(&self.prober.key(probe)) else { return false };
        let (place, record) = (self.records.len(), self.begin(probe.clone()));
        (record.seconds, record.reused) = (entry.seconds, true);
        let mark = self.marks.entry(place).or_default();
        let timing = &mut mark.timing;
        (timing.began, timing.ended) =
            ((entry.tick - 1).saturating_sub(entry.overlaps), entry.tick);
        (timing.sitting, timing.is_past, mark.line) = (entry.sitting, true, Some(entry.line));
        mark.files_read = entry.read;
        self.close(search, place, Some(entry.judged));
        true
    }

    fn budget(&self) -> usize {
        self.max_probes.saturating_sub(self.records.len())
    }

    /// Up to `free` probes to start; `None` if the journal answered one, which may change the rest.
    pub(crate) fn due(
        &mut self,
        search: &mut SearchOn<P>,
        running: &[P::Probe],
        free: usize,
    ) -> Option<Vec<P::Probe>> {
        let probes = match free.min(self.budget()) {
            0 => Vec::new(),
            free => search.next(running, free),
        };
        (!probes.iter().any(|probe| self.reuse(search, probe))).then_some(probes)
    }

    /// Why nothing is due.
    pub(crate) fn finish(&self, search: &mut SearchOn<P>) -> Finish {
        let is_done = self.budget() > 0 || search.next(&[], 1).is_empty();
        if is_done { Finish::Done } else { Finish::OutOfProbes }
    }

    pub(crate) fn begin(&mut self, probe: P::Probe) -> &mut Record<P::Probe> {
        let place = self.records.len();
        self.records.push(Record::started(probe));
        let mut mark = Mark::default();
        (mark.timing.began, mark.timing.sitting) = (self.clock, self.sitting);
        self.marks.insert(place, mark);
        &mut self.records[place]
    }

    /// Gives a probe that has begun its verdict. That stands even if the journal fails.
    pub(crate) fn settle(
        &mut self,
        search: &mut SearchOn<P>,
        place: usize,
        judged: Judged,
    ) -> Result<()> {
        let mut entry = self.entry_of(place, judged);
        let is_lasting = self.prober.is_lasting(&entry.judged);
        if let Some(notebook) = self.notebook.as_ref().filter(|_| is_lasting) {
            self.or_warn(notebook.add(&entry));
        }
        entry.read = self.prober.take_files_read(&self.records[place].probe);
        let mark = self.marks.entry(place).or_default();
        entry.overlaps = self.clock - mark.timing.began;
        self.clock += 1;
        let (journal, tick) = (self.journal.as_mut().filter(|_| is_lasting), self.clock);
        let line = journal.map(|journal| journal.append(&entry)).transpose();
        (mark.timing.ended, mark.line) = (tick, line.as_ref().ok().cloned().flatten());
        mark.files_read = entry.read;
        self.close(search, place, Some(entry.judged));
        line.map(drop)
    }

    pub(crate) fn entry_of(&self, place: usize, judged: Judged) -> Entry {
        let Record { ref probe, seconds, .. } = self.records[place];
        let (probe, timeout) = (self.prober.key(probe), self.backlog.reuse.timeout);
        let (overlaps, sitting, read, line, tick) = (0, self.sitting, None, 0..0, 0);
        Entry { probe, seconds, timeout, overlaps, sitting, judged, read, line, tick }
    }

    pub(crate) fn time_stages(&mut self, place: usize, stages: Option<[f64; 2]>) {
        self.marks.entry(place).or_default().stages = stages;
    }

    /// Tells the search, completes the record, and tells the listener.
    pub(crate) fn close(&mut self, search: &mut SearchOn<P>, place: usize, judged: Option<Judged>) {
        let record = &mut self.records[place];
        if let Some(judged) = judged {
            (record.verdict, record.judged) = (judged.verdict.into(), judged);
            self.tell(search, place);
        }
        let record = &mut self.records[place];
        (record.left, record.span) = (search.left(), search.span());
        if !self.keeps_output {
            record.judged.output = String::new();
        }
        let subject = self.tells_subjects.then(|| self.prober.subject(&record.probe)).flatten();
        let is_other = record.verdict == RunVerdict::Bad && search.fails_otherwise(&record.probe);
        let how = if is_other { ", but in another way" } else { "" };
        self.events.tell(Event::Probed {
            number: place + 1,
            label: &self.prober.label(&record.probe),
            verdict: record.verdict,
            is_measurement: self.only_measures && record.judged.value.is_some(),
            reason: &format!("{}{how}", record.judged.reason),
            subject: subject.as_deref(),
            seconds: record.seconds,
            stages: self.marks.get(&place).and_then(|mark| mark.stages),
            reused: record.reused,
            left: record.left,
        });
        match record.verdict.verdict() {
            Some(Verdict::Unknown) => self.count_unknown(place),
            Some(_) => self.streak.clear(),
            None => {}
        }
    }

    fn tell(&mut self, search: &mut SearchOn<P>, place: usize) {
        let (Record { probe, judged, seconds, .. }, mark) =
            (&self.records[place], self.marks.get(&place));
        let (name, mut account) = (self.prober.key(probe), judged.account());
        (account.name, account.timing) = (&name, mark.map(|mark| mark.timing));
        (account.seconds, account.files_read) =
            (*seconds, mark.and_then(|it| it.files_read.as_deref()));
        search.hear(probe, judged.observation(), &account);
        self.withdraw(search);
    }

    /// See [`Search::advance`].
    pub(crate) fn advance(&mut self, search: &mut SearchOn<P>) -> bool {
        let goes_on = search.advance();
        self.withdraw(search);
        goes_on
    }

    /// Takes the failures that `search` no longer trusts out of the journal, heard or not.
    fn withdraw(&mut self, search: &mut SearchOn<P>) {
        for ticks in search.take_withdrawn() {
            let is_false = |tick, judged: &Judged| ticks.contains(&tick) && !judged.is_pass();
            let unheard = self.backlog.discard(|entry| is_false(entry.tick, &entry.judged));
            let mut lines: Vec<_> = unheard.into_iter().map(|entry| entry.line).collect();
            for (place, record) in self.records.iter().enumerate() {
                let mark = self.marks.entry(place).or_default();
                if is_false(mark.timing.ended, &record.judged) {
                    self.withdrawn.insert(place);
                    lines.extend(mark.line.take());
                }
            }
            let Some(journal) = &self.journal else { continue };
            // The answer does not depend on it, and the next sitting doubts these verdicts anyway.
            if let Err(error) = lines.iter().try_for_each(|line| journal.withdraw(line)) {
                self.events.warn(format!("verdicts in doubt stay in the journal: {error}"));
            }
        }
    }

    fn count_unknown(&mut self, place: usize) {
        *self.streak.entry(self.records[place].judged.reason.clone()).or_default() += 1;
        if self.streak.values().sum::<usize>() == STREAK {
            let reasons =
                self.streak.iter().map(|(why, times)| format!("{times} × {}", inline(why)));
            self.events.warn(format!(
                "{STREAK} probes in a row were unknown: {}. -v shows their output",
                reasons.collect::<Vec<_>>().join("; ")
            ));
        }
    }
}

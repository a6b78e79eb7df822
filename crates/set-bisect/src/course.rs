//! Drives a search, from where an unfinished one stopped if that is remembered.

use std::fs;

use firstbad_cli::{Events, Result};
use firstbad_probe::{Engine, Finish, Ledger};
use firstbad_search::sets::{self, Finding, Guide, SetSearch};

use crate::options::Options;
use crate::prober::Tester;

pub fn drive<'a, 'g>(
    (tester, guide): (&'a Tester<'a>, &'g Guide),
    (ledger, workers): &mut Engine<'a, Tester<'a>>,
    options: &Options,
    events: &Events,
) -> Result<(SetSearch<'g>, Result<Finish>)> {
    let mut memory = options.memory.clone().filter(|_| options.probes.journal.is_none());
    let mut wanted = sets::Options::default();
    (wanted.jobs, wanted.confirm) = (options.probes.jobs(), options.confirm);
    wanted.prove = options.judge.proves(options.prove);
    wanted.compares_failures = wanted.prove && options.judge.takes_any_failure();
    (wanted.repeat_seconds, wanted.doubts_the_past) = (options.repeat_seconds, memory.is_some());
    loop {
        let kept = memory.as_ref().and_then(|memory| ledger.resume(memory));
        ledger.max_probes = options.max_probes.unwrap_or(usize::MAX);
        let mut search = SetSearch::new(guide, wanted);
        let finish = workers.drive(ledger, &mut search);
        let Some(kept) = kept.filter(|_| matches!(finish, Ok(Finish::Done))) else {
            return Ok((search, finish));
        };
        // If it stays, the next search is only steered by it.
        let _ = fs::remove_file(kept);
        let was_steered = ledger.records().iter().any(|run| run.reused);
        if !was_steered || matches!(search.finding(), Finding::Found(_)) {
            return Ok((search, finish));
        }
        events.note("What was remembered no longer holds, so the search starts over.");
        memory.iter_mut().for_each(|memory| memory.is_fresh = true);
        *ledger = Ledger::open(tester, &options.probes, events)?;
    }
}

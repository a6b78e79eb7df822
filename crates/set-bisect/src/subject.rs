//! Runs the test on one subset.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use firstbad_engine::{Identity, Judged, Slot, Subject, Tester, Ticket, Version};
use firstbad_process::Status;
use firstbad_results::{Role, SetKind};
use firstbad_search::sets::{Probe, Subset};
use firstbad_verdict::Result;
use firstbad_verdict::text::count;
use firstbad_words::sets;

use crate::items::Items;
use crate::messages::SetError;
use crate::options::ITEMS_MARK;

/// The same number on Linux and the BSDs.
const TOO_MANY_ARGUMENTS: i32 = 7;

pub struct SetSubject<'a> {
    pub items: &'a dyn Items,
    pub tester: Tester<'a>,
    /// The test, as it was typed.
    pub words: &'a [OsString],
    pub kind: SetKind,
}

impl SetSubject<'_> {
    pub fn name(&self, subset: &Subset) -> String {
        let all = Subset::all_of(self.items.count());
        let name = |item| self.items.culprit(item).name;
        let left_out = all.beyond(subset).map(name);
        sets::subset(self.kind, [subset.count(), all.count()], subset.items().map(name), left_out)
    }

    /// 0 for none of the items, and 1 for all.
    fn end(&self, subset: &Subset) -> Option<usize> {
        [0, self.items.count()].iter().position(|&count| count == subset.count())
    }

    /// The filled `command`, with the `items` wherever the typed one asks for them.
    fn with_items(&self, command: Vec<OsString>, items: &[&str]) -> Vec<OsString> {
        let fill = |(filled, typed): (OsString, &OsString)| match typed == ITEMS_MARK {
            true => items.iter().map(OsString::from).collect(),
            false => vec![filled],
        };
        command.into_iter().zip(self.words).flat_map(fill).collect()
    }
}

impl Subject for SetSubject<'_> {
    type Probe = Probe;
    type Slot = (Slot, PathBuf);

    fn slot(&self, directory: &Path) -> Self::Slot {
        (self.tester.slot(directory), directory.join("subset"))
    }

    fn run(&self, (slot, work): &mut Self::Slot, probe: &Probe, ticket: &Ticket) -> Result<Judged> {
        let (subset, number) = (&probe.subset, self.end(&probe.subset));
        let (label, is_newer_end) = (&self.name(subset), number.map(|end| end == 1));
        let items =
            self.items.arguments(subset).filter(|_| self.words.contains(&ITEMS_MARK.into()));
        loop {
            let given = self.items.lay(subset, work)?;
            let version = Version { name: &given.name, label, is_newer_end, number };
            if let Some(unavailable) = self.tester.prepare(slot, version, ticket)? {
                return Ok(unavailable);
            }
            let path = given.file.as_deref().or(slot.root()).unwrap_or(work);
            let mut task = self.tester.task(slot, &given.name, path);
            if let Some(items) = &items {
                task.command = self.with_items(task.command, items);
            }
            number.iter().for_each(|&end| self.tester.watch_reads(end));
            let Some(report) = self.tester.perform((slot, version), task, ticket)? else {
                continue;
            };
            let too_long = io::Error::from_raw_os_error(TOO_MANY_ARGUMENTS).to_string();
            if let Some(items) = items.filter(|_| report.ending == Status::NotStarted(too_long)) {
                return Err(SetError::TooManyArguments(count(items.len(), "item")).into());
            }
            let judged = self.tester.verdict((slot, version), &report)?;
            return Ok(Judged { read: judged.read.filter(|files| !files.is_empty()), ..judged });
        }
    }

    fn label(&self, probe: &Probe) -> String {
        self.name(&probe.subset) + if probe.role == Role::Confirm { " (to confirm)" } else { "" }
    }

    /// Journals store it, so it may not change.
    fn key(&self, probe: &Probe) -> String {
        let mut key = Identity::default();
        for stretch in probe.subset.stretches() {
            key.add("the subset", format!("{}..{}", stretch.start, stretch.end));
        }
        key.digest()
    }

    /// A key is a digest, so a journal's verdict waits until the search asks for it.
    fn probe_of(&self, _key: &str) -> Option<Probe> {
        None
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = self.tester.identity()?;
        self.items.add_to(&mut identity);
        Ok(identity)
    }
}

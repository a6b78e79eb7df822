//! Runs the test on one subset.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use firstbad_engine::{
    Identity, Judged, Slot, Subject, Tester, Ticket, Version, WorkTree, Workspace,
};
use firstbad_process::{Status, Task, signals};
use firstbad_results::{Role, SetKind};
use firstbad_search::sets::{Probe, Subset};
use firstbad_verdict::Result;
use firstbad_verdict::text::count;
use firstbad_words::sets;

use crate::items::Items;
use crate::messages::{SetError, SetWarning};
use crate::options::ITEMS_MARK;

/// The same number on Linux and the BSDs.
const TOO_MANY_ARGUMENTS: i32 = 7;

pub struct SetSubject<'a> {
    pub items: &'a dyn Items,
    pub tester: Tester<'a>,
    /// The test, as it was typed.
    pub words: &'a [OsString],
    pub kind: SetKind,
    /// See [`Items::fixed`].
    pub fixed: Subset,
}

impl SetSubject<'_> {
    /// How many items it has.
    pub fn size(&self, subset: &Subset) -> usize {
        subset.beyond(&self.fixed).count()
    }

    pub fn all(&self) -> Subset {
        Subset::all_of(self.items.count()).without(self.fixed.items())
    }

    pub fn name(&self, subset: &Subset) -> String {
        let (all, name) = (self.all(), |item| self.items.culprit(item).name);
        let (names, left_out) =
            (subset.beyond(&self.fixed).map(name), all.beyond(subset).map(name));
        let (size, fixed) = (self.size(subset), self.fixed.count());
        let name = sets::subset(self.kind, [size, all.count()], names, left_out);
        match self.kind {
            SetKind::Items if !self.fixed.is_within(subset) => name + ", without the last item",
            SetKind::Items => name,
            _ => sets::with_tests(name, size > 0, [subset.count() - size, fixed]),
        }
    }

    /// A setup that installs pins would leave the user with those of the last probe.
    pub fn set_up_the_whole(&self, workspace: &Workspace) {
        let is_private = |setup: &OsString| setup.to_string_lossy().contains("{tmp}");
        if self.tester.judge.options.setup.as_ref().is_none_or(is_private) {
            return;
        }
        let (directory, events) = (workspace.scratch.path().join("whole"), &workspace.events);
        let ticket = workspace.ticket(0, "the setup with all pins");
        let set_up = || -> Result<bool> {
            let (mut slot, work) = self.slot(&directory);
            let given = self.items.lay(&Subset::all_of(self.items.count()), &work)?;
            let version =
                Version { name: &given.name, label: "", is_newer_end: None, number: None };
            self.tester.prepare(&mut slot, version, &ticket)?;
            let task = self.tester.task(&slot, &given.name, given.file.as_deref().unwrap_or(&work));
            let report = ticket.run(&Task { command: Vec::new(), ..task })?;
            Ok(report.ending == Status::Exited(0))
        };
        match signals::received().is_none() && set_up().is_ok_and(|has_passed| has_passed) {
            true => events.note("The setup has run once more, with all the new pins."),
            false => events.warn(SetWarning::LastPinsStay),
        }
    }

    /// 0 for none of the items, and 1 for all.
    fn end(&self, subset: &Subset) -> Option<usize> {
        if subset.count() == self.items.count() {
            Some(1)
        } else {
            (*subset == self.fixed).then_some(0)
        }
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
        // New tests need not even build on the older side.
        let has_tests = self.kind != SetKind::Items && self.fixed.count() > 0;
        let is_newer_end = number.map(|end| end == 1).filter(|&is_newer| is_newer || !has_tests);
        let label = &self.name(subset);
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

    fn shows_the_failure(&self, probe: &Probe) -> bool {
        self.end(&probe.subset) == Some(1)
    }

    fn work_tree(&self) -> Option<&WorkTree> {
        self.tester.tree.as_ref()
    }

    fn label(&self, probe: &Probe) -> String {
        self.name(&probe.subset) + if probe.role == Role::Confirm { " (to confirm)" } else { "" }
    }

    /// Journals store it, so it may not change.
    fn key(&self, probe: &Probe) -> String {
        let mut key = Identity::default();
        // The last line counts where it is missing.
        let subset = match self.kind {
            SetKind::Items => {
                &probe.subset.without(self.fixed.items()).with(self.fixed.beyond(&probe.subset))
            }
            _ => &probe.subset,
        };
        for stretch in subset.stretches() {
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

//! Installs one mix in a private tree, and runs the test on it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use firstbad_engine::{
    Identity, Installer, Judged, Slot, Subject, Tester, Ticket, Version, WorkTree, Workspace,
};
use firstbad_history::git::Repository;
use firstbad_packages::{
    Ecosystem, Laid, Lock, Manager, PackageError, Pin, Site, Upgrades, Upstream,
};
use firstbad_process::Task;
use firstbad_results::{Role, SetKind, SetSource};
use firstbad_search::sets::Subset;
use firstbad_verdict::{Result, Verdict, lock};
use firstbad_words::sets;

use crate::Options;
use crate::messages::{DepsError, DepsWarning};
use crate::mix::{Mix, Probe};
use crate::sides::Sides;

/// After so many installs in a row that fail, no more are tried.
const MOST_FAILED_INSTALLS: usize = 8;

pub struct MixSubject<'a> {
    pub tester: Tester<'a>,
    pub installer: Installer,
    pub workspace: &'a Workspace,
    pub upgrades: Upgrades,
    pub source: SetSource,
    pub users_lock: PathBuf,
    /// The user's folder, from the top of the work tree.
    pub here: PathBuf,
    upstreams: Mutex<HashMap<[String; 2], Upstream>>,
    /// The commit with the project's own files, and what a journal knows those by.
    commit: String,
    files: Vec<u8>,
    tried: Option<(String, PathBuf)>,
    /// The slot in which the locks were made, until a worker takes it over.
    first_slot: Mutex<Option<Slot>>,
    last_site: Mutex<Site>,
    locks: Mutex<HashMap<Mix, Arc<Lock>>>,
    failed_installs: AtomicUsize,
}

fn task_in(tester: &Tester, slot: &Slot, commit: &str) -> Task {
    tester.task(slot, commit, slot.root().unwrap_or("".as_ref()))
}

impl<'a> MixSubject<'a> {
    /// Makes the two locks, for which a manager may have to run.
    pub fn new(
        (tester, installer, workspace): (Tester<'a>, Installer, &'a Workspace),
        (commit, files): (String, Vec<u8>),
        (sides, repository): (&Sides, &Repository),
        options: &Options,
    ) -> Result<Self> {
        let (scratch, label) = (workspace.scratch.path(), "the project");
        let (mut slot, ticket) = (tester.slot(&scratch.join("first")), workspace.ticket(0, label));
        let version = Version { name: &commit, label, is_newer_end: Some(true), number: None };
        if let Some(unavailable) = tester.prepare(&mut slot, version, &ticket)? {
            return Err(DepsError::NoCheckout(unavailable.reason).into());
        }
        let site = installer.site(&slot, &task_in(&tester, &slot, &commit), &ticket)?;
        let (new, tried) = (sides.lock(true, repository, &site)?, options.tried.clone());
        let old =
            if tried.is_some() { new.clone() } else { sides.lock(false, repository, &site)? };
        let upgrades = Upgrades::new([old, new], installer.project.ecosystem);
        match &tried {
            None if upgrades.names.is_empty() => {
                return Err(sides.no_difference(&site, upgrades.locks()[1]));
            }
            Some((name, _)) if upgrades.locks()[1].versions(name).is_empty() => {
                return Err(PackageError::NotInstalled(name.clone()).into());
            }
            _ => {}
        }
        let (source, users_lock) = (sides.describe(repository, scratch), sides.users_lock.clone());
        let (first_slot, last_site) = (Some(slot).into(), site.into());
        let (upstreams, locks, failed_installs) = Default::default();
        Ok(Self {
            tester,
            installer,
            workspace,
            upgrades,
            source,
            users_lock,
            here: repository.subdirectory(),
            upstreams,
            commit,
            files,
            tried,
            first_slot,
            last_site,
            locks,
            failed_installs,
        })
    }

    pub fn manager(&self) -> &'static dyn Manager {
        self.installer.project.manager
    }

    pub fn ecosystem(&self) -> Ecosystem {
        self.installer.project.ecosystem
    }

    pub fn mix_of_all(&self) -> Mix {
        Subset::all_of(self.upgrades.names.len()).into()
    }

    pub fn mix_of_none(&self) -> Mix {
        Subset::none_of(self.upgrades.names.len()).into()
    }

    /// What a release that was installed says of its repository.
    pub fn upstream(&self, name: &str, version: &Option<String>) -> Option<Upstream> {
        lock(&self.upstreams).get(&[name.to_owned(), version.clone()?]).cloned()
    }

    /// Where a manager may run while no probe does.
    pub fn site(&self) -> Site {
        let mut site = lock(&self.last_site).clone();
        site.chores = self.workspace.ticket(0, "the project").chores();
        site.chores.timeout = None;
        site
    }

    pub fn lock_of(&self, mix: &Mix, site: &Site) -> Result<Arc<Lock>> {
        if let Some(known) = lock(&self.locks).get(mix) {
            return Ok(known.clone());
        }
        let chosen = Vec::from_iter((0..self.upgrades.names.len()).map(|it| mix.upgrades.has(it)));
        let mut made = self.upgrades.mix(&chosen);
        for pin @ Pin { name, from, to } in &mix.pins {
            made = self.manager().with_release(site, &made, pin)?;
            let has = |version| {
                made.versions(name).iter().any(|it| self.ecosystem().is_same(it, version))
            };
            if !has(to) || has(from) {
                return Err(PackageError::Unfit { name: name.clone(), version: to.clone() }.into());
            }
        }
        Ok(lock(&self.locks).entry(mix.clone()).or_insert(made.into()).clone())
    }

    /// The lock file of `mix`, as its manager leaves it.
    pub fn lock_text(&self, mix: &Mix) -> Result<String> {
        let site = self.site();
        let made = self.lock_of(mix, &site)?;
        let manifests = self.manager().write(&site, &made)?.into_iter().skip(1);
        let manifests = Vec::from_iter(manifests.map(|it| it.0.display().to_string())).join(", ");
        if !manifests.is_empty() {
            self.workspace.events.warn(DepsWarning::OtherManifests(manifests));
        }
        self.installer.project.install(&site, &made).and_then(|_laid| site.lock_text())
    }

    pub fn name(&self, Mix { upgrades, pins }: &Mix) -> String {
        let (all, name) = (self.mix_of_all().upgrades, |it: usize| self.upgrades.names[it].clone());
        let counts = [upgrades.count(), all.count()];
        let own = sets::subset(
            SetKind::Upgrades,
            counts,
            upgrades.items().map(name),
            all.beyond(upgrades).map(name),
        );
        let releases =
            Vec::from_iter(pins.iter().map(|it| format!("{} {}", it.name, it.to))).join(" and ");
        match upgrades.items().all(|it| pins.iter().any(|pin| pin.name == name(it))) {
            _ if pins.is_empty() => own,
            true => releases,
            false => format!("{own}, with {releases}"),
        }
    }

    fn install(&self, mix: &Mix, site: &Site) -> Result<(Arc<Lock>, Laid)> {
        let made = self.lock_of(mix, site)?;
        let laid = self.installer.project.install(site, &made)?;
        self.tried
            .iter()
            .try_for_each(|(name, folder)| self.manager().replace(site, name, folder))?;
        Ok((made, laid))
    }

    /// The verdict on a probe that has another version of some package than it asked for.
    fn read_back(&self, site: &Site, asked: &Lock) -> Result<Option<Judged>> {
        let (ecosystem, mut stray) = (self.ecosystem(), None);
        for it in self.manager().installed(site)?.into_iter().filter(|_| self.tried.is_none()) {
            let [old, new] = self.upgrades.locks().map(|lock| lock.versions(&it.name));
            let mut allowed = asked.versions(&it.name);
            if allowed.is_empty() && ecosystem.comes_unasked(&it.name) {
                continue;
            }
            let is_locked = !(old.is_empty() && new.is_empty() && allowed.is_empty());
            allowed.retain(|locked| ecosystem.is_same(locked, &it.version));
            if is_locked && allowed.is_empty() {
                stray =
                    Some(format!("it got {} {}, which it did not ask for", it.name, it.version));
            }
            lock(&self.upstreams)
                .extend(it.upstream.map(|upstream| ([it.name, it.version], upstream)));
        }
        Ok(stray.map(|why| Judged::new(Verdict::Unknown, why)))
    }

    fn not_installed(&self, error: &firstbad_verdict::Error, ticket: &Ticket) -> Result<Judged> {
        let judged = Installer::failed(error, ticket)?;
        match self.failed_installs.fetch_add(1, Ordering::Relaxed) + 1 {
            count @ MOST_FAILED_INSTALLS => {
                Err(DepsError::NothingInstalls { count, output: judged.output }.into())
            }
            _ => Ok(judged),
        }
    }
}

impl Subject for MixSubject<'_> {
    type Probe = Probe;
    type Slot = Slot;

    fn slot(&self, directory: &Path) -> Slot {
        lock(&self.first_slot).take().unwrap_or_else(|| self.tester.slot(directory))
    }

    fn run(&self, slot: &mut Slot, probe: &Probe, ticket: &Ticket) -> Result<Judged> {
        let (label, is_newer_end) =
            (&self.name(&probe.mix), self.shows_the_failure(probe).then_some(true));
        let version = Version { name: &self.commit, label, is_newer_end, number: None };
        if let Some(unavailable) = self.tester.prepare(slot, version, ticket)? {
            return Ok(unavailable);
        }
        let mut task = task_in(&self.tester, slot, &self.commit);
        let site = self.installer.site(slot, &task, ticket)?;
        lock(&self.last_site).clone_from(&site);
        let checked =
            |(made, laid): (Arc<Lock>, _)| Ok((self.read_back(&site, &made)?, made, laid));
        let (made, laid) = match self.install(&probe.mix, &site).and_then(checked) {
            Err(error) => return self.not_installed(&error, ticket),
            Ok((Some(stray), ..)) => return Ok(stray),
            Ok((None, made, laid)) => (made, laid),
        };
        self.failed_installs.store(0, Ordering::Relaxed);
        self.installer.activate(&site, &mut task);
        let Some(report) = self.tester.perform((slot, version), task, ticket)? else {
            drop(laid);
            return self.run(slot, probe, ticket);
        };
        let judged = self.tester.verdict((slot, version), &report)?;
        // The setup or the test may have installed something themselves.
        Ok(self.read_back(&site, &made).ok().flatten().unwrap_or(judged))
    }

    fn shows_the_failure(&self, probe: &Probe) -> bool {
        probe.mix == self.mix_of_all()
    }

    fn work_tree(&self) -> Option<&WorkTree> {
        self.tester.tree.as_ref()
    }

    fn label(&self, probe: &Probe) -> String {
        self.name(&probe.mix) + if probe.role == Role::Confirm { " (to confirm)" } else { "" }
    }

    /// Journals store it, so it may not change.
    fn key(&self, Probe { mix, .. }: &Probe) -> String {
        let mut key = Identity::default();
        mix.upgrades.items().for_each(|it| key.add("the upgrades", &self.upgrades.names[it]));
        mix.pins
            .iter()
            .for_each(|it| key.add("the releases", format!("{} {} {}", it.name, it.from, it.to)));
        key.digest()
    }

    fn probe_of(&self, _key: &str) -> Option<Probe> {
        None
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = self.tester.identity()?;
        identity.add("the project", &self.files);
        self.upgrades
            .locks()
            .iter()
            .for_each(|it| identity.add("the locks", format!("{:?}", it.releases())));
        Ok(identity)
    }
}

//! A private work tree that moves from commit to commit.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use firstbad_process::{Chores, empty_directory, remove_tree};
use firstbad_verdict::{Error, IoContext, Result, lock};

use super::displaced::Displaced;
use super::error::{GitError, GitResult, unless_refused};
use super::listing::{Folder, Listing};
use super::reads::{self, ReadWatch, Reads};
use super::residue::Moment;
use super::settings::Settings;
use super::submodules::{Addresses, Link};
use super::{Files, Git, Repository, filters, places, residue, submodules};
use crate::error::{HistoryError, HistoryWarning};

const ACTION: &str = "prepare the checkout";
const NEVER: Moment = (0, 0);

pub struct Checkout {
    origin: Repository,
    root: PathBuf,
    /// Out of the probes' way: the index as git left it, and submodules between two commits.
    store: PathBuf,
    /// By name. Those that the last commit lacks rest in their own stores.
    submodules: BTreeMap<String, Submodule>,
    listing: Listing,
    /// When it last held a commit's files alone. What has changed since is a probe's doing.
    clean_at: Moment,
    /// In a copy of the work tree: what a commit has taken the place of, and what else the last
    /// probe left in the folders that it wrote in.
    displaced: Displaced,
    strays: Vec<PathBuf>,
}

struct Submodule {
    checkout: Checkout,
    addresses: Addresses,
    /// Where the last commit had it.
    place: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Move<'a> {
    commit: &'a str,
    files: Files,
    chores: &'a Chores,
    /// For a submodule, where its commit can be fetched.
    urls: Option<&'a [String]>,
    /// Whether other files were in this place. A build tool must then see new times on all.
    replaces_others: bool,
    /// Whether the files that are there are a copy of the user's, which git has yet to hear of.
    adopts: bool,
}

impl Checkout {
    /// A checkout that will be made inside `directory`.
    pub fn new(repository: &Repository, directory: &Path) -> Self {
        Self::at(repository.clone(), directory.join("checkout"), directory.join("store"))
    }

    /// One that will be at `root`, and has the folder `store` for itself.
    pub fn at(origin: Repository, root: PathBuf, store: PathBuf) -> Self {
        let (submodules, listing, displaced, strays) = Default::default();
        Self { origin, root, store, submodules, listing, clean_at: NEVER, displaced, strays }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn git(&self, chores: &Chores) -> Git {
        self.origin.git.private(&self.root, &self.origin.template.private, Some(chores))
    }

    /// Moves to `commit`, undoing whatever the last probe did.
    pub fn check_out(&mut self, commit: &str, files: Files, chores: &Chores) -> GitResult<()> {
        self.go(Move { commit, files, chores, urls: None, replaces_others: false, adopts: false })
    }

    /// Takes the copy of the work tree that is at its root for `commit` with changes, and undoes those.
    pub fn adopt(&mut self, commit: &str, chores: &Chores) -> GitResult<()> {
        let files = Files::Copied;
        self.go(Move { commit, files, chores, urls: None, replaces_others: false, adopts: true })
    }

    /// False at first, and after a failure, which takes all of its files away.
    pub fn is_there(&self) -> bool {
        self.store.exists()
    }

    pub fn tracks(&self, place: &Path) -> bool {
        self.listing.has(place)
    }

    /// What was there beside the tracked files before the last move, in the folders that had changed.
    pub fn take_strays(&mut self) -> Vec<PathBuf> {
        let inner = self.submodules.values_mut().flat_map(|it| it.checkout.take_strays());
        self.strays.drain(..).chain(inner).collect()
    }

    /// Has the next move write every tracked file, so that no build takes old output for new.
    pub fn renew(&mut self) {
        self.clean_at = NEVER;
        self.submodules.values_mut().for_each(|submodule| submodule.checkout.renew());
    }

    fn go(&mut self, step: Move) -> GitResult<()> {
        let may_start_anew = self.is_there() && step.files != Files::Copied;
        let mut moved = self.update(step);
        if may_start_anew
            && matches!(moved, Err(GitError::Refused(_) | GitError::Other(Error::Io { .. })))
        {
            self.discard()?;
            moved = self.update(step);
        }
        if moved.is_err() {
            self.discard()?;
        }
        let is_partial = self.origin.template.settings.is_partial_clone();
        moved.map_err(|error| {
            error.explained(|why| match why.blames_lfs() {
                true => HistoryError::Lfs(why),
                false if is_partial => HistoryError::PartialClone(why),
                false => *why,
            })
        })
    }

    /// Has what was checked out look like uncommitted changes to `commit`.
    pub fn put_head_at(&self, commit: &str) -> Result<()> {
        let write = |name| fs::write(self.root.join(".git").join(name), format!("{commit}\n"));
        ["HEAD", "BISECT_HEAD"].into_iter().try_for_each(write).cannot(ACTION, &self.root)
    }

    fn discard(&mut self) -> Result<()> {
        self.submodules.clear();
        (self.listing, self.displaced) = Default::default();
        remove_tree(&self.root).and_then(|()| remove_tree(&self.store))
    }

    fn update(&mut self, step: Move) -> GitResult<()> {
        fs::create_dir_all(&self.store).cannot(ACTION, &self.store)?;
        if !places::is_folder(&self.root) {
            empty_directory(&self.root)?;
        }
        self.submodules.values_mut().try_for_each(|submodule| submodule.take_out(&self.root))?;
        let staged = matches!(step.files, Files::Incremental | Files::Copied);
        let staged = staged.then(|| self.take_probes_index()).flatten();
        self.origin.template.lay(&self.root.join(".git"), step.commit)?;
        if step.files == Files::Copied {
            self.origin.template.write_settings(&self.root.join(".git"), &step.settings())?;
        }
        if let Some(index) = staged {
            self.remove_staged(&index, step)?;
        }
        if step.files == Files::None {
            residue::sweep(&self.root, &Folder::default(), NEVER, &self.store, false)?;
            return Ok(());
        }
        if let Some(urls) = step.urls {
            self.fetch(step, urls)?;
        }
        self.write_files(step)?;
        self.update_submodules(step)
    }

    /// The index, if the last probe's git wrote another.
    fn take_probes_index(&self) -> Option<PathBuf> {
        let (index, taken) = (self.root.join(".git/index"), self.store.join("probes-index"));
        let [own, probes] =
            [&self.store.join("index"), &index].map(|it| it.symlink_metadata().ok());
        let is_new = places::is_inside(&self.root, ".git/index".as_ref())
            && probes.filter(|it| it.is_file())?.ino() != own?.ino();
        (is_new && fs::rename(index, &taken).is_ok()).then_some(taken)
    }

    /// What a probe's git added, as `cherry-pick` does, is no build output.
    fn remove_staged(&self, probes_index: &Path, step: Move) -> GitResult<()> {
        let (index, old) = (self.root.join(".git/index"), self.listing.commit.as_deref());
        fs::rename(probes_index, &index).cannot(ACTION, &index)?;
        let added = ["diff-index", "--cached", "--diff-filter=A", "--name-only", "-z"];
        let added = self.git(step.chores).paths(added.into_iter().chain(old))?;
        // `git add -A` stages the user's own files too.
        let is_users = |place: &Path| {
            let users = self.origin.work_tree().filter(|_| step.files == Files::Copied);
            let file = users.map(|top| top.join(place)).filter(|it| it.symlink_metadata().is_ok());
            file.is_some_and(|file| self.origin.tracks(&file).is_ok_and(|is_tracked| !is_tracked))
        };
        added
            .iter()
            .filter(|it| !is_users(it))
            .try_for_each(|it| places::remove(&self.root, it))?;
        Ok(remove_tree(&index)?)
    }

    /// The folders of the checkout that hold a tracked folder called `name`.
    pub fn folders_with(&self, name: &str) -> Vec<PathBuf> {
        let mut found = self.listing.top.folders_with(name.as_ref());
        found.iter_mut().for_each(|place| *place = self.root.join(&place));
        let present = self.submodules.values().filter(|submodule| submodule.place.is_some());
        found.extend(present.flat_map(|submodule| submodule.checkout.folders_with(name)));
        found
    }

    /// Call it just before a probe.
    pub fn watch_reads(&self) -> Option<ReadWatch> {
        ReadWatch::start(&self.store).ok()
    }

    /// The tracked files that were read since `watch` began; none if that tells nothing.
    pub fn files_read(&self, watch: ReadWatch) -> Vec<String> {
        self.reads(watch).telling()
    }

    fn reads(&self, watch: ReadWatch) -> Reads {
        let mut reads = Reads::default();
        watch.look(&self.root, "", &self.listing.top, &mut reads);
        for Submodule { checkout, place, .. } in self.submodules.values() {
            let read = place.as_ref().filter(|_| !checkout.reads(watch).files.is_empty());
            reads.files.extend(read.map(|place| place.display().to_string()));
        }
        reads
    }

    fn fetch(&mut self, step: Move, urls: &[String]) -> GitResult<()> {
        let git = self.git(step.chores);
        if let Some(url) = submodules::fetch_if_missing(&git, step.commit, urls)? {
            let template = Arc::make_mut(&mut self.origin.template);
            template.take_refs(&git)?;
            template.ensure_remote(url);
            template.write_settings(&self.root.join(".git"), &step.settings())?;
        }
        Ok(())
    }

    fn write_files(&mut self, step: Move) -> GitResult<()> {
        let (index, kept_index) = (self.root.join(".git/index"), self.store.join("index"));
        let (is_kept, is_copy) = (kept_index.exists(), step.files == Files::Copied);
        if is_kept {
            // Moved and linked, never copied: git goes by the index's own time to notice a file
            // that changed within the second in which it was checked out.
            fs::rename(&kept_index, &index).cannot(ACTION, &index)?;
            if step.files != Files::Incremental {
                let (listed, since) = (&self.listing.top, self.clean_at);
                self.strays = residue::sweep(&self.root, listed, since, &self.store, is_copy)?;
                vouch_for(&index)?;
            }
        } else if step.adopts {
            self.index_the_copy(step)?;
        }
        let old_attributes = self.listing.attribute_files.clone();
        if let Some(old) = self.listing.commit.as_deref().filter(|_| is_copy) {
            let added = Listing::added(&self.git(step.chores), old, step.commit)?;
            self.displaced.make_room(&self.root, &self.listing, &added, &self.store)?;
        }
        self.have_git_write(step)?;
        // Line ends and filters may now differ in files that git took for unchanged.
        let has_new_attributes = self.listing.attribute_files != old_attributes;
        if (is_kept || step.adopts) && (has_new_attributes || step.replaces_others) {
            remove_tree(&index)?;
            self.have_git_write(step)?;
        }
        self.displaced.bring_back(&self.root, &self.listing)?;
        if has_new_attributes || step.adopts {
            let (settings, events) = (&self.origin.template.settings, &step.chores.events);
            filters::warn_of_pointers(settings, &self.root, &self.listing, events);
        }
        let linked = fs::hard_link(&index, &kept_index).and_then(|()| index.metadata());
        let finished = residue::last_change(&linked.cannot(ACTION, &index)?);
        // A file that is written again gets built again, so those of this very tick must not count.
        self.clean_at = if is_copy { residue::tick_after(finished, &self.store) } else { finished };
        Ok(())
    }

    /// Shows git which files it need not write, so that those keep their times.
    fn index_the_copy(&mut self, step: Move) -> GitResult<()> {
        // The user's submodule may be at another commit than its superproject names.
        let commit =
            if step.urls.is_some() { self.origin.head() } else { Some(step.commit.to_owned()) };
        let (Some(commit), git) = (commit, self.git(step.chores)) else { return Ok(()) };
        git.run(["read-tree", &commit])?;
        // What it cannot compare, it writes.
        unless_refused(git.ask(["update-index", "-q", "--ignore-submodules", "--refresh"]))?;
        self.listing = Listing { commit: Some(commit), ..Listing::of_index(&git)? };
        reads::mark_all_unread(&self.root, &self.listing.top);
        Ok(vouch_for(&self.root.join(".git/index"))?)
    }

    fn have_git_write(&mut self, step: Move) -> GitResult<()> {
        let (git, template) = (self.git(step.chores), &self.origin.template);
        let lent = template.filter_files.lend(&self.root)?;
        let old = self.listing.commit.take().filter(|_| !template.settings.may_be_sparse());
        let changes = || old.as_ref().map(|old| Listing::changes(&git, old, step.commit));
        // In a partial clone, both would fetch the same trees.
        let is_apart = !template.settings.is_partial_clone();
        let (errors, early) = std::thread::scope(|scope| {
            let early = is_apart.then(|| scope.spawn(changes));
            (git.check_out(step.commit), early.and_then(|early| early.join().ok()))
        });
        if let Some(errors) = errors? {
            step.chores.events.warn(HistoryWarning::GitWentOn(errors));
        }
        match early.unwrap_or_else(changes) {
            Some(changes) => self.listing.apply(&changes?),
            None => self.listing = Listing::of_index(&git)?,
        }
        self.listing.commit = Some(step.commit.to_owned());
        let mut strays = lent.into_iter().filter(|place| !self.listing.has(place));
        Ok(strays.try_for_each(|place| places::remove(&self.root, place))?)
    }

    fn update_submodules(&mut self, step: Move) -> GitResult<()> {
        let links = submodules::links(&self.git(step.chores), &self.origin, &self.listing)?;
        let mut registered = step.settings();
        for (_, absent) in
            self.submodules.iter_mut().filter(|(name, _)| links.iter().all(|it| it.name != **name))
        {
            absent.place = None;
        }
        for link in &links {
            let root = self.root.join(link.path);
            places::make_way(&self.root, link.path)?;
            let store = self.store.join(format!("submodule-{}", self.submodules.len()));
            let submodule = self.submodules.entry(link.name.clone()).or_insert_with(|| {
                let origin = self.origin.of_submodule(&link.name, link.path);
                let checkout = Self::at(origin, store.join("parked"), store);
                let addresses = Addresses::of(&self.origin, &link.name);
                Submodule { checkout, addresses, place: None }
            });
            let urls = submodule.addresses.for_link(link);
            let is_there = submodule.update(root, link, Move { urls: Some(&urls), ..step })?;
            registered.set(format!("submodule.{}.active", link.name), is_there.to_string());
            if let Some(url) =
                urls.first().filter(|_| is_there && submodule.addresses.configured.is_none())
            {
                registered.set(submodules::url_key(&link.name), url);
            }
        }
        if !links.is_empty() {
            self.origin.template.write_settings(&self.root.join(".git"), &registered)?;
        }
        Ok(())
    }

    fn park(&mut self) -> Result<()> {
        self.move_to(self.store.join("parked"))
    }

    fn move_to(&mut self, root: PathBuf) -> Result<()> {
        if self.root != root && self.root.exists() {
            remove_tree(&root)?;
            fs::rename(&self.root, &root).cannot("move the submodule", &self.root)?;
        }
        let old = std::mem::replace(&mut self.root, root.clone());
        self.submodules.values_mut().for_each(|nested| nested.checkout.follow(&old, &root));
        Ok(())
    }

    /// Notes that an enclosing checkout has moved from `old` to `new`.
    fn follow(&mut self, old: &Path, new: &Path) {
        if let Ok(inside) = self.root.strip_prefix(old) {
            self.root = new.join(inside);
            self.submodules.values_mut().for_each(|nested| nested.checkout.follow(old, new));
        }
    }
}

/// Tells git that no file has changed within the second of `index`, so that it need not read them.
fn vouch_for(index: &Path) -> Result<()> {
    let postdate = |it: File| it.set_modified(it.metadata()?.modified()? + Duration::from_secs(2));
    File::open(index).and_then(postdate).cannot(ACTION, index)
}

impl Move<'_> {
    /// To mark a copied file as unread moves the time of its inode, which git must then not go by.
    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        if self.files == Files::Copied {
            settings.insist("core.trustctime", "false");
        }
        settings
    }
}

impl Submodule {
    /// Takes it out of its `superproject`, whose next commit may have anything at its path.
    fn take_out(&mut self, superproject: &Path) -> Result<()> {
        let Checkout { root, store, .. } = &mut self.checkout;
        if root.strip_prefix(superproject).is_ok_and(|it| !places::is_inside(superproject, it)) {
            // What is at that path now is not ours.
            *root = store.join("parked");
            return self.checkout.discard();
        }
        self.checkout.park()
    }

    /// Checks `link` out at `root`. False if it stays empty, as it is in the user's repository.
    fn update(&mut self, root: PathBuf, link: &Link, step: Move) -> GitResult<bool> {
        let (name, path) = (link.name.clone(), link.path.to_owned());
        let availability = self.checkout.origin.availability();
        let is_initialised =
            self.checkout.origin.is_populated() || self.addresses.configured.is_some();
        // One try decides for all commits: a submodule that came and went would change verdicts.
        let known = (!is_initialised).then(|| lock(&availability));
        if known.as_deref() == Some(&Some(false)) {
            return Ok(false);
        }
        let first_try = known.filter(|known| known.is_none());
        let has_moved = self.place.replace(link.path.into()).is_none_or(|old| old != link.path);
        let replaces_others =
            step.files != Files::Clean && !step.adopts && (step.replaces_others || has_moved);
        self.checkout.move_to(root.clone())?;
        let moved = self.checkout.update(Move { commit: link.commit, replaces_others, ..step });
        match (moved, first_try) {
            (Ok(()), first_try) => {
                first_try.into_iter().for_each(|mut known| *known = Some(true));
                Ok(true)
            }
            (Err(GitError::Refused(_) | GitError::Hung(_)), Some(mut known)) => {
                *known = Some(false);
                step.chores.events.warn(HistoryWarning::EmptySubmodule(path));
                self.checkout.discard()?;
                self.checkout.park()?;
                empty_directory(&root)?;
                Ok(false)
            }
            (Err(error), _) => {
                Err(error.explained(|why| HistoryError::Submodule { path, name, why }))
            }
        }
    }
}

//! Gives a probe packages of its own, in place of the user's.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_history::git::Repository;
use firstbad_packages::{Laid, Project, Site};
use firstbad_process::{Task, signals};
use firstbad_verdict::secrets::Text;
use firstbad_verdict::{Error, IoContext, Result, Verdict};

use crate::toolchains::commands::Commands;
use crate::toolchains::python::interpreter_of;
use crate::{Judge, Judged, Slot, Ticket};

pub struct Installer {
    pub project: Project,
    /// For a [`TreeUse`](crate::TreeUse).
    pub replaced: Vec<PathBuf>,
    /// Those that the test runs.
    programs: Vec<String>,
}

impl Installer {
    /// For the commits from `older` to `newer`, where `None` is the work tree.
    pub fn new(
        project: &Project,
        repository: &Repository,
        [older, newer]: [Option<&str>; 2],
        judge: &Judge,
    ) -> Result<Self> {
        let commands = Commands::of(&judge.words, judge.options.setup.as_ref());
        let mut manifests = repository.files_at(newer)?;
        manifests.retain(|it| it.ends_with(project.manifest_name()));
        let inside = |it: &PathBuf| it.strip_prefix(project.folder()).ok().map(Path::to_owned);
        let manifests = Vec::from_iter(manifests.iter().filter_map(inside));
        let old_text = |file: &PathBuf| {
            let place = project.folder().join(file);
            let old = repository.file_at(Some(older?), &place)?;
            (repository.file_at(newer, &place)? != old).then(|| (file.clone(), old))
        };
        let project = project
            .for_test(commands.words().map(Into::into), manifests.iter().filter_map(old_text))?;
        let programs = commands.programs().map(|words| words[0].clone()).collect();
        Ok(Self { replaced: project.replaced(&manifests), project, programs })
    }

    /// Where to install for `task`, once its slot is prepared.
    pub fn site(&self, slot: &Slot, task: &Task, ticket: &Ticket) -> Result<Site> {
        let (top, scratch) =
            (slot.root().unwrap_or(&slot.tmp), slot.tmp.with_file_name("packages"));
        fs::create_dir_all(&scratch).cannot("make", &scratch)?;
        Ok(self.project.site(top, &scratch, &task.environment, ticket.chores()))
    }

    /// Has `task` use what was installed.
    pub fn activate(&self, site: &Site, task: &mut Task) {
        let folder = task.directory.clone().unwrap_or_default();
        let interpreters = |path: &OsStr| {
            let found =
                self.programs.iter().flat_map(|it| which::which_in(it, Some(path), &folder));
            found.filter_map(interpreter_of).collect()
        };
        task.environment = self.project.activation(site, interpreters);
    }

    /// Both, for the lock that the checkout has.
    pub(crate) fn install_own(
        &self,
        slot: &Slot,
        task: &mut Task,
        ticket: &Ticket,
    ) -> Result<Laid> {
        let site = self.site(slot, task, ticket)?;
        self.project.install_own(&site).inspect(|_| self.activate(&site, task))
    }

    /// The verdict on a probe whose packages cannot be had. The registry may be back the next time.
    pub fn failed(error: &Error, ticket: &Ticket) -> Result<Judged> {
        let chores = ticket.chores();
        if chores.are_called_off() {
            return Err(Error::Cancelled);
        }
        let output = chores.events.secrets.clean(&error.to_string(), Text::Output);
        let unknown = Judged::new(Verdict::Unknown, "it does not install");
        signals::check().map(|()| Judged {
            printed: output.clone(),
            output,
            is_transient: true,
            ..unknown
        })
    }
}

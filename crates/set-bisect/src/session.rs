//! One search of any subject, from its checks to its outcome.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firstbad_cli::text::count;
use firstbad_cli::{Error, Events, OutputFile, Result};
use firstbad_harness::{Judge, Rig, Site, Test, out_of_space};
use firstbad_probe::{Finish, Placeholders, Workspace};
use firstbad_results::{BisectStatus, SetKind};
use firstbad_search::sets::Finding;
use firstbad_words::Reasons;
use firstbad_words::sets::{Nouns, Passing, reason, warnings};

use crate::course;
use crate::options::Options;
use crate::outcome::Outcome;
use crate::prober::{ITEMS_MARK, Tester};
use crate::result::Runs;
use crate::subject::Subject;

pub struct Session<'a> {
    options: &'a Options,
    judge: &'a Judge,
    events: &'a Events,
    workspace: Workspace,
    repro: Option<OutputFile>,
    has_stdin: bool,
}

impl<'a> Session<'a> {
    /// Refuses any output that would change one of `inputs`, or the test.
    pub fn open(
        options: &'a Options,
        judge: &'a Judge,
        inputs: Vec<PathBuf>,
        events: &'a Events,
    ) -> Result<Self> {
        let has_stdin = inputs.iter().any(|input| input == "-");
        let inputs = [inputs, judge.inputs()].concat();
        let wanted = Vec::from_iter(options.repro.iter().map(|path| ("--repro", path)));
        let repro = options.probes.check_files(&wanted, &inputs)?.pop();
        let workspace = Workspace::open(&options.probes, &inputs, events)?;
        Ok(Self { options, judge, events, workspace, repro, has_stdin })
    }

    pub fn scratch(&self) -> &Path {
        self.workspace.scratch.path()
    }

    fn words(&self) -> &[OsString] {
        if let Some(Test::Command(words)) = &self.judge.options.test { words } else { &[] }
    }

    /// How the test gets the items.
    fn passing(&self, kind: SetKind) -> Result<Passing> {
        let (words, setup) = (self.words(), self.judge.options.setup.as_slice());
        let has_inside = |word: &OsString| word.to_string_lossy().contains(ITEMS_MARK);
        let has_file = Placeholders::has_path(words) || Placeholders::has_path(setup);
        Ok(match (words.iter().position(|word| word == ITEMS_MARK), kind) {
            (Some(0), _) => {
                return Err(Error::Usage(format!("{ITEMS_MARK} cannot be the program")));
            }
            (Some(_), SetKind::Items) => Passing::Arguments,
            (Some(_), _) => {
                return Err(Error::Usage(format!("{ITEMS_MARK} is for a list of items; use {{}}")));
            }
            (None, SetKind::Items) if !has_file && words.iter().chain(setup).any(has_inside) => {
                return Err(Error::Usage(format!(
                    "{ITEMS_MARK} must be an argument of its own, as in `sh -c 'pytest \"$@\"' sh \
                     {ITEMS_MARK}`; elsewhere use {{}}, which is a file with an item on each line"
                )));
            }
            (None, SetKind::Items | SetKind::Pins) if !has_file => Passing::Unseen,
            _ => Passing::Path,
        })
    }

    pub fn search(&self, subject: &dyn Subject, site: Option<Site>) -> Result<Outcome> {
        let (Self { options, judge, events, workspace, .. }, source) = (self, subject.source());
        let (passing, nouns) = (self.passing(source.kind)?, Nouns::of(&source, subject.count()));
        let rig = Rig::new(site, judge, self.scratch(), (*events).clone())?;
        let origin = rig.origin(workspace, self.has_stdin);
        let guide = subject.guide(rig.test_words());
        let tester = Tester { subject, rig, words: self.words(), nouns };
        let engine = &mut workspace.start(&tester)?;
        events.note(format!("Searching {}.", count(subject.count(), nouns.one)));
        let mut typed = self.words().iter().chain(&judge.options.setup);
        let has_tmp = typed.any(|word| word.to_string_lossy().contains("{tmp}"));
        if options.probes.jobs() > 1 && site.is_none() && !has_tmp {
            events.note(
                "The probes run at once in this directory, so each may write only in its {tmp}.",
            );
        }
        let (search, finish) = course::drive((&tester, &guide), engine, options, events)?;
        let ledger = &engine.0;
        let ran_out_of_probes = matches!(finish, Ok(Finish::OutOfProbes));

        let (finding, runs) = (search.finding(), Runs { tester: &tester, ledger, search: &search });
        let mut result = runs.result(&finding);
        let witness =
            runs.witness(&finding).map(|at| (at, ledger.records()[at].judged.output.clone()));
        let mut abort = finish.err();
        if let (Finding::FullDisk(subset), Some((_, output))) = (&finding, &witness) {
            let who = format!("with {}, the test", tester.name(subset));
            abort.get_or_insert(out_of_space(&who, nouns.one, output));
        }
        if matches!(&finding, Finding::WrongEnd(end) if end.count() > 0) {
            subject.what_is_lost().into_iter().for_each(|lost| events.warn(lost));
        }
        let mut repro = None;
        match (&finding, &self.repro) {
            (Finding::Found(found), Some(file)) if abort.is_none() => {
                let contents = subject.contents(&found.culprits, &self.scratch().join("repro"));
                abort = contents.and_then(|it| file.write(|out| out.write_all(&it))).err();
                repro = options.repro.clone().filter(|_| abort.is_none());
            }
            (_, Some(_)) => events.warn("--repro was not written, since nothing was found"),
            _ => {}
        }
        result.reason = reason(&finding, &result, passing, &|subset| tester.name(subset));
        if let Some(error) = &abort {
            (result.status, result.reason) =
                (Some(BisectStatus::Aborted), Some(Reasons::aborted(error)));
            (result.checks, result.proved) = (None, false);
        } else if let Finding::Found(found) = &finding {
            warnings(found, &result, ran_out_of_probes).iter().for_each(|it| events.warn(it));
        }
        (result.origin, result.warnings) = (tester.rig.reviewed(origin), events.warnings());
        Ok(Outcome { result, out: workspace.out.clone(), abort, ran_out_of_probes, witness, repro })
    }
}

//! One search of any items, from its checks to its outcome.

use std::ffi::OsString;
use std::path::PathBuf;

use firstbad_engine::{
    Engine, Finish, Judge, Outcome, Placeholders, Review, Tester, TreeUse, Workspace, out_of_space,
};
use firstbad_history::git::GitHistory;
use firstbad_process::OutputFile;
use firstbad_results::{BisectStatus, Check, Nouns, Role, SetKind, SetResult};
use firstbad_search::sets::{self, Finding, Probe, SetSearch, Subset};
use firstbad_verdict::text::count;
use firstbad_verdict::{Events, Result};
use firstbad_words::Reasons;
use firstbad_words::sets::{AnotherCause, Passing, reason};

use crate::items::Items;
use crate::messages::{SetError, SetWarning};
use crate::options::{ITEMS_MARK, Options};
use crate::result::Runs;
use crate::subject::SetSubject;

pub struct Search<'a> {
    options: &'a Options,
    judge: &'a Judge,
    pub workspace: Workspace,
    repro: Option<OutputFile>,
    has_stdin: bool,
}

impl<'a> Search<'a> {
    /// Refuses any output that would change one of `inputs`, or the test.
    pub fn open(
        options: &'a Options,
        judge: &'a Judge,
        inputs: Vec<PathBuf>,
        events: &Events,
    ) -> Result<Self> {
        let has_stdin = inputs.iter().any(|input| input == "-");
        let inputs = [inputs, judge.inputs()].concat();
        let wanted = Vec::from_iter(options.repro.iter().map(|path| ("--repro", path)));
        let repro = options.probes.check_files(&wanted, &inputs)?.pop();
        let workspace = Workspace::open(&options.probes, &inputs, events)?;
        Ok(Self { options, judge, workspace, repro, has_stdin })
    }

    /// How the test gets the items.
    fn passing(&self, kind: SetKind) -> Result<Passing> {
        let (words, setup) = (&self.judge.words, self.judge.options.setup.as_slice());
        let has_inside = |word: &OsString| word.to_string_lossy().contains(ITEMS_MARK);
        let has_file = Placeholders::has_path(words) || Placeholders::has_path(setup);
        Ok(match (words.iter().position(|word| word == ITEMS_MARK), kind) {
            (Some(0), _) => return Err(SetError::ItemsAsProgram.into()),
            (Some(_), SetKind::Items) => Passing::Arguments,
            (Some(_), _) => return Err(SetError::ItemsWithoutList.into()),
            (None, SetKind::Items) if !has_file && words.iter().chain(setup).any(has_inside) => {
                return Err(SetError::ItemsInsideWord.into());
            }
            (None, SetKind::Items | SetKind::Pins) if !has_file => Passing::Unseen,
            _ => Passing::Path,
        })
    }

    pub fn run(&self, items: &dyn Items, git: Option<&GitHistory>) -> Result<Outcome<SetResult>> {
        let (Self { options, judge, workspace, .. }, source) = (self, items.source());
        let (passing, nouns) = (self.passing(source.kind)?, Nouns::from(source.kind));
        items.settings().iter().for_each(|it| workspace.events.secrets.learn_setting(it));
        // The new files of the work tree are among its hunks, and must go with those.
        let (all, work) = (Subset::all_of(items.count()), workspace.scratch.path().join("whole"));
        let whole = (source.kind == SetKind::Uncommitted).then(|| items.lay(&all, &work));
        let commit = whole.transpose()?.map(|given| given.name);
        let usage = TreeUse { is_proved: judge.options.proves(), commit, ..TreeUse::default() };
        let (tester, events) = (Tester::new(git, judge, workspace, usage)?, &workspace.events);
        let guide = items.guide(tester.test_words());
        let subject = &SetSubject {
            items,
            tester,
            words: &judge.words,
            kind: source.kind,
            fixed: items.fixed(),
        };
        let engine = &mut Engine::start(workspace, subject)?;
        engine.ledger.learns_the_failure = true;
        let tests = source.test_hunks.map(|it| format!(", beside {} of tests", count(it, "hunk")));
        let all = count(subject.all().count(), nouns.one);
        events.note(format!("Searching {all}{}.", tests.unwrap_or_default()));
        let mut typed = judge.words.iter().chain(&judge.options.setup);
        let has_tmp = typed.any(|word| word.to_string_lossy().contains("{tmp}"));
        if options.probes.jobs() > 1 && git.is_none() && !has_tmp {
            events.note(
                "The probes run at once in this directory, so each may write only in its {tmp}.",
            );
        }
        let (search, finding, remark, mut finish) = loop {
            let way = sets::Options {
                confirm: options.confirm,
                repeat_seconds: options.repeat_seconds,
                ..Default::default()
            };
            let run = |engine: &mut Engine<SetSubject>, way| {
                let mut search = SetSearch::new(&guide, way);
                let finish = engine.run(&mut search);
                (search, finish)
            };
            let is_answer =
                |it: &SetSearch| matches!(it.finding(), Finding::Found(_) | Finding::Suspected(_));
            let (search, finish) = engine.resume((judge, way), run, is_answer);
            let finding = search.finding();
            match (review(engine, &finding, &finish), finding) {
                (Ok(Review::Anew), _) => {}
                (Ok(Review::Void(why)), Finding::Found(found)) => {
                    break (search, Finding::Suspected(found.acquitted()), Some(why), finish);
                }
                (Ok(Review::Void(it) | Review::Remark(it)), finding) => {
                    break (search, finding, Some(it), finish);
                }
                (review, finding) => break (search, finding, None, review.and(finish)),
            }
        };
        if source.kind == SetKind::Pins && engine.ledger.records.iter().any(|it| !it.reused) {
            subject.set_up_the_whole(workspace);
        }

        let ledger = &engine.ledger;
        let runs = Runs { subject, ledger, search: &search };
        let (mut result, witness) = (runs.result(&finding), runs.witness(&finding));
        if let (Finding::FullDisk(subset), Some(place)) = (&finding, witness) {
            let who = format!("with {}, the test", subject.name(subset));
            let output = &ledger.records[place].judged.output;
            finish = finish.and(Err(out_of_space(&who, nouns.one, output)));
        }
        if matches!(finding, Finding::PassesWithAll(_)) {
            items.what_is_lost().into_iter().for_each(|lost| events.warn(lost));
        }
        let mut written = Vec::new();
        match (&finding, self.repro.as_ref().zip(options.repro.clone())) {
            (Finding::Found(found) | Finding::Suspected(found), Some((file, path)))
                if finish.is_ok() =>
            {
                let (work, sources) =
                    (workspace.scratch.path().join("repro"), items.sources(&found.failing));
                let write = |bytes: Vec<u8>| file.write_from(&sources, |out| out.write_all(&bytes));
                finish = items.contents(&found.failing, &work).and_then(write).and(finish);
                written.extend(finish.is_ok().then_some(("--repro", path)));
            }
            (_, Some(_)) => events.warn(SetWarning::NoRepro),
            _ => {}
        }
        result.reason = reason(&finding, &result, passing, &|subset| subject.name(subset));
        if let Some(remark) = remark {
            let own = result.reason.take().filter(|_| !matches!(finding, Finding::Suspected(_)));
            result.reason = Some(Vec::from_iter(own.into_iter().chain([remark])).join(" "));
        }
        if let Err(error) = &finish {
            (result.status, result.reason) =
                (Some(BisectStatus::Aborted), Some(Reasons::aborted(error)));
            (result.checks, result.proved) = (None, false);
        } else if result.checks.is_some_and(|checks| checks.undo == Some(Check::Failed)) {
            result
                .run(result.rest_run)
                .into_iter()
                .for_each(|it| events.warn(AnotherCause(it.name.clone())));
        }
        if result.status != Some(BisectStatus::Found) {
            result.suspects = result.causes_first().iter().map(|it| it.name.clone()).collect();
        }
        if result.status == Some(BisectStatus::Undecided) {
            result.culprits.clear();
        }
        let witness = witness.map(|place| (place, ledger.shown(&ledger.records[place])));
        let settings = subject.tester.settings(self.has_stdin);
        Ok(Outcome { witness, written, ..workspace.finish(result, settings, finish) })
    }
}

/// What old output has to do with `finding`.
fn review(
    engine: &mut Engine<SetSubject>,
    finding: &Finding,
    finish: &Result<Finish>,
) -> Result<Review> {
    let probe = |subset: &Subset| Probe { subset: subset.clone(), role: Role::Confirm };
    match (finish, finding) {
        (Ok(Finish::Anew), _) => Ok(Review::Anew),
        (Ok(Finish::Done), _) | (Ok(_), Finding::Found(_)) => engine.review_sets(finding, probe),
        _ => Ok(Review::Nothing),
    }
}

//! `firstbad deps`: finds the upgrade, and the release, that broke a test.

mod blame;
mod causes;
pub mod flags;
mod hold_back;
mod messages;
mod mix;
mod offers;
mod options;
mod releases;
mod result;
mod search;
mod sides;
mod stage;
mod subject;
pub mod terminal;

use firstbad_engine::{Engine, Installer, Judge, Judged, Outcome, Tester, TreeUse, Workspace};
use firstbad_history::git::GitHistory;
use firstbad_history::git::hunks::Hunks;
use firstbad_results::SetResult;
use firstbad_search::sets::Subset;
use firstbad_verdict::text::count;
use firstbad_verdict::{Events, Result};

use crate::messages::DepsWarning;
pub use crate::options::{Options, Source};
pub use crate::result::Hints;
use crate::sides::Sides;
use crate::subject::MixSubject;

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome<SetResult, Hints>> {
    with_subject(options, events, |subject, workspace, inputs| {
        let wanted = Vec::from_iter(options.repro.iter().map(|path| ("--repro", path)));
        let repro = options.probes.check_files(&wanted, inputs)?.pop();
        let engine = &mut Engine::start(workspace, subject)?;
        let (all, lock) = (subject.upgrades.names.len(), subject.installer.project.place.display());
        workspace.events.note(format!("Searching {} of {lock}.", count(all, "upgrade")));
        let (answer, mut finish) = search::run(engine, options);
        let (result, witness, hints) = result::of(engine, &answer, &finish);
        let mut written = Vec::new();
        match (repro.zip(options.repro.clone()), answer.held.as_ref().filter(|_| finish.is_ok())) {
            (Some((file, path)), Some(held)) => {
                let sources = [subject.users_lock.clone()];
                let write =
                    |text: String| file.write_from(&sources, |it| it.write_all(text.as_bytes()));
                finish = subject.lock_text(held).and_then(write).and(finish);
                written.extend(finish.is_ok().then_some(("--repro", path)));
            }
            (Some(_), None) => workspace.events.warn(DepsWarning::NoRepro),
            _ => {}
        }
        let witness = witness.map(|at| (at, engine.ledger.shown(&engine.ledger.records[at])));
        let settings = subject.tester.settings(false);
        Ok(Outcome { witness, written, hints, ..workspace.finish(result, settings, finish) })
    })
}

/// Runs the test once, with the new lock and the source of [`Options::tried`].
pub fn try_source(options: &Options, events: &Events) -> Result<Judged> {
    with_subject(options, events, |subject, workspace, _| {
        let engine = &mut Engine::start(workspace, subject)?;
        engine.ledger.learns_the_failure = true;
        engine.ask(subject.mix_of_all().into())?;
        Ok(engine.ledger.records.pop().map(|it| it.judged).unwrap_or_default())
    })
}

/// `work` also gets the user's files that no output may change.
fn with_subject<T>(
    options: &Options,
    events: &Events,
    work: impl FnOnce(&MixSubject, &Workspace, &[std::path::PathBuf]) -> Result<T>,
) -> Result<T> {
    let events = &events.afresh();
    let judge = &Judge::new(&options.judge, &options.probes, events)?;
    let mut git = GitHistory::open(&options.git)?;
    let sides = Sides::find(&git.repository, options)?;
    let installer = Installer::new(&sides.project, &git.repository, sides.commits(), judge)?;
    let mut inputs = [git.inputs(), judge.inputs(), vec![sides.users_lock.clone()]].concat();
    inputs.extend(git.repository.tracked_among(options.outputs())?);
    let workspace = &Workspace::open(&options.probes, &inputs, events)?;

    // Every probe has the project's own files as they are on the new side.
    let (scratch, mut files) = (workspace.scratch.path(), Vec::new());
    let mut usage = TreeUse { is_proved: judge.options.proves(), ..TreeUse::default() };
    let commit = match sides.newer.clone() {
        Some(commit) => {
            files.extend(commit.bytes());
            commit
        }
        None => {
            let left_out = workspace
                .own_files()
                .chain(options.repro.clone())
                .chain(installer.replaced.clone());
            let left_out = left_out.filter_map(|it| git.repository.place_of(&it));
            let left_out = Vec::from_iter(left_out.filter(|it| it.file_name().is_some()));
            let changes = Hunks::read(
                &mut git.repository,
                None,
                &left_out,
                (&scratch.join("changes"), events),
            )?;
            changes.add_to(&mut |bytes| files.extend(bytes));
            let all = Subset::all_of(changes.changes.count());
            usage.commit.insert(changes.commit_of(&all, &scratch.join("whole"))?).clone()
        }
    };
    usage.replaced = Some(installer.replaced.clone());
    let tester = Tester::new(Some(&git), judge, workspace, usage)?;
    let subject = MixSubject::new(
        (tester, installer, workspace),
        (commit, files),
        (&sides, &git.repository),
        options,
    )?;
    work(&subject, workspace, &inputs)
}

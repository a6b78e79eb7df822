//! The commands that are worth pasting after a search, spelled as this one was typed.

use firstbad_cli::flags::builds::{
    BOUNDARY, CONFIRM, ENDS, FLAKY, MAX_PROBES, REPRO, SINCE, SUBMODULE,
};
use firstbad_cli::flags::{
    COPY, FIRST_PARENT, FRESH, GIT, GIT_ONLY, GOOD, HISTORY, JOBS, JOURNAL, JUDGE, MANY_PROBES,
    NO_PROVE, NUMBERS, PATH, PROVE, RETRY_UNKNOWN, SETUP, WITH,
};
use firstbad_cli::{EXIT_ZERO, Flag, OUT, QUIET, Request, VERBOSE};
use firstbad_engine::{Finish, Testbed};
use firstbad_results::{BisectResult, BisectStatus, Case, HistoryInfo, short_id};
use firstbad_search::bisect::Doubt;
use firstbad_verdict::text::shell_line;
use firstbad_verdict::{Error, RunVerdict};
use firstbad_words::NextStep;

use crate::{Options, Outcome, hunks};

const JOURNALS: [Flag; 2] = [JOURNAL, RETRY_UNKNOWN];
/// What a command that only repeats a probe leaves out.
const NOT_FOR_A_REPEAT: [Flag; 7] =
    [MAX_PROBES, JOBS, JOURNAL, RETRY_UNKNOWN, OUT, EXIT_ZERO, VERBOSE];

/// Each with its purpose.
pub fn offers(outcome: &Outcome, options: &Options, request: &Request) -> Vec<String> {
    let (result, search) = (&outcome.result, Case::from(&outcome.result));
    let is_kept =
        options.testbed.probes.memory.is_some() || options.testbed.probes.journal.is_some();
    let ran_out_of_probes = matches!(outcome.finish, Ok(Finish::OutOfProbes));
    let is_interrupted = matches!(outcome.finish, Err(Error::Cancelled));
    let usual = NextStep::after_history(result, ran_out_of_probes, outcome.hints.has_broken_down);
    let has_files = search.is_git() && !search.ran_with(|settings| settings.judge.no_checkout);
    let can_repeat = !search.ran_with(|settings| settings.stdin);
    let step = match (result.status(), usual) {
        _ if matches!(outcome.finish, Ok(Finish::Quit)) => is_kept.then_some(NextStep::Resume),
        (BisectStatus::Aborted, None)
            if is_interrupted && options.testbed.probes.memory.is_some() =>
        {
            Some(NextStep::Resume)
        }
        (BisectStatus::Found | BisectStatus::Unstable, _) | (_, Some(NextStep::MoreProbes)) => {
            usual
        }
        _ if !outcome.hints.files_to_copy.is_empty() => Some(NextStep::CopyFiles),
        (BisectStatus::Range, _) if has_files && outcome.hints.broken_base.is_some() => {
            Some(NextStep::WithBranch)
        }
        (BisectStatus::Range, _) if can_repeat => {
            outcome.hints.doubt.map(|doubt| NextStep::after_doubt(doubt, has_files)).or(usual)
        }
        _ => usual,
    };
    // What is left is about a command's verdicts, and its output.
    let suits_a_person = |step: &NextStep| {
        use NextStep::{MoreProbes, Resume, RetryUnknown, ShowCommit};
        matches!(step, ShowCommit | Resume | MoreProbes | RetryUnknown)
    };
    let step = step.filter(|step| !options.is_by_hand() || suits_a_person(step));
    let is_older = |info: &HistoryInfo| {
        result.runs.iter().any(|run| {
            info.older.contains(&run.name)
                && run.patches.tests_of.is_empty()
                && run.verdict == result.states()[1]
        })
    };
    let may_be_older = result.status() == BisectStatus::NoBoundary
        && search.is_git()
        && !options.is_noisy()
        && result.history.as_ref().is_some_and(is_older);
    let further = (may_be_older && step != Some(NextStep::CopyFiles)).then_some(NextStep::LookBack);
    let report = (request.is_subcommand()
        && options.testbed.probes.memory.is_some()
        && search.culprit().is_some())
    .then_some(NextStep::ReportBug);
    let has_hunks = result.commit.as_ref().is_some_and(hunks::has_several);
    let deeper = (has_hunks && hunks::obstacle(result).is_none()).then_some(NextStep::FindHunks);
    let offer = |step: NextStep| Some(step.offer(&command(step, outcome, options, request)?));
    let is_generated = search.commit.is_some_and(|commit| commit.only_generated);
    let generate = (is_generated && has_files).then_some(NextStep::Generate);
    let (hints, can_go_on) =
        (&outcome.hints, request.is_subcommand() && hunks::obstacle(result).is_none());
    let is_never_good = matches!(
        result.status(),
        BisectStatus::NoBoundary | BisectStatus::Undecided | BisectStatus::Range
    ) && result.runs.iter().any(|run| run.verdict == RunVerdict::Bad)
        && result.runs.iter().all(|run| run.verdict != RunVerdict::Good);
    let packages = if hints.changes_a_lock {
        (search.culprit().is_some() || is_never_good).then_some(NextStep::FindUpgrade)
    } else {
        (is_never_good && (hints.is_unlocked || hints.has_lock && result.looked_back))
            .then_some(NextStep::FindRelease)
    };
    let submodule = hints.submodule.as_ref().map(|_| NextStep::FindInSubmodule);
    let generate = generate.filter(|_| !hints.changes_a_lock);
    let as_one = (step == Some(NextStep::WithMend)
        && matches!(hints.doubt, Some(Doubt::OtherFailure(_))))
    .then_some(NextStep::AnyFailure);
    [step, as_one, further, generate, submodule, packages.filter(|_| can_go_on), deeper, report]
        .into_iter()
        .flatten()
        .filter_map(offer)
        .collect()
}

fn command(
    step: NextStep,
    outcome: &Outcome,
    options: &Options,
    request: &Request,
) -> Option<String> {
    let (result, search) = (&outcome.result, Case::from(&outcome.result));
    let (Testbed { history, probes, .. }, info) = (&options.testbed, result.history.as_ref()?);
    let is_bounded = history.looks_back && !history.older.is_empty();
    let between = |older: &[String], newer: &str| {
        request.between(older, search.short(newer), result.direction())
    };
    let witness = || Some(&result.runs[outcome.witness.as_ref()?.0].name);
    // A search that is to go on must not forget. A journal is refused once the test has other files.
    let files = outcome.hints.files_to_copy.iter().filter(|_| step != NextStep::MoreProbes);
    let again =
        files.fold(request.without(&[FRESH]), |it, file| it.without(&JOURNALS).and(COPY, file));
    let shown = || result.test_brought_by.as_deref().or(result.sides()[1]);
    let anew = again.without(&JOURNALS);
    let tests = outcome.hints.new_tests.iter().map(|it| outcome.hints.way_up.join(it));
    let next = match step {
        NextStep::WithMend => anew.and(WITH, "mend.patch"),
        NextStep::WithBranch => {
            let ends = [outcome.hints.broken_base.as_ref()?, info.older.first()?];
            anew.and(WITH, ends.map(|end| search.short(end)).join(".."))
        }
        NextStep::AnyFailure => again.without(&[PROVE, REPRO]).with(NO_PROVE, ""),
        NextStep::MainLine => anew.with(FIRST_PARENT, ""),
        NextStep::OtherEnd if result.find_fix => return None,
        NextStep::OtherEnd => {
            let failed = result.runs.iter().filter(|run| run.verdict == RunVerdict::Bad);
            between(&info.older, &failed.max_by_key(|run| run.position)?.name).without(&JOURNALS)
        }
        NextStep::Generate => anew.with(SETUP, "YOUR-BUILD-COMMAND"),
        NextStep::ShowCommit if request.has(&SUBMODULE) => {
            let folder = request.path(&SUBMODULE)?.display().to_string();
            return Some(shell_line(["git", "-C", &folder, "show", search.short(shown()?)]));
        }
        NextStep::FindInSubmodule => {
            let (place, [old, new]) = outcome.hints.submodule.as_ref()?;
            let inside = between(&[short_id(old).into()], new).without(&[
                JOURNAL,
                RETRY_UNKNOWN,
                WITH,
                PATH,
                REPRO,
            ]);
            inside.with(SUBMODULE, outcome.hints.way_up.join(place))
        }
        NextStep::FindUpgrade => match result.culprit() {
            Some(_) if probes.memory.is_some() && tests.len() == 0 => request.bare("deps"),
            Some(culprit) => tests.fold(
                hunks::request_for_upgrades(request, Some(search.short(culprit))),
                |it, file| it.and(COPY, file),
            ),
            None => hunks::request_for_upgrades(request, None)
                .with_operand(search.short(info.older.first()?)),
        },
        NextStep::FindRelease => {
            let since = request.value(&SINCE).unwrap_or("2 weeks ago".as_ref());
            hunks::request_for_upgrades(request, None).and(SINCE, since)
        }
        NextStep::ShowCommit if request.is_subcommand() => {
            return Some(shell_line(["git", "show", search.short(shown()?)]));
        }
        NextStep::ShowCommit => {
            return Some(shell_line(["git", "-C", &info.source, "show", shown()?]));
        }
        NextStep::FindHunks if request.is_subcommand() && probes.memory.is_some() => {
            request.bare("hunk")
        }
        NextStep::FindHunks => hunks::request(request, Some(search.short(result.culprit()?))),
        NextStep::ReportBug => request.bare("report"),
        NextStep::Verify => {
            let shared = [HISTORY, JUDGE, NUMBERS, GIT_ONLY, MANY_PROBES].map(|group| group.flags);
            let verify = request.for_tool("verify", "verify").only(&shared.concat());
            let older = info.older.first().filter(|_| result.looked_back);
            let verify = older.into_iter().fold(verify, |it, end| it.and(GOOD, end));
            result.culprit().into_iter().fold(verify, |it, name| it.and(BOUNDARY, name))
        }
        NextStep::AsFlaky if result.looked_back => {
            pinned(result, request)?.without(&[CONFIRM]).and(FLAKY, "")
        }
        NextStep::AsFlaky => again.without(&[CONFIRM, REPRO]).and(FLAKY, ""),
        NextStep::LookBack => between(&[], &info.newer).without(&JOURNALS),
        NextStep::MoreProbes => again.with(MAX_PROBES, (result.probe_count * 2).to_string()),
        NextStep::RetryUnknown => again.with(RETRY_UNKNOWN, ""),
        NextStep::RepeatProbe | NextStep::ShowOutput if request.has(&VERBOSE) => return None,
        NextStep::ShowOutput => again.without(&[QUIET]).with(VERBOSE, ""),
        NextStep::RepeatProbe if request.implies(&GIT) || result.looked_back && search.is_git() => {
            let repeat = between(&[], witness()?).without(&NOT_FOR_A_REPEAT).without(&[ENDS]);
            repeat.and(VERBOSE, "").and(MAX_PROBES, "1")
        }
        NextStep::RepeatProbe => {
            let probes = result.probes.iter().position(|name| Some(name) == witness())? + 1;
            let repeat = again
                .without(&NOT_FOR_A_REPEAT)
                .and(VERBOSE, "")
                .and(MAX_PROBES, probes.to_string());
            // With its memory, a search would take another way, or none, to that probe.
            if request.is_subcommand() { repeat.and(FRESH, "") } else { repeat }
        }
        // A person's answers are kept for these ends, and `HEAD` may have moved by tomorrow.
        NextStep::Resume if search.is_by_hand() && search.is_git() && !is_bounded => {
            let older = info.older.iter().filter(|_| !history.looks_back);
            between(&Vec::from_iter(older.map(|end| search.short(end).to_owned())), &info.newer)
        }
        _ => again,
    };
    Some(next.to_string())
}

/// The command with both ends by their full names. `None` if no older end is known.
pub fn pinned(result: &BisectResult, request: &Request) -> Option<Request> {
    let info = result.history.as_ref().filter(|info| !info.older.is_empty())?;
    Some(request.without(&[REPRO]).between(&info.older, &info.newer, result.direction()))
}

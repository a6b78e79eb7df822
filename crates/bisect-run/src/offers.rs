//! The commands that are worth pasting after a search, spelled as this one was typed.

use firstbad_cli::text::shell_line;
use firstbad_cli::{CommandLine, EXIT_ZERO, Error, Flag, OUT, QUIET, VERBOSE};
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_history::flags::{BAD, COPY, GIT, GIT_ONLY, GOOD, HISTORY};
use firstbad_probe::flags::{FRESH, JOBS, JOURNAL, LOCAL, MANY_PROBES, RETRY_UNKNOWN};
use firstbad_results::{BisectResult, BisectStatus, HistoryInfo};
use firstbad_words::{NextStep, SearchView, Stop, history};

use crate::flags::{CONFIRM, ENDS, LOOK_BACK, MAX_PROBES};
use crate::{Options, Outcome, hunks};

/// What a command that only repeats a probe leaves out.
const NOT_FOR_A_REPEAT: [Flag; 7] =
    [MAX_PROBES, JOBS, JOURNAL, RETRY_UNKNOWN, OUT, EXIT_ZERO, VERBOSE];

/// Each with its purpose.
pub fn offers(outcome: &Outcome, options: &Options, line: &CommandLine) -> Vec<String> {
    let (result, search) = (&outcome.result, SearchView::new(&outcome.result));
    let is_kept = options.memory.is_some() || options.testbed.probes.journal.is_some();
    let ran_out_of_probes = matches!(outcome.stop, Some(Stop::MaxProbes(_)));
    let is_interrupted = matches!(outcome.abort, Some(Error::Cancelled));
    let usual = history::next_step(&search, ran_out_of_probes, outcome.has_broken_down);
    let step = match (search.status, usual) {
        _ if outcome.stop == Some(Stop::ByHand) => is_kept.then_some(NextStep::Resume),
        (BisectStatus::Aborted, None) if is_interrupted && options.memory.is_some() => {
            Some(NextStep::Resume)
        }
        (BisectStatus::Found | BisectStatus::Unstable, _) | (_, Some(NextStep::MoreProbes)) => {
            usual
        }
        _ if !outcome.files_to_copy.is_empty() => Some(NextStep::CopyFiles),
        _ => usual,
    };
    // What is left is about a command's verdicts, and its output.
    let suits_a_person = |step: &NextStep| {
        use NextStep::{MoreProbes, Resume, RetryUnknown, ShowCommit};
        matches!(step, ShowCommit | Resume | MoreProbes | RetryUnknown)
    };
    let step = step.filter(|step| !options.is_by_hand() || suits_a_person(step));
    let is_older = |info: &HistoryInfo| {
        result.runs.iter().any(|run| info.older.contains(&run.name) && run.verdict == search.new)
    };
    let may_be_older = search.status == BisectStatus::NoBoundary
        && search.names.is_git
        && !options.is_noisy()
        && result.history.as_ref().is_some_and(is_older);
    let further = (may_be_older && step != Some(NextStep::CopyFiles)).then_some(NextStep::LookBack);
    let report = (line.is_subcommand() && options.memory.is_some() && search.culprit().is_some())
        .then_some(NextStep::ReportBug);
    let has_hunks = result.commit.as_ref().is_some_and(hunks::has_several);
    let deeper = (has_hunks && hunks::obstacle(result).is_none()).then_some(NextStep::FindHunks);
    let offer = |step: NextStep| Some(step.offer(&command(step, outcome, options, line)?));
    step.into_iter().chain(further).chain(deeper).chain(report).filter_map(offer).collect()
}

fn command(
    step: NextStep,
    outcome: &Outcome,
    options: &Options,
    line: &CommandLine,
) -> Option<String> {
    let (result, search) = (&outcome.result, SearchView::new(&outcome.result));
    let history = &options.testbed.history;
    let is_bounded = history.looks_back && !history.older.is_empty();
    let files = outcome.files_to_copy.iter().filter(|_| step != NextStep::MoreProbes);
    let mends: Vec<_> = files.flat_map(|it| [COPY.to_string(), it.display().to_string()]).collect();
    let mends: Vec<_> = mends.iter().map(String::as_str).collect();
    let again = |dropped: &[Flag], more: &[&str]| {
        // A journal is refused once the test has other files.
        let is_stale = |flag: &Flag| !mends.is_empty() && [JOURNAL, RETRY_UNKNOWN].contains(flag);
        // A search that is to go on must not forget.
        let keeps = |flag: &Flag| !dropped.contains(flag) && !is_stale(flag) && *flag != FRESH;
        line.again(keeps, &[more, &mends].concat())
    };
    Some(match step {
        NextStep::ShowCommit if line.is_subcommand() => {
            shell_line(["git", "show", search.names.short(search.after?)])
        }
        NextStep::ShowCommit => {
            shell_line(["git", "-C", &result.history.as_ref()?.source, "show", search.after?])
        }
        NextStep::FindHunks if line.is_subcommand() && options.memory.is_some() => {
            shell_line([&line.sibling("firstbad"), "hunk"])
        }
        NextStep::FindHunks => {
            shell_line(hunks::command(line, Some(search.names.short(search.after?))))
        }
        NextStep::ReportBug => shell_line([&line.sibling("firstbad"), "report"]),
        NextStep::Verify => {
            let groups = [HISTORY, JUDGE, NUMBERS, GIT_ONLY, MANY_PROBES];
            let is_shared = |flag: &Flag| groups.iter().any(|group| group.flags.contains(flag));
            let older = result.history.as_ref()?.older.first().filter(|_| result.looked_back);
            let older = older.map(|older| vec!["--good", older]).unwrap_or_default();
            line.for_tool("verify", is_shared, &[older, vec!["--boundary", search.after?]].concat())
        }
        NextStep::AsFlaky if result.looked_back => {
            shell_line(pinned(result, line, &[CONFIRM], &["--flaky"])?)
        }
        NextStep::AsFlaky => again(&[CONFIRM], &["--flaky"]),
        NextStep::LookBack => {
            let newer = search.names.short(&result.history.as_ref()?.newer);
            shell_line(with_ends(result, line, (&[], newer), &[JOURNAL, RETRY_UNKNOWN], &[]))
        }
        NextStep::MoreProbes => {
            again(&[MAX_PROBES], &["--max-probes", &(result.probe_count * 2).to_string()])
        }
        NextStep::RetryUnknown => again(&[RETRY_UNKNOWN], &["--retry-unknown"]),
        NextStep::ShowOutput => again(&[QUIET, VERBOSE], &["-v"]),
        NextStep::RepeatProbe
            if line.implies(&GIT) || result.looked_back && search.names.is_git =>
        {
            let (witness, _) = outcome.witness.as_ref()?;
            let dropped = [&NOT_FOR_A_REPEAT[..], &[ENDS]].concat();
            let ends = (&[][..], search.names.short(&witness.name));
            shell_line(with_ends(result, line, ends, &dropped, &["-v", "--max-probes", "1"]))
        }
        NextStep::RepeatProbe => {
            let (witness, _) = outcome.witness.as_ref()?;
            let probes = result.probes.iter().position(|name| *name == witness.name)? + 1;
            let probes = probes.to_string();
            // With its memory, a search would take another way, or none, to that probe.
            let fresh = line.is_subcommand().then(|| FRESH.to_string());
            let more = ["-v", "--max-probes", &probes].into_iter().chain(fresh.as_deref());
            again(&NOT_FOR_A_REPEAT, &Vec::from_iter(more))
        }
        // A person's answers are kept for these ends, and `HEAD` may have moved by tomorrow.
        NextStep::Resume if search.is_by_hand() && search.names.is_git && !is_bounded => {
            let info = result.history.as_ref()?;
            let short = |name: &String| search.names.short(name).to_owned();
            let older =
                Vec::from_iter(info.older.iter().filter(|_| !history.looks_back).map(short));
            shell_line(with_ends(result, line, (&older, &short(&info.newer)), &[], &[]))
        }
        _ => again(&[], &[]),
    })
}

/// The command for a report: anyone who has the history can run it.
pub fn for_a_report(result: &BisectResult, line: &CommandLine) -> Vec<String> {
    pinned(result, &line.anywhere(), &LOCAL, &[]).unwrap_or_default()
}

/// The command with both ends by their full names. `None` if no older end is known.
fn pinned(
    result: &BisectResult,
    line: &CommandLine,
    dropped: &[Flag],
    more: &[&str],
) -> Option<Vec<String>> {
    let info = result.history.as_ref().filter(|info| !info.older.is_empty())?;
    Some(with_ends(result, line, (&info.older, &info.newer), dropped, more))
}

fn with_ends(
    result: &BisectResult,
    line: &CommandLine,
    (older, newer): (&[String], &str),
    dropped: &[Flag],
    more: &[&str],
) -> Vec<String> {
    let keeps =
        |flag: &Flag| !dropped.contains(flag) && ![GOOD, BAD, LOOK_BACK, FRESH].contains(flag);
    let [older_flag, newer_flag] = result.direction().order(["--good", "--bad"]);
    let mut ends: Vec<_> = older.iter().flat_map(|end| [older_flag, end]).collect();
    if !line.implies(&GIT) {
        ends.extend([newer_flag, newer]);
        return line.words(keeps, &[&ends, more].concat());
    }
    let range = format!("{}..{newer}", older.first().map_or("", String::as_str));
    line.with_operand(range).words(keeps, &[ends.get(2..).unwrap_or_default(), more].concat())
}

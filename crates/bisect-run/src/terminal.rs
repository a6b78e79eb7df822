//! The search as a command: progress and the answer on stderr, and the exit code.

use firstbad_cli::text::{excerpt, inline, shell_line};
use firstbad_cli::{CommandLine, EXIT_ZERO, Flag, OUT, QUIET, Result, VERBOSE, console};
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_history::flags::{GIT_ONLY, HISTORY};
use firstbad_probe::flags::{JOBS, JOURNAL, MANY_PROBES, RETRY_UNKNOWN};
use firstbad_verdict::Exit;
use firstbad_words::{NextStep, SearchView, history};

use crate::flags::{CONFIRM, MAX_PROBES, SPEC};
use crate::{Options, Outcome};

const OUTPUT_LINES: usize = 12;

pub fn run(options: &Options, line: &CommandLine) -> Result<Exit> {
    let outcome = crate::run(options, &console::events())?;
    let search = SearchView::new(&outcome.result);
    outcome.abort.iter().for_each(console::error);
    console::note("");
    console::answer(history::line(&search));
    history::particulars(&search).iter().for_each(console::note);
    if let Some((run, output)) = &outcome.witness {
        let lead = inline(&format!("{} ({})", search.names.short(&run.name), run.reason));
        console::note(format!("{lead} printed:\n{}", excerpt(output, OUTPUT_LINES)));
    }
    if let Some(step) =
        history::next_step(&search, outcome.ran_out_of_probes, outcome.has_broken_down)
        && let Some(command) = command(step, &outcome, &search, line)
    {
        console::note(format!("\n{}", step.offer(&command)));
    }
    outcome.out.write(&outcome.result).map(|()| line.exit(search.status.exit()))
}

fn command(
    step: NextStep,
    outcome: &Outcome,
    search: &SearchView,
    line: &CommandLine,
) -> Option<String> {
    let result = search.result;
    let again = |dropped: &[Flag], more: &[&str]| {
        line.again(SPEC.name, |flag| !dropped.contains(flag), more)
    };
    Some(match step {
        NextStep::ShowCommit => {
            shell_line(["git", "-C", &result.history.as_ref()?.source, "show", search.after?])
        }
        NextStep::Verify => {
            let groups = [HISTORY, JUDGE, NUMBERS, GIT_ONLY, MANY_PROBES];
            let is_shared = |flag: &Flag| groups.iter().any(|group| group.flags.contains(flag));
            line.again("verify", is_shared, &["--boundary", search.after?])
        }
        NextStep::AsFlaky => again(&[CONFIRM], &["--flaky"]),
        NextStep::MoreProbes => {
            again(&[MAX_PROBES], &["--max-probes", &(result.probe_count * 2).to_string()])
        }
        NextStep::RetryUnknown => again(&[RETRY_UNKNOWN], &["--retry-unknown"]),
        NextStep::ShowOutput => again(&[QUIET, VERBOSE], &["-v"]),
        NextStep::RepeatProbe => {
            let (witness, _) = outcome.witness.as_ref()?;
            let probes = result.probes.iter().position(|name| *name == witness.name)? + 1;
            let dropped = [MAX_PROBES, JOBS, JOURNAL, RETRY_UNKNOWN, OUT, EXIT_ZERO, VERBOSE];
            again(&dropped, &["-v", "--max-probes", &probes.to_string()])
        }
        _ => again(&[], &[]),
    })
}

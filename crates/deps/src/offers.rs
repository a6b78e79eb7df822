//! The commands that are worth pasting after a search, spelled as this one was typed.

use firstbad_cli::flags::sets::MAX_PROBES;
use firstbad_cli::flags::upgrades::{LOCK, PROJECT, REPRO, SETUP, SINCE, TRY, UNTIL};
use firstbad_cli::flags::{COPY, FRESH, MATCH, NUMBERS, ON_TIMEOUT, TIMEOUT};
use firstbad_cli::{Request, VERBOSE};
use firstbad_engine::{Finish, Outcome};
use firstbad_packages::Upstream;
use firstbad_results::{BisectStatus, SetResult, short_id};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::shell_line;
use firstbad_words::NextStep;

use crate::Hints;

/// Each with its purpose.
pub fn offers(outcome: &Outcome<SetResult, Hints>, request: &Request) -> Vec<String> {
    let (result, again) = (&outcome.result, request.without(&[FRESH]));
    let is_unknown = result.runs.iter().any(|it| it.verdict == RunVerdict::Unknown);
    let next = match (result.status, &outcome.finish) {
        (Some(BisectStatus::Found), _) => Some((NextStep::ReportBug, request.bare("report"))),
        (_, Err(_)) => Some((NextStep::Resume, again)),
        _ if request.has(&MAX_PROBES) => Some((NextStep::MoreProbes, again.without(&[MAX_PROBES]))),
        (Some(BisectStatus::Undecided), Ok(Finish::Done)) if is_unknown => {
            Some((NextStep::ShowOutput, again.with(VERBOSE, "")))
        }
        _ => None,
    };
    let offers = [
        result.hold_back.as_ref().map(|it| NextStep::HoldBack.offer(it)),
        upstream(outcome, request).map(|it| NextStep::FindCommit.offer(&it)),
        next.map(|(step, next)| step.offer(&next.to_string())),
    ];
    offers.into_iter().flatten().collect()
}

/// The search in the repository of the one package that is at fault, with this project's test.
fn upstream(
    Outcome { result, hints, .. }: &Outcome<SetResult, Hints>,
    request: &Request,
) -> Option<String> {
    let (Upstream { url, folder, .. }, range) = hints.upstream.as_ref()?;
    let (culprit, here) = (result.culprits.first()?, std::env::current_dir().ok()?);
    let name = url.trim_end_matches('/').rsplit('/').next()?.trim_end_matches(".git");
    let clone = hints.way_up.join("..").join(format!("{name}-upstream")).display().to_string();
    let flags =
        [&[LOCK, SINCE, UNTIL, SETUP, MATCH, TIMEOUT, ON_TIMEOUT, COPY], NUMBERS.flags].concat();
    let source = format!("{}={}", culprit.name, folder.as_deref().unwrap_or("."));
    let test = with_fixed_sides(result, request).only(&flags).and(PROJECT, here).and(TRY, source);
    let mut search = request.bare("commit").with_operand(range);
    search.command = test.words().into_iter().map(Into::into).collect();
    Some(format!(
        "{} && {} &&\n    {search}",
        shell_line(["git", "clone", url, &clone]),
        shell_line(["cd", &clone])
    ))
}

fn with_fixed_sides(SetResult { source, .. }: &SetResult, request: &Request) -> Request {
    let [older, newer] = [&source.older, &source.newer].map(|it| it.as_deref().unwrap_or_default());
    match request.has(&SINCE) {
        true => request.with(SINCE, older).with(UNTIL, newer),
        false if newer.is_empty() => request.clone().with_operand(short_id(older)),
        false => request.clone().with_operand(format!("{}..{}", short_id(older), short_id(newer))),
    }
}

/// The command for a report: anyone who has the project can run it.
pub fn pinned(result: &SetResult, request: &Request) -> Request {
    with_fixed_sides(result, &request.for_anyone().without(&[REPRO, PROJECT]))
}

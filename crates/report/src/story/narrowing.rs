//! How each search went about it, and its probes.

use firstbad_results::{Aside, BisectResult, Case, HistoryKind, Kind, Probe, Role, Status};
use firstbad_verdict::RunVerdict::{Aborted, Bad, Cancelled, Good, Unknown};
use firstbad_verdict::text::{count, shell_line};
use firstbad_words::{MOST_NAMES, Text, Unit, code, history, listed, short, text, titled, verify};

use super::sets::portable;
use super::{meaning, noise, pictures};
use crate::cross_check::{CrossCheck, Relation};
use crate::document::Block;
use crate::document::Column::{Number, Prose, Short};
use crate::findings::Findings;

const MOST_PROBES: usize = 250;
/// In a longer table of subsets, three or more in a row that narrowed nothing share a line. That
/// of a noisy search is cut to this length.
const LONG_TABLE: usize = 60;

pub fn blocks(findings: &Findings) -> Vec<Block> {
    let mut blocks = Vec::new();
    for case in findings.with(findings.check.as_ref()) {
        blocks.push(Block::Heading(case.nouns.topic));
        if let (Kind::Verify(_), Some(check)) = (case.kind, &findings.check) {
            blocks.push(Block::Paragraph(cross_check(check)));
            blocks.extend(pictures::strip(case).filter(|_| check.is_related()));
            continue;
        }
        blocks.push(Block::Paragraph(Text::sentences([method(case), course(case)])));
        let noisy = case.history_result().filter(|it| it.is_noisy() && !it.runs.is_empty());
        blocks.extend(noisy.into_iter().flat_map(|result| noise::blocks(case, result)));
        blocks.extend(pictures::bad_rows(case));
        blocks.extend(pictures::funnel(case).into_iter().chain(probes(case)));
    }
    blocks
}

fn method(case: &Case) -> Text {
    let (one, all) = (case.nouns.one, count(case.size.unwrap_or(0), case.nouns.one));
    let words = case.origin.settings.as_ref().map(|settings| &settings.judge.test);
    let test = words.filter(|it| !it.is_empty()).map(|it| text!(", {},", code(&shell_line(it))));
    let pattern = text!(" Only what matches `--match` is bad: a good one may fail in another way.");
    match case.kind {
        Kind::History(result) => Text::sentences([scope(case), halving(case, result)]),
        Kind::Rows(it) if !it.differences.is_empty() => text!(
            "A probe gives the loader the file with some of its differences from the good file \
             undone. The search looks for the fewest that must be undone for it to load."
        ),
        Kind::Rows(_) => text!(
            "A probe gives the loader some of the file's {all}, with all around them, byte for byte. \
             If that loads (good), those rows are cleared; if it fails (bad), the first bad row is \
             among them.{}",
            pattern.when(case.has_pattern())
        ),
        _ => text!(
            "A probe runs the test{} with some of the {all}. One that gives no verdict, or \
             fails in another way, does not count as the failure. The end checks ask whether the \
             test fails with every {one}, and passes with none. The search then looks for fewer \
             {one}s that fail in the same way.",
            test
        ),
    }
}

fn scope(case: &Case) -> Text {
    let size = case.size.map_or("the builds".to_owned(), |size| count(size, case.nouns.one));
    let Some(history) = case.history else { return text!("The search covered {size}.") };
    let place = match history.kind {
        HistoryKind::Hist => "the directory",
        HistoryKind::List => "the list",
        HistoryKind::Git if history.first_parent => "the main line of the repository",
        HistoryKind::Git => "the repository",
    };
    let source = (history.source != ".").then(|| text!(" {}", portable(&history.source)));
    let (older, newer) = (listed(case, &history.older, MOST_NAMES), short(case, &history.newer));
    match history.older.len() {
        0 => text!("The search looked back from {newer} in {place}{}.", source),
        _ => text!("The search covered {size} in {place}{}, from {older} to {newer}.", source),
    }
}

fn halving(case: &Case, result: &BisectResult) -> Text {
    let (one, [old, new]) = (case.nouns.one, case.states().map(Text::from));
    let what = if result.prior.is_some() { "probability that is left" } else { "candidates" };
    let aim = text!("It aims to halve the {what} each time; after an unknown, it tries another.");
    let judge = match case.is_by_hand() {
        true => "In a probe, a person judges",
        false => "A probe runs the test, called the judge, on",
    };
    let probe = text!("{judge} one {one}: good, bad or unknown.");
    let mut said = match (result.is_noisy(), result.looked_back) {
        (true, _) => text!(
            "The runs are noisy, so no one of them rules anything out. Each shifts the probability \
             between the candidates and “nothing changed”, and the next goes where it should teach \
             the most. The ends are asked in the same way, not checked apart."
        ),
        (_, true) => text!(
            "{probe} To find a {old} {one}, the search stepped back from the newer end. A stretch \
             that is {old} between two steps would not be seen."
        ),
        _ => text!(
            "{probe} The search has end checks, which ask whether the older end is really {old}, \
             and the newer one {new}."
        ),
    };
    said.add((!result.is_noisy() && !result.lacks_older_end()).then_some(aim));
    said.add(result.prior.as_ref().map(|prior| {
        text!(
            "{} Those were taken to be likelier, the more so if they share words with the test and \
             its failure. That guess only orders the probes, and is no part of the evidence.",
            history::prior(prior)
        )
    }));
    said
}

/// What to know before reading the table.
fn course(case: &Case) -> Text {
    let (all, steps) = (count(case.probe_count, "probe"), case.asked(Role::Search).count());
    let took = count(steps, "probe");
    let said = match (case.probes.first(), meaning::at_first(case).map(|it| count(it, "candidate")))
    {
        (None, _) if case.probe_count == 0 => text!("No probe was finished."),
        (None, _) => text!("This result counts {all}, and does not record them."),
        (Some(Probe { seconds: None, .. }), _) => {
            text!("This result lists only the builds. The verdicts are those its answer implies.")
        }
        _ if steps == 0 || case.is_noisy() => Text::default(),
        (_, Some(start)) => text!("It began with {start}, and took {took} to narrow them."),
        (_, None) => text!("The search then took {took}."),
    };
    let parallel = text!("Several ran at once; what is left is counted from when each one ended.");
    Text::sentences([said, parallel.when(case.ran_with(|settings| settings.jobs > 1))])
}

/// In the order asked.
fn probes(case: &Case) -> [Block; 2] {
    let (unit, is_history) = (Unit::of(case), case.history_result().is_some());
    let row = |probe: &Probe| {
        let outcome = match probe.value.filter(|_| case.is_noisy()) {
            Some(value) => unit.show(value).into(),
            None => probe.verdict.map_or(text!("not recorded"), Text::from),
        };
        let is_early = matches!(probe.role, Role::LookBack | Role::End);
        [
            probe.number.into(),
            if is_history { titled(case, &probe.label) } else { (*probe.label).into() },
            text!("{outcome}{}", probe.reused.then_some(" (journal)")),
            (!case.is_noisy()).then(|| unit.reason(probe)).into(),
            (!case.is_noisy()).then(|| meaning::of(case, probe)).into(),
            probe.left.filter(|_| !is_early || case.is_noisy()).into(),
        ]
    };
    let line = |line: &&[Probe]| if let [only] = line { row(only) } else { summed_up(line) };
    let given = Short(if is_history { case.nouns.column } else { "Given" });
    let [why, follows] = ["Why", "What follows"].map(Prose);
    let columns = [Number("Probe"), given, Short("Outcome"), why, follows, Number("Left")];
    let key = if case.probes.iter().all(|it| it.seconds.is_none()) { "probes" } else { "runs" };
    let most = if case.is_noisy() { LONG_TABLE } else { MOST_PROBES };
    Block::table(columns, &lines(case), (most, key), line)
}

/// The probes of each line of the table.
fn lines<'c, 'a>(case: &'c Case<'a>) -> Vec<&'c [Probe<'a>]> {
    let folds = matches!(case.kind, Kind::Set(_)) && case.asked(Role::Search).count() > LONG_TABLE;
    let is_failure = |probe: &Probe| probe.verdict == Some(Bad) && probe.aside.is_none();
    let is_idle = |probe: &Probe| folds && probe.role == Role::Search && !is_failure(probe);
    let stretches = case.probes.chunk_by(|a, b| a.left == b.left && is_idle(a) && is_idle(b));
    stretches.flat_map(|it| it.chunks(if it.len() < 3 { 1 } else { it.len() })).collect()
}

/// One line for several probes, of which none showed the failure.
fn summed_up(stretch: &[Probe]) -> [Text; 6] {
    let tallies = [Good, Bad, Unknown, Cancelled, Aborted].map(|verdict| {
        let times = stretch.iter().filter(|probe| probe.verdict == Some(verdict)).count();
        text!("{times} {}", verdict).when(times > 0)
    });
    let others = stretch.iter().filter(|probe| probe.aside == Some(Aside::OtherFailure)).count();
    [
        text!("{}–{}", stretch[0].number, stretch[stretch.len() - 1].number),
        count(stretch.len(), "subset").into(),
        Text::joined(tallies, ", "),
        text!("{others} failed in another way").when(others > 0),
        text!("none of them shows the failure"),
        stretch[0].left.into(),
    ]
}

fn cross_check(check @ CrossCheck { case, .. }: &CrossCheck) -> Text {
    if !check.is_related() {
        return text!("The result of verify {}, so it is not used here.", check.mismatch());
    }
    let (noun, fate, reused) = (case.nouns.one, verify::fate(case), count(case.reused, "verdict"));
    let boundary = match case.suspects.first().map(|name| short(case, name)) {
        Some(other) if check.relation == Relation::OtherBoundary => {
            text!("It checked {other}, which is not the search's answer; that one {fate}.")
        }
        Some(boundary) => text!("The boundary at {boundary} {fate}."),
        None if case.origin.format > 0 => text!("It found no boundary to check."),
        None => text!("The boundary that it was given, which its result does not name, {fate}."),
    };
    let holds = text!("No {noun} before it was seen bad, and none after it good.");
    Text::sentences([
        text!("Verify does not bisect: it ran {}, once each.", count(case.probe_count, noun)),
        boundary,
        holds.when(case.status == Status::Found),
        firstbad_words::quoted_reason(case.reason),
        text!("It took {reused} from the journal, without a new run.").when(case.reused > 0),
    ])
}

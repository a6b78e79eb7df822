//! What follows from one probe.

use firstbad_results::Role::{Cells, Confirm, End, Minimize, Rest, Search};
use firstbad_results::{Aside, Case, Check, Kind, Probe, SetResult};
use firstbad_verdict::RunVerdict::{Aborted, Cancelled, Good, Unknown};
use firstbad_words::{Text, code, cost, text};

pub fn of(case: &Case, probe: &Probe) -> Text {
    let passed = probe.verdict == Some(Good);
    let shown = match (probe.aside, probe.verdict, case.kind) {
        (Some(Aside::OtherFailure), _, Kind::Set(result)) => {
            text!("fails in another way{}", needs(result, probe))
        }
        (Some(why @ (Aside::Trial | Aside::OwnPackages)), ..) => text!("run {}", aside(why)),
        (Some(why), ..) => text!("nothing: {}", aside(why)),
        (_, Some(Cancelled), _) => text!("nothing: it was cut short"),
        (_, Some(Aborted), _) => text!("nothing: the judge failed"),
        (_, None | Some(Unknown), _) => text!("rules out nothing"),
        (.., Kind::Set(result)) => of_subset(result, probe, passed),
        (.., Kind::Rows(_)) => of_rows(case, probe, passed),
        _ if probe.label.contains(" without ") && probe.role == Confirm && case.is_git() => {
            let is_gone = probe.verdict == Some(case.states()[0]);
            match (is_gone, case.checks.and_then(|it| it.undo)) {
                (true, _) => text!("the change is gone once that is taken out"),
                (_, Some(Check::Open)) => text!("it breaks in another way, which says nothing"),
                _ => text!("the change stays once that is taken out"),
            }
        }
        _ => (probe.role == Search).then(|| of_build(case, probe)).into(),
    };
    let why = text!("asked {}", cost::purpose(probe.role)).when(probe.role != Search);
    Text::joined([why, shown], "; ")
}

fn aside(why: Aside) -> &'static str {
    match why {
        Aside::OtherFailure => "another failure than the one in question",
        Aside::OlderChange => "it carries an older change, which was since undone",
        Aside::SteppedOver => "stepped over on the way back, so it is no part of the search",
        Aside::OldOutput => "among old build output, so the search began anew from scratch",
        Aside::Trial => "from scratch, to see whether old build output decides",
        Aside::OwnPackages => "with the packages of its own lock, to see whether yours decide",
        Aside::Withdrawn => "withdrawn, since the test may not have been working",
    }
}

/// The candidates before the first step. A look-back leaves fewer than lie between its two ends.
pub fn at_first(case: &Case) -> Option<usize> {
    case.candidates().filter(|_| case.history_result().is_none_or(|result| !result.looked_back))
}

fn of_build(case: &Case, probe: &Probe) -> Text {
    let has_merges = case.history.is_some_and(|history| history.merges);
    let which = match (probe.verdict == Some(case.states()[0]), has_merges) {
        (true, false) => "it and all before it",
        (true, true) => "it and its ancestors",
        (false, false) => "all after it",
        (false, true) => "all but it and its ancestors",
    };
    let (start, earlier) = (at_first(case), case.probes[..probe.number - 1].iter().rev());
    let before = earlier.filter(|it| start.is_some() || it.role == Search).find_map(|it| it.left);
    match before.or(start).filter(|_| !case.ran_with(|it| it.jobs > 1)).zip(probe.left) {
        Some((before, left)) if left > before => text!("rules out {which}, but the search widens"),
        Some((before, left)) => text!("rules out {which}: {} fewer", before - left),
        None => text!("rules out {which}"),
    }
}

fn of_rows(case: &Case, probe: &Probe, passed: bool) -> Text {
    let doubt = probe.doubt.as_ref().map(|doubt| match (doubt.start + 1, doubt.end) {
        (first, last) if first == last => format!("; row {first} remains"),
        (first, last) => format!("; rows {first} to {last} remain"),
    });
    let start = |it: &Probe| it.doubt.as_ref().map(|doubt| doubt.start);
    let mut earlier = case.probes[..probe.number - 1].iter().rev();
    // Under `--all`, each search starts after the last culprit.
    let has_moved_on = matches!(case.kind, Kind::Rows(it) if it.complete.is_none())
        && start(probe) > earlier.find_map(start).or(Some(0));
    match (probe.role, passed) {
        (Search, true) => text!("rules out these rows{}", doubt),
        (Search, false) if has_moved_on => {
            text!("fails in another way than the file{}", doubt)
        }
        (Search, false) => text!("rules out the later rows{}", doubt),
        (Rest, true) if case.has_pattern() => text!("without the culprits, it no longer matches"),
        (Rest, true) => text!("without the culprits, the file loads"),
        (Rest, false) => text!("without the culprits, the file still fails"),
        (Cells, true) => text!("the failure needs a cell that was replaced"),
        (Cells, false) => text!("it fails without the cells that were replaced"),
        (Minimize, true) => text!("the failure needs a row that was left out"),
        (Minimize, false) => text!("the failure needs none of the rows left out"),
        _ => Text::default(),
    }
}

fn of_subset(result: &SetResult, probe: &Probe, passed: bool) -> Text {
    let is_rest = result.rest_run == Some(probe.number);
    match (passed, result.runs[probe.number - 1].items, probe.role) {
        (true, 0, _) => text!("the test works"),
        (false, 0, _) => text!("the test fails by itself"),
        (true, ..) if is_rest => text!("passes without what is blamed"),
        (true, items, _) if items == result.items => text!("shows no failure to look for"),
        (true, ..) => text!("these are not enough{}", needs(result, probe)),
        _ if is_rest => text!("these hold another cause"),
        (.., End) => text!("this is the failure to look for"),
        (.., Confirm) => text!("it fails again"),
        _ => text!("these are enough to fail"),
    }
}

/// The culprit that it lacked.
fn needs(result: &SetResult, probe: &Probe) -> Option<Text> {
    let culprit = result.culprits.iter().find(|it| it.run_without == Some(probe.number))?;
    (result.culprits.len() > 1).then(|| text!("; the failure needs {}", code(&culprit.name)))
}

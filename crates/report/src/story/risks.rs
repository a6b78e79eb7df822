//! What is still unsure, the gravest first.

use std::collections::HashSet;

use firstbad_results::{Case, Check, Kind, Role, RowResult, SetKind, SetResult, Status};
use firstbad_verdict::RunVerdict::{Bad, Good, Unknown};
use firstbad_verdict::text::count;
use firstbad_words::{MOST_NAMES, Risk, Text, history, listed, proof, risk, short, text, verify};

use crate::cross_check::{CrossCheck, Relation};
use crate::findings::Findings;

/// Contradictions and transitions are what `verify` is run for, so more of them are listed.
const MOST_CONTRADICTIONS: usize = 500;

/// Those that these runs gave cause for and, `in_full`, those that hold for any such search.
pub fn list(findings: &Findings, in_full: bool) -> Vec<Risk> {
    // Where a history has no boundary, the reason says all.
    let is_told = |it: &Case| {
        !in_full && it.status == Status::NoBoundary && it.history.is_some() && !it.is_noisy()
    };
    let open = findings.with(None).into_iter().filter(|it| !is_told(it));
    let mut risks = Vec::from_iter(open.flat_map(risk));
    risks.push(("Not confirmed", findings.check.as_ref().map(not_confirmed).into()));
    risks.extend(findings.related_check().into_iter().flat_map(disorder));
    // Beside an answer, the unknown builds that matter are candidates, which are listed.
    let shows_unknown = in_full || !findings.history.as_ref().is_some_and(Case::has_answer);
    risks.push(("Unknown verdicts", Text::from(unknown_builds(findings)).when(shows_unknown)));
    risks.push(("Other hunks", other_hunks(findings).into()));
    for case in findings.with(None) {
        // The answer has that line too.
        let has_failed = in_full && case.checks.is_some_and(|it| it.gravest() > Check::Off);
        risks.push(("The checks", Text::from(proof(case)).when(has_failed)));
        match (case.kind, case.status) {
            (Kind::History(_), _) => {
                risks.extend(assumptions(findings, case).into_iter().filter(|_| in_full));
                risks.extend(merge(case, in_full));
            }
            (Kind::Set(result), Status::Found) => risks.extend(other_items(case, result)),
            (Kind::Rows(it), Status::Found) if in_full && it.bad_row.is_some() => {
                risks.extend(other_rows(case, it))
            }
            _ => {}
        }
        risks.push(("Asked once", asked_once(findings, case).when(in_full)));
    }
    let warnings = findings.with(findings.related_check()).into_iter().flat_map(|it| it.warnings);
    // Below its first line, a warning quotes a program.
    let (warnings, mut seen) = (warnings.flat_map(|it| it.lines().next()), HashSet::new());
    let warnings = warnings.filter(|it| seen.insert(*it)).take(MOST_NAMES);
    risks.extend(warnings.map(|it| ("Warning", it.trim_end_matches(':').into())));
    let cause = "A search finds only what makes this test or loader change its verdict. Why is \
                 still to be explained: the fault may lie in what that brings to light, and \
                 another test may blame something else.";
    risks.push(("The cause", Text::from(cause).when(in_full)));
    risks.into_iter().filter(|(_, said)| !said.is_empty()).collect()
}

fn not_confirmed(check @ CrossCheck { case, .. }: &CrossCheck) -> Text {
    let fate = text!("By verify, the boundary {}.", verify::fate(case));
    match (check.mismatch(), case.status) {
        (Some(mismatch), _) => text!("The result of verify {mismatch}."),
        (_, Status::Found) => text!("The result of verify does not name its boundary; check it.")
            .when(check.relation == Relation::Unnamed),
        _ => Text::sentences([fate, firstbad_words::quoted_reason(case.reason)]),
    }
}

/// Where the history is not simply good, then bad.
fn disorder(CrossCheck { result, case, disputed, .. }: &CrossCheck) -> [Risk; 3] {
    let differ = listed(case, disputed, MOST_NAMES);
    let why = "The judge is flaky, or something changed between the runs.";
    let differ = text!("The search and verify gave opposite verdicts for {differ}. {why}");
    let boundary = case.suspects.first().map_or(text!("the boundary"), |name| short(case, name));
    let against = listed(case, &result.contradictions, MOST_CONTRADICTIONS);
    let against = text!("Bad before {boundary}, or good after it: {against}.");
    let all = result.transitions.iter().map(|change| verify::transition(case, change));
    let (times, all) = (all.len(), Text::list(all, MOST_CONTRADICTIONS));
    let all = text!("The verdict changes {times} times, and a search finds only one. It {all}.");
    [
        ("Verdicts that differ", differ.when(!disputed.is_empty())),
        ("Contradictions", against.when(!result.contradictions.is_empty())),
        ("Transitions", all.when(times > 1 && case.status != Status::Found)),
    ]
}

fn unknown_builds(findings: &Findings) -> Option<Text> {
    let unknown = Some(findings.unknown_builds()).filter(|unknown| !unknown.is_empty())?;
    let cases = findings.history.iter().chain(findings.related_check().map(|check| &check.case));
    let (case, mut probes) = (cases.clone().next()?, cases.flat_map(|case| &case.probes));
    let (many, all) = (count(unknown.len(), case.nouns.one), listed(case, &unknown, MOST_NAMES));
    let first = probes.find(|probe| probe.verdict == Some(Unknown) && !probe.reason.is_empty());
    let first = first.map(|it| (short(case, &it.label), it.reason.trim_end_matches('.')));
    let first = first.map(|(name, why)| text!(" For {name}: {}.", why));
    Some(text!("{many} gave no verdict, which counts as neither good nor bad: {all}.{}", first))
}

fn asked_once(findings: &Findings, case: &Case) -> Text {
    let is_repeated = match case.kind {
        Kind::History(result) if result.confidence.is_none() => {
            case.checks.is_some_and(|checks| checks.undo.or(checks.redo).is_some())
                || findings
                    .check
                    .as_ref()
                    .is_some_and(|it| it.builds().is_some() && it.case.reused == 0)
                || case.asked(Role::Confirm).any(|it| Some(&*it.label) == result.sides()[1])
        }
        Kind::Set(it) => it.run(it.culprits_run).is_some_and(|run| run.role == Role::Confirm),
        _ => true,
    };
    let said = match case.is_by_hand() {
        true => text!("Each verdict is one answer by a person, so one slip would mislead."),
        false => text!("One run can mislead if the test is flaky. `--confirm` asks again."),
    };
    said.when(case.has_answer() && !is_repeated)
}

/// What the search of a history rests on without having shown it.
fn assumptions(findings: &Findings, case: &Case) -> [Risk; 5] {
    let (noun, change, result) = (case.nouns.one, history::change(case), case.history_result());
    let doubt = result.and_then(|it| it.confidence).map(firstbad_words::chance_against);
    let is_noisy = doubt.is_some();
    let noise = text!(
        "The chance that this is wrong is {}, if there is at most one {change} and the noise does \
         not drift. Two changes, or a machine whose load changed, break that assumption.",
        doubt
    );
    let luck = text!(
        "Luck that is fixed when a {noun} is built, such as the layout of its code, moves every \
         run of it alike, so repeats do not average it out. Rebuild both sides, and measure again."
    );
    let load = text!(
        "If the machine's load or temperature changed during the search, that can pass for a \
         step, or hide one. Measure again on a quiet machine."
    );
    let unseen = text!(
        "A search runs few of the {noun}s. Without verify, which runs them all, an earlier {} \
         again stays unseen.",
        if change == "fix" { "fix that broke" } else { "break that was fixed" }
    );
    let lazy = text!("An end was checked only if the answer rested on it.");
    let is_lazy = case.ran_with(|it| it.lazy_ends) && result.is_some_and(|it| !it.looked_back);
    let is_undone = case.checks.is_some_and(|checks| checks.undo == Some(Check::Held));
    let is_unchecked =
        case.has_answer() && !is_noisy && findings.check.iter().all(|it| it.builds().is_none());
    [
        ("Noise", noise.when(is_noisy && case.has_answer())),
        ("Luck at build time", luck.when(is_noisy && change == "step")),
        ("A changing load", load.when(is_noisy && change == "step")),
        ("Not verified", unseen.when(is_unchecked && !is_undone)),
        ("The ends", lazy.when(is_unchecked && is_lazy)),
    ]
}

fn merge(case: &Case, in_full: bool) -> Option<Risk> {
    let is_merge = case.commit.is_some_and(|commit| commit.parents.len() > 1);
    let is = if is_merge { "is" } else { "may be" };
    let lead = "With `--first-parent`, only the main line was searched";
    let main_line = text!("{lead}: the answer {is} a merge, not the change inside it.");
    let merge = text!("Look at how its branches combine, and at the merge's own changes.");
    Some(match case.history?.first_parent {
        true => ("Main line only", main_line.when(is_merge || in_full)),
        false => ("A merge", merge.when(is_merge)),
    })
}

fn other_rows(case: &Case, result: &RowResult) -> [Risk; 3] {
    // The row after a blank line is not cleared with it.
    let (blanks, last) = (result.blanks(), result.blamed().pop().unwrap_or(0));
    let last = last.saturating_sub(blanks.ends_with(&[true]).into());
    let flag = if result.complete.is_some() { "A higher `--max-bad`" } else { "`--all`" };
    let later = count(result.rows.saturating_sub(last), "row");
    let later = text!("The {later} after row {last} may hold more. {flag} finds them.");
    let other = text!("Only failures that match `--match` were looked for; there may be others.");
    let earlier = "A row may fail only together with an earlier one, as a duplicate key does.";
    let has_earlier = last > 1 && (blanks.is_empty() || blanks.contains(&false));
    let may_need = has_earlier && result.together_with.is_none();
    [
        ("Other failures", other.when(case.has_pattern())),
        ("Later rows", later.when(last < result.rows && result.complete != Some(true))),
        ("Earlier rows", text!("{earlier} `--minimize` tells.").when(may_need)),
    ]
}

fn other_hunks(findings: &Findings) -> Option<Text> {
    let (search, set) = (findings.history.as_ref()?, findings.results.set.as_ref()?);
    let culprit = short(search, search.culprit().filter(|_| search.is_git())?);
    let said = text!("The hunks that were searched are not just those of {culprit}.");
    Some(said.when(set.source.kind == SetKind::Hunks && !findings.has_hunks_of_culprit()))
}

fn other_items(case: &Case, result: &SetResult) -> [Risk; 2] {
    let (one, rest) = (case.nouns.one, result.run(result.rest_run));
    let not_alone = match result.culprits.len() {
        1 => text!("This {one} need not be the only one that makes the test fail."),
        _ => text!("None of these {one}s is spare, but a smaller or another set may fail too."),
    };
    let seen = rest.map(|rest| match (rest.verdict, rest.aside) {
        (Good, _) => "passes",
        (Bad, None) => "fails too",
        (Bad, Some(_)) => "fails in another way, which may hide a second cause",
        _ => "gives no verdict, which may hide a second cause",
    });
    let others = match rest.zip(seen) {
        Some((rest, does)) => text!("{not_alone} With {}, the test {does}.", &*rest.name),
        None => text!("{not_alone} The other {one}s were not seen to pass without what is blamed."),
    };
    let is_warned_of =
        rest.is_some_and(|rest| case.warnings.iter().any(|it| it.ends_with(&rest.name)));
    // One of several causes may fail with some other item too.
    let is_alone = rest.is_some_and(|it| it.verdict == Good && it.items >= result.items - 1);

    let is_unknown = |number| result.run(number).is_some_and(|run| run.verdict == Unknown);
    let unjudged = result.culprits.iter().filter(|culprit| is_unknown(culprit.run_without));
    let unjudged = Vec::from_iter(unjudged.map(|culprit| &culprit.name));
    let [any, it] = if unjudged.len() == 1 { ["", "It"] } else { ["any one of ", "Each"] };
    let needed = text!(
        "Without {any}{}, the test gives no verdict. {it} may be needed only to build or to run \
         the test, and have no part in the failure.",
        listed(case, &unjudged, MOST_NAMES)
    );
    [
        ("Other causes", others.when(result.items > 1 && !is_alone && !is_warned_of)),
        ("Unknown without it", needed.when(!unjudged.is_empty())),
    ]
}

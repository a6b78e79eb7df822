//! In one line: what was proved of a culprit, and what was not.

use firstbad_results::{Check, Checks, RowResult};

use crate::SearchView;

pub fn of_build(search: &SearchView) -> Option<String> {
    let result = search.result;
    let checks = result.checks.filter(|_| search.culprit().is_some())?;
    let before = match result.commit.as_ref().map(|commit| commit.parents.len()) {
        None => format!("the build before it is {}", search.old),
        Some(1) => format!("its parent is {}", search.old),
        Some(_) => format!("no parent of it is {}", search.new),
    };
    let before = if result.metric.is_some() { "its parents were measured" } else { &before };
    let claims =
        [before, "it fails as the bad end does", "the test still worked after the failure"];
    let remedy = if search.is_by_hand() {
        "a search by hand does not check"
    } else if search.is_noisy() {
        "a noisy search does not check"
    } else {
        "--prove checks"
    };
    Some(line(checks, claims, remedy))
}

pub fn of_rows(result: &RowResult) -> Option<String> {
    let claims = match result.culprits.len() {
        0 | 1 => ["the row before it is not at fault", "it fails as the whole file does"],
        _ => ["the row before each is not at fault", "each fails as the rest of the file does"],
    };
    let claims = [claims[0], claims[1], "the loader still worked after the failure"];
    Some(line(result.checks?, claims, "--prove checks"))
}

pub(crate) fn line(checks: Checks, claims: [&str; 3], remedy: &str) -> String {
    let all = [checks.before, checks.same_failure, checks.good_run];
    let listed = |is_wanted: fn(Check) -> bool, word: &str| {
        let wanted = claims.into_iter().zip(all).filter(|(_, check)| is_wanted(*check));
        let claims: Vec<_> = wanted.map(|(claim, _)| claim).collect();
        let (last, others) = claims.split_last()?;
        Some(if others.is_empty() {
            last.to_string()
        } else {
            format!("{}, {word} {last}", others.join(", "))
        })
    };
    let held = listed(|check| check == Check::Held, "and");
    let Some(open) = listed(|check| check > Check::Held, "or that") else {
        return format!("Proved: {}.", held.unwrap_or_default());
    };
    let remedy = all.contains(&Check::Off).then(|| format!(" ({remedy} that)"));
    let shown = held.map(|held| format!(" Shown: {held}."));
    format!("Not proved: that {open}{}.{}", remedy.unwrap_or_default(), shown.unwrap_or_default())
}

//! Files with many bad rows.

use std::collections::BTreeSet;

use fastrand::Rng;
use firstbad_search::rows::{Options, Stop};

use crate::row_loader::{Fed, blamed, is_proved, proving, searched};
use crate::workers::{Said, fail, pass};

const KINDS: [&str; 3] = ["not an integer", "too many fields", "no date"];

fn every(rows: usize) -> Options {
    let mut options = proving(rows);
    (options.all, options.max_bad) = (true, Some(10_000));
    options
}

fn some_of(rows: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut bad = BTreeSet::new();
    while bad.len() < count {
        bad.insert(rng.usize(1..=rows));
    }
    bad.into_iter().collect()
}

/// With an `offset`, it gives a number that far from the row's, and the rows around are leads.
fn loader(fed: &Fed, bad: &[usize], offset: Option<usize>) -> Said {
    let first = match fed.stand_ins.is_empty() {
        true => fed.pieces.iter().find_map(|run| {
            let next = bad.get(bad.partition_point(|row| 2 * row <= run.start));
            next.filter(|row| 2 * **row <= run.end).copied()
        }),
        false => fed.rows().into_iter().find(|row| bad.contains(row)),
    };
    match (first, offset) {
        (None, _) => pass(),
        (Some(_), None) => fail(1, ""),
        (Some(row), Some(offset)) => {
            let leads = (0..3).map(|more| format!(" @{}", (row + more).saturating_sub(offset)));
            fail(1, &format!("error: {}{}", KINDS[row % 3], String::from_iter(leads)))
        }
    }
}

#[test]
fn three_hundred_bad_rows_take_nine_runs_each_and_four_with_their_lines() {
    for seed in 0..3 {
        let bad = some_of(20_000, 300, &mut Rng::with_seed(seed));
        for (offset, most) in [(None, 9), (Some(0), 4), (Some(2), 4)] {
            let mut options = every(20_000);
            options.windows = seed == 0;
            let it = searched(options, 1, |fed| loader(fed, &bad, offset));
            assert_eq!(blamed(&it.findings), bad);
            assert!(is_proved(&it.findings));
            assert!(it.runs <= most * bad.len(), "{offset:?}, seed {seed}: {}", it.runs);
        }
    }
}

#[test]
fn with_windows_the_rows_fed_grow_as_the_file_does() {
    for offset in [None, Some(0)] {
        let [small, large] = [(5_000, 75), (50_000, 750)].map(|(rows, count)| {
            let (bad, mut options) = (some_of(rows, count, &mut Rng::with_seed(1)), every(rows));
            options.windows = true;
            let it = searched(options, 1, |fed| loader(fed, &bad, offset));
            assert_eq!(blamed(&it.findings), bad);
            it.rows_fed
        });
        assert!(large <= 12 * small, "{small}, then {large}");
    }
}

#[test]
fn every_culprit_is_found_however_they_lie_and_whatever_the_options() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..300 {
        let mut options = every(rng.usize(40..400));
        let mut bad = some_of(options.rows, rng.usize(5..30), rng);
        let burst = rng.usize(2..options.rows - 8);
        bad.extend(burst..burst + rng.usize(0..8));
        let bad = Vec::from_iter(BTreeSet::from_iter(bad).into_iter().filter(|row| *row > 1));
        (options.prove, options.windows, options.confirm) = (rng.bool(), rng.bool(), rng.bool());
        options.max_bad = rng.bool().then(|| rng.usize(1..=bad.len()));
        let offset = rng.bool().then(|| rng.usize(0..6));
        let it = searched(options, rng.usize(1..=4), |fed| loader(fed, &bad, offset));
        assert_eq!(blamed(&it.findings), bad[..options.max_bad().min(bad.len())], "{options:?}");
        let is_complete = it.findings.rest.is_some_and(|(_, loads)| loads);
        assert_eq!(is_complete, options.max_bad() >= bad.len(), "{options:?}");
    }
}

#[test]
fn windows_miss_no_duplicate_and_blame_no_row_that_needs_an_earlier_one() {
    let bad = Vec::from_iter((1..=200).map(|n| 10 * n));
    let mut options = every(2005);
    options.windows = true;
    for row in [73, 1204, 1777, 1996] {
        let it = searched(options, 1, |fed| match loader(fed, &bad, None) {
            Said(_, 0, _) if fed.has(3) && fed.has(row) => fail(1, ""),
            said => said,
        });
        assert_eq!(
            BTreeSet::from_iter(blamed(&it.findings)),
            bad.iter().copied().chain([row]).collect()
        );
        let it = searched(options, 1, |fed| match loader(fed, &bad, None) {
            Said(_, 0, _) if !fed.has(3) && fed.has(row) => fail(1, "no such id"),
            said => said,
        });
        assert_eq!(blamed(&it.findings), bad, "{row}");
    }
}

#[test]
fn a_sweep_blames_no_row_that_only_needs_a_later_one() {
    let bad = Vec::from_iter((1..=12).map(|n| 10 * n));
    for (words, prove) in [("", false), ("", true), ("no such id", true)] {
        let mut options = every(400);
        options.prove = prove;
        let it = searched(options, 1, |fed| match loader(fed, &bad, None) {
            Said(_, 0, _) if [135, 150].iter().any(|&it| fed.has(it) && !fed.has(it + 200)) => {
                fail(1, words)
            }
            said => said,
        });
        assert_eq!(blamed(&it.findings), bad, "{words:?}, {prove}");
    }
}

#[test]
fn a_loader_that_breaks_down_in_a_sweep_gets_no_innocent_row_blamed() {
    let bad = some_of(1000, 20, &mut Rng::with_seed(3));
    for (from, windows) in (60..190).flat_map(|run| [(run, false), (run, true)]) {
        let mut options = every(1000);
        options.windows = windows;
        let is_in_time = searched(options, 1, |fed| loader(fed, &bad, None)).runs <= from;
        let it = searched(options, 1, |fed| match fed.run < from {
            true => loader(fed, &bad, None),
            false => fail(1, ""),
        });
        let is_unstable = matches!(it.findings.stop, Some(Stop::Unstable { .. }));
        let expected = if is_unstable { Vec::new() } else { bad.clone() };
        assert!(
            blamed(&it.findings) == expected && !(is_in_time && is_unstable),
            "{from} {windows}"
        );
    }
}

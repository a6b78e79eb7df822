use fastrand::Rng;
use firstbad_search::Verdict;
use firstbad_search::rows::{Options, Stop};

use crate::row_loader::{blamed, is_proved, proving, search, searched};
use crate::workers::{Said, fail, outages, pass};

fn marked(rows: &[usize], bad: &[usize]) -> Said {
    let first = rows.iter().position(|row| bad.contains(row));
    first.map_or(pass(), |line| fail(1, &format!("line {line}: not an integer")))
}

/// Fails if a row comes after a wide one that is not wide itself.
fn sniffer(rows: &[usize], wide: &[usize]) -> Said {
    let is_wide = |row: &usize| wide.contains(row);
    let fails = rows.iter().any(is_wide) && !rows.last().is_some_and(is_wide);
    if fails { fail(1, "cannot tell the dialect") } else { pass() }
}

/// Rows 21 to 30 need the row 40 further on, and `dangling` one that is not there.
fn keys(rows: &[usize], dangling: usize) -> Said {
    let lacks = |row: &usize| (21..=30).contains(row) && !rows.contains(&(row + 40));
    match rows.iter().find(|row| lacks(row) || **row == dangling) {
        Some(row) => fail(3, &format!("Key (parent)=({}) is not present", row + 40)),
        None => pass(),
    }
}

#[test]
fn an_ordinary_search_takes_at_most_three_more_runs() {
    for bad in 1..=128 {
        let mut trusting = proving(128);
        trusting.prove = false;
        let [(_, before), (findings, runs)] =
            [trusting, proving(128)].map(|it| search(it, 1, |rows, _| marked(rows, &[bad])));
        assert!(blamed(&findings) == [bad] && is_proved(&findings), "{findings:?}");
        assert!(runs <= before + 3, "row {bad}: {before}, then {runs}");
    }
}

#[test]
fn with_a_silent_loader_one_row_of_4096_takes_14_runs_and_five_at_most_76() {
    let silent = |options, bad: &[usize]| {
        let it = searched(options, 1, |fed| match bad.iter().any(|row| fed.has(*row)) {
            true => Said(Verdict::Bad, 1, String::new()),
            false => pass(),
        });
        assert!(is_proved(&it.findings), "{bad:?}: {it:?}");
        (blamed(&it.findings), it.runs)
    };
    for bad in 1..=4096 {
        // Unless it has failed on both sides of a pass, an outage would look the same.
        let repeats = usize::from(bad < 4096 && 4096 % bad == 0);
        assert_eq!(silent(proving(4096), &[bad]), (vec![bad], 14 + repeats));
    }
    let rng = &mut Rng::with_seed(1);
    for round in 0..1500 {
        let mut bad = Vec::from_iter((0..5).map(|_| rng.usize(1..=[4096, 400, 40][round % 3])));
        bad.sort_unstable();
        bad.dedup();
        let (named, runs) = silent(Options { all: true, ..proving(4096) }, &bad);
        assert!(named == bad && runs <= 76, "{bad:?}: {runs}");
        let (named, runs) = silent(proving(4096), &bad);
        assert!(named == bad[..1] && runs <= 76, "{bad:?}: {runs}");
    }
}

#[test]
fn a_file_that_loads_takes_one_run_whatever_its_prefixes_do() {
    let (findings, runs) = search(proving(100), 1, |rows, _| keys(rows, 0));
    assert!(matches!(findings.stop, Some(Stop::NoBadRow(_))) && runs == 1);
}

#[test]
fn a_row_that_needs_a_later_one_is_not_taken_for_the_bad_one() {
    for (culprit, workers) in
        (1..=100).filter(|row| !(21..=30).contains(row)).flat_map(|row| [(row, 1), (row, 5)])
    {
        let (findings, _) =
            search(proving(100), workers, |rows, _| match marked(rows, &[culprit]) {
                Said(Verdict::Good, ..) => keys(rows, 0),
                failure => failure,
            });
        assert!(blamed(&findings) == [culprit] && is_proved(&findings), "{findings:?}");
        let (findings, _) = search(proving(100), 1, |rows, _| keys(rows, culprit));
        assert!(blamed(&findings) == [culprit] && is_proved(&findings), "{findings:?}");
    }
}

#[test]
fn rows_that_are_forgiven_when_they_come_last_are_still_the_ones_blamed() {
    let rng = &mut Rng::with_seed(1);
    for first in 2..=56 {
        let wide: Vec<_> = (first..first + rng.usize(1..=4)).collect();
        let mut options = proving(60);
        (options.all, options.windows) = (true, rng.bool());
        let (findings, _) = search(options, rng.usize(1..4), |rows, _| sniffer(rows, &wide));
        assert!(blamed(&findings) == wide && is_proved(&findings), "{wide:?}: {findings:?}");
    }
}

#[test]
fn a_next_row_that_is_bad_too_or_needs_the_culprit_moves_no_blame() {
    for bad in 3..=58 {
        let neighbours = |rows: &[usize]| marked(rows, &[bad, bad + 1]);
        let sequence = |rows: &[usize]| match rows.windows(2).find(|it| it[0] + 1 != it[1]) {
            Some(_) => fail(1, "a gap in the numbers"),
            None => marked(rows, &[bad]),
        };
        // From `bad` on, the file repeats itself.
        let repeats = |rows: &[usize]| {
            let is_repeat = |row: &usize| *row >= bad && rows.contains(&(row + 1 - bad));
            if rows.iter().any(is_repeat) { fail(1, "duplicate key") } else { pass() }
        };
        // A number was left out before `bad`.
        let gap = |rows: &[usize]| {
            let is_gap = |it: &[usize]| it[0] + 1 != it[1] || it[1] == bad;
            if rows.windows(2).any(is_gap) { fail(1, "a gap") } else { pass() }
        };
        for loader in [&neighbours as &dyn Fn(&[usize]) -> Said, &sequence, &repeats, &gap] {
            let (findings, _) = search(proving(60), 1, |rows, _| loader(rows));
            assert!(blamed(&findings) == [bad] && is_proved(&findings), "{bad}: {findings:?}");
        }
    }
}

#[test]
fn a_loader_that_drops_its_last_row_gets_the_first_of_two_bad_ones_blamed() {
    for bad in 1..=50 {
        let loader = |rows: &[usize], _| marked(&rows[..rows.len().max(1) - 1], &[bad, bad + 1]);
        let (findings, _) = search(proving(60), 1, loader);
        assert!(blamed(&findings) == [bad] && is_proved(&findings), "{bad}: {findings:?}");
    }
}

#[test]
fn an_outage_that_passes_gets_no_innocent_row_blamed() {
    for (bad, from, length) in outages(40) {
        let (findings, _) = search(proving(40), 1, |rows, run| {
            let is_down = (from..from + length).contains(&run);
            if is_down { fail(2, "Connection refused") } else { marked(rows, &[bad]) }
        });
        let is_innocent = blamed(&findings).iter().any(|&row| row != bad);
        assert!(!is_innocent, "{bad} {from} {length}: {findings:?}");
    }
}

#[test]
fn a_loader_that_breaks_down_for_good_gets_no_innocent_row_blamed() {
    let rng = &mut Rng::with_seed(2);
    let mut unstable = 0;
    for _ in 0..6000 {
        let mut options = proving(rng.usize(3..70));
        (options.all, options.windows, options.has_pattern) = (rng.bool(), rng.bool(), !rng.bool());
        options.max_bad = Some(rng.usize(1..8));
        let mut bad: Vec<_> = (0..rng.usize(..4)).map(|_| rng.usize(1..=options.rows)).collect();
        bad.sort_unstable();
        let broken = match rng.u8(..3) {
            0 => marked(&[1], &[1]),
            1 if options.has_pattern => Said(Verdict::Good, 2, "refused".into()),
            _ => fail(2, "connection refused"),
        };
        let from = rng.usize(..30);
        let loader =
            |rows: &[usize], run| if run < from { marked(rows, &bad) } else { broken.clone() };
        let (findings, _) = search(options, rng.usize(1..4), loader);
        assert!(
            blamed(&findings).iter().all(|row| bad.contains(row)),
            "{bad:?} {from} {options:?}: {findings:?}"
        );
        unstable += usize::from(matches!(findings.stop, Some(Stop::Unstable { .. })));
    }
    assert!(unstable > 500);
}

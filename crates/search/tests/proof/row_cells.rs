//! The cells at fault.

use fastrand::Rng;
use firstbad_search::rows::Options;

use crate::row_loader::{COLUMNS, Fed, proving, searched};
use crate::workers::{Said, fail, pass};

const ROWS: usize = 50;

/// For each row that is fed, which row each of its columns comes from.
fn origins(fed: &Fed) -> impl Iterator<Item = impl Fn(usize) -> usize> {
    fed.rows().into_iter().map(move |row| {
        move |column| match &fed.swap {
            Some(swap) if swap.row == row && swap.columns.contains(&column) => swap.donor,
            _ => row,
        }
    })
}

/// The columns that are named, and how many runs that adds.
fn cells(mut options: Options, loader: impl Fn(&Fed) -> Said) -> (Vec<usize>, usize) {
    let plain = searched(options, 1, &loader);
    options.fields = true;
    let it = searched(options, 1, &loader);
    (it.findings.cells.map_or(Vec::new(), |cells| cells.columns), it.runs - plain.runs)
}

fn failing_if(fails: bool, words: &str) -> Said {
    if fails { fail(1, words) } else { pass() }
}

#[test]
fn one_cell_of_120_takes_at_most_ten_more_runs() {
    for column in 1..=COLUMNS {
        for (row, prove, windows) in [1, 20, ROWS]
            .into_iter()
            .flat_map(|row| [(row, true, false), (row, false, false), (row, true, true)])
        {
            let mut options = proving(ROWS);
            (options.prove, options.windows) = (prove, windows);
            let named = |named: usize| {
                let spoiled = |fed: &Fed| origins(fed).any(|from| from(column) == row);
                let words = if named == 0 { String::new() } else { format!("#{named}") };
                cells(options, |fed| failing_if(spoiled(fed), &words))
            };
            assert!(
                matches!(named(0), (found, runs) if found == [column] && runs <= 10 + usize::from(row == ROWS)),
                "{column}, {options:?}"
            );
            assert!(!prove || named(column) == (vec![column], 2 + usize::from(row == ROWS)));
            let wrong = named(column % COLUMNS + 1);
            assert!(
                wrong.0 == [column]
                    && wrong.1 <= 10 + usize::from(windows) + usize::from(row == ROWS),
                "{wrong:?}"
            );
        }
    }
}

#[test]
fn two_cells_are_both_named_whether_each_is_bad_or_only_the_pair() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let (row, first) = (rng.usize(1..=ROWS), rng.usize(1..COLUMNS));
        let both = [first, rng.usize(first + 1..=COLUMNS)];
        for least in [1, 2] {
            let is_spoiled = |from: &dyn Fn(usize) -> usize| {
                both.iter().filter(|column| from(**column) == row).count() >= least
            };
            let loader = |fed: &Fed| failing_if(origins(fed).any(|from| is_spoiled(&from)), "");
            assert_eq!(cells(proving(ROWS), loader).0, both, "row {row}");
        }
    }
}

#[test]
fn a_duplicate_key_is_named() {
    for (twin, row) in [(3, 20), (19, 20), (3, ROWS), (ROWS - 1, ROWS), (1, 2)] {
        let loader = |fed: &Fed| {
            let keys = origins(fed).filter(|from| [twin, row].contains(&from(7)));
            failing_if(keys.count() > 1, "")
        };
        assert_eq!(cells(proving(ROWS), loader).0, [7], "rows {twin} and {row}");
    }
}

#[test]
fn cells_that_only_clash_with_the_donors_are_not_named() {
    for (row, words) in [(20, ""), (20, "no total"), (ROWS, ""), (1, "")] {
        let loader = |fed: &Fed| match origins(fed).any(|from| from(90) == row) {
            true => fail(1, ""),
            // Column 6 is a total of column 5.
            false => failing_if(origins(fed).any(|from| from(5) != from(6)), words),
        };
        assert_eq!(cells(proving(ROWS), loader).0, [90], "row {row}, {words:?}");
    }
}

#[test]
fn of_two_cells_that_must_be_in_order_the_wrong_one_is_never_left_out() {
    // A row's start and end lie before those of the next, but row 20 starts far too late.
    let start = |row: usize| if row == 20 { 9999 } else { 3 * row };
    let loader = |fed: &Fed| {
        failing_if(origins(fed).any(|from| start(from(2)) > 3 * from(3) + 2), "it ends too early")
    };
    assert_eq!(cells(proving(ROWS), loader).0, [2, 3]);
}

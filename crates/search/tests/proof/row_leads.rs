//! The loader's own word, and dumps whose keys come last.

use fastrand::Rng;

use crate::row_loader::{Fed, blamed, is_proved, proving, searched};
use crate::workers::{Said, fail, pass};

fn pointing(fed: &Fed, bad: usize, leads: &[usize]) -> Said {
    let leads = String::from_iter(leads.iter().map(|row| format!(" @{row}")));
    if fed.has(bad) { fail(1, &format!("error: not an integer{leads}")) } else { pass() }
}

#[test]
fn a_right_lead_ends_the_search_in_five_runs_however_the_loader_counts() {
    for (bad, windows) in (1..=300_usize).flat_map(|row| [(row, false), (row, true)]) {
        for first in bad.saturating_sub(2).max(1)..=bad {
            let mut options = proving(300);
            options.windows = windows;
            let leads = Vec::from_iter(first..=300.min(first + 2));
            let it = searched(options, 1, |fed| pointing(fed, bad, &leads));
            assert!(blamed(&it.findings) == [bad] && is_proved(&it.findings), "{it:?}");
            assert!(it.runs <= 5, "row {bad}, leads {leads:?}: {}", it.runs);
        }
    }
}

#[test]
fn wrong_leads_cost_at_most_three_runs_and_move_no_blame() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..2000 {
        let mut options = proving(rng.usize(3..700));
        let (rows, workers) = (options.rows, rng.usize(1..=3));
        options.windows = rng.bool();
        let (bad, leads) = (rng.usize(1..=rows), [(); 4].map(|()| rng.usize(1..=rows)));
        let [plain, led] = [&[][..], &leads]
            .map(|leads| searched(options, workers, |fed| pointing(fed, bad, leads)));
        assert!(blamed(&led.findings) == [bad] && is_proved(&led.findings), "{led:?}");
        assert!(workers > 1 || led.runs <= plain.runs + 3, "{bad} of {rows}: {leads:?} {led:?}");
    }
}

/// Rows 1 to 100 each refer to the row 100 further on, which is checked once all are in.
fn dump(fed: &Fed, bad: &[usize], tells: bool) -> Said {
    match bad.iter().find(|row| fed.has(**row)) {
        Some(row) if tells => fail(3, &format!("error: not an integer @{row}")),
        Some(_) => fail(3, "error: not an integer"),
        None if (1..=100).any(|row| fed.has(row) && !fed.has(row + 100)) => {
            fail(3, "error: violates foreign key")
        }
        None => pass(),
    }
}

#[test]
fn in_a_dump_no_row_is_blamed_for_a_table_that_comes_later() {
    let mut options = proving(200);
    for (bad, tells) in (1..=200).flat_map(|row| [(row, false), (row, true)]) {
        let it = searched(options, 1, |fed| dump(fed, &[bad], tells));
        assert!(blamed(&it.findings) == [bad] && is_proved(&it.findings), "{it:?}");
        assert!(!tells || bad > 100 || it.runs <= 5, "{it:?}");
    }
    options.all = true;
    let it = searched(options, 1, |fed| dump(fed, &[20, 50, 90], false));
    assert!(blamed(&it.findings) == [20, 50, 90] && is_proved(&it.findings), "{it:?}");
}

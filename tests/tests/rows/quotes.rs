//! Quotes that are left open, beside sound fields of several lines.

use firstbad_tests::{Sandbox, json};

use crate::search;

const LENIENT: &str = "csv.reader(sys.stdin)";
const STRICT: &str = "csv.reader(sys.stdin, strict=True)";
const PADDED: &str = "csv.reader(sys.stdin, skipinitialspace=True)";
const LINES: &str = "(it.split(',') for it in sys.stdin)";

/// A loader, and 40 rows of which some have these `notes`.
fn noted(reader: &str, notes: &[(usize, &str)]) -> Sandbox {
    let note = |n| notes.iter().find(|it| it.0 == n).map_or("c", |it| it.1);
    let rows = String::from_iter((1..=40).map(|n| format!("{n},{}\n", note(n))));
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", format!("id,note\n{rows}"));
    sandbox.write("load.py", format!("import csv, sys\nfor a, b in {reader}: assert 'X' not in b"));
    sandbox
}

#[track_caller]
fn assert_names(bad: &[usize], reader: &str, notes: &[(usize, &str)]) {
    let sandbox = noted(reader, notes);
    assert_eq!(search(&sandbox, "-- python3 -IS load.py", 0)["bad_row"], bad[0], "{notes:?}");
    let all = search(&sandbox, "--all -- python3 -IS load.py", 0);
    assert_eq!(all["bad_rows"], json!(bad), "{notes:?}");
}

#[test]
fn the_end_of_a_sound_field_is_not_blamed_for_the_open_quote_that_took_its_start() {
    for sound in ["\"\nb\"", "\"\n\nb\n\"", "\", a\nb\""] {
        assert_names(&[10], LENIENT, &[(10, "\"oops"), (20, sound)]);
        assert_names(&[10], PADDED, &[(10, " \"oops"), (20, &format!(" {sound}"))]);
    }
    assert_names(&[10], PADDED, &[(10, " \"oops"), (20, " \"a\nb\"")]);
}

#[test]
fn the_start_of_a_sound_field_is_not_blamed_for_a_later_open_quote() {
    assert_names(&[34], PADDED, &[(2, " \"a\nb,\""), (34, " \"oops"), (38, " \", a\nb\"")]);
    assert_names(&[16], PADDED, &[(14, " \"a\nb,\""), (16, " a,b"), (17, " \"\nb\"")]);
}

#[test]
fn a_row_that_lost_its_opening_quote_is_blamed_and_not_an_earlier_sound_field() {
    assert_names(&[21], LENIENT, &[(2, "\"a\nb,\""), (21, "a, b\"")]);
}

#[test]
fn of_two_neighbours_that_may_each_lack_a_quote_neither_is_named() {
    let sandbox = noted(LENIENT, &[(20, "\"a\nb,\""), (21, "a, b\"")]);
    assert_eq!(search(&sandbox, "-- python3 -IS load.py", 125)["suspects"], json!([20, 21]));
}

#[test]
fn a_loader_that_rejects_half_a_field_does_not_read_by_lines() {
    assert_names(&[18], STRICT, &[(15, "\"a\n\""), (18, "\"oops"), (27, "\"a\nb\"")]);
}

#[test]
fn an_open_quote_that_hides_another_bad_row_does_not_convict_the_row_that_closes_it() {
    assert_names(&[7, 13], LENIENT, &[(7, "\"oops"), (13, "a,b"), (14, "\"a\n\"")]);
}

#[test]
fn several_culprits_get_the_numbers_that_their_loader_gives_them() {
    assert_names(&[3, 16, 38], LINES, &[(3, "X"), (6, "\"a"), (12, "b\""), (16, "X"), (38, "a,b")]);
    assert_names(&[3, 38], LENIENT, &[(3, "X"), (6, "\"a\nb\nc\nd\ne\""), (38, "X")]);
}

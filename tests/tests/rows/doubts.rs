//! Files and loaders that could mislead a search, and what is said about them.

use firstbad_tests::{Sandbox, Value, assert_has, json};

use crate::kinds::gzip;
use crate::{assert_blames_nobody, assert_warns, marked, search, table};

const NO_BLANKS: &str = "-- sh -c '! grep -qx -e \"\" -e 2 {}'";

fn holding(file: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = marked(0, &[]);
    sandbox.write("data.csv", file);
    sandbox
}

fn searched(file: &str) -> Value {
    search(&holding(file), "-q --exit-zero -- ./load {}", 0)
}

#[test]
fn without_the_proof_a_footer_is_named_since_a_loader_may_drop_the_last_line() {
    for (footer, rows) in [
        ("Total,,117\n", 1),
        ("\"Grand total:\",40,117", 1),
        ("\nEND\n\n", 1),
        ("(40 rows)\n", 1),
        ("합계,,117\n", 1),
        ("Sum,,117\nCount,,40\n,,\n", 3),
    ] {
        let result = search(&holding(table(40, &[17]) + footer), "--no-prove -- ./load {}", 0);
        assert_warns(&result, &format!("--footer-rows {rows}"));
    }
    let sandbox = holding(table(40, &[17]) + "Total,,117\n");
    let result = search(&sandbox, "--footer-rows 1 -- sh -c '! sed \\$d {} | grep BAD'", 0);
    assert_eq!(json!([result["bad_row"], result["warnings"]]), json!([17, []]));
}

#[test]
fn without_the_proof_a_header_in_doubt_is_a_warning() {
    let searched = |file| search(&holding(file), "-q --exit-zero --no-prove -- ./load {}", 0);
    for (file, rows) in [
        ("name\nSmith, J\nDoe, K\nBAD, L\nRoe, M\n", 1),
        ("price\n12\n7\nBAD\n9\n1,5\n2,5\n3,5\n4,5\n", 1),
        ("price\n12\n7\nn,a\n1,5\n2,BAD\n3,5\n4,5\n", 1),
        ("id,\n1,x\n2,x\n3,BAD\n4,x\n", 1),
        ("\"a\"\n\"1\",5\n\"2\",6\n\"3\",BAD\n\"4\",8\n", 1),
        ("Report\n\nemail\na@x.org\nBAD\nb@x.org\n", 3),
        ("Report\nWeek 12\n\nemail\na@x.org\nBAD\nb@x.org\n", 4),
        ("sep=;\nemail\na@x.org\nBAD\nb@x.org\n", 2),
    ] {
        assert_warns(&searched(file), &format!("use --header-rows {rows}"));
    }
    let result = searched("price\n12\n7\nBAD\n9\n1,5\n2,5\n3,5\n4,5\n");
    assert_blames_nobody(&result, "not_a_row", "a title (5 lines)");
    assert_blames_nobody(&result, "not_a_row", "--header-rows 1");
}

#[test]
fn without_the_proof_a_quote_after_a_space_is_a_warning() {
    for rows in ["3, \"x\ny\"\n4, z\n5, BAD\n", "3,  \"BAD \"\"x\"\"\ny\"\n4, z\n5, z\n"] {
        let sandbox = holding(format!("a, b\n1, x\n2, x\n{rows}"));
        assert_warns(&search(&sandbox, "--no-prove -- ./load {}", 0), "line 4, a quote opens");
    }
}

#[test]
fn files_that_leave_no_doubt_get_no_warning() {
    for file in [
        &table(40, &[40]),
        "name,n\nAnn,1\nBob,BAD\nCy,3\nDi,4\nCount Basie,5\n",
        "event,n\nstart,1\nend,2\nstart,BAD\nend,4\nstart,5\nend,6\n",
        "id,item,note\n1,a,x\n2,BAD,x\n3,c,x\n4,d,x\n5,e,\n",
        "Report\n2024-05-01\nid,qty\n1,2\n2,BAD\n3,4\n4,5\n",
        "Report\nname,city\nAnn,Oslo\nBob,BAD\nCy,Rome\n",
        "Report\n\nName,City\nAnn,Oslo\nBob,BAD\nCy,Rome\n",
        "sep=;\nid;qty\n1;2\n2;BAD\n3;4\n4;5\n",
        "email\n\na@x.org\nBAD\nb@x.org\n",
        "name\n\nAnn\n\nBAD\n\nCy\n",
        "a, b\n1, \"x \"\"y\"\"\"\n2, 9\" tray\n3, BAD\n4, \"x\ny\"\n5, z\n",
    ] {
        let result = searched(file);
        assert_eq!(json!([result["status"], result["warnings"]]), json!(["found", []]), "{file}");
    }
}

#[test]
fn blank_lines_are_blamed_as_blank_lines() {
    let all = format!("row-bisect --csv data.csv --all {NO_BLANKS}");
    let sandbox = holding("a,b\n1,x\n\n2,x\n\n3,x\n4,x\n\n");
    sandbox.sh(&all).exits(0).says("Blank lines (lines 3, 5, 8) break the load");
    let result = search(&sandbox, &format!("--all {NO_BLANKS}"), 0);
    let runs = result["runs"].as_array().unwrap();
    for (one, other) in runs.iter().flat_map(|one| runs.iter().map(move |other| (one, other))) {
        assert!(one["fragment"] != other["fragment"] || one["bytes"] == other["bytes"], "{one}");
    }

    let sandbox = holding("a,b\n1,x\n\n2\n3,x\n");
    assert_eq!(search(&sandbox, NO_BLANKS, 0)["line"], 3);
    sandbox.sh(&all).exits(0).says("Row 2 of 3 and a blank line (line 3) break the load");
}

#[test]
fn an_error_that_quotes_the_row_clears_the_blank_line_in_one_probe() {
    let result = searched(&table(16, &[12]).replace("\n12,", "\n\n12,"));
    assert_eq!([&result["line"], &result["probe_count"]], [14, 5 + 2]);
}

#[test]
fn a_rest_that_does_not_match_is_not_said_to_load() {
    let search = "row-bisect --csv data.csv --match BAD --all -- sh -c 'grep BAD {}; exit 1'";
    marked(9, &[4]).sh(search).exits(0).says("the rest no longer matches");
}

#[test]
fn a_tiny_file_does_not_hide_a_broken_loader() {
    for rows in [1, 2] {
        let sandbox = marked(rows, &[rows]);
        assert_blames_nobody(&search(&sandbox, "-- false", 1), "not_a_row", "every fragment");
        assert_warns(&search(&sandbox, "--no-prove -- false", 0), "no run of the loader passed");
        for command in ["python3 nosuch.py", "python3 -u nosuch.py", "sh -e nosuch.py"] {
            sandbox.sh(&format!("row-bisect --csv data.csv -- {command} {{}}")).aborts("nosuch.py");
        }
        assert_eq!(search(&sandbox, "--setup 'cp load made' -- sh made {}", 0)["bad_row"], rows);
    }
}

#[test]
fn zeros_may_pad_a_gzip_file() {
    let file = table(9, &[8]);
    let padded = [gzip(&file[..30]), vec![0; 3], gzip(&file[30..]), vec![0; 20_000]].concat();
    assert_eq!(search(&holding(&padded), "-- sh -c '! zcat {} | grep BAD'", 0)["bad_row"], 8);
    let spoilt = holding([padded, b"junk".to_vec()].concat());
    spoilt.sh("row-bisect --csv data.csv -- true").aborts("damaged");
}

#[test]
fn a_loader_that_always_hangs_is_said_to() {
    let result = search(&marked(3, &[]), "--timeout 0.05 --on-timeout bad -- sleep 9", 1);
    assert_blames_nobody(&result, "not_a_row", "every probe timed out");
}

#[test]
fn a_loader_that_dies_during_all_is_soon_found_out() {
    for (flags, last) in [("", 9), ("--journal journal", 9), ("--journal journal", 20)] {
        let sandbox = marked(400, &[100, 101, 102, 103, 104, 105]);
        let dying = format!("-- sh -c './load {{}} && [ $(wc -l <runs) -le {last} ]'");
        let result = search(&sandbox, &format!("--all {flags} {dying}"), 1);
        assert_blames_nobody(&result, "unstable", "both passed and failed");
        assert!(result["probe_count"].as_u64().unwrap() < last + 50, "{}", result["probe_count"]);
    }
}

#[test]
fn the_suggested_command_can_be_pasted_with_a_setup_of_several_lines() {
    let sandbox = marked(9, &[4, 7]);
    let setup = "cat >made <<END\n\tone\n\n  \"two\"!\nEND";
    let said = sandbox.sh(&format!("row-bisect --csv data.csv --setup '{setup}' -- ./load {{}}"));
    let (_, command) = said.stderr.split_once("To split off every bad row:\n").unwrap();
    let again = sandbox.sh(command).exits(0).json();
    assert_eq!(again["bad_rows"], json!([4, 7]));
    assert!(again["command"].as_array().unwrap().contains(&json!(setup)), "{}", again["command"]);
}

#[test]
fn the_loader_decides_whether_a_quote_after_a_space_joins_two_lines() {
    let note = |n| if n == 3 { "\"two\n2, lines\"" } else { "plain" };
    let row =
        |n: usize| format!("{}, {}\n", if n == 9 { "BAD".into() } else { n.to_string() }, note(n));
    let sandbox = holding("id, note\n".to_owned() + &String::from_iter((1..=20).map(row)));
    for (skips, row) in [("True", 9), ("False", 10)] {
        let rows = format!("csv.DictReader(sys.stdin, skipinitialspace={skips})");
        sandbox.write("load.py", format!("import csv, sys\nfor row in {rows}: int(row['id'])"));
        let result = search(&sandbox, "-- python3 -IS load.py", 0);
        assert_has(&result, json!({"bad_row": row, "line": 11, "warnings": []}));
    }
}

#[test]
fn a_row_that_leaves_a_quote_open_is_blamed_and_not_the_one_that_it_swallows() {
    let row =
        |n: usize| format!("{n},\"a\",\"b{}\n", if [40, 70].contains(&n) { "" } else { "\"" });
    let sandbox = holding("id,x,y\n".to_owned() + &String::from_iter((1..=100).map(row)));
    sandbox.write("load.py", "import csv, sys\nlist(csv.reader(sys.stdin, strict=True))");
    let result = search(&sandbox, "-- python3 -IS load.py", 0);
    assert_has(&result, json!({"bad_row": 40, "proved": true}));
    assert!(result["probe_count"].as_u64() < Some(22), "{result:#}");
    assert_eq!(search(&sandbox, "--all -- python3 -IS load.py", 0)["bad_rows"], json!([40, 70]));
}

#[test]
fn a_sound_row_is_not_blamed_for_closing_a_quote_that_an_earlier_one_left_open() {
    for (space, open) in [("", &[10][..]), (" ", &[10]), ("", &[5, 10, 15])] {
        let note = |n| {
            if open.contains(&n) {
                "\"oops"
            } else if n == 20 {
                "\"a, b\""
            } else {
                "c"
            }
        };
        let rows = (1..=40).map(|n| format!("{n},{space}{}\n", note(n)));
        let sandbox = holding("id,note\n".to_owned() + &String::from_iter(rows));
        let rows = "csv.reader(sys.stdin, skipinitialspace=True)";
        sandbox.write("load.py", format!("import csv, sys\nfor a, b in {rows}: pass"));
        assert_eq!(search(&sandbox, "-- python3 -IS load.py", 0)["bad_row"], open[0]);
        assert_eq!(
            search(&sandbox, "--all -- python3 -IS load.py", 0)["bad_rows"],
            json!([open[0]])
        );
    }
}

//! `--all`, `--minimize`, windows, the files that they write, and the conclusion.

use firstbad_tests::{Sandbox, json};

use crate::kinds::gzip;
use crate::{assert_warns, marked, search, table};

const DUPLICATES: &str = "awk -F, 'seen[$2]++ { print \"duplicate\"; exit 1 }'";

#[test]
fn clean_and_rejects_hold_every_row_exactly_once() {
    let bad = [1, 71, 72, 3000, 4096];
    let sandbox = marked(4096, &bad);
    let result = search(&sandbox, "--all --clean clean.csv --rejects rejects.csv -- ./load {}", 0);
    assert_eq!(
        json!([result["bad_row"], result["bad_rows"], result["complete"]]),
        json!([1, bad, true])
    );
    assert_eq!(result["culprits"][3]["error"], "3000,part 3000,BAD");
    assert!(sandbox.read("runs").len() <= 68 + 1 + 2 * bad.len());
    assert_eq!(sandbox.read("clean.csv").trim_end(), sandbox.ok("grep -v BAD data.csv"));
    assert_eq!(sandbox.read("rejects.csv").trim_end(), sandbox.ok("grep -e ^id -e BAD data.csv"));
}

#[test]
fn written_files_keep_the_header_the_footer_and_the_compression() {
    let sandbox = Sandbox::new();
    let (header, footer) = ("\u{feff}Stock\r\n\r\nid;qty\r\n", "Total;9");
    sandbox.write("data.csv", gzip(format!("{header}1;3\r\n2;BAD\r\n3;3\r\n{footer}")));
    let files = "--clean clean.gz --rejects rejects.gz --repro repro.gz";
    search(&sandbox, &format!("--footer-rows 1 {files} -- sh -c '! gzip -dc | grep BAD'"), 0);
    assert_eq!(sandbox.ok("gzip -dc clean.gz"), format!("{header}1;3\r\n3;3\r\n{footer}"));
    for file in ["rejects.gz", "repro.gz"] {
        assert_eq!(sandbox.ok(&format!("gzip -dc {file}")), format!("{header}2;BAD\r\n{footer}"));
    }
}

#[test]
fn a_file_that_loads_is_all_clean() {
    let sandbox = marked(9, &[]);
    let result = search(&sandbox, "--clean clean.csv --rejects rejects.csv -- ./load {}", 1);
    assert_eq!(json!([result["bad_rows"], result["complete"]]), json!([[], true]));
    assert_eq!(
        [sandbox.read("clean.csv"), sandbox.read("rejects.csv")],
        [table(9, &[]), table(0, &[])]
    );
}

#[test]
fn max_bad_stops_all_and_minimize_with_a_warning() {
    let sandbox = marked(40, &[5, 20, 35]);
    let result = search(&sandbox, "--all --max-bad 2 -- ./load {}", 0);
    assert_eq!(json!([result["bad_rows"], result["complete"]]), json!([[5, 20], false]));
    assert_warns(&result, "--max-bad");
    for flags in ["", "--no-prove"] {
        let result =
            search(&sandbox, &format!("{flags} --clean ok.csv --max-bad 2 -- ./load {{}}"), 125);
        assert_eq!(json!([result["bad_rows"], result["complete"]]), json!([[5, 20], false]));
        sandbox.ok("./load ok.csv");
    }
    assert_eq!(search(&sandbox, "--all --max-bad 3 -- ./load {}", 0)["complete"], true);

    let result =
        search(&sandbox, "--no-prove --repro repro.csv --max-bad 2 -- awk 'NR > 10 { exit 1 }'", 0);
    assert_eq!(result["together_with"], json!([8, 9]));
    assert_warns(&result, "--max-bad");
    assert_eq!(sandbox.read("repro.csv"), table(10, &[5]));
}

#[test]
fn rows_that_fail_only_after_one_is_left_out_are_not_named() {
    let (sandbox, loader) =
        (marked(20, &[7]), "awk -F, 'NR > 1 && ($1 != NR - 1 || /BAD/) { exit 1 }'");
    let result = search(&sandbox, &format!("--all -- {loader}"), 0);
    assert_eq!(json!([result["bad_rows"], result["complete"]]), json!([[7], false]));
    assert_warns(&search(&sandbox, &format!("--no-prove --all -- {loader}"), 0), "rows 7-20");
}

#[test]
fn a_duplicate_pair_is_minimized_to_its_two_rows() {
    let sandbox = marked(0, &[]);
    sandbox.write("data.csv", table(4096, &[]).replace("part 3001,", "part 1234,"));
    for fragments in ["window", "prefix"] {
        let flags = format!("--fragments {fragments} --minimize --repro repro.csv");
        let result = search(&sandbox, &format!("{flags} -- {DUPLICATES}"), 0);
        assert_eq!(json!([result["bad_row"], result["together_with"]]), json!([3001, [1234]]));
        assert_eq!(sandbox.read("repro.csv"), "id,item,qty\n1234,part 1234,3\n3001,part 1234,3\n");
        assert!(fragments == "window" || result["probe_count"].as_u64() <= Some(28));
    }
}

#[test]
fn windows_give_the_same_row_for_far_fewer_bytes() {
    let sandbox = marked(4096, &[3000]);
    let fed = |flags: &str| {
        let result = search(&sandbox, &format!("{flags} --no-prove -- ./load {{}}"), 0);
        assert_eq!(result["bad_row"], 3000);
        let bytes =
            result["runs"].as_array().unwrap().iter().map(|run| run["bytes"].as_f64().unwrap());
        bytes.sum::<f64>() / sandbox.read("data.csv").len() as f64
    };
    assert!(fed("--fragments window") < 3.0 && fed("") > 8.0);
}

#[test]
fn outputs_that_would_destroy_something_are_refused_before_any_probe() {
    let sandbox = marked(9, &[5]);
    sandbox.ok("ln -s data.csv link.csv");
    let before = sandbox.snapshot("");
    for (flags, cause) in [
        ("--clean link.csv", "would change data.csv"),
        ("--repro load", "would change ./load"),
        ("--out data.csv", "would change data.csv"),
        ("--clean a.csv --rejects ./a.csv", "would change a.csv"),
        ("--repro a --out a", "would change a"),
        ("--rejects a --journal a", "would change a"),
        ("--clean -", "stdout"),
        ("--clean gone/a.csv", "gone/a.csv"),
        ("--max-bad 3", "--all"),
        ("--delimiter ab", "one ASCII character"),
    ] {
        sandbox.sh(&format!("row-bisect --csv data.csv {flags} -- ./load {{}}")).aborts(cause);
    }
    sandbox.sh("row-bisect --csv - --clean data.csv -- ./load {} <data.csv").aborts("would change");
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn the_conclusion_ends_with_a_command_that_works() {
    let sandbox = marked(0, &[]);
    sandbox.write("it's.csv", table(20, &[7, 9]).replace("part 7", "\x1b[2J"));
    let search = "row-bisect --csv \"it's.csv\" --out r.json";
    let told = sandbox.sh(&format!("{search} -- sh -c './load {{}}'")).says("Row 7 of 20 (line 8)");
    assert!(!told.stderr.contains('\x1b') && told.stdout.is_empty());
    let next = sandbox.sh(told.stderr.lines().last().unwrap()).exits(0).says("Rows 7, 9 of 20");
    assert_eq!(next.json()["bad_rows"], json!([7, 9]));
    assert_eq!(sandbox.read("rejects.csv").lines().count(), 3);
    assert_eq!(
        sandbox.sh(&format!("{search} -q -- ./load {{}}")).exits(0).stderr.lines().count(),
        1
    );
}

//! What is made of the loader's output: leads, counts, cells and kinds.

use firstbad_tests::{Sandbox, assert_has, json};

use crate::{assert_blames_nobody, marked, search, table};

/// A loader that says `words` of the first bad row, whose line is `$n`.
fn saying(sandbox: &Sandbox, words: &str) {
    let find = "n=$(grep -n -m1 BAD \"$1\" | cut -d: -f1); [ -n \"$n\" ] || exit 0";
    sandbox.script("say", &format!("{find}\necho \"{words}\"; exit 1"));
}

#[test]
fn a_line_a_row_or_a_quoted_value_ends_the_search_in_five_runs() {
    let sandbox = marked(3000, &[1717]);
    for words in [
        "ERROR: bad number\nCONTEXT: COPY t, line $n",
        "row $((n - 1)): no number",
        "Record #$((n - 2)) failed",
        "$1:$n:3: no number",
        "error at rows[$((n - 2))].qty",
        "error: column 'qty' cannot take 'BAD'",
        "load.sh: line 12: error at Line 1,718",
        "error on line 12: cannot read \\`BAD\\`",
    ] {
        saying(&sandbox, words);
        let result = search(&sandbox, "-- ./say {}", 0);
        assert_has(&result, json!({"bad_row": 1717, "proved": true}));
        assert!(result["probe_count"].as_u64() <= Some(5), "{words}: {result:#}");
    }
}

#[test]
fn a_wrong_number_costs_at_most_three_runs_and_a_traceback_none() {
    let sandbox = marked(3000, &[1717]);
    let runs = |words| {
        saying(&sandbox, words);
        let result = search(&sandbox, "-- ./say {}", 0);
        assert_eq!(result["bad_row"], 1717);
        result["probe_count"].as_u64().unwrap()
    };
    let plain = runs("no");
    for words in ["error on line 12", "error in row 2999, line 9", "line 99999999999999999999999"] {
        assert!(runs(words) <= plain + 3, "{words}");
    }
    let frames =
        "Traceback (most recent call last):\n  File \\\"x\\\", line 12\n    f('3')\nValueError";
    assert_eq!(runs(frames), plain);
}

#[test]
fn the_error_is_shown_without_its_advice_and_with_the_line_of_the_file() {
    let sandbox = marked(100, &[10, 70]);
    saying(&sandbox, "Error: no number on line $n\nPossible fixes:\n1\n2\n3\n4\n5\n6");
    let outcome =
        sandbox.sh("row-bisect --csv data.csv -- ./say {}").says("| Error: no number on line 11");
    assert!(!outcome.stderr.contains("Possible"), "{}", outcome.stderr);
    let tuples = String::from_iter((1..=9).map(|n| format!("INSERT INTO t VALUES ({n});\n")));
    sandbox.write("a.sql", tuples.replace('5', "'BAD'") + "-- the end\nCOMMIT;\n");
    saying(&sandbox, "Error: at line $(wc -l <\"$1\")");
    sandbox.sh("row-bisect --csv a.sql -- ./say {}").says("Line 7 of that fragment is line 11 of");
}

#[test]
fn count_finds_a_row_that_is_lost_in_silence() {
    let sandbox = marked(1500, &[1200]);
    sandbox.script("drop", "echo \"loaded $(tail -n +2 \"$1\" | grep -vc BAD | sed 's/^1\\(...\\)/1,\\1/') of $FIRSTBAD_ROWS\"");
    let result = search(&sandbox, "--count 'loaded (\\S+)' -- ./drop {}", 0);
    assert_has(&result, json!({"bad_row": 1200, "error": "loaded 1,199 of 1200", "proved": true}));
    assert_has(&result["runs"][0], json!({"rows": 1500, "counted": 1499}));
    let result = search(&sandbox, "--count 'read (\\d+)' -- ./drop {}", 125);
    assert_blames_nobody(&result, "undecided", "--count finds no whole number");
    for part in ["loaded (\\d+)", "(\\d+) of"] {
        let result = search(&sandbox, &format!("--count '{part}' -- ./drop {{}}"), 125);
        assert_blames_nobody(&result, "undecided", "1,000");
    }
    sandbox.sh("row-bisect --csv data.csv --count loaded -- ./drop {}").aborts("needs a group");
}

#[test]
fn field_names_the_cell_with_its_invisible_characters_escaped() {
    let sandbox = Sandbox::new();
    let line =
        |cell: &dyn Fn(usize) -> String| Vec::from_iter((1..=120).map(cell)).join(";") + "\r\n";
    let rows = (1..=30).map(|n| line(&|column| format!("\"{n};{column}\"")));
    let text = line(&|column| format!("c{column}")) + &String::from_iter(rows);
    sandbox.write("data.csv", text.replace("17;111", "17\u{a0}\u{200b}"));
    sandbox.script("load", "! grep -q '\u{a0}' \"$1\"");
    let plain = search(&sandbox, "-- ./load {}", 0);
    let outcome = sandbox.sh("row-bisect --csv data.csv --field -- ./load {}");
    let result = outcome.says("column 111 (c111) is \"17\\u{a0}\\u{200b}\"").json();
    assert_eq!(
        result["fields"],
        json!([{"column": 111, "name": "c111", "value": "17\u{a0}\u{200b}"}])
    );
    assert!(result["probe_count"].as_u64() <= plain["probe_count"].as_u64().map(|it| it + 10));
}

#[test]
fn field_names_a_duplicate_key_a_missing_key_and_a_wrong_width() {
    let sandbox = marked(0, &[]);
    sandbox.write("data.csv", table(30, &[]).replace("\n17,", "\n4,"));
    sandbox.script("unique", "[ -z \"$(cut -d, -f1 \"$1\" | sort | uniq -d)\" ]");
    let result = search(&sandbox, "--field -- ./unique {}", 0);
    assert_eq!(result["fields"], json!([{"column": 1, "name": "id", "value": "4"}]));

    let row = |n| format!("{{\"id\": {n}{}}}\n", if n == 17 { "" } else { ", \"qty\": [1]" });
    sandbox.write("data.csv", String::from_iter((1..=30).map(row)));
    let result = search(&sandbox, "--field -- sh -c '! grep -qv qty'", 0);
    assert_eq!(result["fields"], json!([{"column": 2, "name": "qty", "value": null}]));

    sandbox.write("data.csv", table(30, &[17]).replace("BAD", "BAD,3"));
    let outcome = sandbox.sh("row-bisect --csv data.csv --field -- ./load {}");
    let result = outcome.says("Row 17 has too many fields: 4, not 3").json();
    assert_has(&result, json!({"fields": [], "field_counts": [4, 3]}));
}

#[test]
fn many_culprits_come_in_kinds_whatever_values_their_errors_quote() {
    let sandbox = Sandbox::new();
    let faults = ["part,five", "part,3,x", ",3", "part,n/a", "part,3,y,z", "part,"];
    let row = |n: usize| {
        format!("{n},{}\n", if n.is_multiple_of(23) { faults[n / 23 % 6] } else { "part,3" })
    };
    sandbox.write("data.csv", "id,item,qty\n".to_owned() + &String::from_iter((1..=700).map(row)));
    sandbox.write(
        "load.awk",
        r#"function fail(why) { print "error: line " NR ": " why; exit 1 }
        NR == 1 { next }
        NF != 3 { fail("expected 3 fields, saw " NF ": " $0) }
        $2 == "" { fail("the item is empty") }
        $3 !~ /^[0-9]+$/ { fail("\"" $3 "\" is no number") }"#,
    );
    let result = search(&sandbox, "--all -- awk -F, -f load.awk", 0);
    assert_eq!(result["bad_rows"], json!(Vec::from_iter((23..=700).step_by(23))));
    let sizes =
        result["kinds"].as_array().unwrap().iter().map(|it| it["rows"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(sizes), [10, 5, 15], "{:#}", result["kinds"]);
    assert_eq!(result["kinds"][1]["error"], "error: line 46: the item is empty");
    assert!(result["probe_count"].as_u64() <= Some(5 * 30), "{}", result["probe_count"]);
}

#[test]
fn a_slow_search_tells_the_time_left_and_names_windows() {
    let sandbox = marked(4096, &[4000]);
    search(&sandbox, "--journal j -- ./load {}", 0);
    // As if each row had taken a twentieth of a second.
    let slowed = |line: &str| {
        let mut entry: firstbad_tests::Value = line.parse().unwrap();
        entry["seconds"] = json!(entry["bytes"].as_f64().unwrap() / 320.0);
        format!("{entry}\n")
    };
    let journal = sandbox.read("j");
    let (header, entries) = journal.split_once('\n').unwrap();
    sandbox.write(
        "j",
        format!("{header}\n{}", String::from_iter(entries.lines().take(2).map(slowed))),
    );
    let outcome = sandbox.sh("row-bisect --csv data.csv --journal j -- ./load {}");
    outcome.says("About 12 probes to go, which may take ").says("--fragments window feeds");
}

#[test]
fn a_stray_quote_in_the_last_row_but_one_is_blamed_and_so_is_its_cell_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("load.py", "import csv, sys\nprint(len(list(csv.DictReader(sys.stdin))))");
    for row in [1, 29] {
        sandbox.write("data.csv", table(30, &[]).replacen(&format!(",part {row},"), ",\"part,", 1));
        let result = search(&sandbox, "--field --count '(.+)' -- python3 load.py", 0);
        assert_eq!(result["bad_row"], row);
        assert_eq!(result["fields"], json!([{"column": 2, "name": "item", "value": "\"part"}]));
    }
}

#[test]
fn the_line_that_the_error_names_deep_in_a_record_is_shown_without_our_scratch_path() {
    let sandbox = Sandbox::new();
    let value = |n: usize| if n == 52 { "BAD" } else { "fine" };
    let line = |n: usize| {
        if n.is_multiple_of(20) { "---\n".into() } else { format!("k{n}: {}\n", value(n)) }
    };
    sandbox.write("a.yaml", String::from_iter((0..80).map(line)));
    sandbox.script(
        "load",
        "n=$(grep -n BAD $1 | cut -d: -f1); [ -z $n ] || ! echo \"Error: $1, line $n\"",
    );
    let outcome = sandbox.sh("firstbad row a.yaml -- ./load {}").exits(0);
    outcome.says("| Error: a.yaml, line 53").says("Line 53 is: k52: BAD");
    assert!(!sandbox.ok("firstbad report").contains("/fragment/"));
    sandbox.ok("sed -i 's/BAD/BAD swordfish/' a.yaml");
    let outcome = sandbox.sh("DB_PASSWORD=swordfish firstbad row a.yaml -- ./load {}").exits(0);
    outcome.says("Line 53 is: k52: BAD ***");
}

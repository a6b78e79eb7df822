use firstbad_tests::{assert_has, eventually, json};
use rustix::process::Signal;

use crate::*;

const SEARCH: &str = "bisect-run --hist hist --journal journal";

#[test]
fn a_second_run_repeats_nothing_and_verify_shares_the_journal() {
    let sandbox = broken_at(41);
    let first = sandbox.sh(&format!("{SEARCH} {TEST}")).exits(0).json();
    let second = sandbox.sh(&format!("{SEARCH} -j 3 --timeout 1h {TEST}")).exits(0).json();
    assert_has(
        &second,
        json!({"reused": 9, "probes": first["probes"], "evidence": first["evidence"]}),
    );
    assert_eq!(runs(&sandbox).len(), 9);
    let verified =
        sandbox.sh(&format!("verify --hist hist --journal journal {TEST}")).exits(0).json();
    assert_has(&verified, json!({"reused": 8, "checked": 64}));
    assert_eq!(runs(&sandbox).len(), 9 + 64 - 8);
}

#[test]
fn a_search_killed_at_any_moment_repeats_only_what_was_in_flight() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (signal, jobs) in
        [(Signal::KILL, 1), (Signal::KILL, 3), (Signal::TERM, 1), (Signal::KILL, 1)]
    {
        let sandbox = broken_at(rng.usize(1..64));
        let line = format!("{SEARCH} --no-prove -j {jobs} --setup 'sleep 0.05' {TEST}");
        let (search, moment) = (sandbox.start(&line), rng.usize(1..6));
        eventually("some probes", || runs(&sandbox).len() >= moment);
        std::thread::sleep(std::time::Duration::from_millis(rng.u64(..40)));
        search.signal(signal);
        search.finish();
        let finished = sandbox.read("journal").lines().count() - 1;
        let result = sandbox.sh(&line).exits(0).json();

        let plain = sandbox.sh(&format!("WORK=$TMPDIR bisect-run --hist hist {TEST}")).json();
        assert_eq!(result["first_bad"], plain["first_bad"]);
        let journalled = sandbox.ok(r#"tail -n +2 journal | cut -d'"' -f4 | sort | uniq -d"#);
        assert_eq!(journalled, "", "a finished probe ran again");
        if jobs == 1 {
            assert_eq!(result["reused"], finished);
            assert!(runs(&sandbox).len() <= result["probe_count"].as_u64().unwrap() as usize + 1);
        }
    }
}

#[test]
fn a_journal_cut_at_any_byte_still_opens() {
    let (sandbox, line) = (builds("gb"), format!("{SEARCH} --no-prove {TEST}"));
    sandbox.sh(&line).exits(0);
    let whole = sandbox.read("journal");
    for cut in 0..=whole.len() {
        sandbox.write("journal", &whole[..cut]);
        let result = sandbox.sh(&line).exits(0).json();
        assert_eq!(result["reused"], whole[..cut].matches('\n').count().saturating_sub(1));
        assert_eq!(sandbox.read("journal").lines().count(), 3);
    }
}

#[test]
fn a_journal_for_anything_else_is_refused_and_left_as_it_was() {
    for (change, flags, part) in [
        (":", "-- ./judge.sh {} more", "the command"),
        (":", "--setup true -- ./judge.sh {}", "--setup"),
        (":", "--match x -- ./judge.sh {}", "--match"),
        ("echo >>judge.sh", "-- ./judge.sh {}", "the script"),
        ("cp -r hist/r1 hist/r2", "-- ./judge.sh {}", "the history"),
        ("echo notes >journal", "-- ./judge.sh {}", "holds something else"),
        ("sed -i 2s/good/gold/ journal", "-- ./judge.sh {}", "damaged at line 2"),
        (r#"sed -i '1s/"format":1/"format":2/' journal"#, "-- ./judge.sh {}", "a later firstbad"),
    ] {
        let sandbox = builds("gb");
        sandbox.script("judge.sh", "sh $1/test");
        sandbox.ok(&format!("{SEARCH} -- ./judge.sh {{}}; {change}"));
        let before = sandbox.read("journal");
        sandbox.sh(&format!("{SEARCH} {flags}")).aborts(part);
        assert_eq!(sandbox.read("journal"), before);
    }
    for (change, part) in
        [("echo 1 >>ref.csv", "the input"), ("echo >>hist/r1/pipeline.py", "the history")]
    {
        let line = format!("bisect-run {PIPELINES} --journal journal");
        builds("gb").sh(&format!("{line}; {change}; {line}")).aborts(part);
    }
}

#[test]
fn a_journal_in_use_is_refused() {
    let sandbox = builds("gb");
    sandbox.write("hist/r1/test", "touch waiting; until test -e go; do sleep 0.05; done; exit 1");
    let first = sandbox.start(&format!("{SEARCH} {TEST}"));
    eventually("the first run", || sandbox.path("waiting").exists());
    sandbox.sh(&format!("{SEARCH} {TEST}")).aborts("in use by another run");
    sandbox.write("go", "");
    first.finish().exits(0);
}

#[test]
fn retry_unknown_asks_again_and_its_verdict_lasts() {
    let sandbox = builds("gub");
    sandbox.sh(&format!("{SEARCH} {TEST}")).exits(125);
    sandbox.write("hist/r1/test", "exit 1");
    sandbox.sh(&format!("{SEARCH} {TEST}")).exits(125).says("--retry-unknown");
    assert_eq!(
        sandbox.sh(&format!("{SEARCH} --retry-unknown {TEST}")).exits(0).json()["reused"],
        3
    );
    assert_has(
        &sandbox.sh(&format!("{SEARCH} {TEST}")).json(),
        json!({"reused": 6, "first_bad": "r1"}),
    );
}

#[test]
fn a_build_blamed_for_its_time_is_asked_again_when_it_gets_more() {
    let sandbox = builds("ggb");
    sandbox.write("hist/r1/test", "test -e quick || sleep 600");
    // The ends come from the journal, so that only the hang runs under a short limit.
    sandbox.sh(&format!("{SEARCH} --max-probes 2 {TEST}")).exits(125);
    let culprit = |timeout| {
        let line = format!("{SEARCH} --no-prove --on-timeout bad --timeout {timeout} {TEST}");
        sandbox.sh(&line).exits(0).json()["first_bad"].clone()
    };
    assert_eq!(culprit(2), "r1");
    sandbox.write("quick", "");
    assert_eq!([culprit(2), culprit(60), culprit(2)], ["r1", "r2", "r1"]);
}

#[test]
fn a_journal_of_format_1_opens() {
    let sandbox = Sandbox::new();
    sandbox.write("journal", include_str!("journal-format-1.jsonl"));
    let line = "seq 9 | bisect-run --list - --journal journal --setup true --match no -- sh -c 'test {} -lt 7 || echo no'";
    assert_has(
        &sandbox.sh(line).exits(0).json(),
        json!({"first_bad": "7", "reused": 5, "probe_count": 6}),
    );
}

#[test]
fn the_script_counts_however_it_is_named() {
    for command in [
        "judge.sh {}",
        "sh -c 'true&&~/../work/judge.sh {}>out.sh'",
        "sh -c '\"$WORK\"/judge.sh {}'",
    ] {
        let sandbox = builds("gb");
        sandbox.script("judge.sh", "sh $1/test");
        let line = format!("PATH=$PATH:$WORK {SEARCH} -- {command}");
        sandbox.ok(&format!("{line}; {line}; echo >>judge.sh"));
        sandbox.sh(&line).aborts("the script");
    }
}

#[test]
fn a_list_of_paths_means_other_builds_in_another_directory() {
    let line = format!("ls -d hist/* | bisect-run --list - --journal $WORK/journal {TEST}");
    builds("gb")
        .sh(&format!("{line}; mkdir other; cp -r hist other; cd other; {line}"))
        .aborts("the history");
}

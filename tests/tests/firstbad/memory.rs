use rustix::process::Signal;

use crate::*;

const STATE: &str = "$HOME/.local/state/firstbad";

/// After a search that found c70.
fn searched() -> Sandbox {
    let sandbox = line(120);
    sandbox.write("limit", "70\n");
    write_test(&sandbox, "read limit <\"$WORK/limit\"; [ $n -lt $limit ]");
    assert_finds(&sandbox, search(&sandbox, "c50..c100"), 70);
    sandbox
}

#[test]
fn a_wider_range_runs_four_commits_at_most() {
    let sandbox = searched();
    for range in ["c0", ""] {
        assert_finds(&sandbox, search(&sandbox, range), 70).says("earlier searches");
        let tried = tried(&sandbox);
        assert!(tried.len() <= 4 && tried.contains(&70), "{tried:?}");
    }
    assert_finds(&sandbox, search(&sandbox, "c0 --fresh --prior none"), 70);
    assert!(tried(&sandbox).len() > 6);
}

#[test]
fn so_does_one_whose_culprit_is_a_merge() {
    let sandbox = Sandbox::new();
    let parents: [&[usize]; 9] = [&[], &[0], &[1], &[2], &[2], &[3, 4], &[5], &[6], &[7]];
    sandbox.repository(parents.map(|it| Commit { parents: it.to_vec(), files: Vec::new() }));
    write_test(&sandbox, &breaks_at(5));
    assert_finds(&sandbox, search(&sandbox, "c1..c7"), 5);
    assert_finds(&sandbox, search(&sandbox, "c0"), 5);
    assert_eq!(tried(&sandbox), BTreeSet::from([3, 4, 5, 8]));
}

#[test]
fn a_test_whose_meaning_has_changed_gets_the_new_answer() {
    for (limit, range) in [(20, "c0"), (69, "c0"), (71, ""), (90, "c50..c100"), (110, "")] {
        let sandbox = searched();
        sandbox.write("limit", format!("{limit}\n"));
        assert_finds(&sandbox, search(&sandbox, range), limit).says("is forgotten");
    }
}

#[test]
fn an_end_that_would_stop_the_search_is_run_afresh() {
    let sandbox = searched();
    sandbox.write("limit", "30\n");
    assert_finds(&sandbox, search(&sandbox, "c0..c50"), 30);
    sandbox.write("limit", "200\n");
    assert_eq!(search(&sandbox, "c0..c50").exits(1).stdout, "");
}

#[test]
fn an_edited_script_is_another_test() {
    let sandbox = searched();
    write_test(&sandbox, &breaks_at(80));
    let outcome = assert_finds(&sandbox, search(&sandbox, "c0"), 80);
    assert!(!outcome.stderr.contains("earlier search"), "{}", outcome.stderr);
}

#[test]
fn an_interrupted_search_loses_nothing() {
    let sandbox = line(128);
    let pause = r#"[ $(wc -l <"$WORK/runs") != 7 ] || [ -e "$WORK/paused" ] ||
        { touch "$WORK/paused"; exec sleep 90; }"#;
    write_test(&sandbox, &format!("{pause}\n{}", breaks_at(77)));
    let running = sandbox
        .start("env -C repo firstbad commit c0 --prior none --out ../result.json -- $WORK/test");
    eventually("the seventh probe", || sandbox.path("paused").exists());
    running.signal(Signal::INT);
    let again = offered(&running.finish(), "Go on where it stopped");
    let before =
        BTreeSet::from_iter(sandbox.read("runs").lines().take(6).map(|it| it.parse().unwrap()));
    assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {again}")), 77);
    let repeated = tried(&sandbox).intersection(&before).copied().collect::<Vec<_>>();
    assert!(repeated.iter().all(|it| [0, 76, 77, 128].contains(it)), "{repeated:?}");
}

#[test]
fn searches_at_once_share_it() {
    let sandbox = line(120);
    write_test(&sandbox, &breaks_at(70));
    let start =
        |range| sandbox.start(&format!("env -C repo firstbad commit {range} -- $WORK/test"));
    for running in ["c0", "c60..c110", "", "c0 --fresh"].map(start) {
        let outcome = assert_finds(&sandbox, running.finish(), 70);
        assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    }
    assert!(sandbox.ok("cd repo; firstbad report").contains("c70"));
}

#[test]
fn damage_to_it_does_no_harm() {
    let damages = [
        "truncate -s 333 \"$file\"",
        "printf '\\377\\0{[' >\"$file\"",
        "sed -i 's/\"good\"/\"was\"/g; s/\"bad\"/\"good\"/g; s/\"was\"/\"bad\"/g' \"$file\"",
        "rm \"$file\"; mkdir \"$file\"",
    ];
    for damage in damages {
        let sandbox = searched();
        sandbox.ok(&format!("for file in {STATE}/*; do {damage}; done"));
        assert_finds(&sandbox, search(&sandbox, "c0"), 70);
    }
}

#[test]
fn a_home_that_cannot_be_written_is_a_warning() {
    let sandbox = line(20);
    write_test(&sandbox, &breaks_at(7));
    // A file in the way stops root too.
    sandbox.ok("touch $HOME/.local");
    assert_finds(&sandbox, search(&sandbox, ""), 7).says("warning: this search is not remembered");
    sandbox.sh("cd repo; firstbad report").aborts("no search is remembered");
}

#[test]
fn it_is_private_and_stays_under_its_size() {
    let sandbox = searched();
    let open_to_others = format!("find {STATE} -perm /077");
    assert_eq!(sandbox.ok(&open_to_others), "");
    sandbox.ok(&format!(
        "cd {STATE}; truncate -s 40M old.json older.verdicts mine.txt
        touch -d '2 days ago' older.verdicts; touch -d '1 day ago' old.json"
    ));
    assert_finds(&sandbox, search(&sandbox, "c0"), 70);
    assert_eq!(sandbox.ok(&format!("cd {STATE}; ls old* mine*")), "mine.txt\nold.json");
}

#[test]
fn a_noisy_search_takes_no_confidence_from_it() {
    let sandbox = searched();
    sandbox.write("limit", "75\n");
    assert_finds(&sandbox, search(&sandbox, "c50..c100 --flaky"), 75);
}

//! Histories with branches and merges.

use firstbad_tests::{Commit, assert_has, json};

use crate::*;

/// c0 - c1 - c2 - c5 - c6 - c8 on the main line, with c3 - c4 branching from c1 and merged by c5,
/// and c7 branching from c0 and merged by c8. c9 branches from c2 and is merged nowhere.
/// The file `doc` changes in c3 and c6.
fn branches() -> Sandbox {
    let parents: [&[usize]; 11] =
        [&[], &[0], &[1], &[1], &[3], &[2, 4], &[5], &[0], &[6, 7], &[2], &[8]];
    let doc = [0, 0, 0, 1, 1, 1, 2, 0, 2, 0, 2];
    let sandbox = Sandbox::new();
    sandbox.repository(parents.iter().zip(doc).map(|(parents, doc)| Commit {
        parents: parents.to_vec(),
        files: vec![("doc", doc.to_string())],
    }));
    sandbox
}

fn broken_by(tag: &str) -> String {
    format!("-- sh -c '! git merge-base --is-ancestor {tag} HEAD'")
}

#[test]
fn every_commit_can_be_the_culprit_with_or_without_a_hint() {
    let sandbox = branches();
    for tag in ["c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c10"] {
        for flags in ["", "--path doc --confirm", "--ends lazy -j 2"] {
            assert_blames(search(&sandbox, &format!("{flags} {}", broken_by(tag))), tag);
        }
    }
}

#[test]
fn the_result_describes_the_commit_and_its_merge() {
    let sandbox = branches();
    let id = |tag| sandbox.ok(&format!("git -C repo rev-parse {tag}"));
    let result = search(&sandbox, &broken_by("c3")).exits(0).says("git -C . show").json();
    assert_has(&result, json!({"landed_by": id("c5"), "last_good": id("c1"), "revisions": 10}));
    assert_has(
        &result["commit"],
        json!({
            "id": id("c3"), "subject": "c3", "parents": [id("c1")], "files": ["doc", "n"],
            "author": "firstbad <firstbad@example.invalid>",
        }),
    );
    let on_main = search(&sandbox, &format!("--first-parent {}", broken_by("c3"))).json();
    assert_has(&on_main, json!({"first_bad": id("c5"), "landed_by": null, "revisions": 7}));
}

#[test]
fn a_good_hint_saves_probes() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| vec![("doc", (n / 20).to_string())]);
    let result = search(&sandbox, &format!("--path doc {}", broken_by("c20"))).exits(0).json();
    assert_eq!(searched(&result), ["c0", "c32", "c20", "c19"]);
}

#[test]
fn good_ends_may_be_several_and_vouch_for_where_branches_start() {
    let sandbox = branches();
    let search = |goods, rest: &str| sandbox.sh(&format!("bisect-run --git repo {goods} {rest}"));
    assert_blames(search("--good c2 --good c4", &broken_by("c7")), "c7");
    assert_blames(search("--good c4 --good c1 --good c4", &broken_by("c2")), "c2");
    let verified =
        sandbox.sh(&format!("verify --git repo --good c2 {}", broken_by("c3"))).exits(0).json();
    assert_has(&verified, json!({"prev_good": true, "checked": 8}));

    // With the good end unknown, nothing vouches for c1, from which the bad c3 starts.
    let result = search("--good c2", "--setup '! grep -x 2 n' -- false").exits(125).json();
    assert_eq!(subjects(&result, "candidates"), json!(["c1", "c3"]));
}

#[test]
fn a_merge_base_is_asked_first() {
    let sandbox = branches();
    let search = |rest: &str| sandbox.sh(&format!("bisect-run --git repo --good c9 {rest}"));
    let result = search(&broken_by("c6")).exits(0).json();
    assert_eq!(subjects(&result, "probes").as_array().unwrap()[..3], ["c2", "c9", "c10"]);
    assert_eq!(result["end_checks"], 3);

    let fixed_on_the_branch = search("-- grep -x 9 n").exits(1).says("--find-fix").json();
    assert_has(&fixed_on_the_branch, json!({"status": "no_boundary", "probe_count": 2}));
    let unknown_base = format!("--setup '! grep -x 2 n' {}", broken_by("c6"));
    assert_blames(search(&unknown_base), "c6");
    assert_blames(search(&format!("--no-prove {unknown_base}")).says("the merge base"), "c6");
}

#[test]
fn find_fix_takes_the_bad_end_as_the_older() {
    let line = "bisect-run --git repo --find-fix --bad c0 -- git merge-base --is-ancestor c4 HEAD";
    let result = branches().sh(line).exits(0).json();
    assert_eq!([subjects(&result, "first_good"), subjects(&result, "last_bad")], ["c4", "c3"]);
}

#[test]
fn a_wrong_clock_lets_no_ancestor_of_the_good_end_into_the_range() {
    let sandbox = Sandbox::new();
    sandbox.ok(r#"git init -q repo; cd repo
        commit() { echo $1 >$2; git add .; GIT_COMMITTER_DATE="$3 +0000" git commit -qm $1; git tag $1; }
        for n in $(seq 0 9); do commit c$n n $((1700000000 + n)); done
        for n in $(seq 10 20); do commit c$n n $((1600000000 + n)); done
        git checkout -q -b topic c9; commit side s 1700000100
        git checkout -q main; git merge -q --no-edit topic"#);
    assert_ne!(sandbox.ok("git -C repo rev-list --count c20..main"), "2", "git itself is misled");
    let line = "bisect-run --git repo --good c20 -- sh -c 'test ! -e s && ! grep -qx c[3-7] n'";
    assert_blames(sandbox.sh(line), "side");
    sandbox.sh("bisect-run --git repo --good c20 --bad c9 -- true").aborts("--find-fix");
}

#[test]
fn the_root_of_a_history_that_was_merged_in_is_tried_with_the_main_line() {
    let sandbox = Sandbox::new();
    let commit = |parents: Vec<usize>, files: &[&'static str]| Commit {
        parents,
        files: files.iter().map(|file| (*file, "text".into())).collect(),
    };
    sandbox.repository([
        commit(vec![], &["app"]),
        commit(vec![], &["bug"]),
        commit(vec![0, 1], &["app", "bug"]),
        commit(vec![2], &["bug"]),
    ]);
    // It fails there only for lack of our files.
    assert_blames(search(&sandbox, "-- test -e app"), "c3");
    assert_blames(search(&sandbox, "-- test ! -e bug"), "c1");
    assert_blames(search(&sandbox, "--no-prove -- test ! -e bug").says("--first-parent"), "c1");
}

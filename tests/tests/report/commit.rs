//! The culprit's message, link, tag and diff, from a real repository to the report.

use firstbad_tests::{Sandbox, Value, json};

use crate::{Report, has, lacks};

/// The culprit holds what `change` does. Its message is the file `message`.
fn repository(change: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "echo Break it >message; git init -q repo; cd repo
        echo 1 >moved; git add .; git commit -qm base; git tag base
        touch broken; {change}
        git add .; git commit -qF ../message
        for n in 1 2 3; do git commit -qm later$n --allow-empty; done"
    ));
    sandbox
}

fn culprit(sandbox: &Sandbox) -> Value {
    let before = sandbox.snapshot("repo");
    sandbox.ok("bisect-run --git repo --good base --out bisect_result.json -- test ! -e broken");
    assert_eq!(sandbox.snapshot("repo"), before);
    sandbox.json("bisect_result.json")["commit"].clone()
}

fn files_in(diff: &Value) -> Vec<&str> {
    let headers = diff.as_str().unwrap().lines().filter(|line| line.starts_with("diff --git "));
    headers.map(|line| line.rsplit_once(" b/").unwrap().1).collect()
}

#[test]
fn the_report_has_the_message_the_link_and_the_diff_with_sources_first() {
    let sandbox = repository(
        r"mkdir docs src; echo a >Cargo.lock; echo b >docs/a.md; echo '## new' >'src/*'
        git mv moved a
        printf 'Break it\n\n## Why\nBecause.\n' >../message
        git remote add origin https://me:s3cret@github.com/o/r.git",
    );
    let commit = culprit(&sandbox);
    let url = format!("https://github.com/o/r/commit/{}", commit["id"].as_str().unwrap());
    assert_eq!([&commit["url"], &commit["tag"]], [&json!(url), &Value::Null]);
    assert_eq!(files_in(&commit["diff"]), ["broken", "src/*", "docs/a.md", "Cargo.lock", "a"]);
    let report = Report::of(&sandbox);
    has(&report.broke, &[&format!("<{url}>"), "    ## Why\n    Because.", "    +## new"]);
    for file in ["bisect_result.json", "bisect_report.md", "bisect_report.html"] {
        lacks(&sandbox.read(file), "s3cret");
    }
}

#[test]
fn the_link_goes_to_a_known_host_that_has_the_commit() {
    let sandbox = repository("git remote add origin 'https://example.invalid/\"><img src=x>'");
    assert_eq!(culprit(&sandbox).get("url"), None);
    sandbox.ok("cd repo; git remote add fork git@github.com:me/r; git remote add home lab:g/r.git
        git config url.ssh://git@gitlab.com/.insteadOf lab:");
    has(culprit(&sandbox)["url"].as_str().unwrap(), &["https://github.com/me/r/commit/"]);
    sandbox.ok("git -C repo update-ref refs/remotes/home/main HEAD");
    has(culprit(&sandbox)["url"].as_str().unwrap(), &["https://gitlab.com/g/r/-/commit/"]);
}

#[test]
fn the_first_tag_goes_by_its_commit_and_not_by_its_name_or_date() {
    let sandbox = repository("");
    sandbox.ok("cd repo; git tag a-last HEAD
        GIT_COMMITTER_DATE=2090-01-01T00:00:00Z git tag -am late z-first HEAD~2");
    assert_eq!(culprit(&sandbox)["tag"], "z-first");
    sandbox.ok("git -C repo tag own HEAD~3");
    assert_eq!(culprit(&sandbox)["tag"], "own");
    has(&Report::of(&sandbox).broke, &["**First tag:** `own`"]);
}

#[test]
fn a_huge_commit_is_cut_to_size() {
    let sandbox = repository(
        "seq 200000 >a-long; seq 200000 | tr -d '\\n' >a-wide; seq 2000000 >a-huge
        for n in $(seq 500); do seq 100 >f$n; done; (echo Break it; echo; seq 50000) >../message",
    );
    let commit = culprit(&sandbox);
    let (diff, shown) = (commit["diff"].as_str().unwrap(), files_in(&commit["diff"]).len());
    let omitted = format!("[{} more files left out]", 504 - shown);
    has(diff, &["Binary files", "…\n", "[the rest of this file left out]", &omitted]);
    assert!(shown > 4 && diff.len() < 25_000 && diff.lines().count() < 400, "{diff}");
    assert!(commit["message"].as_str().unwrap().len() < 17_000);
}

#[test]
fn no_program_of_the_repository_makes_the_diff() {
    let sandbox = repository(
        "echo plain >broken; echo '* diff=own' | tee .gitattributes >.git/info/attributes
        for key in external own.command own.textconv; do git config diff.$key 'echo theirs'; done",
    );
    let commit = culprit(&sandbox);
    has(commit["diff"].as_str().unwrap(), &["+plain"]);
    lacks(commit["diff"].as_str().unwrap(), "theirs");
}

#[test]
fn a_diff_that_git_cannot_give_loses_nothing_else() {
    let sandbox = repository("echo lost >broken");
    sandbox.ok("cd repo; git tag v1; rm -f .git/objects/$(git rev-parse :broken | sed 's,..,&/,')");
    let test = "sh -c '! git rev-parse -q --verify HEAD:broken'";
    let search = sandbox.sh(&format!("bisect-run --git repo --good base --no-checkout -- {test}"));
    let commit = &search.exits(0).json()["commit"];
    assert_eq!([&commit["message"], &commit["tag"]], ["Break it", "v1"]);
    assert_eq!([&commit["files"], &commit["diff"]], [&json!(["broken"]), &Value::Null]);
}

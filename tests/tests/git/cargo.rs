//! Cargo's output folders are never shared with the user, or between workers.

use firstbad_tests::{Outcome, Sandbox};

use crate::{CHECK, assert_blames, search};

/// Where cargo itself says that it would build, in each probe of `line`.
fn targets(sandbox: &Sandbox, prepare: &str, line: &str) -> (Outcome, Vec<String>) {
    let ask = "cargo metadata --format-version 1 --no-deps --offline --manifest-path $1/Cargo.toml";
    let note = r#"grep -o '"[a-z]*_directory":"[^"]*' | cut -d '"' -f 4 >>$WORK/targets"#;
    sandbox.script("test.sh", &format!("{ask} | {note}; cd $1; {CHECK}"));
    let cargo = std::path::Path::new(env!("CARGO")).with_file_name("");
    let outcome = sandbox.sh(&format!(
        "unset CARGO_TARGET_DIR; export CARGO_HOME=~/.cargo PATH={}:$PATH; mkdir -p ~/.cargo
        {prepare}; bisect-run {line} -- $WORK/test.sh {{}}",
        cargo.display()
    ));
    (outcome, sandbox.ok("sort -u targets").lines().map(str::to_owned).collect())
}

fn project(more: Option<(&'static str, &str)>) -> Sandbox {
    let manifest = "[package]\nname = 'p'\nversion = '0.1.0'\nedition = '2021'\n";
    let files = [("Cargo.toml", manifest), ("src/lib.rs", "")].into_iter().chain(more);
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| files.clone().map(|(path, text)| (path, text.into())).collect());
    sandbox
}

#[test]
fn each_worker_gets_its_own_in_place_of_a_shared_one() {
    for prepare in [
        "export CARGO_TARGET_DIR=$WORK/shared",
        "export CARGO_BUILD_TARGET_DIR=$WORK/shared CARGO_BUILD_BUILD_DIR=$WORK/shared",
        "echo 'build.target-dir = \"shared\"' >~/.cargo/config.toml",
        "printf '[build]\\nbuild-dir = \"{cargo-cache-home}/shared\"' >~/.cargo/config",
        "mkdir $TMPDIR/.cargo; echo 'build.target-dir = \"shared\"' >$TMPDIR/.cargo/config.toml",
    ] {
        let (outcome, targets) = targets(&project(None), prepare, "-j 2 --git repo --good c0");
        assert_blames(outcome, "c20");
        assert!(targets.iter().all(|it| it.contains("/worker-")), "{prepare}: {targets:?}");
        assert!(targets.iter().any(|it| it.contains("/worker-2/")), "{prepare}: {targets:?}");
    }
}

#[test]
fn a_folder_inside_the_checkout_stays_where_it_is() {
    let sandbox = project(Some((".cargo/config.toml", "build.target-dir = 'out'")));
    let prepare = "echo 'build.target-dir = \"shared\"' >~/.cargo/config.toml";
    let (_, targets) = targets(&sandbox, prepare, "--git repo --good c0");
    assert!(matches!(&targets[..], [only] if only.ends_with("/checkout/out")), "{targets:?}");
    let test = format!("-- sh -c 'test -z \"$CARGO_BUILD_BUILD_DIR\" && {CHECK}'");
    assert_blames(search(&sandbox, &test), "c20");
}

#[test]
fn a_project_in_a_subfolder_counts_too() {
    for (folder, moves) in [("'/shared'", "-n"), ("'../../shared'", "-n"), ("'../target'", "-z")] {
        let sandbox =
            project(Some(("rust/.cargo/config.toml", &format!("build.target-dir = {folder}"))));
        let test = format!("-- sh -c 'test {moves} \"$CARGO_TARGET_DIR\" && {CHECK}'");
        let line =
            format!("unset CARGO_TARGET_DIR CARGO_HOME; bisect-run --git repo --good c0 {test}");
        assert_blames(sandbox.sh(&line), "c20");
    }
}

#[test]
fn the_workers_folder_is_kept_only_under_incremental() {
    for (flag, kept) in [("", "1"), ("--incremental", "10")] {
        let sandbox = project(None);
        let setup = "mkdir -p $CARGO_TARGET_DIR; cd $CARGO_TARGET_DIR; echo >>runs; wc -l <runs >$WORK/kept";
        let line =
            format!("bisect-run --git repo --good c0 {flag} --setup '{setup}' -- sh -c '{CHECK}'");
        assert_blames(sandbox.sh(&format!("CARGO_TARGET_DIR=$WORK/shared {line}")), "c20");
        assert_eq!(sandbox.read("kept").trim(), kept);
    }
}

#[test]
fn a_folder_of_builds_shares_none_either() {
    let prepare = "export CARGO_TARGET_DIR=$WORK/shared
        for n in 19 20; do git -C repo worktree add -q --detach ../hist/$n c$n; done";
    let (outcome, targets) = targets(&project(None), prepare, "--hist hist");
    outcome.exits(0);
    assert!(matches!(&targets[..], [only] if only.contains("/worker-1/cargo/")), "{targets:?}");
}

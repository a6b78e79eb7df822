//! What `firstbad deps` says in place of a search.

use firstbad_tests::*;

fn refusal(file: &str, text: &str, words: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write(file, text);
    sandbox.ok(&format!(
        "git init -q; git add -A; git commit -qm Start; echo >>{file}; echo >>{file}"
    ));
    sandbox.sh(&format!("firstbad deps {words} -- false"))
}

#[test]
fn a_lock_in_an_unknown_format_or_version_is_refused_by_name() {
    refusal("yarn.lock", "# v1\n", "").aborts("yarn.lock is no lock file that firstbad knows");
    refusal("Cargo.lock", "version = 9\n", "").aborts("Cargo.lock is of version 9");
    refusal("Cargo.lock", "<<<<<<< HEAD\n", "").aborts("Cargo.lock cannot be read");
    for (manager, file, text, version) in [
        ("npm", "package-lock.json", "{\"lockfileVersion\": 1}", "1"),
        ("pnpm", "pnpm-lock.yaml", "lockfileVersion: '6.0'", "6.0"),
        ("uv", "uv.lock", "version = 2", "2"),
        ("poetry", "poetry.lock", "[metadata]\nlock-version = \"1.1\"", "1.1"),
    ] {
        if optional(manager, "the refusal of its lock").is_some() {
            refusal(file, text, "").aborts(&format!("{file} is of version {version}"));
        }
    }
}

#[test]
fn what_is_missing_is_named() {
    refusal("notes.txt", "", "").aborts("--since '2 weeks ago'");
    refusal("notes.txt", "", "--since yesterday").aborts("no project here");
    refusal("Cargo.lock", "", "--since soon").aborts("a date in the past");
    refusal("Cargo.lock", "", "HEAD --since yesterday").aborts("and not both");
    refusal("Cargo.lock", "", "HEAD..HEAD").aborts("the same versions on both sides");
}

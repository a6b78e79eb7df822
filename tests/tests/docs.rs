//! The manual cannot go stale: its commands run, and its reference is whole.

use std::collections::BTreeSet;

use firstbad_tests::{Sandbox, Value, project, subjects};

const TOOLS: [&str; 6] = ["bisect-run", "verify", "row-bisect", "judge", "report", "gen-history"];

fn page(path: &str) -> String {
    std::fs::read_to_string(project().join(path)).unwrap()
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Runs the commands of a page, which must print what it says.
fn follow(path: &str) -> Sandbox {
    let page = page(path);
    let script: String = blocks(&page).filter(|(kind, _)| *kind == "sh").map(|(_, b)| b).collect();
    let sandbox = Sandbox::new();
    let mut outcome = sandbox.sh(&format!("set -e\n{script}")).exits(0);
    for (_, promised) in blocks(&page).filter(|(kind, _)| *kind == "text") {
        for part in promised.trim().split(['…', '\n']) {
            outcome = outcome.says(part);
        }
    }
    sandbox
}

#[test]
fn the_example_of_a_proof_runs_and_prints_what_it_says() {
    follow("docs/proof.md");
}

#[test]
fn the_example_of_a_prior_runs_and_prints_what_it_says() {
    let search = "bisect-run --git shop --good HEAD~200 -- sh total.sh";
    let result = follow("docs/prior.md").sh(search).json();
    assert_eq!(
        result["runs"].as_array().unwrap().iter().filter(|it| it["role"] == "search").count(),
        2
    );
}

#[test]
fn the_first_search_runs_and_prints_what_it_says() {
    let sandbox = follow("docs/first-search.md");
    assert_eq!(sandbox.json("shop/verify_result.json")["status"], "holds");
    assert!(sandbox.read("shop/bisect_report.html").contains("Change 13"));
}

/// `scripts/check-package` runs the line that installs.
#[test]
fn the_commands_of_the_readme_run() {
    let readme = page("README.md");
    let commands: Vec<_> = blocks(&readme).map(|(_, command)| command).collect();
    let [install, find_commit, find_row] = commands[..] else { panic!("{commands:?}") };
    assert!(install.starts_with("cargo install"));

    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|_| vec![("Makefile", "built: n\n\tcp n built\n".to_owned())]);
    sandbox.script("repo/test.sh", "test $(cat built) -lt 20");
    let found = sandbox.sh(&format!("cd repo; git tag v1.2 c0; {find_commit}")).exits(0).json();
    assert_eq!(subjects(&found, "first_bad"), "c20");

    sandbox.write("orders.csv", "id,qty\n1,5\n2,5\n3,five\n4,5\n");
    sandbox.write("load.py", "import sys\nsys.exit('five' in open(sys.argv[1]).read())");
    assert_eq!(sandbox.sh(find_row).exits(0).json()["bad_row"], 3);
}

#[test]
fn the_reference_has_every_flag_and_the_manual_no_other() {
    let flags_in = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        words
            .filter(|w| w.starts_with("--") && !w.starts_with("---") && w.len() > 2)
            .map(String::from)
            .collect()
    };
    let sandbox = Sandbox::new();
    let helps = TOOLS.map(|tool| sandbox.ok(&format!("{tool} --help | sed '/^Examples/,$d'")));
    assert_eq!(flags_in(&page("docs/reference.md")), flags_in(&helps.concat()));
}

fn collect_keys(value: &Value, keys: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_keys(item, keys)),
        Value::Object(fields) => {
            keys.extend(fields.keys().cloned());
            let named_by_us = fields.iter().filter(|(key, _)| *key != "subjects");
            named_by_us.for_each(|(_, field)| collect_keys(field, keys));
        }
        _ => {}
    }
}

#[test]
fn the_reference_has_every_key_of_every_result() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| vec![("size", (n / 20 + 1).to_string())]);
    sandbox.write("rows.csv", "a,b\n1,x\n2,y\n3,y\n4,x\n");
    sandbox.ok("git='--git repo --good c0'; test='grep 1 size'
        bisect-run $git --journal journal --out bisect_result.json -- $test
        verify $git --journal journal --out verify_result.json -- $test
        bisect-run $git --flaky --out flaky.json -- $test
        bisect-run $git --metric '(.+)' --out metric.json -- cat size
        row-bisect --csv rows.csv --all --minimize --out row_result.json -- sh -c '! grep y'
        report");
    let mut keys = BTreeSet::new();
    for file in sandbox.ok("ls *.json").lines() {
        collect_keys(&sandbox.json(file), &mut keys);
    }
    let reference = page("docs/reference.md");
    assert!(keys.len() > 80, "{keys:?}");
    keys.retain(|key| !reference.contains(&format!("`{key}`")));
    assert!(keys.is_empty(), "the reference lacks {keys:?}");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages =
        std::fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    for path in pages.chain([project().join("README.md")]) {
        for link in std::fs::read_to_string(&path).unwrap().split("](").skip(1) {
            let link = link.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{link} in {path:?}");
            if !anchor.is_empty() {
                let text =
                    std::fs::read_to_string(target).unwrap().to_lowercase().replace(' ', "-");
                let text = text.replace(['(', ')', '`', ','], "");
                assert!(text.contains(&format!("#-{anchor}\n")), "{link} in {path:?}");
            }
        }
    }
}

//! The manual cannot go stale: its commands run, and its reference is whole.

use std::collections::BTreeSet;

use firstbad_tests::{Sandbox, Value, assert_shows, blocks, project};

const TOOLS: [&str; 7] =
    ["bisect-run", "verify", "row-bisect", "set-bisect", "judge", "report", "gen-history"];
const SUBCOMMANDS: [&str; 11] =
    ["commit", "build", "row", "hunk", "deps", "item", "pin", "report", "verify", "judge", "lab"];
/// The pages whose reader starts in an empty directory. The others assume a project.
const TUTORIALS: [&str; 2] = ["tutorial.md", "proof.md"];
/// Blocks with this word need a server.
const NOT_RUN: &str = "psql";

fn page(path: &str) -> String {
    std::fs::read_to_string(project().join(path)).unwrap()
}

/// The names of the pages in `docs`.
fn pages() -> impl Iterator<Item = String> {
    let entries = std::fs::read_dir(project().join("docs")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md"))
}

/// The project in `repo` that the examples speak of. It breaks at c20, at r20 and at row 700.
fn example_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| {
        let (app, news) = match n {
            ..20 => ("echo 'total: 4'", ""),
            _ => ("echo 'index out of bounds'; exit 1", "a discount"),
        };
        vec![
            ("Makefile", "app: app.sh\n\tinstall app.sh app\n".to_owned()),
            ("app.sh", format!("#!/bin/sh\n{app}\n")),
            ("NEWS", news.to_owned()),
        ]
    });
    sandbox.script("repo/test.sh", "./app");
    sandbox.script("repo/bench.sh", "./app && echo p50=10 || { sleep 0.2; echo p50=20; }");
    sandbox.write("repo/tests/test_cli.py", "import os, sys\nsys.exit(os.system('sh app.sh') > 0)");
    sandbox.write(
        "repo/load.py",
        "import csv, json, sys
file = open(sys.argv[1])
rows = json.load(file)['data'] if sys.argv[1].endswith('json') else csv.DictReader(file)
print('loaded', len([int(row['qty']) for row in rows]))",
    );
    sandbox.script("repo/import", r#"test -e "$1" && ! grep five "$2""#);
    sandbox.ok(r#"cd repo; git tag v1.2 c0; touch shop.db
        { echo id,item,qty; seq 1000 | sed 's/.*/&,part &,5/; 700s/5$/five/'; } >orders.csv
        python3 -c 'import csv, json; rows = list(csv.DictReader(open("orders.csv")))
print(json.dumps({"tags": ["new", "eu"], "data": rows}))' >orders.json
        sed 's/five$/5/; 2,$s/5$/&.0/' orders.csv >today.csv; sed 's/five$/5/' orders.csv >yesterday.csv
        printf '2024-03-0%s a\n  %s\n' 1 four 2 five 3 six >server.log
        for n in $(seq 16 23); do
            mkdir -p nightlies/r$n; git show c$n:app.sh >nightlies/r$n/app
        done
        chmod +x nightlies/*/app"#);

    // Stand-ins for programs that need the network, a cluster or an install.
    sandbox.script(
        "../bin/pytest",
        r#"case $* in
        --collect-only*) printf 'tests/test_a.py::test_%s\n' a config c b; printf '\n4 tests\n' ;;
        *test_config*test_b) exit 1 ;;
        *::*) ;;
        *) exec python3 "$2" ;;
        esac"#,
    );
    sandbox.ok("cd repo; pytest --collect-only >tests.txt
        printf 'attrs==23.1.0\nclick==8.1.7\n' >old.txt; printf 'attrs==24.2.0\nclick==8.2.0\n' >new.txt
        echo 'from click.testing import CliRunner' >app.py");
    sandbox.ok("cd repo; echo DEBUG=0 >good.env; echo DEBUG=1 >bad.env");
    sandbox.script("repo/start.sh", "exit $DEBUG");
    sandbox.script("../bin/jq", "grep -q candidates");
    sandbox.script("../bin/srun", r#"shift 4; exec "$@""#);
    sandbox.script(
        "../bin/pip",
        r#"mkdir "$3/click"; touch "$3/click/__init__.py" "$3/click/testing.py"
        [ "$4" != -r ] || set -- "$1" "$2" "$3" "$(cat "$5")"
        case $4 in *==8.2.*) ;; *) echo 'CliRunner = dict' >"$3/click/testing.py" ;; esac"#,
    );
    sandbox
}

/// Runs the commands of a page, which must print what it says.
fn follow(name: &str) -> Sandbox {
    let page = page(&format!("docs/{name}"));
    let (sandbox, start) = match TUTORIALS.contains(&name) {
        true => (Sandbox::new(), "."),
        false => (example_project(), "repo"),
    };
    let runs = |block: &&str| !block.contains(NOT_RUN);
    // A person who does not answer is left with a range.
    let as_run = |block: &str| match block.contains("--ask") {
        true => format!("code=0; {} || code=$?; test $code = 125\n", block.trim_end()),
        false => block.to_owned(),
    };
    let script: String = blocks(&page, "sh").filter(runs).map(as_run).collect();
    let outcome = sandbox.sh(&format!("set -e; cd {start}\n{script}"));
    assert!(outcome.status.success(), "an example of {name} fails:\n{}", outcome.stderr);
    blocks(&page, "text").for_each(|promised| assert_shows(&outcome.stderr, promised, name));
    sandbox
}

#[test]
fn the_examples_of_every_page_run_and_print_what_it_says() {
    let tested_apart = ["tutorial.md", "performance.md", "upgrades.md"];
    pages().filter(|name| !tested_apart.contains(&&**name)).for_each(|name| drop(follow(&name)));
}

#[test]
fn the_manual_is_short_and_each_page_opens_with_an_example() {
    let pages = Vec::from_iter(pages().map(|name| page(&format!("docs/{name}"))));
    for page in &pages {
        let opening = page.split("```").next().unwrap();
        assert!(opening.split_whitespace().count() < 50, "{opening}");
    }
    let all = [pages, vec![page("README.md")]].concat();
    let words: usize = all.iter().map(|page| page.split_whitespace().count()).sum();
    assert!(all.len() <= 15 && words <= 20_000, "{} pages have {words} words", all.len());
}

#[test]
fn the_first_search_runs_and_prints_what_it_says() {
    assert!(follow("tutorial.md").read("shop/issue.md").contains("Change 13"));
}

/// `scripts/check-package` runs the line that installs.
#[test]
fn the_commands_of_the_readme_run() {
    let (readme, sandbox) = (page("README.md"), example_project());
    assert_eq!(readme.lines().filter(|line| line.starts_with("cargo install")).count(), 1);

    let (search, shown) = blocks(&readme, "console").next().unwrap().split_once('\n').unwrap();
    let found = sandbox.sh(&search.replacen('$', "cd repo;", 1)).exits(0);
    assert_eq!(found.stdout.trim(), sandbox.ok("git -C repo rev-parse c20"));
    // The lines with a number are about another repository.
    let general = shown.lines().filter(|line| !line.contains(|c: char| c.is_ascii_digit()));
    general.for_each(|line| assert_shows(&found.stderr, line, "README.md"));

    let cells = readme.lines().filter_map(|line| line.strip_suffix("` |")?.split_once("| `"));
    // The tests of upgrades run that one, as a part of its page.
    let is_of_upgrades = |command: &&str| page("docs/upgrades.md").contains(command);
    let commands: Vec<_> = cells
        .map(|(_, command)| command)
        .filter(|it| !(it.contains(" deps") && is_of_upgrades(it)))
        .collect();
    assert!(commands.len() > 5, "{commands:?}");
    for command in commands {
        // No one answers, and a timed search is stopped before the machine's load can decide it.
        let is_left_open = command.contains("--ask") || command.contains("--wall-time");
        let command = command.replace("--wall-time", "--wall-time --max-probes 2");
        sandbox.sh(&format!("cd repo; {command}")).exits(if is_left_open { 125 } else { 0 });
    }
}

#[test]
fn the_steps_of_the_workflow_run() {
    let (page, sandbox) = (page("docs/long-searches.md"), example_project());
    for step in page.split("run: |\n").skip(1) {
        let lines = step.lines().take_while(|line| line.starts_with("          "));
        let script = Vec::from_iter(lines).join("\n");
        sandbox.ok(&format!("cd repo; GOOD=v1.2 GITHUB_STEP_SUMMARY=summary\n{script}"));
    }
    assert!(sandbox.read("repo/summary").contains("c20"));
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
    let reference = page("docs/reference.md");
    let mut flags = flags_in(&helps.concat());
    for name in SUBCOMMANDS {
        assert!(reference.contains(&format!("| `firstbad {name}")), "the reference lacks {name}");
        let help = format!("firstbad {name} --help | sed '/^Examples/,/^$/d'");
        flags.extend(flags_in(&sandbox.ok(&help)));
    }
    // Those of other programs.
    flags.insert("--password".into());
    assert_eq!(flags_in(&reference), flags);
    let listed = "firstbad --help | sed -n '/^Commands/,/^$/p' | awk '/^ / { print $1 }'";
    assert_eq!(sandbox.ok(listed), SUBCOMMANDS.join("\n"));
}

fn collect_keys(value: &Value, keys: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_keys(item, keys)),
        Value::Object(fields) => {
            keys.extend(fields.keys().cloned());
            let named_by_us =
                fields.iter().filter(|(key, _)| !["subjects", "scripts"].contains(&&***key));
            named_by_us.for_each(|(_, field)| collect_keys(field, keys));
        }
        _ => {}
    }
}

#[test]
fn the_reference_has_every_key_of_every_result() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| vec![("size", (n / 20 + 1).to_string()), ("in/a", String::new())]);
    sandbox.script("repo/in/test.sh", "grep 1 ../size");
    sandbox.write("rows.csv", "a,b\n1,x\n2,y\n3,y\n4,x\n");
    sandbox.ok("git='--git repo --good c0'; test='grep 1 size'
        bisect-run $git --journal journal --out bisect_result.json -- $test
        verify $git --journal journal --out verify_result.json -- $test
        bisect-run $git --flaky --out flaky.json -- $test
        bisect-run $git --metric '(.+)' --out metric.json -- cat size
        row-bisect --csv rows.csv --all --minimize --field --out row_result.json -- sh -c '! grep y'
        mkdir parts; sed s/y/y,y/ rows.csv >parts/1.csv
        row-bisect --csv parts --field --count '(.+)' --out parts.json -- sh -c 'grep -c x$ {}/1.csv; :'
        set-bisect --git repo --hunks c20 --out set_result.json -- $test
        echo A=1 >old; echo A=2 >new; echo B=2 >>new; printf '1\n2\n' >list
        set-bisect --old old --new new --out pins.json -- sh -c 'exit $((125 * $(grep -c 2 {}) % 249))'
        set-bisect --items list --last 2 --out items.json -- sh -c '! grep -c . {} | grep 2'
        report
        cd repo/in
        firstbad commit --out ../../looked_back.json -- ./test.sh
        yes good | firstbad commit c0 --ask --exit-zero --out ../../by_hand.json");
    let mut keys = BTreeSet::new();
    for file in sandbox.ok("ls *.json").lines() {
        collect_keys(&sandbox.json(file), &mut keys);
    }
    let reference = page("docs/formats.md");
    assert!(keys.len() > 80, "{keys:?}");
    keys.retain(|key| !reference.contains(&format!("`{key}`")));
    assert!(keys.is_empty(), "the reference lacks {keys:?}");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages = pages().map(|name| project().join("docs").join(name));
    for path in pages.chain(["README.md", "CHANGELOG.md"].map(|name| project().join(name))) {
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

#[test]
fn the_readme_lists_every_page() {
    let readme = page("README.md");
    for name in pages() {
        assert!(readme.contains(&format!("](docs/{name}) |")), "the README's table lacks {name}");
    }
}

//! `gen-history`: the labs that it writes, and the files that it leaves alone.

use std::collections::BTreeSet;
use std::fs;

use firstbad_tests::Sandbox;

/// A letter for each build of `lab`, from running it: good, bad, or `?` if it cannot start.
fn verdicts(sandbox: &Sandbox, options: &str) -> String {
    sandbox.ok(&format!(
        r#"expect=$(gen-history -q --dir lab {options})
        for build in lab/hist/*; do
            if ! said=$(python3 -S "$build/pipeline.py" --in lab/ref.csv 2>/dev/null); then printf '?'
            elif [ "$said" = "total=${{expect#expect=}}" ]; then printf g
            else echo "$said" | grep -Eqx 'total=[0-9]+'; printf b
            fi
        done"#
    ))
}

fn bad_row(sandbox: &Sandbox) -> usize {
    sandbox.read("lab/rows.csv").lines().position(|line| line.contains("-02-29")).unwrap()
}

#[test]
fn the_usual_lab_breaks_at_r41_with_an_unknown_build_on_the_path() {
    let sandbox = Sandbox::new();
    let mut expected = ["g".repeat(41), "b".repeat(23)].concat();
    for unknown in [12, 47, 56] {
        expected.replace_range(unknown..=unknown, "?");
    }
    assert_eq!(verdicts(&sandbox, ""), expected);
    assert_eq!(sandbox.ok("ls -A lab"), "hist\nloader.py\nref.csv\nrows.csv");
    let names: Vec<_> = (0..64).map(|number| format!("r{number:02}")).collect();
    assert_eq!(sandbox.ok("ls -A lab/hist"), names.join("\n"));
    let source = |name| sandbox.read(&format!("lab/hist/{name}/pipeline.py"));
    assert_eq!(BTreeSet::from_iter(names.iter().map(source)).len(), 64);
    assert_eq!(sandbox.read("lab/ref.csv").lines().count(), 301);
    assert_eq!(sandbox.read("lab/rows.csv").lines().count(), 4097);
    sandbox.sh("grep -rEiw 'bug|bad|r41|2718|boundary' lab").exits(1);
}

#[test]
fn only_the_bad_row_breaks_the_loader() {
    let sandbox = Sandbox::new();
    sandbox.ok("gen-history --dir lab");
    assert_eq!(bad_row(&sandbox), 2718);
    sandbox.ok("sed 2719d lab/rows.csv >rest.csv; python3 lab/loader.py rest.csv");
    sandbox.ok("head -1 lab/rows.csv >header.csv; python3 lab/loader.py header.csv");
    sandbox.sh("sed -n '1p;2719p' lab/rows.csv >one.csv; python3 lab/loader.py one.csv").exits(1);
}

#[test]
fn the_output_is_the_same_every_time_and_a_seed_moves_it() {
    let sandbox = Sandbox::new();
    let said = sandbox.sh("gen-history -q").exits(0);
    assert!(said.stdout.starts_with("expect=") && said.stderr.is_empty(), "{said:?}");
    let first = sandbox.snapshot("");
    sandbox.ok("gen-history --seed 3 --builds 100; gen-history");
    assert_eq!(sandbox.snapshot(""), first);

    let answers = |seed| {
        let verdicts = verdicts(&sandbox, &format!("--builds 12 --unknown none --seed {seed}"));
        (verdicts.find('b').unwrap(), bad_row(&sandbox))
    };
    let (builds, rows): (BTreeSet<_>, BTreeSet<_>) = (1..=4).map(answers).unzip();
    assert!(builds.len() > 1 && rows.len() == 4, "{builds:?} {rows:?}");
    assert_eq!(answers(2), answers(2));
}

#[test]
fn options_shape_the_history() {
    let sandbox = Sandbox::new();
    let options =
        "--builds 9 --first-bad 3 --unknown 0,3 --healed 5 --healed 6 --rows 7 --bad-row 7";
    assert_eq!(verdicts(&sandbox, options), "?gg?bggbb");
    assert_eq!(bad_row(&sandbox), 7);
    assert_eq!(verdicts(&sandbox, "--builds 2 --rows 1"), "gb");
    assert_eq!(sandbox.ok("gen-history --builds 101 >/dev/null; ls hist | head -1"), "r000");
}

#[test]
fn impossible_options_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (options, cause) in [
        ("--builds 1", "from 2 to 10000"),
        ("--rows 10000001", "from 1 to 10000000"),
        ("--first-bad 64", "from 1 to 63"),
        ("--first-bad 0", "from 1 to 63"),
        ("--rows 10 --bad-row 11", "from 1 to 10"),
        ("--unknown 3,64", "--unknown 64 is no build"),
        ("--healed 41", "not after the first bad build"),
        ("--healed 50 --unknown 50", "in both"),
        ("--seed x", "whole number"),
        ("--dir ''", "--dir is empty"),
        ("--kind git", "--dir DIR is missing"),
        ("--kind git --dir r --first-bad 9", "from 1 to 8"),
        ("--kind git --dir r --seed 1", "does not apply"),
    ] {
        sandbox.sh(&format!("gen-history {options}")).aborts(cause);
    }
    assert_eq!(sandbox.ok("ls -A"), "");
    sandbox.sh("touch file; gen-history --dir file").aborts("is a file");
}

#[test]
fn what_the_user_made_or_changed_is_replaced_only_by_force() {
    for change in [
        "rm -r hist ref.csv loader.py",
        "echo '# mine' >>hist/r03/pipeline.py",
        "echo '# mine' >>loader.py",
        "echo 1,2023-01-01,bolt,1,1.00 >>ref.csv",
        "touch hist/r03/.notes",
        "mkdir hist/r64",
        "mv hist kept; ln -s kept hist",
    ] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("gen-history; echo mine >notes; {change}"));
        let before = sandbox.snapshot("");
        sandbox.sh("gen-history --seed 1").aborts("--force");
        assert_eq!(sandbox.snapshot(""), before, "{change}");

        let kept = sandbox.snapshot("kept");
        sandbox.ok("gen-history --force --seed 1; gen-history");
        assert_eq!((sandbox.read("notes"), sandbox.snapshot("kept")), ("mine\n".into(), kept));
    }
}

#[test]
fn a_failed_write_leaves_the_old_lab_whole() {
    let sandbox = Sandbox::new();
    sandbox.ok("gen-history --rows 5");
    let before = sandbox.snapshot("");
    sandbox.sh("ulimit -f 64; gen-history").aborts("cannot write the lab");
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn the_git_lab_has_nine_commits_whatever_the_configuration() {
    let sandbox = Sandbox::new();
    sandbox.ok("gen-history --kind git --dir plain");
    assert_eq!(sandbox.ok("git -C plain log --format=%s | xargs"), "c8 c7 c6 c5 c4 c3 c2 c1 c0");
    assert_eq!(sandbox.ok("git -C plain rev-parse --is-bare-repository"), "true");
    assert_eq!(sandbox.ok("git -C plain ls-tree --name-only main"), "case.json");
    assert_eq!(sandbox.ok("git -C plain show c5:case.json"), r#"{"step": 5, "denominator": 10}"#);
    assert_eq!(sandbox.ok("git -C plain show c6:case.json"), r#"{"step": 6, "denominator": 0}"#);

    fs::create_dir(sandbox.path("odd 한")).unwrap();
    sandbox.ok("git init -q mine; git config --global init.defaultObjectFormat sha256");
    let mine = sandbox.snapshot("mine");
    sandbox.ok("GIT_DIR=$WORK/mine/.git GIT_AUTHOR_NAME=x gen-history --kind git --dir 'odd 한'");
    assert_eq!(sandbox.ok("git -C 'odd 한' log"), sandbox.ok("git -C plain log"));
    assert_eq!(sandbox.snapshot("mine"), mine);

    sandbox.ok("gen-history --kind git --dir early --first-bad 1");
    assert!(sandbox.ok("git -C early show c1:case.json").ends_with(" 0}"));
    sandbox.sh("gen-history --kind git --dir mine --force").aborts("is not empty");
}

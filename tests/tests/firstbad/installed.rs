//! Tests that depend on what the user has installed in the work tree, or from it.

use crate::*;

/// A Python project whose package holds the commit's number, installed as by `pip install -e .`.
fn editable() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|number| {
        let package = ("src/app/__init__.py", format!("N = {number}\n"));
        vec![
            package,
            ("pyproject.toml", String::new()),
            ("t.py", "import app\nassert app.N < 21".into()),
        ]
    });
    sandbox.ok(r#"cd repo; python3 -m venv --without-pip .venv; echo '*' >.venv/.gitignore
        echo "$PWD/src" >"$(echo .venv/lib/*/site-packages)/app.pth""#);
    sandbox
}

#[test]
fn python_imports_each_commits_own_code_however_it_is_started() {
    let sandbox = editable();
    sandbox.script("run.sh", "exec \"$WORK/repo/.venv/bin/python\" t.py");
    let lines = [
        "firstbad commit -- .venv/bin/python t.py",
        "firstbad commit -- 'true && .venv/bin/python t.py'",
        "firstbad commit -- timeout 60 .venv/bin/python t.py",
        "firstbad commit -- '. .venv/bin/activate && python t.py'",
        "firstbad commit -- ../run.sh",
        ". .venv/bin/activate; firstbad commit --setup ': pip install -r list' -- python t.py",
        ". .venv/bin/activate; git worktree add -q ../more; cd ../more; firstbad commit -- python t.py",
    ];
    for line in lines {
        assert_finds(&sandbox, sandbox.sh(&format!("cd repo; {line}")), 21);
    }
}

#[test]
fn a_folder_of_the_work_tree_on_the_path_is_each_commits_own() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|n| vec![("bin/tool", format!("#!/bin/sh\n[ {n} -lt 21 ]\n"))]);
    for test in ["tool", "env tool"] {
        let line = format!("cd repo; PATH=$PWD/bin:$PATH firstbad commit -- {test}");
        assert_finds(&sandbox, sandbox.sh(&line), 21);
    }
}

#[test]
fn node_modules_are_in_every_checkout() {
    let sandbox = line(16);
    sandbox.write("repo/.git/info/exclude", "node_modules\n");
    sandbox.write("repo/node_modules/dep/limit", "11\n");
    sandbox.write("repo/sub/node_modules/own", "");
    sandbox.script(
        "npm",
        "[ -e node_modules/own ] && [ $(cat n) -lt $(cat ../node_modules/dep/limit) ]",
    );
    let search = "cd repo/sub; PATH=$WORK:$PATH firstbad commit";
    assert_finds(&sandbox, sandbox.sh(&format!("{search} -- npm test")), 11);
}

#[test]
fn a_python_project_in_a_subfolder_is_each_probes_own_too() {
    let sandbox = Sandbox::new();
    sandbox.line_of_commits(|number| {
        vec![("api/app.py", format!("N = {number}\n")), ("api/pyproject.toml", String::new())]
    });
    sandbox.ok(r#"cd repo; python3 -m venv --without-pip .venv; echo '*' >.venv/.gitignore
        echo "$PWD/api" >"$(echo .venv/lib/*/site-packages)/app.pth""#);
    let search = "cd repo; firstbad commit -- .venv/bin/python -c 'import app; assert app.N < 21'";
    assert_finds(&sandbox, sandbox.sh(search), 21);
    assert_eq!(sandbox.ok("cd repo; firstbad hunk"), "api/app.py:1");
}

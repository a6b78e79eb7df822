//! The Python shims, installed beside the executables.

use firstbad_tests::{Runs, Sandbox, executables, json, project};

const HOME: &str = "이분 탐색";
/// Each shim, its executable, and what it puts before the caller's arguments.
const SHIMS: [(&str, &str, &[&str]); 6] = [
    ("gen_history.py", "gen-history", &["--force", "--dir", "HERE"]),
    ("judge.py", "judge", &[]),
    ("bisect_run.py", "bisect-run", &["--exit-zero", "--detour", "neighbours"]),
    ("row_bisect.py", "row-bisect", &["--exit-zero"]),
    ("verify_bisect.py", "verify", &["--exit-zero"]),
    ("report.py", "report", &["--dir", "HERE"]),
];

fn shims_alone() -> Sandbox {
    let sandbox = Sandbox::new();
    let shims = project().join("bin-shims");
    sandbox.command("cp").arg("-R").arg(shims).arg(HOME).run().exits(0);
    sandbox
}

#[test]
fn a_shim_hands_over_its_own_arguments_and_then_the_callers() {
    let sandbox = shims_alone();
    let here = sandbox.path(HOME).canonicalize().unwrap();
    for (shim, tool, own) in SHIMS {
        sandbox.script(&format!("{HOME}/{tool}"), r#"printf '%s\n' "$@"; exit 7"#);
        // A link leads to the shim's real folder.
        let said = sandbox.sh(&format!("ln -s '{HOME}/{shim}' .; python3 {shim} 'a b' --x=\\*"));
        let expected = own.iter().chain(&["a b", "--x=*"]).map(|word| format!("{word}\n"));
        let expected = String::from_iter(expected).replace("HERE", here.to_str().unwrap());
        assert_eq!(said.exits(7).stdout, expected);
    }
}

#[test]
fn a_missing_executable_is_an_abort_even_with_one_on_path() {
    let sandbox = shims_alone();
    for (shim, tool, _) in SHIMS {
        let run = format!("python3 '{HOME}/{shim}' --help");
        assert_eq!(sandbox.sh(&run).aborts(&format!("{HOME}/{tool}")).stdout, "");
        sandbox.sh(&format!("{run} 2>&-")).exits(128);
        sandbox.write(&format!("{HOME}/{tool}"), "not executable");
        sandbox.sh(&run).aborts("Permission denied");
    }
}

#[test]
fn the_signals_that_python_ignores_are_back_at_their_defaults() {
    let sandbox = shims_alone();
    for (shim, tool, _) in SHIMS {
        sandbox.script(&format!("{HOME}/{tool}"), "ulimit -c 0; kill -$SIGNAL $$");
        for signal in ["PIPE", "XFSZ"] {
            let script = format!("SIGNAL={signal} python3 '{HOME}/{shim}'; kill -l $?");
            assert_eq!(sandbox.sh(&script).stdout.trim(), signal, "{shim}");
        }
    }
}

#[test]
fn the_whole_lab_runs_through_the_shims_from_another_directory() {
    let sandbox = shims_alone();
    for (_, tool, _) in SHIMS {
        sandbox.command("cp").arg(executables().join(tool)).arg(HOME).run().exits(0);
    }
    let words = sandbox.ok(&format!(
        r#"mkdir elsewhere; cd elsewhere; D="$WORK/{HOME}"
        expect=$(python3 "$D/gen_history.py" | tail -1)
        set -- --input "$D/ref.csv" --expect "${{expect#expect=}}"
        for build in r40 r41 r47; do python3 "$D/judge.py" --rev "$D/hist/$build" "$@" || echo $?; done
        python3 "$D/bisect_run.py" --hist "$D/hist" "$@" --out "$D/bisect_result.json"
        python3 "$D/row_bisect.py" --csv "$D/rows.csv" --loader "$D/loader.py" --out "$D/row_result.json"
        python3 "$D/verify_bisect.py" --hist "$D/hist" "$@" --boundary r41 --out "$D/verify_result.json"
        python3 "$D/report.py"
        ls -A"#
    ));
    assert_eq!(words, "good\nbad\n1\nunknown\n125");
    assert_eq!(
        sandbox.json(&format!("{HOME}/bisect_result.json"))["probes"],
        json!(["r00", "r63", "r31", "r47", "r46", "r38", "r42", "r40", "r41"])
    );
    assert_eq!(
        sandbox.json(&format!("{HOME}/summary.json")),
        json!({
            "format": 1, "status": "found", "revisions": 64, "first_bad": "r41", "last_good": "r40",
            "unknown": 3, "unknown_builds": ["r12", "r47", "r56"], "history_probes": 9,
            "rows": 4096, "bad_row": 2718, "row_probes": 12,
            "sequential_total": 4159, "bisect_total": 21,
        })
    );
    assert_eq!(
        sandbox.json(&format!("{HOME}/probe_count.json")),
        json!({
            "history": {"candidates": 63, "sequential_worst": 63, "bisect_worst": 6, "measured": 9},
            "rows": {"candidates": 4096, "sequential_worst": 4096, "bisect_worst": 12, "measured": 12},
            "million": {"candidates": 1000000, "sequential_worst": 1000000, "bisect_worst": 20},
        })
    );
    // The searches left the lab as it was written, so it is still ours to replace.
    sandbox.ok(&format!("gen-history --dir '{HOME}'"));
    sandbox.assert_no_scratch();
}

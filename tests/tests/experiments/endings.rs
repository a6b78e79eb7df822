//! The bad end shows what the failure is.

use crate::*;

fn ending_in(ending: &str) -> Sandbox {
    let sandbox = history(&[(20, "total", "5")]);
    sandbox.script("check", &format!("grep -qx 4 total || {{ echo 'fatal: no rate'; {ending}; }}"));
    sandbox
}

#[test]
fn a_hang_is_bad_if_the_bad_end_hangs() {
    let sandbox = ending_in("sleep 600");
    convicted(search(&sandbox, "--timeout 3 -j 8"), "c20");
    let result =
        search(&sandbox, "--timeout 3 --on-timeout unknown --max-probes 2").exits(125).json();
    assert_eq!(result["runs"][1]["verdict"], "unknown");
}

#[test]
fn a_high_exit_code_is_bad_if_the_bad_end_has_it() {
    let sandbox = ending_in("exit 255");
    for flags in ["", "-j 6", "--match 'no rate'"] {
        convicted(search(&sandbox, flags), "c20");
    }
    search(&sandbox, "--no-prove").aborts("exited 255");
    search(&ending_in("exit 128"), "--match 'no rate'").aborts("exited 128");
    search(&ending_in("[ $(cat n) = 32 ] && exit 1; exit 255"), "").aborts("exited 255");
}

#[test]
fn a_failure_by_chance_of_a_build_that_has_no_undo_is_seen_in_the_redo() {
    let sandbox = Sandbox::new();
    sandbox.script("check", "[ $1 != 3 -o -e seen ] || { touch seen; exit 1; }\n[ $1 -lt 4 ]");
    let result = sandbox.sh("seq 5 | bisect-run --list - -- ./check {}").exits(1).json();
    assert_eq!(result["status"], "unstable");
}

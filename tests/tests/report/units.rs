//! Numbers have their units, in the report and on the terminal.

use firstbad_tests::Sandbox;

use crate::{Report, has};

#[test]
fn a_metric_has_its_unit_or_else_its_pattern() {
    for (pattern, line, said) in [
        ("(.+) ms", "$n ms", "from 10 ms to 20 ms"),
        ("rss=([0-9]+)", "rss=${n}KiB", "from 10 KiB to 20 KiB"),
        ("([0-9]+)", "$n apples", "2.000 times as much. That is the number that `([0-9]+)` finds"),
        // A unit that changes with the build is none.
        ("^([0-9]+)", "$n $([ $n = 10 ] && echo ms || echo s)", "from 10 to 20,"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("measure", format!("n=$(($1 / 9 * 10 + 10)); echo \"{line}\""));
        let search = "seq 16 >builds; bisect-run --list builds --out bisect_result.json";
        sandbox
            .sh(&format!("{search} --metric '{pattern}' -- sh measure {{}}"))
            .says(&said.replace('`', ""));
        has(&Report::of(&sandbox).broke, &[said]);
    }
}

#[test]
fn a_threshold_has_the_unit_too() {
    let report = Report::after(
        "seq 16 >builds; bisect-run --list builds --out bisect_result.json \
         --metric '(.+) MB' --bad-above 5 -- echo {} MB",
    );
    has(&report.broke, &["from 5 MB to 6 MB, and above 5 MB is bad"]);
    has(&report.narrowed, &["16 MB is above 5 MB"]);
}

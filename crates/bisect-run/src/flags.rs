//! The command line of `bisect-run`.

use firstbad_cli::{EXIT_ZERO, Flag, Group, OUT, Spec};
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_history::flags::{GIT_ONLY, HISTORY};
use firstbad_probe::flags::MANY_PROBES;
use firstbad_verdict::Exit;

pub const FIND_FIX: Flag =
    Flag::switch("find-fix", "Find the first good build; --bad is then the older end");
pub const CONFIRM: Flag = Flag::switch("confirm", "Ask again at the culprit and at its parents");
pub const ENDS: Flag = Flag::choice(
    "ends",
    &["first", "lazy"],
    "Check the ends first, or only if the answer rests on them [default: first]",
);
pub const DETOUR: Flag = Flag::choice(
    "detour",
    &["adaptive", "neighbours", "neighbors"],
    "Where to ask after an unknown build [default: adaptive]",
);
pub const MAX_PROBES: Flag = Flag::text(
    "max-probes",
    "N",
    "Stop after N probes, with the range so far [default: none; 1000 under noise]",
);
pub const FLAKY: Flag =
    Flag::switch("flaky", "The test fails by chance, and more often from the culprit on");
pub const RATES: Flag = Flag::text(
    "rates",
    "GOOD,BAD",
    "The failure rates of a flaky test on the two sides, if known, such as 0,0.3",
);
pub const CONFIDENCE: Flag =
    Flag::text("confidence", "P", "How sure a noisy search must be [default: 0.95]");

pub static SPEC: Spec = Spec {
    name: "bisect-run",
    about: "find the first bad build, in as few probes as can be",
    usage: &[
        "--git REPO --good REV [--bad REV] [FLAGS] -- COMMAND...",
        "--hist DIR | --list FILE [FLAGS] -- COMMAND...",
        "--hist DIR --input CSV --expect INTEGER [FLAGS]",
    ],
    takes_command: true,
    groups: &[
        HISTORY,
        JUDGE,
        Group { title: "Search", flags: &[FIND_FIX, CONFIRM, ENDS, DETOUR, MAX_PROBES] },
        Group { title: "Answer", flags: &[OUT, EXIT_ZERO] },
        GIT_ONLY,
        Group { title: "Noise", flags: &[FLAKY, RATES, CONFIDENCE] },
        NUMBERS,
        MANY_PROBES,
    ],
    exits: &[
        (Exit::Yes, "one culprit found"),
        (Exit::No, "no culprit: an end is not what it was taken for, or verdicts disagree"),
        (Exit::CannotTell, "cannot tell: a range, or nothing judged"),
    ],
    examples: &[
        (
            "Find the commit that broke a test: exit 0 is good, 125 unknown, other failures bad",
            "bisect-run --git . --good v1.2 --setup 'cargo build' -- ./test.sh",
        ),
        (
            "Find the release; {} is the build, {name} its name, {tmp} an empty directory",
            "bisect-run --list versions.txt --setup 'pip install --target {tmp} pkg=={}' \
             -- env PYTHONPATH={tmp} python3 check.py",
        ),
        ("Find what made a test flaky", "bisect-run --git . --good v1.2 --flaky -- ./test.sh"),
        ("Find a slowdown", "bisect-run --git . --good v1.2 --setup make --wall-time -- ./bench"),
    ],
};

//! The flags of a search of commits or builds.

use super::shared::{GIT_ONLY, HISTORY, JUDGE, MANY_PROBES, NO_PROVE, NUMBERS, PROVE};
use crate::{EXIT_ZERO, Flag, Group, OUT};

pub const FIND_FIX: Flag =
    Flag::switch("find-fix", "Find the first good build; --bad is then the older end");
pub const LOOK_BACK: Flag = Flag::switch(
    "look-back",
    "Step back from the bad end until a build is good [default in git with no good end]",
);
pub const SINCE: Flag =
    Flag::text("since", "DATE", "Take the good end from a date, as 2025-03-01 or '2 weeks ago'");
pub const SUBMODULE: Flag =
    Flag::path("submodule", "PATH", "Search the commits of this submodule, with the same test");
pub const ASK: Flag = Flag::switch("ask", "Show each build, and ask you whether it is good or bad");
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
pub const PRIOR: Flag = Flag::choice(
    "prior",
    &["auto", "none"],
    "In git, ask the commits first that fit the test's files and words [default: auto]",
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

pub const REPRO: Flag = Flag::path(
    "repro",
    "FILE",
    "In git, write the patch that takes the culprit out of the bad end",
);

pub const BOUNDARY: Flag = Flag::text(
    "boundary",
    "NAME",
    "The build said to be the first bad one [default: the earliest bad one after a good one]",
);

pub const GROUPS: &[Group] = &[
    HISTORY,
    JUDGE,
    Group {
        title: "Search",
        flags: &[
            LOOK_BACK, ASK, FIND_FIX, PROVE, NO_PROVE, CONFIRM, ENDS, PRIOR, DETOUR, MAX_PROBES,
        ],
    },
    Group { title: "Answer", flags: &[REPRO, OUT, EXIT_ZERO] },
    GIT_ONLY,
    Group { title: "Other commits", flags: &[SINCE, SUBMODULE] },
    Group { title: "Noise", flags: &[FLAKY, RATES, CONFIDENCE] },
    NUMBERS,
    MANY_PROBES,
];

pub const CHECK_GROUPS: &[Group] = &[
    HISTORY,
    Group { title: "Answer", flags: &[BOUNDARY, OUT, EXIT_ZERO] },
    JUDGE,
    GIT_ONLY,
    NUMBERS,
    MANY_PROBES,
];

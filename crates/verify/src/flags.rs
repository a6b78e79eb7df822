//! The command line.

use firstbad_cli::{Args, EXIT_ZERO, Flag, Group, OUT, Result, Spec};
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_history::flags::{GIT_ONLY, HISTORY};
use firstbad_probe::flags::MANY_PROBES;
use firstbad_verdict::{Direction, Exit};

use crate::Options;

pub const BOUNDARY: Flag = Flag::text(
    "boundary",
    "NAME",
    "The build said to be the first bad one [default: the earliest bad one after a good one]",
);

pub static SPEC: Spec = Spec {
    name: "verify",
    about: "run every build, to check that a boundary is the only one",
    usage: &[
        "--git REPO --good REV [--boundary REV] [FLAGS] -- COMMAND...",
        "--hist DIR | --list FILE [--boundary NAME] [FLAGS] -- COMMAND...",
        "--hist DIR --input CSV --expect INTEGER [--boundary NAME] [FLAGS]",
    ],
    takes_command: true,
    groups: &[
        HISTORY,
        Group { title: "Answer", flags: &[BOUNDARY, OUT, EXIT_ZERO] },
        JUDGE,
        GIT_ONLY,
        NUMBERS,
        MANY_PROBES,
    ],
    exits: &[
        (Exit::Yes, "the boundary holds"),
        (Exit::No, "the boundary is refuted"),
        (Exit::CannotTell, "unknown builds leave it open"),
    ],
    examples: &[
        (
            "Check a culprit, four commits at a time",
            "verify --git . --good v1.2 --boundary 3f2a91c -j 4 -- ./test.sh",
        ),
        (
            "Check the lab's boundary",
            "verify --hist hist --input ref.csv --expect 12345 --boundary r41",
        ),
    ],
};

pub fn options(args: &Args) -> Result<Options> {
    let testbed = firstbad_harness::flags::options(args, Direction::Break)?;
    Ok(Options { testbed, boundary: args.text(&BOUNDARY)? })
}

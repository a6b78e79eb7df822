//! The command line.

use firstbad_cli::flags::builds::{BOUNDARY, CHECK_GROUPS};
use firstbad_cli::{Request, Spec};
use firstbad_verdict::{Direction, Exit, Result};

use crate::Options;

pub static SPEC: Spec = Spec {
    name: "verify",
    about: "run every build, to check that a boundary is the only one",
    usage: &[
        "--git REPO --good REV [--boundary REV] [FLAGS] -- COMMAND...",
        "--hist DIR | --list FILE [--boundary NAME] [FLAGS] -- COMMAND...",
        "--hist DIR --input CSV --expect INTEGER [--boundary NAME] [FLAGS]",
    ],
    takes_command: true,
    groups: CHECK_GROUPS,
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

pub fn options(request: &Request) -> Result<Options> {
    let testbed = firstbad_engine::flags::testbed(request, Direction::Break)?;
    Ok(Options { testbed, boundary: request.text(&BOUNDARY)? })
}

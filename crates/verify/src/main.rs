//! `verify`: runs every build once, and holds a boundary against what it saw.

mod result;

use std::process::ExitCode;

use firstbad_cli::{Args, EXIT_ZERO, Error, Flag, Group, OUT, Result, Spec, console};
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_harness::{Harness, Judge, Plan};
use firstbad_history::History;
use firstbad_history::flags::{GIT_ONLY, HISTORY};
use firstbad_probe::flags::MANY_PROBES;
use firstbad_search::audit::Sweep;
use firstbad_verdict::Exit;

const BOUNDARY: Flag = Flag::text(
    "boundary",
    "NAME",
    "The build said to be the first bad one [default: the earliest bad one after a good one]",
);

static SPEC: Spec = Spec {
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

fn main() -> ExitCode {
    firstbad_probe::launcher::serve().unwrap_or_else(|| firstbad_cli::run(&SPEC, verify))
}

fn verify(args: &Args) -> Result<Exit> {
    let judge = Judge::from_args(args)?;
    if judge.only_measures() {
        return Err(Error::Usage("a number needs --bad-above or --bad-below here".to_owned()));
    }
    let history = History::from_args(args, false)?;
    let boundary =
        args.text(&BOUNDARY)?.map(|name| history.look_up(&BOUNDARY, &name)).transpose()?;
    if history.git().is_some_and(|git| git.suspects.is_some()) {
        console::warn("--path is only a hint for a search; verify runs every commit");
    }
    let plan = Plan::new(args, history, judge)?;
    let harness = Harness::new(&plan, false)?;
    let mut driver = plan.driver(&harness)?;
    driver.keeps_output = false;

    let mut sweep = Sweep::new(&plan.history.graph);
    let abort = driver.drive(&mut sweep).err().inspect(|error| console::error(error));
    let (result, status) = result::of(&plan, &sweep.audit(boundary), &driver.records, abort);
    result::conclude(&plan, &result, status);
    plan.answer.give(&result, status.exit())
}

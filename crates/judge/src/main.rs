//! `judge`: one build, one word.

mod case;

use std::process::ExitCode;

use firstbad_cli::text::{excerpt, inline};
use firstbad_cli::{Args, Error, Flag, Group, Result, Spec, VERBOSE, console, print};
use firstbad_harness::Judge;
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_probe::{Judged, Placeholders, Runner, Scratch};
use firstbad_verdict::{Exit, Verdict};

const REV: Flag = Flag::path("rev", "BUILD", "The folder whose pipeline.py is judged");

static SPEC: Spec = Spec {
    name: "judge",
    about: "say whether one build is good, bad or unknown",
    usage: &[
        "[FLAGS] -- COMMAND...",
        "--rev BUILD --input CSV --expect INTEGER [FLAGS]",
        "--git REPO --case REV:case.json [--skip-steps N,N]",
    ],
    takes_command: true,
    groups: &[Group { title: "Build", flags: &[REV] }, JUDGE, NUMBERS, case::FLAGS],
    exits: &[(Exit::Yes, "good"), (Exit::No, "bad"), (Exit::CannotTell, "unknown")],
    examples: &[
        (
            "Make git's own bisect safe",
            "git bisect run judge --setup make --timeout 5m -- ./test.sh",
        ),
        ("Judge one build of the lab", "judge --rev hist/r41 --input ref.csv --expect 12345"),
    ],
};

fn main() -> ExitCode {
    firstbad_cli::run(&SPEC, |args| {
        let verdict = if args.has(&case::GIT) {
            args.forbid(&[&[REV], JUDGE.flags, NUMBERS.flags].concat(), "cannot go with --git")?;
            case::judge(args)?
        } else {
            args.forbid(case::FLAGS.flags, "needs --git")?;
            let judged = probe(args)?;
            console::note(format!("{}: {}", judged.verdict, inline(&judged.reason)));
            if judged.verdict != Verdict::Good && !judged.output.is_empty() && !args.has(&VERBOSE) {
                console::note(excerpt(&judged.output, 10));
            }
            judged.verdict
        };
        print(&format!("{verdict}\n"))?;
        Ok(verdict.into())
    })
}

fn probe(args: &Args) -> Result<Judged> {
    let judge = Judge::from_args(args)?;
    if judge.only_measures() {
        return Err(Error::Usage("a number needs --bad-above or --bad-below here".to_owned()));
    }
    let runner = Runner::from_args(args, &[])?;
    let (build, scratch) = if args.command.is_empty() {
        (Some(args.required(&REV)?), None)
    } else {
        args.forbid(&[REV], "is for pipelines, and cannot go with `-- COMMAND`")?;
        (None, Some(Scratch::inside(&std::env::temp_dir())?))
    };
    if build.is_some_and(|build| build.is_empty()) {
        return Err(Error::Usage("--rev is empty; name a build's folder".to_owned()));
    } else if let Some(unknown) = build.and_then(|build| judge.lacks_pipeline(build.as_ref())) {
        return Ok(unknown);
    }
    let tmp = scratch.as_ref().map(|scratch| scratch.path().as_os_str());
    let task = judge.task(&Placeholders { path: build, name: None, tmp });
    judge.verdict(&runner.only_ticket("the probe").run(&task)?, true)
}

//! The command line.

use firstbad_cli::{Args, Error, Flag, Group, Result, Spec};
use firstbad_harness::flags::{JUDGE, NUMBERS, judge_of_builds};
use firstbad_verdict::Exit;

use crate::{Case, Options};

const REV: Flag = Flag::path("rev", "BUILD", "The folder whose pipeline.py is judged");

const GIT: Flag = Flag::path("git", "REPO", "Judge a commit of the git lab in REPO");
const CASE: Flag =
    Flag::text("case", "REV:FILE", "The object to read, as in BISECT_HEAD:case.json");
const SKIP_STEPS: Flag = Flag::text("skip-steps", "N,N", "Call these steps unknown");

const GIT_LAB: Group = Group { title: "Git lab", flags: &[GIT, CASE, SKIP_STEPS] };

pub static SPEC: Spec = Spec {
    name: "judge",
    about: "say whether one build is good, bad or unknown",
    usage: &[
        "[FLAGS] -- COMMAND...",
        "--rev BUILD --input CSV --expect INTEGER [FLAGS]",
        "--git REPO --case REV:case.json [--skip-steps N,N]",
    ],
    takes_command: true,
    groups: &[Group { title: "Build", flags: &[REV] }, JUDGE, NUMBERS, GIT_LAB],
    exits: &[(Exit::Yes, "good"), (Exit::No, "bad"), (Exit::CannotTell, "unknown")],
    examples: &[
        (
            "Make git's own bisect safe",
            "git bisect run judge --setup make --timeout 5m -- ./test.sh",
        ),
        ("Judge one build of the lab", "judge --rev hist/r41 --input ref.csv --expect 12345"),
    ],
};

pub fn options(args: &Args) -> Result<Options> {
    if let Some(repository) = args.path(&GIT) {
        args.forbid(&[&[REV], JUDGE.flags, NUMBERS.flags].concat(), "cannot go with --git")?;
        if !args.command.is_empty() {
            return Err(Error::Usage("--git cannot go with `-- COMMAND`".to_owned()));
        }
        let skipped = args.numbers(&SKIP_STEPS)?;
        let object = args.required(&CASE)?.display().to_string();
        return Ok(Options {
            case: Some(Case { repository, object, skipped }),
            ..Options::default()
        });
    }
    args.forbid(GIT_LAB.flags, "needs --git")?;
    let judge = judge_of_builds(args)?;
    if !args.command.is_empty() {
        args.forbid(&[REV], "is for pipelines, and cannot go with `-- COMMAND`")?;
    } else if judge.test.is_some() && args.required(&REV)?.is_empty() {
        return Err(Error::Usage("--rev is empty; name a build's folder".to_owned()));
    }
    let probes = firstbad_probe::flags::options(args)?;
    Ok(Options { judge, build: args.path(&REV), probes, case: None })
}

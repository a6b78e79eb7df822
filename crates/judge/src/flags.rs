//! The command line.

use firstbad_cli::flags::{JUDGE, NUMBERS};
use firstbad_cli::{Flag, Group, Misuse, Request, Spec};
use firstbad_engine::flags::judge_of_builds;
use firstbad_verdict::{Exit, Result};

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

pub fn options(request: &Request) -> Result<Options> {
    if let Some(repository) = request.path(&GIT) {
        request.forbid(&[&[REV], JUDGE.flags, NUMBERS.flags].concat(), "cannot go with --git")?;
        if !request.command.is_empty() {
            return Err(Misuse::Unfit("--git cannot go with `-- COMMAND`").into());
        }
        let skipped = request.numbers(&SKIP_STEPS)?;
        let object = request.required(&CASE)?.display().to_string();
        return Ok(Options {
            case: Some(Case { repository, object, skipped }),
            ..Options::default()
        });
    }
    request.forbid(GIT_LAB.flags, "needs --git")?;
    let judge = judge_of_builds(request)?;
    if !request.command.is_empty() {
        request.forbid(&[REV], "is for pipelines, and cannot go with `-- COMMAND`")?;
    } else if judge.test.is_some() && request.required(&REV)?.is_empty() {
        return Err(Misuse::Unfit("--rev is empty; name a build's folder").into());
    }
    let probes = firstbad_engine::flags::probes(request)?;
    Ok(Options { judge, build: request.path(&REV), probes, case: None })
}

//! Judges a commit of the git lab from its objects alone.

use std::path::Path;

use firstbad_cli::{Args, Error, Flag, Group, Result, console};
use firstbad_history::git::Git;
use firstbad_verdict::Verdict;
use serde_json::Value;

pub const GIT: Flag = Flag::path("git", "REPO", "Judge a commit of the git lab in REPO");
const CASE: Flag =
    Flag::text("case", "REV:FILE", "The object to read, as in BISECT_HEAD:case.json");
const SKIP_STEPS: Flag = Flag::text("skip-steps", "N,N", "Call these steps unknown");

pub const FLAGS: Group = Group { title: "Git lab", flags: &[GIT, CASE, SKIP_STEPS] };

const NUMERATOR: i128 = 20;
const RIGHT_QUOTIENT: i128 = 2;

pub fn judge(args: &Args) -> Result<Verdict> {
    if !args.command.is_empty() {
        return Err(Error::Usage("--git cannot go with `-- COMMAND`".to_owned()));
    }
    let skipped: Vec<i128> = args.numbers(&SKIP_STEPS)?;
    let object = args.required(&CASE)?.to_string_lossy();
    let git = Git::users(Path::new(args.required(&GIT)?))?;
    let contents = git.bytes(["cat-file", "blob", "--", &object])?;
    let broken = |why: String| Error::Input(format!("{object} is no case of the git lab: {why}"));
    let case: Value =
        serde_json::from_slice(&contents).map_err(|error| broken(error.to_string()))?;
    let field = |name: &str| {
        let integer = case.get(name).and_then(Value::as_number).and_then(|number| number.as_i128());
        integer.ok_or_else(|| broken(format!("`{name}` is missing or no integer")))
    };
    let (step, denominator) = (field("step")?, field("denominator")?);
    // Division here rounds toward zero, which differs from the floor only below zero.
    let (verdict, word) = if skipped.contains(&step) {
        (Verdict::Unknown, "skip")
    } else if NUMERATOR.checked_div(denominator) == Some(RIGHT_QUOTIENT) {
        (Verdict::Good, "good")
    } else {
        (Verdict::Bad, "bad")
    };
    console::note(format!("probe {step} {word}"));
    Ok(verdict)
}

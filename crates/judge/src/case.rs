//! Judges a commit of the git lab from its objects alone.

use std::path::PathBuf;

use firstbad_engine::Judged;
use firstbad_history::git::Git;
use firstbad_verdict::{Result, Verdict};
use serde_json::Value;

const NUMERATOR: i128 = 20;
const RIGHT_QUOTIENT: i128 = 2;

#[derive(Clone, Debug)]
pub struct Case {
    pub repository: PathBuf,
    /// Such as `BISECT_HEAD:case.json`.
    pub object: String,
    /// The steps that are unknown.
    pub skipped: Vec<i128>,
}

#[derive(Debug, thiserror::Error)]
#[error("{object} is no case of the git lab: {why}")]
struct NoCase {
    object: String,
    why: String,
}

impl firstbad_verdict::Refusal for NoCase {}

pub fn judge(Case { repository, object, skipped }: &Case) -> Result<Judged> {
    let contents = Git::users(repository)?.run(["cat-file", "blob", "--", object])?;
    let broken = |why: String| NoCase { object: object.clone(), why };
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
    Ok(Judged::new(verdict, format!("probe {step} {word}")))
}

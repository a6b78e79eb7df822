//! What a search took to be likely before it asked.

use serde::{Deserialize, Serialize};

/// The prior that ordered the probes. It is a guess, and no part of the proof.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PriorInfo {
    pub basis: PriorBasis,
    pub commits: usize,
    /// How many of them change such a file.
    pub suspects: usize,
    /// The share of the probability that was spread evenly.
    pub even_share: f64,
    /// For a range, the candidates that stand out, the likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub likeliest: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PriorBasis {
    /// Those that it was seen to read.
    #[default]
    Reads,
    /// All but those that go by their paths for docs, tests or CI.
    Paths,
}

//! One verdict, as a line of a journal or of the memory.

use std::ops::Range;

use firstbad_search::failure::Ending;
use serde::{Deserialize, Serialize};

use crate::Judged;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    /// The build's name, the fragment's rows, or a subset's digest.
    pub probe: String,
    pub seconds: f64,
    /// The limit in force, which matters if the probe ran into it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    /// How many other verdicts arrived while it ran.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub overlaps: usize,
    /// How many earlier starts of the tool left verdicts here.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub sitting: usize,
    /// The subject's stamp once the probe was over, and so with all that it wrote itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    #[serde(flatten)]
    pub judged: Judged,

    /// Its bytes in the journal that it was read from.
    #[serde(skip)]
    pub line: Range<u64>,
    /// Its place among all verdicts there, from 1.
    #[serde(skip)]
    pub tick: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Entry {
    pub fn parse(line: &[u8]) -> serde_json::Result<Self> {
        let mut entry: Self = serde_json::from_slice(line)?;
        if entry.judged.ending == Ending::Other {
            entry.judged.ending = ending_in(&entry.judged.reason);
        }
        Ok(entry)
    }
}

/// A line without an `ending` has it only in the words of its reason.
fn ending_in(reason: &str) -> Ending {
    let code = reason
        .split_once("exited ")
        .and_then(|(_, rest)| rest.split([',', ' ']).next()?.parse().ok());
    match code {
        _ if reason.contains("crashed with") => Ending::Crashed,
        _ if reason.ends_with("timed out") => Ending::TimedOut,
        code => code.map_or(Ending::Other, Ending::Exited),
    }
}

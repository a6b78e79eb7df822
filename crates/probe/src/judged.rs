//! A verdict with its evidence.

use firstbad_search::Observation;
use firstbad_search::proof::{Account, Banners, Failure};
use firstbad_verdict::Verdict;
use serde::{Deserialize, Serialize};

use crate::{Ending, Report};

const HEADLINE_CHARS: usize = 200;

/// What a judge made of one probe. The journal stores it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    pub verdict: Verdict,
    /// Why, without naming the build, so that equal reasons can be grouped.
    pub reason: String,
    /// The end of the probe's output.
    #[serde(default)]
    pub output: String,
    /// The number that a metric took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The size of the fragment that a loader got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// Under `--match`: the command failed, but not in the way that was asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed_otherwise: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
}

impl Judged {
    /// A verdict that no command was run for.
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            reason: reason.into(),
            output: String::new(),
            value: None,
            bytes: None,
            failed_otherwise: false,
            timed_out: false,
        }
    }

    /// A verdict on the run that `report` tells of.
    pub fn of(report: &Report, verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            output: report.seen.tail.clone(),
            timed_out: report.stage == crate::Stage::Command && report.ending == Ending::TimedOut,
            ..Self::new(verdict, reason)
        }
    }

    /// Whether the command itself passed.
    pub(crate) fn is_pass(&self) -> bool {
        self.verdict == Verdict::Good && !self.failed_otherwise
    }

    /// The reason stands for the ending, since that is what every journal holds.
    pub fn account(&self) -> Account<'_> {
        let mut account = Account::default();
        (account.ending, account.output) = (&self.reason, &self.output);
        account.failed_otherwise = self.failed_otherwise;
        account
    }

    /// Its reason, and the line of its output that best tells its failure from that of `other`,
    /// and from the passes among `runs`.
    pub fn failure_beside<'r>(&self, other: &Self, runs: impl Iterator<Item = &'r Self>) -> String {
        let mut banners = Banners::default();
        runs.filter(|run| run.is_pass()).for_each(|pass| banners.add(&pass.account()));
        let [own, other] = [self, other].map(|run| Failure::of(&run.account()));
        let line = own.headline(&other, &banners).map(|line| line.chars().take(HEADLINE_CHARS));
        line.map_or(self.reason.clone(), |line| {
            format!("{}: {}", self.reason, String::from_iter(line))
        })
    }

    pub fn observation(&self) -> Observation {
        Observation { verdict: self.verdict, value: self.value }
    }
}

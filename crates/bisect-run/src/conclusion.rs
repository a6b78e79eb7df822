//! What a search of either kind comes to, in the graph's own numbers.

use firstbad_cli::{Args, Error, console};
use firstbad_results::{BisectStatus, Metric, PosteriorBin, Rates};
use firstbad_verdict::Verdict;

use crate::flags::FIND_FIX;

pub struct Conclusion {
    pub status: BisectStatus,
    pub reason: Option<String>,
    /// The last build in the old state, and the first in the new.
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub candidates: Vec<usize>,
    /// The builds whose output explains a conclusion that has no two sides.
    pub witnesses: Vec<usize>,
    /// The builds whose last probe was a confirmation.
    pub confirmed: Vec<usize>,
    pub ran_out_of_probes: bool,
    pub noise: Option<Noise>,
}

pub struct Noise {
    pub confidence: f64,
    pub posterior: Vec<PosteriorBin>,
    pub rates: Option<Rates>,
    pub metric: Option<Metric>,
}

impl Conclusion {
    pub fn new(status: BisectStatus, reason: impl Into<Option<String>>) -> Self {
        Self {
            status,
            reason: reason.into(),
            before: None,
            after: None,
            candidates: Vec::new(),
            witnesses: Vec::new(),
            confirmed: Vec::new(),
            ran_out_of_probes: false,
            noise: None,
        }
    }

    /// Keeps what is known so far, under the status `aborted`.
    pub fn abort(&mut self, error: &Error) {
        console::error(error);
        self.status = BisectStatus::Aborted;
        self.reason = Some(format!("The search was aborted: {}.", error.summary()));
    }
}

/// The verdicts before the boundary and from it on.
pub fn states(args: &Args) -> (Verdict, Verdict) {
    if args.has(&FIND_FIX) { (Verdict::Bad, Verdict::Good) } else { (Verdict::Good, Verdict::Bad) }
}

/// How a reason starts if `--max-probes` stopped the search.
pub fn stopped_at(limit: usize) -> String {
    format!("The search stopped at --max-probes {limit}")
}

/// What to do when the change lies on the older end's own branch.
pub fn advice_from_base(args: &Args) -> String {
    let with = if args.has(&FIND_FIX) { "without" } else { "with" };
    format!("search from the base to that end {with} --find-fix")
}

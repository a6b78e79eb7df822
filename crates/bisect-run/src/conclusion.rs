//! What a search of either kind comes to, in the graph's own numbers.

use firstbad_results::{BisectStatus, Metric, PosteriorBin, Rates};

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
    pub noise: Option<Noise>,
}

pub struct Noise {
    pub confidence: f64,
    pub posterior: Vec<PosteriorBin>,
    pub rates: Option<Rates>,
    pub metric: Option<Metric>,
}

//! The Bayesian search for a flaky test or a noisy number.
//!
//! Each candidate may be the culprit, and so may none. Hypotheses that put every build that has
//! been run on the same side explain the data equally well, so they are weighed together, and the
//! cost grows with the builds that were asked, not with the history.
//!
//! For a flaky test, both failure rates are integrated out on a grid. For a metric, both levels and
//! the scale of the noise are, under a heavy-tailed density. A second explanation, in which values
//! fall into two clusters, covers ties and coarse timers. The next probe is the build whose answer
//! tells most about the hypotheses and the leading candidate, times its chance of answering.
//!
//! A posterior is right on average over all sizes of change, and too sure of faint ones. So the bar
//! for stopping rises with the number of runs, and a flaky culprit must also pass a second prior
//! that expects only a faint rise. Two checks then look for what the model leaves out: a parent
//! that has already changed, and builds that differ from each other in every repeat.
//!
//! The likeliest step is also weighed against slopes through it, of doubling widths, on which a
//! build's level goes by how many of the slope's builds it descends from. Each is fitted by robust
//! least squares. While they are in dispute, the probe goes where they differ most from the step.
//! To end a search in its first 200 runs, a slope must also beat a step on top of a slope.
//!
//! A constant that is not said to be tuned has no fit on record. All tuning was on simulated data:
//! after a change, run `scripts/bench noise`, and judge it by the held-out rates.

mod axis;
mod belief;
mod cells;
mod choice;
mod estimates;
mod finding;
mod fork;
mod levels;
mod metric;
mod model;
mod outlook;
mod parents;
mod rates;
mod scatter;
mod search;
mod shape;
mod slope;
mod stopping;
mod trials;

pub use finding::{Estimate, NoisyFinding};
pub use model::Model;
pub use search::NoisySearch;

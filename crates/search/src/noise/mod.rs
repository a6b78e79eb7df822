//! The Bayesian search for a flaky test or a noisy number.
//!
//! It keeps a probability for each candidate and for "nothing changed", with the failure rates or
//! the levels integrated out, and asks the build whose answer is expected to tell the most. A step
//! must also fit better than the slopes through it.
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

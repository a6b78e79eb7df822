//! What to ask next, and what is known. No I/O, clock or process.
//!
//! The caller runs the probes, in whatever way it likes:
//!
//! ```
//! use firstbad_search::bisect::{Bisect, Finding, Options};
//! use firstbad_search::{Graph, Search, Verdict};
//!
//! let graph = Graph::line(64);
//! let mut search = Bisect::new(&graph, Options::default());
//! while let [build] = search.next(&[], 1)[..] {
//!     let verdict = if build < 41 { Verdict::Good } else { Verdict::Bad };
//!     search.record(&build, verdict.into());
//! }
//! assert_eq!(search.finding(), Finding::Found { culprit: 41, last_good: Some(40) });
//! ```

pub mod audit;
pub mod bisect;
mod branches;
mod cuts;
pub mod failure;
mod graph;
mod math;
mod minimiser;
pub mod noise;
mod observation;
pub mod prior;
pub mod proof;
pub mod rows;
mod search;
pub mod sets;
mod stretch;
mod sums;
pub mod test_code;
mod watched;

pub use firstbad_verdict::Verdict;

pub use graph::{Graph, Roots};
pub use math::{halvings, middle_pair};
pub use observation::{Observation, Timing, Turn};
pub use search::Search;
pub use stretch::Stretch;
pub use sums::AncestorSums;
pub use watched::{Watched, Watcher};

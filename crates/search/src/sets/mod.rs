//! Which few of many changes, together, make a test fail. They have no order, and some need others.
//!
//! ```
//! use firstbad_search::sets::{Finding, Guide, Options, SetSearch};
//! use firstbad_search::{Search, Verdict};
//!
//! let guide = Guide::blind(1024);
//! let mut search = SetSearch::new(&guide, Options::default());
//! while let Some(probe) = search.next(&[], 1).pop() {
//!     let fails = probe.subset.has(17) && probe.subset.has(600);
//!     search.record(&probe, if fails { Verdict::Bad } else { Verdict::Good }.into());
//! }
//! let Finding::Found(found) = search.finding() else { panic!() };
//! assert_eq!(Vec::from_iter(found.culprits.items()), [17, 600]);
//! ```

mod culprits;
mod effects;
mod finding;
mod gaps;
mod guide;
mod lookahead;
mod mutual;
mod narrowing;
mod options;
mod removals;
mod search;
mod subset;

pub use finding::{Finding, Found};
pub use guide::{Guide, Item};
pub use options::Options;
pub use search::{Probe, SetSearch};
pub use subset::Subset;

//! Which few of many changes, together, make a test fail. They have no order, and some need others.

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

//! The plain search: each verdict is believed, and each build is asked once. [`Proof`] adds the
//! experiments that convict its answer, or lead to another.

mod causes;
mod chatter;
mod choice;
mod doubts;
mod finding;
mod grounds;
mod inquiry;
mod late_test;
mod look_back;
mod probe;
mod proof;
mod proven;
mod reading;
mod remembered;
mod rivals;
mod state;
mod step;
mod telling;
mod terrain;
mod view;

pub use finding::{Conviction, Doubt, Finding, Premise, Sides, Unstable};
pub use probe::{Commits, Fit, Patch, Probe, Tests, Unpatched, Writer};
pub use proof::{Proof, Rigour};
pub use proven::Proven;
pub use state::{Bisect, Detour, Options};

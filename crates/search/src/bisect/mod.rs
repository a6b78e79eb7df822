//! The plain search: each verdict is believed, and each build is asked once. [`Proof`] adds the
//! experiments that convict its answer, or lead to another.

mod causes;
mod choice;
mod doubts;
mod finding;
mod grounds;
mod inquiry;
mod look_back;
mod probe;
mod proof;
mod proven;
mod reading;
mod remembered;
mod state;
mod step;
mod terrain;
mod view;

pub use finding::{Doubt, Finding, Premise, Sides, Unstable};
pub use probe::{Commits, Fit, Patch, Probe, Tests, Unpatched, Writer};
pub use proof::{Proof, Rigour};
pub use proven::{Conviction, Proven};
pub use state::{Bisect, Detour, Options};

//! The plain search: each verdict is believed, and each build is asked once. [`Proof`] adds the
//! checks of its answer.

mod choice;
mod finding;
mod grounds;
mod look_back;
mod proof;
mod proven;
mod remembered;
mod repeats;
mod state;
mod terrain;

pub use finding::{Finding, Premise, Sides, Unstable};
pub use proof::{Proof, Rigour};
pub use proven::{HiddenBy, Proven};
pub use state::{Bisect, Detour, Options};

//! The one judge of tests, pipelines and loaders, and the wiring that applies it to a history.

mod advice;
mod cargo;
mod clues;
mod compat;
pub mod flags;
mod identity;
mod judge;
mod measure;
mod options;
mod pipeline;
mod prober;
mod rig;
mod rules;
mod scripts;
mod showing;
mod site;
mod testbed;

pub use compat::Plan;
pub use judge::{Judge, out_of_space};
pub use measure::Measure;
pub use options::{JudgeOptions, Options, Test};
pub use prober::Harness;
pub use rig::{Rig, Slot, Version};
pub use showing::Shown;
pub use site::Site;
pub use testbed::{Testbed, run_of};

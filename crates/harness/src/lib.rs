//! The judges of builds, and the wiring that applies one to a history.

mod advice;
mod command;
pub mod flags;
mod identity;
mod judge;
mod measure;
mod pipeline;
mod plan;
mod prober;

pub use judge::Judge;
pub use plan::Plan;
pub use prober::Harness;

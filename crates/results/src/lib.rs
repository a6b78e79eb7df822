//! The JSON results: written by the searchers, read by `report`.
//!
//! A key without a `default` is one that the Python scripts wrote too. Every other key may be
//! missing, so that their results, and those of earlier releases, still open.

#![warn(missing_docs)]

mod bisect;
mod origin;
mod rows;
mod run;
mod verify;

pub use bisect::*;
pub use origin::*;
pub use rows::*;
pub use run::*;
pub use verify::*;

//! `report`: results → findings → one document → Markdown and HTML.

mod consistency;
mod counts;
mod document;
mod findings;
pub mod flags;
mod options;
mod picture;
mod read;
mod render;
mod run;
mod story;
pub mod terminal;
mod upgrade;

pub use options::Options;
pub use run::{Outcome, run};

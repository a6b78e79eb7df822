//! A git repository as a history. The user's repository is only ever read.

mod checkout;
mod commits;
mod copies;
mod deadline;
mod diff;
mod error;
mod filters;
mod generated;
mod history;
pub mod hunks;
mod listing;
mod log;
mod objects;
mod origin;
pub mod patches;
mod places;
mod program;
mod range;
mod reads;
mod remote;
mod repository;
mod residue;
mod settings;
mod stream;
mod submodules;
mod tags;
mod template;

pub use crate::options::Files;
pub use checkout::Checkout;
pub use copies::Copies;
pub use error::GitError;
pub use history::GitHistory;
pub use log::Log;
pub use program::Git;
pub use reads::ReadWatch;
pub use repository::Repository;

//! Running one command safely, here or on a cluster's node; signals; and the files that we write.

pub mod attended;
pub mod cancel;
mod capture;
mod child;
mod chore;
pub mod launcher;
mod lines;
mod messages;
mod output;
mod scratch;
mod session;
pub mod signals;
mod status;
pub mod system;
mod task;

pub use capture::{Seen, Watch, integer};
pub use chore::{Chores, Done};
pub use output::{OutputFile, no_wider_than, print, resolved};
pub use scratch::{Scratch, empty_directory, remove_tree};
pub use session::Stopwatch;
pub use status::{Kind, Status};
pub use task::{Environment, Report, RunSettings, Stage, Task, looks_like_script, set_environment};

//! Running one command safely, judging how it ended, and driving a search with such probes.

mod cancel;
mod capture;
mod driver;
mod ending;
pub mod flags;
mod identity;
mod journal;
mod judged;
pub mod launcher;
mod lines;
mod placeholders;
mod process;
mod progress;
mod runner;
mod scratch;
mod scripts;
mod task;

pub use capture::{Seen, Watch, integer};
pub use driver::{Driver, Finish, Prober, Record};
pub use ending::{Ending, Kind};
pub use identity::Identity;
pub use judged::Judged;
pub use placeholders::Placeholders;
pub use runner::{Runner, Ticket};
pub use scratch::{Scratch, empty_directory, remove_tree};
pub use scripts::scripts_among;
pub use task::{Report, Stage, Task};

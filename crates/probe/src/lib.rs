//! Running one command safely, and driving a search with such probes.

mod attended;
mod backlog;
mod cancel;
mod capture;
mod chore;
mod compat;
mod driver;
mod ending;
pub mod flags;
mod identity;
mod journal;
mod judged;
pub mod launcher;
mod ledger;
mod lines;
mod memory;
mod notebook;
mod options;
mod placeholders;
mod prober;
mod process;
mod record;
mod runner;
mod scratch;
mod session;
mod shell;
mod task;
mod worker;
mod workspace;

pub use capture::{Seen, Watch, integer};
pub use chore::{Chores, Done};
pub use compat::Driver;
pub use driver::Workers;
pub use ending::{Ending, Kind};
pub use identity::Identity;
pub use judged::Judged;
pub use ledger::{Finish, Ledger, SearchOn, Step};
pub use memory::Memory;
pub use options::Options;
pub use placeholders::Placeholders;
pub use prober::Prober;
pub use record::{Record, rounded_seconds};
pub use runner::{Runner, Ticket};
pub use scratch::{Scratch, empty_directory, remove_tree};
pub use shell::{
    as_argument, files_among, find_python, looks_like_script, script_of, scripts_among,
    shell_script_in, through_shell,
};
pub use task::{Report, Stage, Task};
pub use workspace::{Engine, Workspace};

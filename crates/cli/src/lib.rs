//! What all the executables share: the flag table, messages, output files, signals and exits.

mod args;
mod command_line;
mod compat;
pub mod console;
mod dispatch;
mod error;
mod events;
mod flag;
mod generate;
mod help;
mod output;
pub mod signals;
mod subcommand;
pub mod system;
pub mod text;

pub use args::Args;
pub use command_line::CommandLine;
pub use compat::Answer;
pub use dispatch::{Action, run, run_alone, run_suite};
pub use error::{Error, IoContext, Result};
pub use events::{Event, Events};
pub use flag::{EXIT_ZERO, Flag, Group, OUT, QUIET, Spec, Takes, VERBOSE};
pub use output::{OutputFile, ResultFile, print, resolved};
pub use subcommand::Subcommand;

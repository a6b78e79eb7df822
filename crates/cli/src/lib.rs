//! What the executables share: the flags, the help and the console.

pub mod console;
mod date;
mod dispatch;
mod flag;
pub mod flags;
mod generate;
mod help;
mod messages;
mod request;
mod spelling;
mod subcommand;

pub use dispatch::{Action, run, run_alone, run_suite};
pub use flag::{EXIT_ZERO, Flag, Group, OUT, QUIET, Spec, Takes, VERBOSE};
pub use messages::Misuse;
pub use request::Request;
pub use subcommand::Subcommand;

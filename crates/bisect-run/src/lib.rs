//! `bisect-run`: finds the first bad build of a history.
//!
//! A program needs no command line for it, and nothing is printed:
//!
//! ```
//! use firstbad_harness::{JudgeOptions, Test};
//! use firstbad_history::Builds;
//!
//! let list = tempfile::NamedTempFile::new()?;
//! std::fs::write(&list, "10\n20\n30\n40\n50\n")?;
//! let history = firstbad_history::Options::new(Builds::List(list.path().into()));
//! let test = Test::Command(["test", "{}", "-lt", "40"].map(Into::into).into());
//! let testbed = firstbad_harness::Options::new(history, JudgeOptions::new(test));
//!
//! let options = firstbad_bisect_run::Options::new(testbed);
//! let outcome = firstbad_bisect_run::run(&options, &firstbad_cli::Events::default())?;
//! assert_eq!(outcome.result.first_bad.as_deref(), Some("40"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caveats;
mod conclusion;
pub mod flags;
mod noisy;
mod options;
mod plain;
mod result;
mod run;
pub mod terminal;

pub use options::Options;
pub use run::{Outcome, run};

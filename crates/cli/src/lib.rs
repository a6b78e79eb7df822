//! What all the executables share: the flag table, messages, output files, signals and exits.

mod args;
mod command_line;
mod compat;
pub mod console;
mod error;
mod events;
mod flag;
mod generate;
mod help;
mod output;
pub mod signals;
pub mod system;
pub mod text;

use std::process::ExitCode;

use firstbad_verdict::Exit;

pub use args::Args;
pub use command_line::CommandLine;
pub use compat::Answer;
pub use error::{Error, IoContext, Result};
pub use events::{Event, Events};
pub use flag::{EXIT_ZERO, Flag, Group, OUT, QUIET, Spec, Takes, VERBOSE};
pub use output::{OutputFile, ResultFile, print, resolved};

/// The whole of a tool's `main`: parses the flags, runs `tool`, and turns any error or panic into
/// an abort. After a signal that [`signals::watch`] caught, it dies of that signal.
pub fn run(spec: &'static Spec, tool: fn(&Args) -> Result<Exit>) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        console::error(format!("a fault in {}, please report it: {panic}", spec.name));
    }));
    let exit = match std::panic::catch_unwind(|| parse_and_run(spec, tool)) {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            console::error(&error);
            if matches!(error, Error::Usage(_)) {
                console::answer(format!("`{} --help` lists the flags, with examples.", spec.name));
            }
            Exit::Abort
        }
        Err(_) => Exit::Abort,
    };
    signals::die_if_received();
    ExitCode::from(exit.code())
}

fn parse_and_run(spec: &'static Spec, tool: fn(&Args) -> Result<Exit>) -> Result<Exit> {
    let args = Args::parse(spec, std::env::args_os())?;
    console::set_quiet(args.has(&QUIET));
    if args.has(&flag::HELP) {
        print(&help::render(spec))?;
    } else if args.has(&flag::VERSION) {
        print(&format!("{} {}\n", spec.name, env!("CARGO_PKG_VERSION")))?;
    } else if let Some(kind) = args.choice(&flag::GENERATE)? {
        print(&generate::render(spec, kind))?;
    } else {
        return tool(&args);
    }
    Ok(Exit::Yes)
}

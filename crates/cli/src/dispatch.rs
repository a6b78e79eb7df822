//! The whole of a `main`: parses the flags, runs a tool, and turns any error or panic into an abort.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use firstbad_process::{launcher, print, signals};
use firstbad_verdict::{Error, Exit, Result};

use crate::flag::{GENERATE, HELP, VERSION};
use crate::messages::Misuse;
use crate::request::closest;
use crate::subcommand::Topic;
use crate::{QUIET, Request, Spec, Subcommand, console, generate, help};

/// What a subcommand does.
pub type Action = fn(Request) -> Result<Exit>;

/// Runs one tool. After a signal that [`signals::watch`] caught, it dies of that signal.
pub fn run(spec: &'static Spec, tool: fn(&Request) -> Result<Exit>) -> ExitCode {
    guarded(spec, || {
        let request = Request::parse(spec)?;
        explain(&request, Topic::of_tool(spec), None)?.map_or_else(|| tool(&request), Ok)
    })
}

/// The same for a subcommand that is an executable by itself.
pub fn run_alone(subcommand: &Subcommand, action: Action) -> ExitCode {
    run_subcommand(subcommand, action, None)
}

/// The same for the subcommand that the first word names.
pub fn run_suite(spec: &'static Spec, actions: &[(Subcommand, Action)]) -> ExitCode {
    let subcommands: Vec<_> = actions.iter().map(|(subcommand, _)| *subcommand).collect();
    let suite = Topic { subcommands: &subcommands, ..Topic::of_tool(spec) };
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let named = |word: &OsString| actions.iter().find(|(subcommand, _)| word == subcommand.word());
    if let Some((subcommand, action)) = words.first().and_then(named) {
        return run_subcommand(subcommand, *action, Some(suite));
    }
    guarded(spec, || {
        let names: Vec<_> = subcommands.iter().map(Subcommand::word).collect();
        let no_command = || Misuse::NoCommand(names.join(", "));

        match &words[..] {
            [] => print(&help::render(suite)).map(|()| Exit::Abort),
            [first, rest @ ..] if first == "help" => {
                let asked = rest.first().and_then(named).map(|it| Topic::of_subcommand(&it.0));
                print(&help::render(asked.unwrap_or(suite))).map(|()| Exit::Yes)
            }
            [first, ..] if !first.as_encoded_bytes().starts_with(b"-") => {
                let guess = closest(&first.to_string_lossy(), names.iter().copied());
                let advice =
                    guess.map_or(no_command().to_string(), |it| format!("did you mean {it}?"));
                Err(Misuse::NoSuchCommand { typed: first.display().to_string(), advice }.into())
            }
            _ => match Request::parse(spec) {
                Ok(request) => explain(&request, suite, None)?.ok_or(no_command().into()),
                Err(_) => Err(no_command().into()),
            },
        }
    })
}

fn run_subcommand(subcommand: &Subcommand, action: Action, suite: Option<Topic>) -> ExitCode {
    guarded(subcommand.spec, || {
        let request = Request::of_subcommand(subcommand, std::env::args_os())?;
        explain(&request, Topic::of_subcommand(subcommand), suite)?
            .map_or_else(|| action(request), Ok)
    })
}

/// On a cluster's node, it runs the probe that was sent there in place of `work`.
fn guarded(spec: &Spec, work: impl FnOnce() -> Result<Exit>) -> ExitCode {
    if let Some(served) = launcher::serve(console::events) {
        return served.map_err(console::error).map_or(Exit::Abort, |()| Exit::Yes).code().into();
    }
    let name = spec.name;
    std::panic::set_hook(Box::new(move |panic| {
        console::error(format!("a fault in {name}, please report it: {panic}"));
    }));
    let exit = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            console::error(&error);
            if matches!(&error, Error::Refused(it) if it.is_about_flags()) {
                // Git takes `--help` for itself, and looks for a man page.
                let help = if spec.is_gits() { "-h" } else { "--help" };
                console::answer(format!("`{name} {help}` lists the flags, with examples."));
            }
            Exit::Abort
        }
        Err(_) => Exit::Abort,
    };
    signals::die_if_received();
    ExitCode::from(exit.code())
}

/// Obeys the flags that every tool has. `None` if they leave the work to the tool.
fn explain(request: &Request, topic: Topic, suite: Option<Topic>) -> Result<Option<Exit>> {
    console::set_quiet(request.has(&QUIET));
    let text = if request.has(&HELP) {
        help::render(topic)
    } else if request.has(&VERSION) {
        format!("{} {}\n", suite.unwrap_or(topic).file_name(), env!("CARGO_PKG_VERSION"))
    } else if let Some(kind) = request.choice(&GENERATE)? {
        // A shell has one file of completions for an executable.
        generate::render(suite.filter(|_| kind != "man").unwrap_or(topic), kind)
    } else {
        return Ok(None);
    };
    print(&text).map(|()| Some(Exit::Yes))
}

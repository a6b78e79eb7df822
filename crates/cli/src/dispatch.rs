//! The whole of a `main`: parses the flags, runs a tool, and turns any error or panic into an abort.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use firstbad_verdict::Exit;

use crate::flag::{GENERATE, HELP, VERSION};
use crate::subcommand::Topic;
use crate::{
    Args, Error, QUIET, Result, Spec, Subcommand, console, generate, help, print, signals,
};

/// What a subcommand does.
pub type Action = fn(Args) -> Result<Exit>;

/// Runs one tool. After a signal that [`signals::watch`] caught, it dies of that signal.
pub fn run(spec: &'static Spec, tool: fn(&Args) -> Result<Exit>) -> ExitCode {
    guarded(spec, || {
        let args = Args::parse(spec, std::env::args_os())?;
        explain(&args, Topic::of_tool(spec), None)?.map_or_else(|| tool(&args), Ok)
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
        let missing = format!("begin with one of {}", names.join(", "));
        match &words[..] {
            [] => print(&help::render(suite)).map(|()| Exit::Abort),
            [first, rest @ ..] if first == "help" => {
                let asked = rest.first().and_then(named).map(|it| Topic::of_subcommand(&it.0));
                print(&help::render(asked.unwrap_or(suite))).map(|()| Exit::Yes)
            }
            [first, ..] if !first.as_encoded_bytes().starts_with(b"-") => {
                let guess = crate::args::closest(&first.to_string_lossy(), names.into_iter());
                let advice = guess.map_or(missing, |name| format!("did you mean {name}?"));
                Err(Error::Usage(format!("there is no command `{}`; {advice}", first.display())))
            }
            _ => match Args::parse(spec, std::env::args_os()) {
                Ok(args) => explain(&args, suite, None)?.ok_or(Error::Usage(missing)),
                Err(_) => Err(Error::Usage(missing)),
            },
        }
    })
}

fn run_subcommand(subcommand: &Subcommand, action: Action, suite: Option<Topic>) -> ExitCode {
    guarded(subcommand.spec, || {
        let args = Args::of_subcommand(subcommand, std::env::args_os())?;
        explain(&args, Topic::of_subcommand(subcommand), suite)?.map_or_else(|| action(args), Ok)
    })
}

fn guarded(spec: &Spec, work: impl FnOnce() -> Result<Exit>) -> ExitCode {
    let name = spec.name;
    std::panic::set_hook(Box::new(move |panic| {
        console::error(format!("a fault in {name}, please report it: {panic}"));
    }));
    let exit = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            console::error(&error);
            if matches!(error, Error::Usage(_)) {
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
fn explain(args: &Args, topic: Topic, suite: Option<Topic>) -> Result<Option<Exit>> {
    console::set_quiet(args.has(&QUIET));
    let text = if args.has(&HELP) {
        help::render(topic)
    } else if args.has(&VERSION) {
        format!("{} {}\n", suite.unwrap_or(topic).file_name(), env!("CARGO_PKG_VERSION"))
    } else if let Some(kind) = args.choice(&GENERATE)? {
        // A shell has one file of completions for an executable.
        generate::render(suite.filter(|_| kind != "man").unwrap_or(topic), kind)
    } else {
        return Ok(None);
    };
    print(&text).map(|()| Some(Exit::Yes))
}

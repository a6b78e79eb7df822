//! `row-bisect`: finds the row of a file that breaks a loader.

mod bench;
mod conclusion;
mod flags;
mod input;
mod loader;
mod result;
mod warnings;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use firstbad_cli::text::{count, inline};
use firstbad_cli::{Answer, Args, Error, Flag, OUT, OutputFile, Result, console};
use firstbad_probe::flags::JOURNAL;
use firstbad_probe::{Driver, Runner, Scratch};
use firstbad_row_bisect::search::{Blame, Findings, Sets, Stop, investigate};
use firstbad_verdict::Exit;

use crate::bench::{Feeder, RealBench};
use crate::flags::{CLEAN, CSV, REJECTS, REPRO, SPEC};
use crate::input::Input;
use crate::loader::Loader;

fn main() -> ExitCode {
    firstbad_probe::launcher::serve().unwrap_or_else(|| firstbad_cli::run(&SPEC, row_bisect))
}

fn row_bisect(args: &Args) -> Result<Exit> {
    let path = Path::new(args.required(&CSV)?);
    let (overrides, mut plan) = (flags::overrides(args)?, flags::plan(args)?);
    let loader = Loader::from_args(args)?;
    let mut inputs = loader.scripts.clone();
    inputs.push(if path == Path::new("-") { "/dev/stdin".into() } else { path.to_owned() });
    let answer = Answer::from_args(args, &inputs)?;
    let files = Files::from_args(args, &inputs)?;
    let input = Input::open(path)?;
    let runner = Runner::from_args(args, &inputs)?;
    let scratch = Scratch::from_args(args, &inputs)?;

    // A refusal leaves an earlier result as it was. A signal is no refusal.
    let before_any_probe = |error| {
        if matches!(error, Error::Cancelled) {
            return answer.give(&result::interrupted(args), Exit::Abort).err().unwrap_or(error);
        }
        error
    };
    let table = input.into_table(scratch.path(), overrides).map_err(before_any_probe)?;
    plan.rows = table.rows;
    let feeder = Feeder { table, loader, sets: Sets::default() };
    let driver = Driver::from_args(args, &inputs, &feeder, &runner, &scratch);
    let mut bench = RealBench { feeder: &feeder, driver: driver.map_err(before_any_probe)? };
    introduce(&feeder, path);
    warnings::before(args, &feeder, path);

    let mut findings = investigate(&mut bench, &feeder.sets, plan);
    warnings::after(args, &bench, &findings, plan);
    let written = files.write(&feeder, &findings).unwrap_or_else(|error| {
        findings.stop = Some(error.into());
        Vec::new()
    });
    let result = result::of(args, &bench, &mut findings, plan);
    conclusion::tell(args, &bench, &findings, &result, &written);
    let exit = answer.give(&result, result.status.map_or(Exit::Abort, |status| status.exit()));
    match findings.stop {
        Some(Stop::Aborted(error)) => {
            exit.err().into_iter().for_each(console::error);
            Err(error)
        }
        _ => exit,
    }
}

fn introduce(feeder: &Feeder, path: &Path) {
    let (layout, name) = (&feeder.table.layout, inline(&path.to_string_lossy()));
    let name = if name == "-" { "The input" } else { &name };
    let kind = if layout.is_json_lines { " of JSON Lines" } else { "" };
    console::note(format!("{name} has {}{kind}.", count(feeder.table.rows, "row")));
    if feeder.table.hollow_rows > 0 {
        console::note(format!(
            "That includes {} of only spaces or delimiters.",
            count(feeder.table.hollow_rows, "line")
        ));
    }
    if layout.title_records > 0 {
        console::note(format!(
            "The header has a title of {} above it, which stays in every fragment (--header-rows \
             overrides this).",
            count(layout.title_records, "line")
        ));
    }
}

/// `--clean`, `--rejects` and `--repro`.
struct Files(Vec<(Flag, PathBuf, OutputFile)>);

impl Files {
    fn from_args(args: &Args, inputs: &[PathBuf]) -> Result<Self> {
        let mut taken = inputs.to_vec();
        taken.extend([OUT, JOURNAL].iter().filter_map(|flag| args.path(flag)));
        let out = args.path(&OUT).map(|out| OutputFile::check("--out", &out, &[])).transpose()?;
        let mut is_stdout_taken = matches!(out, None | Some(OutputFile::Stdout));
        let mut files = Vec::new();
        for flag in [CLEAN, REJECTS, REPRO] {
            let Some(path) = args.path(&flag) else { continue };
            let file = OutputFile::check(&flag.to_string(), &path, &taken)?;
            if matches!(file, OutputFile::Stdout) && std::mem::replace(&mut is_stdout_taken, true) {
                return Err(Error::Usage(format!(
                    "{flag} would share stdout with another output; name a file for it, or for --out"
                )));
            }
            taken.push(path.clone());
            files.push((flag, path, file));
        }
        Ok(Self(files))
    }

    /// Writes those that the findings can fill, and gives their paths.
    fn write(&self, feeder: &Feeder, findings: &Findings) -> Result<Vec<(Flag, PathBuf)>> {
        let rest = match &findings.stop {
            None => findings.rest.as_ref().map(|(rest, _)| rest),
            Some(Stop::NoBadRow(whole)) => Some(whole),
            Some(_) => None,
        };
        let mut written = Vec::new();
        for (flag, path, file) in &self.0 {
            let pieces = match *flag {
                CLEAN => rest.map(|rest| feeder.sets.pieces(rest)),
                REJECTS => rest.map(|_| findings.culprits.iter().map(Blame::pieces).collect()),
                _ => findings.minimized.as_ref().map(|least| feeder.sets.pieces(&least.failing)),
            };
            if let Some(pieces) = pieces {
                feeder.save(&pieces, file)?;
                written.push((*flag, path.clone()));
            } else {
                console::warn(format!("{flag} {} was not written", path.display()));
            }
        }
        Ok(written)
    }
}

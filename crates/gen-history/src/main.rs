//! `gen-history`: writes a lab to practise on.

mod data;
mod flags;
mod folder;
mod git;
mod pipeline;
mod plan;
mod seal;

use std::path::Path;
use std::process::ExitCode;

use firstbad_cli::text::{count, shell_line};
use firstbad_cli::{Args, Error, Result, console, print};
use firstbad_verdict::Exit;

use crate::flags::{DIR, FIRST_BAD, FORCE, HIST_ONLY, KIND, SPEC};
use crate::plan::Plan;

fn main() -> ExitCode {
    firstbad_cli::run(&SPEC, |args| {
        if args.value(&DIR).is_some_and(|dir| dir.is_empty()) {
            return Err(Error::Usage(format!("{DIR} is empty; name a directory")));
        }
        match args.choice(&KIND)? {
            Some("git") => git_lab(args)?,
            _ => hist_lab(args)?,
        }
        Ok(Exit::Yes)
    })
}

fn hist_lab(args: &Args) -> Result<()> {
    let plan = Plan::from_args(args)?;
    let dir = args.path(&DIR).unwrap_or_else(|| ".".into());
    let total = folder::write(&dir, &plan, args.has(&FORCE))?;

    let inside = |name: &str| dir.join(name).to_string_lossy().into_owned();
    let (hist, input, expect) = (inside(folder::HIST), inside(folder::REF), total.to_string());
    let (rows, loader) = (inside(folder::ROWS), inside(folder::LOADER));
    let (bisect_run, row_bisect) = (args.sibling("bisect-run"), args.sibling("row-bisect"));
    console::note(format!(
        "Wrote {} and {} in {}. To find the first bad build, and the bad row:\n  {}\n  {}",
        count(plan.builds.len(), "build"),
        count(plan.rows, "row"),
        dir.display(),
        shell_line([&bisect_run, "--hist", &hist, "--input", &input, "--expect", &expect]),
        shell_line([&row_bisect, "--csv", &rows, "--loader", &loader]),
    ));
    print(&format!("expect={total}\n"))
}

fn git_lab(args: &Args) -> Result<()> {
    args.forbid(HIST_ONLY, "does not apply to --kind git, which always has nine commits")?;
    let dir = Path::new(args.required(&DIR)?);
    let first_bad = args.count(&FIRST_BAD, 1..=git::LAST_STEP)?.unwrap_or(git::FIRST_BAD);
    git::write(dir, first_bad)?;
    console::note(format!("Wrote a bare repository in {}, with c0 to c8 on main.", dir.display()));
    Ok(())
}

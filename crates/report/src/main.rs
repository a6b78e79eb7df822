//! `report`: results → findings → one document → Markdown and HTML.

mod counts;
mod document;
mod findings;
mod flags;
mod picture;
mod read;
mod render;
mod sense;
mod story;

use std::process::ExitCode;

use firstbad_cli::{Args, IoContext, OutputFile, Result, console, signals};
use firstbad_verdict::Exit;

use crate::findings::Findings;
use crate::flags::{DIR, HEADINGS, HTML, SPEC};
use crate::read::Results;

const PAGE: &str = "bisect_report.html";

fn main() -> ExitCode {
    firstbad_cli::run(&SPEC, report)
}

fn report(args: &Args) -> Result<Exit> {
    let korean = args.choice(&HEADINGS)? != Some("en");
    let dir = args.path(&DIR).unwrap_or_default();
    let results = Results::read(args, &dir)?;
    let findings = Findings::new(&results, &dir.join("hist"));
    let document = story::tell(&findings, korean);

    let mut files = vec![
        ("probe_count.json", counts::probe_counts(&findings)),
        ("summary.json", counts::summary(&findings)),
        ("bisect_report.md", render::markdown(&document)),
    ];
    if args.has(&HTML) {
        files.push((PAGE, render::html(&document)));
    }
    signals::watch()?;
    std::fs::create_dir_all(&dir).cannot("make the directory", &dir)?;
    let paths: Vec<_> = files.iter().map(|(name, _)| dir.join(name)).collect();
    let outputs = paths.iter().map(|path| OutputFile::check("the report", path, &results.paths));
    for (output, (_, contents)) in outputs.collect::<Result<Vec<_>>>()?.iter().zip(&files) {
        output.write(|out| out.write_all(contents.as_bytes()))?;
    }

    if let Some(mismatch) = findings.check.as_ref().and_then(|check| check.mismatch()) {
        console::warn(format!("the result of verify does not confirm the search: it {mismatch}"));
    }
    if !args.has(&HTML) && dir.join(PAGE).exists() {
        console::warn(format!("{PAGE} is from an earlier run; {HTML} writes it anew"));
    }
    let written: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    console::note(format!("Wrote {}", written.join(", ")));
    console::answer(document.headline());
    Ok(Exit::Yes)
}

//! Results → findings → one document → Markdown and HTML. [`run`] writes the fixed form of
//! `report`, and [`about_the_bug`] gives the one for an issue.

mod bug;
mod consistency;
mod counts;
mod document;
mod findings;
pub mod flags;
mod options;
mod picture;
mod pinned;
mod read;
mod render;

mod story;
pub mod terminal;
mod upgrade;

use std::path::PathBuf;

use firstbad_process::{OutputFile, signals};
use firstbad_verdict::{Events, IoContext, Result};

use crate::findings::Findings;
use crate::read::Results;
pub use bug::{BugReport, about_the_bug};
pub use options::Options;

const PAGE: &str = "bisect_report.html";

pub struct Outcome {
    pub written: Vec<PathBuf>,
    /// The answers, on one line.
    pub headline: String,
}

pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (dir, results) = (&options.dir, Results::read(options)?);
    let findings = Findings::new(&results, Some(&dir.join("hist")));
    let document = story::tell(&findings, !options.english_headings);

    let mut files = vec![
        ("probe_count.json", counts::probe_counts(&findings)),
        ("summary.json", counts::summary(&findings)),
        ("bisect_report.md", render::markdown(&document)),
    ];
    if options.html {
        files.push((PAGE, render::html(&document)));
    }
    signals::watch()?;
    std::fs::create_dir_all(dir).cannot("make the directory", dir)?;
    let paths: Vec<_> = files.iter().map(|(name, _)| dir.join(name)).collect();
    let outputs = paths.iter().map(|path| OutputFile::check("the report", path, &results.paths));
    for (output, (_, contents)) in outputs.collect::<Result<Vec<_>>>()?.iter().zip(&files) {
        output.write(|out| out.write_all(contents.as_bytes()))?;
    }

    if let Some(mismatch) = findings.check.as_ref().and_then(|check| check.mismatch()) {
        events.warn(format!("the result of verify does not confirm the search: it {mismatch}"));
    }
    if !options.html && dir.join(PAGE).exists() {
        events.warn(format!("{PAGE} is from an earlier run; --html writes it anew"));
    }
    Ok(Outcome { written: paths, headline: document.headline() })
}

//! Results → findings → one document → Markdown and HTML. [`run`] writes the fixed form of
//! `report`, and [`about_the_bug`] gives the one for an issue.

mod consistency;
mod counts;
mod cross_check;
mod document;
mod error;
mod findings;
pub mod flags;
mod pinned;
mod read;
mod render;
mod story;
mod svg;
mod upgrade;

use std::path::PathBuf;

use firstbad_process::{OutputFile, signals};
use firstbad_verdict::{Events, IoContext, Result};

use crate::document::Document;
use crate::error::ReportWarning;
use crate::findings::Findings;
use crate::read::Results;
pub use flags::Options;

const PAGE: &str = "bisect_report.html";

/// Gives the files that were written, and the answers on one line.
pub fn run(options: &Options, events: &Events) -> Result<(Vec<PathBuf>, String)> {
    let (dir, results) = (&options.dir, Results::read(options)?);
    let findings = Findings::new(&results, Some(&dir.join("hist")));
    let document = story::fixed_form(&findings, !options.english_headings);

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
        events.warn(ReportWarning::Unconfirmed(mismatch));
    }
    if !options.html && dir.join(PAGE).exists() {
        events.warn(ReportWarning::StalePage(PAGE));
    }
    Ok((paths, document.headline))
}

/// What broke and how to see it again, with the probes folded away.
pub struct BugReport {
    document: Document,
}

/// Reads the results of a search of a history, of rows or of a set, and of `verify`: at least one,
/// at most one of each kind, and in any order.
///
/// ```no_run
/// let report = firstbad_report::about_the_bug(&["bisect_result.json".into()])?;
/// std::fs::write("issue.md", report.markdown())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn about_the_bug(results: &[PathBuf]) -> Result<BugReport> {
    let results = Results::of_any_kind(results)?;
    Ok(BugReport { document: story::bug(&Findings::new(&results, None)) })
}

impl BugReport {
    /// The body of an issue. It is within GitHub's limit, and mentions no one.
    pub fn markdown(&self) -> String {
        render::issue(&self.document)
    }

    /// One page, which runs no script and loads nothing.
    pub fn html(&self) -> String {
        render::html(&self.document)
    }
}

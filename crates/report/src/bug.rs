//! The report about the bug, to paste into an issue.

use std::path::PathBuf;

use firstbad_verdict::Result;

use crate::document::Document;
use crate::findings::Findings;
use crate::read::Results;
use crate::{render, story};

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
    Ok(BugReport { document: story::bug::tell(&Findings::new(&results, None)) })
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

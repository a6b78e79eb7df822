//! What every kind of result comes to.

use crate::{Text, text};

/// A label, and what is still unsure.
pub type Risk = (&'static str, Text);

/// The conclusion at the top of a report. Each kind of result also has a `line` for a terminal.
pub struct Answer {
    pub label: String,
    pub value: Text,
    pub detail: Text,
    /// One culprit is named.
    pub is_found: bool,
    /// What follows from there being none.
    pub risk: Option<Risk>,
}

/// The command that is of most use after a search. Each tool spells it with its own flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    ShowCommit,
    FindHunks,
    Verify,
    Resume,
    Mend,
    CopyFiles,
    AsFlaky,
    MoreProbes,
    RetryUnknown,
    ShowOutput,
    RepeatProbe,
    LookBack,
    SplitRows,
    AllRows,
    FindHang,
    Report,
    ReportBug,
}

impl NextStep {
    /// Its purpose, and below that `command`.
    pub fn offer(self, command: &str) -> String {
        let purpose = match self {
            Self::ShowCommit => "See the change",
            Self::FindHunks => "Find the hunks at fault",
            Self::Verify => "Check it against every build",
            Self::Resume => "Go on where it stopped",
            Self::Mend => "Once that is mended",
            Self::CopyFiles => "Search again, with your own files in every checkout",
            Self::AsFlaky => "Search as for a flaky test",
            Self::MoreProbes => "Search further",
            Self::RetryUnknown => "Ask the unknown ones again",
            Self::ShowOutput => "See why they are unknown",
            Self::RepeatProbe => "Run that probe again, with all its output",
            Self::LookBack => "Look further back",
            Self::SplitRows => "To split off every bad row",
            Self::AllRows => "To find every bad row",
            Self::FindHang => "To find the row that makes it hang",
            Self::Report => "Write a report",
            Self::ReportBug => "Write it up, in Markdown for an issue",
        };
        format!("{purpose}:\n  {command}")
    }
}

/// A result's `reason`, as a sentence that can follow one of ours.
pub fn quoted_reason(reason: Option<&str>) -> Text {
    let reason = reason.map(|reason| reason.trim().trim_end_matches('.'));
    reason.filter(|reason| !reason.is_empty()).map(|reason| text!("Reason: {}.", reason)).into()
}

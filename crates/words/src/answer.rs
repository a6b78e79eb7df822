//! What every kind of result comes to.

use crate::{Text, text};

#[derive(Default)]
pub struct Answer {
    /// With `value`, the heading of a report's answer.
    pub label: String,
    pub value: Text,
    /// What follows that heading, unless a [title](crate::title) and the proof say as much.
    pub lead: Text,
    /// What follows in any case.
    pub detail: Text,
    /// In place of those four, on a terminal.
    pub line: Text,
    pub is_found: bool,
}

/// A result's `reason`, as a sentence that can follow one of ours.
pub fn quoted_reason(reason: Option<&str>) -> Text {
    let reason = reason.map(|reason| reason.trim().trim_end_matches('.'));
    reason.filter(|reason| !reason.is_empty()).map(|reason| text!("Reason: {}.", reason)).into()
}

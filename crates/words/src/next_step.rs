//! What to do next.

use firstbad_results::{BisectResult, Case, RowResult, Status};
use firstbad_search::bisect::Doubt;

/// The command that is of most use after a search. Each tool spells it with its own flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    ShowCommit,
    FindHunks,
    FindUpgrade,
    FindRelease,
    FindInSubmodule,
    HoldBack,
    FindCommit,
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
    WithMend,
    WithBranch,
    AnyFailure,
    MainLine,
    OtherEnd,
    Generate,
    SplitRows,
    AllRows,
    MoreRows,
    FindHang,
    OneFailure,
    ShowStep,
    SearchTests,
    Report,
    ReportBug,
}

impl NextStep {
    pub fn after_history(result: &BisectResult, ran_out: bool, broke_down: bool) -> Option<Self> {
        // Stdin cannot be read a second time.
        let settings = result.origin.settings.as_ref().filter(|settings| !settings.stdin)?;
        match result.status() {
            Status::Found if Case::from(result).is_git() => Some(Self::ShowCommit),
            Status::Found => (!result.is_noisy() && !result.find_fix).then_some(Self::Verify),
            Status::Aborted => settings.journal.then_some(Self::Resume),
            Status::Unstable => Some(if broke_down { Self::Mend } else { Self::AsFlaky }),
            _ if ran_out => Some(Self::MoreProbes),
            Status::Range if result.undecided.is_empty() => None,
            Status::Range if settings.journal => Some(Self::RetryUnknown),
            Status::Range => Some(Self::ShowOutput),
            Status::NoBoundary | Status::Undecided => Some(Self::RepeatProbe),
        }
    }

    /// What would settle a range.
    pub fn after_doubt(doubt: Doubt, is_git: bool) -> Self {
        match doubt {
            Doubt::OtherFailure(_) | Doubt::Rewritten { .. } if is_git => Self::WithMend,
            Doubt::OtherFailure(_) => Self::AnyFailure,
            Doubt::OlderChange(_) | Doubt::Root(_) => Self::MainLine,
            Doubt::BringsTheTest(_) | Doubt::DropsTheTest(_) if is_git => Self::ShowCommit,
            Doubt::UndoFails(_) => Self::Verify,
            Doubt::UnknownEnd(_) => Self::OtherEnd,
            _ => Self::ShowOutput,
        }
    }

    /// `may_write` says that the usual names for the two parts of the file are free.
    pub fn after_rows(
        result: &RowResult,
        timed_out: bool,
        is_at_max_bad: bool,
        may_write: bool,
    ) -> Option<Self> {
        match Case::from(result).status {
            Status::Found | Status::Undecided
                if is_at_max_bad && result.complete == Some(false) =>
            {
                Some(Self::MoreRows)
            }
            Status::Found
                if result.bad_rows.is_some() || result.from_here_on || result.bad_row.is_none() =>
            {
                None
            }
            Status::Found => Some(if may_write { Self::SplitRows } else { Self::AllRows }),
            Status::Undecided if timed_out => Some(Self::FindHang),
            Status::Undecided if is_at_max_bad => Some(Self::MoreRows),
            Status::Undecided if !result.suspects.is_empty() => Some(Self::OneFailure),
            _ => None,
        }
    }

    /// Its purpose, and below that `command`.
    pub fn offer(self, command: &str) -> String {
        let purpose = match self {
            Self::ShowCommit => "See the change",
            Self::FindHunks => "Find the hunks at fault",
            Self::FindUpgrade => "Find the upgrade at fault",
            Self::FindRelease => "See if a new release of a package is at fault",
            Self::FindInSubmodule => "Find the commit inside the submodule",
            Self::HoldBack => "Hold it back",
            Self::FindCommit => "Find the commit",
            Self::Verify => "Check it against every build",
            Self::Resume => "Go on where it stopped",
            Self::Mend => "Once that is mended",
            Self::CopyFiles => "Search again, with your own files in every checkout",
            Self::AsFlaky => "Search as for a flaky test",
            Self::MoreProbes => "Search further",
            Self::RetryUnknown => "Ask the unknown ones again",
            Self::ShowOutput => "See what each probe prints",
            Self::RepeatProbe => "Run that probe again, with all its output",
            Self::LookBack => "Look further back",
            Self::WithMend => "Search again, with a patch of yours that makes them run",
            Self::WithBranch => "Search again, with the good end's branch laid over each commit",
            Self::AnyFailure => "If the two failures are one bug, take any failure for it",
            Self::MainLine => "Find the merge that brought it",
            Self::OtherEnd => "Search up to one that shows the failure",
            Self::Generate => "Search again, and make those files for each commit",
            Self::SplitRows => "To split off every bad row",
            Self::AllRows => "To find every bad row",
            Self::MoreRows => "To go on until the rest loads",
            Self::FindHang => "To find the row that makes it hang",
            Self::OneFailure => "Search again, with the failure named",
            Self::ShowStep => "See what the test lacks without the suspects",
            Self::SearchTests => "Search the hunks of the tests too, without a proof",
            Self::Report => "Write a report",
            Self::ReportBug => "Write it up, in Markdown for an issue",
        };
        format!("{purpose}:\n  {command}")
    }
}

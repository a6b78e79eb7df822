//! The JSON results: written by the searchers, read by `report`.
//!
//! A key without a `default` is one that the Python scripts wrote too. Every other key may be
//! missing, so that their results, and those of earlier releases, still open. What the kinds have
//! in common is explained once, in [`Case`] and [`Run`].

mod bisect;
mod case;
mod cases;
mod link;
mod origin;
mod patches;
mod prior;
mod proof;
mod rows;
mod run;
mod sets;
mod stored;
mod verify;

pub use bisect::{BisectResult, BisectStatus, BisectStatus as Status};
pub use bisect::{Commit, Evidence, Excerpt, Metric, PosteriorBin, Rates};
pub use case::{Case, Kind, Nouns, Probe};
pub use link::commit_page;
pub use origin::{FORMAT, HistoryInfo, HistoryKind, JudgeInfo, Origin, Settings};
pub use patches::{NEW_TESTS, Patches, short_id};
pub use prior::{PriorBasis, PriorInfo};
pub use proof::{Aside, Check, Checks};
pub use rows::{
    Aspect, Culprit, Difference, FailureKind, Field, OtherTable, RowResult, RowRun, RowStatus,
    is_blank_line,
};
pub use run::{Role, Run};
pub use sets::{Change, CulpritRole, SetCulprit, SetKind, SetResult, SetRun, SetSource, Upgrade};
pub use stored::Stored;
pub use verify::{Transition, TransitionKind, VerifyResult, VerifyStatus};

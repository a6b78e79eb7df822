//! What every result has in common.

use firstbad_verdict::Exit;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{
    BisectResult, BisectStatus, Origin, RowResult, RowStatus, SetResult, VerifyResult, VerifyStatus,
};

/// A result of any kind.
pub trait Stored: Serialize + DeserializeOwned {
    /// Gives it the keys that no search knows. An `abort` becomes its status and its reason,
    /// unless the search has worded that itself.
    fn complete(&mut self, origin: Origin, warnings: Vec<String>, abort: Option<String>);

    /// How the tool ends that made it.
    fn exit(&self) -> Exit;
}

macro_rules! stored {
    ($($result:ty: $status:ty),*) => {$(
        impl Stored for $result {
            fn complete(&mut self, origin: Origin, warnings: Vec<String>, abort: Option<String>) {
                (self.origin, self.warnings) = (origin, warnings);
                if abort.is_some() && (self.status != Some(<$status>::Aborted) || self.reason.is_none()) {
                    (self.status, self.reason) = (Some(<$status>::Aborted), abort);
                }
            }

            fn exit(&self) -> Exit {
                self.status.map_or(Exit::CannotTell, <$status>::exit)
            }
        }
    )*};
}

stored!(BisectResult: BisectStatus, RowResult: RowStatus, SetResult: BisectStatus, VerifyResult: VerifyStatus);

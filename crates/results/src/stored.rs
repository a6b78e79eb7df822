//! What every result has in common.

use firstbad_verdict::Exit;
use firstbad_verdict::secrets::{Secrets, Text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    BisectResult, BisectStatus, Origin, RowResult, RowStatus, SetKind, SetResult, VerifyResult,
    VerifyStatus,
};

/// A result of any kind.
pub trait Stored: Serialize + DeserializeOwned {
    /// Gives it the keys that no search knows. An `abort` becomes its status and its reason,
    /// unless the search has worded that itself.
    fn complete(&mut self, origin: Origin, warnings: Vec<String>, abort: Option<String>);

    /// How the tool ends that made it.
    fn exit(&self) -> Exit;

    /// With every text in it cleaned, whatever its key, and by what its commands and pins give away.
    fn cleaned(&self, secrets: &Secrets) -> serde_json::Result<Self> {
        let mut result = serde_json::to_value(self)?;
        let kind = serde_json::from_value(result["source"]["kind"].clone()).ok();
        secrets.learn_command(&serde_json::from_value::<Vec<_>>(result["command"].clone())?);
        let pins = result["culprits"]
            .as_array()
            .filter(|_| matches!(kind, Some(SetKind::Pins | SetKind::Items)));
        let pins = pins.into_iter().flatten().flat_map(|pin| [&pin["text"], &pin["was"]]);
        pins.filter_map(Value::as_str).for_each(|pin| secrets.learn_setting(pin));
        clean(&mut result, "", secrets, kind == Some(SetKind::Hunks));
        serde_json::from_value(result)
    }
}

fn clean(value: &mut Value, key: &str, secrets: &Secrets, has_hunks: bool) {
    let kind = match key {
        "output" | "error" | "failure_without" | "setup" => Text::Output,
        "diff" => Text::Code,
        "text" if has_hunks => Text::Code,
        "text" | "value" => Text::Output,
        _ => Text::Name,
    };
    match value {
        Value::String(text) => *text = secrets.clean(text, kind),
        Value::Array(words) if ["command", "pinned_command", "test"].contains(&key) => {
            let words = Vec::from_iter(words.iter().filter_map(Value::as_str).map(str::to_owned));
            *value = secrets.clean_command(&words).into();
        }
        Value::Array(all) => all.iter_mut().for_each(|it| clean(it, key, secrets, has_hunks)),
        Value::Object(all) => {
            all.iter_mut().for_each(|(key, it)| clean(it, key, secrets, has_hunks))
        }
        _ => {}
    }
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

//! What was laid over a commit, or taken out of it.

use serde::{Deserialize, Serialize};

/// What the user's uncommitted changes to tests are called, as a patch.
pub const NEW_TESTS: &str = "the uncommitted tests";

/// Commits go by their full ids, and a patch by its path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patches {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taken_out: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub laid_over: Vec<String>,
    /// Of these, only the changes to tests were laid over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests_of: Vec<String>,
    /// These were laid over with all their ancestors.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merged_with: Vec<String>,
}

impl Patches {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// As in `a1b2 without c3d4`, where `name` is `a1b2`.
    pub fn label(&self, name: &str) -> String {
        let Self { taken_out, laid_over, tests_of, merged_with } = self;
        let kinds = [
            ("without", taken_out),
            ("merged with", merged_with),
            ("with", laid_over),
            ("with the tests of", tests_of),
        ];
        let words = kinds.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(words, ids)| {
            format!("{words} {}", Vec::from_iter(ids.iter().map(|id| short_id(id))).join(" and "))
        });
        format!("{name} {}", Vec::from_iter(words).join(", ")).trim_end().to_owned()
    }
}

/// A commit's id, cut to a length that people can read. Anything else stays as it is.
pub fn short_id(id: &str) -> &str {
    id.get(..12).filter(|_| id.bytes().all(|byte| byte.is_ascii_hexdigit())).unwrap_or(id)
}

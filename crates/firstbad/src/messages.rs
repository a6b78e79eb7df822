//! Why we stop, and what we warn of.

use std::path::PathBuf;

use firstbad_verdict::Error;

#[derive(Debug, thiserror::Error)]
pub enum FrontError {
    #[error(
        "a noisy search cannot look back; name the older commit, as in `firstbad commit v1.2 …`"
    )]
    NoisyLookBack,
    #[error("{why}; name a test after `--`, as in `{name} HEAD -- ./test.sh`")]
    NoLastTest { why: String, name: String },
    #[error("{0} holds no result; name the file")]
    NoResult(PathBuf),
    #[error("`{0}` is one word too many; a range is GOOD..BAD, and a command comes after `--`")]
    OneWordTooMany(String),
    #[error("write the range `{0}` with two dots, as GOOD..BAD")]
    ThreeDots(String),
    #[error("there is no home directory; set XDG_STATE_HOME")]
    NoHome,
    #[error(
        "no search is remembered for this directory; run this where you searched, or name a \
         result that --out wrote"
    )]
    NoLastSearch,
    #[error(
        "there is no git repository here that can be read; go into one, or search a folder or a \
         list with `firstbad build`\n{0}"
    )]
    NoRepository(String),
}

impl firstbad_verdict::Refusal for FrontError {
    fn is_about_flags(&self) -> bool {
        use FrontError::*;
        matches!(self, NoisyLookBack | NoLastTest { .. } | OneWordTooMany(_) | ThreeDots(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum FrontWarning {
    #[error("`firstbad report` will not have this result: {0}")]
    NotKept(Error),
}

impl firstbad_verdict::Warning for FrontWarning {}

//! Why we stop, and what we warn of.

use firstbad_verdict::{Error, Verdict};

#[derive(Debug, thiserror::Error)]
pub enum BisectError {
    #[error("a search by hand needs someone to answer")]
    NoPerson,
    #[error(
        "a noisy search cannot look back, since no single run shows a build to be {0}; name an \
         older one that is, with --{0}"
    )]
    NoisyLookBack(Verdict),
    #[error("--repro writes the undo of a commit, which needs git, a checkout and the proof")]
    NoUndo,
}

impl firstbad_verdict::Refusal for BisectError {
    fn is_about_flags(&self) -> bool {
        true
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BisectWarning {
    #[error(
        "the merge base {base} is unknown, so the search went on as if it were {old}; the change \
         may be older than it"
    )]
    UnknownBase { base: String, old: Verdict },
    #[error(
        "{0} is the root of another history that was merged in, where the test may fail only for \
         lack of your files; search again with --first-parent, or use --match"
    )]
    ForeignRoot(String),
    #[error(
        "the parent {parent} could not be judged. A later commit is {old}, but the parent may \
         have been {new} already"
    )]
    UnknownParent { parent: String, old: Verdict, new: Verdict },
    #[error("{0}")]
    HiddenByOther(OtherFailure),
    #[error("--repro was not written, since no undo has passed")]
    NoRepro,
    #[error("the search went past one breakage, since {0}")]
    PassedOver(OtherFailure),
    #[error("--max-probes was reached before every check of the answer had run")]
    ChecksCutShort,
    #[error("cannot look further back: {0}")]
    NoOlderCommits(Error),
    #[error("cannot describe the commits: {0}")]
    NoDescription(Error),
    #[error("a noisy search takes no hint from --path, and searches all commits")]
    PathUnderNoise,
}

impl firstbad_verdict::Warning for BisectWarning {}

#[derive(Debug, thiserror::Error)]
#[error("{name} fails in another way than the bad end:\n  there: {own}\n  at the bad end: {end}")]
pub struct OtherFailure {
    pub name: String,
    pub own: String,
    pub end: String,
}

//! Why we stop, and what we warn of.

use std::path::PathBuf;

use firstbad_cli::Flag;
use firstbad_process::Status;
use firstbad_verdict::Error;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("{flag} {folder} would change the history, as one more build; name another place")]
    WouldBeABuild { flag: &'static str, folder: PathBuf },
    #[error("{flag} needs a group around the number, as in {example}")]
    NoGroup { flag: Flag, example: &'static str },
    #[error("{flag} is no regular expression: {error}")]
    NoPattern { flag: Flag, error: regex::Error },
    #[error("name a test with `-- COMMAND`, or give --input CSV --expect INTEGER")]
    NoTest,
    #[error(
        "{who} ran out of disk space, which is no {suspect}'s fault; free some, or use another \
         disk:\n{output}"
    )]
    OutOfSpace { who: String, suspect: String, output: String },
    #[error("a number needs --bad-above or --bad-below here")]
    NoThreshold,
    #[error("--expect takes an integer, not `{0}`")]
    NoInteger(String),
    #[error("--input {0} is no regular file; name the CSV file")]
    InputIsNoFile(PathBuf),
    #[error("cannot start the interpreter {python}: {why}; name another with --python")]
    InterpreterFails { python: PathBuf, why: String },
    #[error("{0} would share stdout with another output; name a file for it, or for --out")]
    SharesStdout(String),
    #[error("on the node, the probe {0}")]
    KilledOnNode(Status),
    #[error("{0} changed during the search; put it back, or search with a copy of it")]
    ScriptChanged(PathBuf),
    #[error(
        "{0} holds the path of your work tree, and is too large to copy; build \
         into {{tmp}} with --setup"
    )]
    OutsideTooLarge(PathBuf),
    #[error(
        "`{0}` would change your own Python environment. Activate a virtual one, or use: --setup \
         'pip install --target {{tmp}} .' -- env PYTHONPATH={{tmp}} TEST"
    )]
    ForeignInstall(String),
    #[error("the journal {path} {why}")]
    Journal { path: PathBuf, why: JournalFault },
    #[error("at {label}, {why}")]
    At { label: String, why: Box<Error> },
    #[error("cannot find the interpreter `{0}`; install it, or name one with --python")]
    NoInterpreter(PathBuf),
    #[error("{label}, tried {tries} times: {why}")]
    GaveUp { label: String, tries: usize, why: String },
    #[error("the worker for {0} failed")]
    WorkerFailed(String),
    #[error("{0}")]
    Odd(String),
    /// A judge that cannot give verdicts, with what to do about that, and the end of its output.
    #[error("{who} {ending}{advice}{output}")]
    Broken { who: String, ending: Status, advice: &'static str, output: String },
}

impl firstbad_verdict::Refusal for EngineError {
    fn is_about_flags(&self) -> bool {
        use EngineError::*;
        matches!(
            self,
            NoGroup { .. }
                | NoPattern { .. }
                | NoTest
                | NoThreshold
                | NoInteger(_)
                | SharesStdout(_)
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum EngineWarning {
    #[error("each commit's own {name} runs, which differs from yours; to use yours, {remedy}")]
    OwnScriptRuns { name: String, remedy: String },
    #[error(
        "{name} is in your directory, but not in the private checkout. If it is build output, \
         make it in --setup; if every version needs yours, {remedy}"
    )]
    NotInCheckout { name: String, remedy: String },
    #[error("verdicts in doubt stay in the journal: {0}")]
    StayInJournal(Error),
    #[error("{count} probes in a row were unknown: {reasons}. -v shows their output")]
    ManyUnknown { count: usize, reasons: String },
    #[error("{0} has changed; the search keeps to the old one")]
    ScriptKept(PathBuf),
    #[error("this search is not remembered: {0}")]
    NotRemembered(String),
    #[error("{name} cannot be checked out, so it is unknown: {why}")]
    NoCheckout { name: String, why: String },
    #[error("in some builds `{line}` {ending}; they are unknown")]
    SomeCannotRun { line: String, ending: Status },
}

impl firstbad_verdict::Warning for EngineWarning {}

/// Completes "the journal PATH …".
#[derive(Debug, thiserror::Error)]
pub enum JournalFault {
    #[error("is not a regular file; name another")]
    NoFile,
    #[error("is in use by another run; wait for that, or name another")]
    InUse,
    #[error("holds something else; name a new file")]
    Foreign,
    #[error("is damaged at line {0}; mend or remove it")]
    Damaged(usize),
    #[error("has format {0}, which needs a later firstbad")]
    TooNew(u32),
    #[error(
        "was made for another history, file or judge (what differs: {0}); name a new journal, or \
         remove this one"
    )]
    Differs(String),
}

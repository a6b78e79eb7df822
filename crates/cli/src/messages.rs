//! Why we stop.

use crate::Flag;

#[derive(Debug, thiserror::Error)]
pub enum Misuse {
    #[error("there is no command `{typed}`; {advice}")]
    NoSuchCommand { typed: String, advice: String },
    #[error("begin with one of {0}")]
    NoCommand(String),
    #[error("there is no command line")]
    NoProgram,
    #[error("a command must follow `--`")]
    NothingAfterDashes,
    #[error("{0} needs a value: {synopsis}", synopsis = .0.synopsis())]
    NoValue(Flag),
    #[error("{synopsis} is missing", synopsis = .0.synopsis())]
    Missing(Flag),
    #[error("{flag} {why}")]
    Forbidden { flag: Flag, why: String },
    #[error("{flag} takes {wanted}, not `{value}`")]
    WrongValue { flag: Flag, wanted: String, value: String },
    #[error("there is no flag -{0}")]
    NoSuchLetter(char),
    #[error("there is no flag --{name}{guess}")]
    NoSuchFlag { name: String, guess: String },
    #[error("`{word}` belongs to no flag{hint}")]
    StrayWord { word: String, hint: &'static str },
    #[error(transparent)]
    Syntax(#[from] lexopt::Error),
    /// What to type, where flags or operands are missing or do not fit each other.
    #[error("{0}")]
    Unfit(&'static str),
}

impl firstbad_verdict::Refusal for Misuse {
    fn is_about_flags(&self) -> bool {
        true
    }
}

//! What each ending means: for a test, and for a loader.

use firstbad_process::{Kind, Status};
use firstbad_verdict::{Code, Verdict};
use rustix::process::Signal;

/// What becomes of a probe that gave no verdict. An abort has the advice that follows its ending.
#[derive(Clone, Copy)]
pub enum Fate {
    Unknown,
    Abort(&'static str),
    /// At an end it is the judge's fault, and no build's. Elsewhere it is unknown.
    AbortAtEnd(&'static str),
}

pub struct Rules {
    /// What a journal calls the caller's scripts.
    pub scripts: &'static str,
    pub kind_of: fn(&Status) -> Kind,
    pub setup_fails: Fate,
    pub setup_cannot_run: Fate,
    pub cannot_run: Fate,
    pub killed: Fate,
    /// How a reason begins.
    pub subject: &'static str,
    /// Under a pattern, the verdict and the end of the reason.
    pub matches: (Verdict, &'static str),
    pub passes_without_match: (Verdict, &'static str),
    pub fails_without_match: (Verdict, &'static str),
}

pub const TEST: Rules = Rules {
    scripts: "the script",
    kind_of: Status::kind,
    setup_fails: Fate::Unknown,
    setup_cannot_run: Fate::AbortAtEnd(
        "\nCheck that all that --setup calls exists and is executable.",
    ),
    cannot_run: Fate::AbortAtEnd(
        "\nCheck that the test and all that it calls exist and are \
         executable, and that a script starts with #!.",
    ),
    killed: Fate::Abort(
        "\nThat is no verdict. If it is the bug, have the test exit 1 \
         for it.",
    ),
    subject: "",
    matches: (Verdict::Bad, ", and a line matches"),
    passes_without_match: (Verdict::Good, ""),
    fails_without_match: (Verdict::Unknown, ", but no line matches"),
};

const RESET_FAILED: Fate = Fate::Abort("; it must pass before each probe");

pub const LOADER: Rules = Rules {
    scripts: "the loader",
    kind_of: kind_for_loader,
    setup_fails: RESET_FAILED,
    setup_cannot_run: RESET_FAILED,
    cannot_run: Fate::Abort("; check that its programs exist and are executable"),
    killed: Fate::Unknown,
    subject: "the loader ",
    matches: (Verdict::Bad, ", with a match"),
    passes_without_match: (Verdict::Good, ", with no match"),
    fails_without_match: (Verdict::Good, ", with no match"),
};

pub const LOADER_SCRIPT: Rules = Rules { kind_of: kind_for_script, ..LOADER };

/// A loader knows nothing of 125, and of a shell's high codes only those of these signals come from
/// outside. The others, such as 255, are failures.
fn kind_for_loader(ending: &Status) -> Kind {
    use Signal as S;
    let killers = [S::HUP, S::INT, S::QUIT, S::KILL, S::TERM, S::XCPU, S::XFSZ];
    let &Status::Exited(code) = ending else { return ending.kind() };
    match Code::of(code) {
        Code::CannotRun => Kind::CannotRun,
        Code::Signal(n) if killers.iter().any(|killer| killer.as_raw() == n) => Kind::Killed,
        _ => kind_for_script(ending),
    }
}

/// With no shell in between, no code means more than failure.
fn kind_for_script(ending: &Status) -> Kind {
    match (ending, ending.kind()) {
        (Status::Exited(_), kind) if kind != Kind::Passed => Kind::Failed,
        (_, kind) => kind,
    }
}

//! The flags that name a history.

use firstbad_cli::{Flag, Group};

pub const GIT: Flag = Flag::path("git", "REPO", "Search the commits of good..bad");
pub const HIST: Flag =
    Flag::path("hist", "DIR", "Search the subdirectories of DIR or, if it has none, its files");
pub const LIST: Flag = Flag::path("list", "FILE", "Search the lines of FILE, in order; - is stdin");
pub const GOOD: Flag = Flag::text(
    "good",
    "NAME",
    "The good end [default: the first build]; for git it is needed, and may be repeated",
);
pub const BAD: Flag = Flag::text("bad", "NAME", "The bad end [default: the last build, or HEAD]");

pub const HISTORY: Group = Group { title: "History", flags: &[GIT, HIST, LIST, GOOD, BAD] };

pub const FIRST_PARENT: Flag = Flag::switch("first-parent", "Search the main line only");
pub const PATH: Flag =
    Flag::path("path", "PATH", "Suspect the commits that touch PATH first; may be repeated");
pub const COPY: Flag =
    Flag::path("copy", "PATH", "Lay this file or folder into every checkout; may be repeated");
pub const INCREMENTAL: Flag =
    Flag::switch("incremental", "Keep untracked build output between probes");
pub const NO_CHECKOUT: Flag =
    Flag::switch("no-checkout", "Check out no files; BISECT_HEAD names the commit");

pub const GIT_ONLY: Group =
    Group { title: "Git", flags: &[FIRST_PARENT, PATH, COPY, INCREMENTAL, NO_CHECKOUT] };

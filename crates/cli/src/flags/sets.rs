//! The flags of a search of hunks, items or pins.

use super::shared::{
    COPY, FROM_SCRATCH, INCREMENTAL, MANY_PROBES, MATCH, NO_PROVE, NUMBERS, ON_TIMEOUT, PROVE,
    TIMEOUT,
};
use crate::{EXIT_ZERO, Flag, Group, OUT};

pub const GIT: Flag = Flag::path("git", "REPO", "The repository of the hunks");
pub const HUNKS: Flag =
    Flag::text("hunks", "REV", "Search the hunks of this commit, or those between A..B");
pub const UNCOMMITTED: Flag =
    Flag::switch("uncommitted", "Search the hunks of the work tree, with the untracked files");
pub const ITEMS: Flag = Flag::path("items", "FILE", "Search the lines of FILE; - is stdin");
pub const LAST: Flag =
    Flag::text("last", "ITEM", "End every probe with this line, and search those before it");
pub const OLD: Flag = Flag::path("old", "FILE", "The pins or settings with which the test passes");
pub const NEW: Flag = Flag::path("new", "FILE", "Those with which it fails");
pub const SETUP: Flag = super::shared::SETUP
    .meaning("Run this shell command before each probe; if it fails, the subset is unknown");
pub const REPRO: Flag =
    Flag::path("repro", "FILE", "Write the culprits here: a patch, a list, or the mixed file");
pub const CONFIRM: Flag = Flag::switch("confirm", "Repeat each run that the answer rests on");
pub const MAX_PROBES: Flag =
    Flag::text("max-probes", "N", "Stop after N probes, and list the suspects");
pub const JUDGE: Group = Group { title: "Judge", flags: &[SETUP, MATCH, TIMEOUT, ON_TIMEOUT] };

pub const CHECKOUTS: Group = Group { title: "Git", flags: &[COPY, FROM_SCRATCH, INCREMENTAL] };

pub const GROUPS: &[Group] = &[
    Group { title: "Items", flags: &[GIT, HUNKS, UNCOMMITTED, ITEMS, LAST, OLD, NEW] },
    JUDGE,
    Group { title: "Search", flags: &[PROVE, NO_PROVE, CONFIRM, MAX_PROBES] },
    Group { title: "Answer", flags: &[REPRO, OUT, EXIT_ZERO] },
    CHECKOUTS,
    NUMBERS,
    MANY_PROBES,
];

//! The flags of a search of upgrades.

use crate::{Flag, Group};

pub const LOCK: Flag = Flag::path("lock", "FILE", "The lock file, where there are several");
pub const SINCE: Flag = Flag::text(
    "since",
    "DATE",
    "Compare with what the registry held then, as 2025-03-01 or '2 weeks ago'",
);
pub const UNTIL: Flag = Flag::text("until", "DATE", "Take what it held then as the new side");
pub const SETUP: Flag = super::shared::SETUP
    .meaning("Run this shell command after each install; if it fails, the probe is unknown");
pub const REPRO: Flag =
    Flag::path("repro", "FILE", "Write a lock here that has every upgrade but the causes");
pub const TRY: Flag = Flag::text(
    "try",
    "NAME=DIR",
    "Run the test once, with the source in DIR in place of that package",
);
pub const PROJECT: Flag = Flag::path("project", "DIR", "Work as if started in DIR");

pub const GROUPS: &[Group] = &[
    Group { title: "Which upgrades", flags: &[LOCK, SINCE, UNTIL] },
    Group { title: "In a package's own repository", flags: &[TRY, PROJECT] },
];

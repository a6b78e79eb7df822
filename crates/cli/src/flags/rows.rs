//! The flags of a search of rows.

use super::shared::{MANY_PROBES, NO_PROVE, ON_TIMEOUT, PROVE, PYTHON, TIMEOUT};
use crate::{EXIT_ZERO, Flag, Group, OUT};

pub const CSV: Flag =
    Flag::path("csv", "FILE", "The file or folder that fails to load; - reads a pipe");
pub const LOADER: Flag =
    Flag::path("loader", "SCRIPT", "Run `python3 SCRIPT FRAGMENT`; any exit but 0 is a failure");
pub const SETUP: Flag =
    Flag::text("setup", "COMMAND", "A shell command that resets the loader before each probe");
pub const MATCH: Flag =
    Flag::text("match", "REGEX", "A fragment fails exactly when the loader's output matches this");
pub const COUNT: Flag = Flag::text(
    "count",
    "REGEX",
    "A fragment also fails unless the last match's first group is the number of its rows",
);
pub const RECORDS: Flag = Flag::choice(
    "records",
    &["csv", "json", "xml", "sql"],
    "The kind of file [default: by its name and first bytes, under --prove]",
);
pub const RECORD: Flag =
    Flag::text("record", "REGEX", "A row has several lines, and the first matches this");
pub const TABLE: Flag =
    Flag::text("table", "NAME", "Search only this array, element, sheet, SQL table or file");
pub const GOOD: Flag = Flag::path(
    "good",
    "FILE",
    "A file that loads; find what differs, if no single row is at fault",
);
pub const DELIMITER: Flag = Flag::text(
    "delimiter",
    "C",
    "The character between cells; \\t is a tab [default: the likeliest of , ; | and tab]",
);
pub const ESCAPE: Flag =
    Flag::text("escape", "C", "The character that makes the next one plain text, such as \\");
pub const LINES: Flag = Flag::switch("lines", "Quotes mean nothing: each line is a row");
pub const HEADER_ROWS: Flag = Flag::text(
    "header-rows",
    "N",
    "The records before row 1, blank lines included; 0 for none [default: any title, and one]",
);
pub const FOOTER_ROWS: Flag =
    Flag::text("footer-rows", "N", "Keep the last N rows at the end of every fragment");
pub const CONFIRM: Flag = Flag::switch("confirm", "Repeat the probes on both sides of the answer");
pub const FRAGMENTS: Flag = Flag::choice(
    "fragments",
    &["prefix", "window"],
    "Feed all rows up to the one in question, or only those in doubt [default: prefix]",
);
pub const FIELD: Flag =
    Flag::switch("field", "Name the cells at fault, by swapping in those of a row that loads");
pub const NO_FIELD: Flag = Flag::switch("no-field", "Stop at the row, and save those runs");
pub const ALL: Flag = Flag::switch("all", "Go on with each culprit left out, until the rest loads");
pub const CLEAN: Flag = Flag::path("clean", "FILE", "Write the other rows here; implies --all");
pub const REJECTS: Flag = Flag::path("rejects", "FILE", "Write the culprits here; implies --all");
pub const MINIMIZE: Flag =
    Flag::switch("minimize", "Find the earlier rows without which the culprit would load");
pub const REPRO: Flag =
    Flag::path("repro", "FILE", "Write the smallest failing file here; implies --minimize");
pub const MAX_BAD: Flag = Flag::text(
    "max-bad",
    "N",
    "Stop --all or --minimize at N rows, 10000 at the most [default: 100]",
);
pub const LOADING: &[Flag] = &[LOADER, PYTHON, SETUP, MATCH, COUNT, TIMEOUT, ON_TIMEOUT];
pub const OVERRIDES: &[Flag] =
    &[RECORDS, RECORD, TABLE, DELIMITER, ESCAPE, LINES, HEADER_ROWS, FOOTER_ROWS];

pub const GROUPS: &[Group] = &[
    Group { title: "The file and the result", flags: &[CSV, GOOD, OUT, EXIT_ZERO] },
    Group { title: "The loader (a COMMAND gets the fragment as {}, or on stdin)", flags: LOADING },
    Group { title: "What a row is", flags: OVERRIDES },
    Group {
        title: "The search",
        flags: &[
            PROVE, NO_PROVE, CONFIRM, FRAGMENTS, FIELD, NO_FIELD, ALL, CLEAN, REJECTS, MINIMIZE,
            REPRO, MAX_BAD,
        ],
    },
    MANY_PROBES,
];

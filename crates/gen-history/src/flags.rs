//! The command line.

use std::collections::BTreeSet;
use std::path::PathBuf;

use firstbad_cli::{Flag, Group, Request, Spec};
use firstbad_verdict::{Exit, Result};

use crate::error::LabError;
use crate::git;
use crate::lab::{Lab, Puzzle, USUAL_BUILDS, USUAL_ROWS};

const MOST_BUILDS: usize = 10_000;
const MOST_ROWS: usize = 10_000_000;

pub const DIR: Flag = Flag::path("dir", "DIR", "Where to write [default: the current directory]");
pub const KIND: Flag = Flag::choice(
    "kind",
    &["hist", "git"],
    "Folders of builds, or a bare repository in a new or empty --dir [default: hist]",
);
pub const FORCE: Flag = Flag::switch(
    "force",
    "Replace hist, ref.csv, rows.csv and loader.py even if they are not an unchanged lab",
);
pub const SEED: Flag = Flag::text("seed", "N", "Move the first bad build and the bad row");
pub const BUILDS: Flag = Flag::text("builds", "N", "How many builds, 2 to 10000 [default: 64]");
pub const ROWS: Flag = Flag::text("rows", "N", "How many rows, 1 to 10000000 [default: 4096]");
pub const FIRST_BAD: Flag = Flag::text(
    "first-bad",
    "N",
    "The number of the first bad build; build 0 is good [default: 41 of 64, 6 for git]",
);
pub const BAD_ROW: Flag = Flag::text("bad-row", "N", "The row that breaks the loader, from 1");
pub const UNKNOWN: Flag =
    Flag::text("unknown", "N,N", "The builds that cannot start, or none [default: a few]");
pub const HEALED: Flag =
    Flag::text("healed", "N,N", "Builds after the first bad one that are good again");

pub const HIST_ONLY: &[Flag] = &[SEED, BUILDS, ROWS, BAD_ROW, UNKNOWN, HEALED];

pub static SPEC: Spec = Spec {
    name: "gen-history",
    about: "write a lab to practise bisection on",
    usage: &["[--dir DIR] [OPTIONS]", "--kind git --dir DIR [--first-bad N]"],
    takes_command: false,
    groups: &[
        Group { title: "Where and what", flags: &[DIR, KIND, FORCE] },
        Group {
            title: "The puzzle",
            flags: &[SEED, BUILDS, ROWS, FIRST_BAD, BAD_ROW, UNKNOWN, HEALED],
        },
    ],
    exits: &[(Exit::Yes, "the lab is written")],
    examples: &[
        ("64 builds and 4096 rows; the right total is printed last", "gen-history --dir lab"),
        ("The same, with answers that you do not know yet", "gen-history --dir lab --seed 7"),
        ("A history that broke, healed and broke again", "gen-history --dir lab --healed 50,51"),
        ("Nine commits for git bisect", "gen-history --kind git --dir lab.git"),
    ],
};

pub(crate) enum Wanted {
    /// The git lab, in which this commit is the first bad one.
    Git(usize),
    /// With `force`, it replaces files that are not an unchanged lab.
    Folders { lab: Lab, force: bool },
}

/// Where to write, and what.
pub(crate) fn options(request: &Request) -> Result<(PathBuf, Wanted)> {
    if request.value(&DIR).is_some_and(|dir| dir.is_empty()) {
        return Err(LabError::EmptyDir.into());
    }
    let wanted = if request.choice(&KIND)? == Some("git") {
        request.forbid(HIST_ONLY, "does not apply to --kind git, which always has nine commits")?;
        request.required(&DIR)?;
        Wanted::Git(request.count(&FIRST_BAD, 1..=git::LAST_STEP)?.unwrap_or(git::FIRST_BAD))
    } else {
        Wanted::Folders { lab: Lab::new(&puzzle(request)?)?, force: request.has(&FORCE) }
    };
    Ok((request.path(&DIR).unwrap_or_else(|| ".".into()), wanted))
}

fn puzzle(request: &Request) -> Result<Puzzle> {
    let seed = request.read(&SEED, "a whole number from 0 up", |text| text.trim().parse().ok())?;
    let builds = request.count(&BUILDS, 2..=MOST_BUILDS)?.unwrap_or(USUAL_BUILDS);
    let rows = request.count(&ROWS, 1..=MOST_ROWS)?.unwrap_or(USUAL_ROWS);
    let healed = build_numbers(request, HEALED, builds - 1)?;
    let first_bad = request.count(&FIRST_BAD, 1..=builds - 1)?;
    let bad_row = request.count(&BAD_ROW, 1..=rows)?;
    let unknown = request.has(&UNKNOWN).then(|| build_numbers(request, UNKNOWN, builds - 1));
    Ok(Puzzle { seed, builds, rows, first_bad, bad_row, unknown: unknown.transpose()?, healed })
}

fn build_numbers(request: &Request, flag: Flag, last: usize) -> Result<BTreeSet<usize>> {
    let numbers = BTreeSet::from_iter(request.numbers(&flag)?);
    match numbers.last() {
        Some(&number) if number > last => Err(LabError::NoSuchBuild { flag, number, last }.into()),
        _ => Ok(numbers),
    }
}

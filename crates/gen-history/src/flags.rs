//! The command line.

use std::collections::BTreeSet;

use firstbad_cli::{Flag, Group, Request, Spec};
use firstbad_verdict::{Error, Exit, Result};

use crate::{Options, Puzzle, git};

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

pub fn options(request: &Request) -> Result<Options> {
    if request.value(&DIR).is_some_and(|dir| dir.is_empty()) {
        return Err(Error::Usage(format!("{DIR} is empty; name a directory")));
    }
    let dir = request.path(&DIR).unwrap_or_else(|| ".".into());
    let mut options = Options { dir, force: request.has(&FORCE), ..Options::default() };
    if request.choice(&KIND)? == Some("git") {
        request.forbid(HIST_ONLY, "does not apply to --kind git, which always has nine commits")?;
        request.required(&DIR)?;
        options.git = request.count(&FIRST_BAD, 1..=git::LAST_STEP)?.or(Some(git::FIRST_BAD));
    } else {
        options.puzzle = puzzle(request)?;
    }
    Ok(options)
}

fn puzzle(request: &Request) -> Result<Puzzle> {
    let sized = Puzzle {
        seed: request.read(&SEED, "a whole number from 0 up", |text| text.trim().parse().ok())?,
        builds: request.count(&BUILDS, 2..=MOST_BUILDS)?,
        rows: request.count(&ROWS, 1..=MOST_ROWS)?,
        ..Puzzle::default()
    };
    let (builds, rows) = sized.size();
    Ok(Puzzle {
        healed: build_numbers(request, &HEALED, builds)?,
        first_bad: request.count(&FIRST_BAD, 1..=builds - 1)?,
        bad_row: request.count(&BAD_ROW, 1..=rows)?,
        unknown: request
            .has(&UNKNOWN)
            .then(|| build_numbers(request, &UNKNOWN, builds))
            .transpose()?,
        ..sized
    })
}

fn build_numbers(request: &Request, flag: &Flag, builds: usize) -> Result<BTreeSet<usize>> {
    let numbers = BTreeSet::from_iter(request.numbers(flag)?);
    match numbers.last().filter(|&&last| last >= builds) {
        Some(last) => Err(Error::Usage(format!(
            "{flag} {last} is no build: they are numbered from 0 to {}; see {BUILDS}",
            builds - 1
        ))),
        None => Ok(numbers),
    }
}

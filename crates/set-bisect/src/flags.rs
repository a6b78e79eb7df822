//! The command line of `set-bisect`.

use firstbad_cli::{Args, EXIT_ZERO, Error, Flag, Group, OUT, Result, Spec};
use firstbad_harness::Test;
use firstbad_harness::flags::{MATCH, NO_PROVE, NUMBERS, PROVE};
use firstbad_history::flags::{COPY, INCREMENTAL};
use firstbad_probe::flags::{MANY_PROBES, ON_TIMEOUT, TIMEOUT};
use firstbad_verdict::Exit;

use crate::options::{Options, Source};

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
pub const SETUP: Flag = Flag {
    help: "Run this shell command before each probe; if it fails, the subset is unknown",
    ..firstbad_harness::flags::SETUP
};
pub const REPRO: Flag =
    Flag::path("repro", "FILE", "Write the culprits here: a patch, a list, or the mixed file");
pub const CONFIRM: Flag = Flag::switch("confirm", "Repeat each run that the answer rests on");
pub const MAX_PROBES: Flag =
    Flag::text("max-probes", "N", "Stop after N probes, with the smallest failing set so far");

pub const JUDGE: Group = Group { title: "Judge", flags: &[SETUP, MATCH, TIMEOUT, ON_TIMEOUT] };
pub const CHECKOUTS: Group = Group { title: "Git", flags: &[COPY, INCREMENTAL] };

pub static SPEC: Spec = Spec {
    name: "set-bisect",
    about: "find the few changes that, together, make a test fail",
    usage: &[
        "--git REPO --hunks REV | --uncommitted [FLAGS] -- COMMAND...",
        "--items FILE [--last ITEM] [FLAGS] -- COMMAND...",
        "--old FILE --new FILE [FLAGS] -- COMMAND...",
    ],
    takes_command: true,
    groups: &[
        Group { title: "Items", flags: &[GIT, HUNKS, UNCOMMITTED, ITEMS, LAST, OLD, NEW] },
        JUDGE,
        Group { title: "Search", flags: &[PROVE, NO_PROVE, CONFIRM, MAX_PROBES] },
        Group { title: "Answer", flags: &[REPRO, OUT, EXIT_ZERO] },
        CHECKOUTS,
        NUMBERS,
        MANY_PROBES,
    ],
    exits: &[
        (Exit::Yes, "the culprits are found"),
        (Exit::No, "no culprit: it fails with no item or passes with all, or verdicts disagree"),
        (Exit::CannotTell, "cannot tell: it gives no verdict with no item, or with all"),
    ],
    examples: &[
        (
            "Which hunks of a commit break the test?",
            "set-bisect --git . --hunks 1a2b3c4 --repro cause.patch -- ./test.sh",
        ),
        (
            "Which upgrade? {} is a mix of the two files, and {tmp} an empty directory",
            "set-bisect --old old.txt --new new.txt --setup 'pip install --target {tmp} -r {}' \
             -- env PYTHONPATH={tmp} python3 app.py",
        ),
        (
            "Which earlier test makes this one fail? {items} is one argument for each",
            "set-bisect --items tests.txt --last tests/test_a.py::test_b -- pytest {items}",
        ),
    ],
};

pub fn options(args: &Args) -> Result<Options> {
    let source = source(args)?;
    if args.command.is_empty() {
        return Err(Error::Usage("name a test after `--`".to_owned()));
    }
    let judge = firstbad_harness::flags::judge(args, Some(Test::Command(args.command.clone())))?;
    judge.require_verdicts()?;
    Ok(Options {
        source,
        judge,
        probes: firstbad_probe::flags::options(args)?,
        max_probes: args.count(&MAX_PROBES, 1..=usize::MAX)?,
        prove: firstbad_harness::flags::prove(args),
        confirm: args.has(&CONFIRM),
        repro: args.path(&REPRO),
        ..Options::default()
    })
}

fn source(args: &Args) -> Result<Option<Source>> {
    args.at_most_one(&[GIT, ITEMS, OLD])?;
    args.at_most_one(&[GIT, ITEMS, NEW])?;
    args.at_most_one(&[HUNKS, UNCOMMITTED])?;
    if !args.has(&ITEMS) {
        args.forbid(&[LAST], "is for a list of items")?;
    }
    if let Some(git) = firstbad_history::flags::git(args)? {
        let missing = || Error::Usage("--git needs --hunks REV, or --uncommitted".to_owned());
        let revision = args.text(&HUNKS)?;
        let is_named = revision.is_some() || args.has(&UNCOMMITTED);
        return is_named.then_some(Some(Source::Hunks { git, revision })).ok_or_else(missing);
    }
    args.forbid(&[HUNKS, UNCOMMITTED], "needs --git")?;
    Ok(match args.path(&ITEMS) {
        Some(file) => Some(Source::Lines { file, last: args.text(&LAST)? }),
        None if args.has(&OLD) || args.has(&NEW) => Some(Source::Pins {
            old: args.required(&OLD)?.into(),
            new: args.required(&NEW)?.into(),
        }),
        None => None,
    })
}

//! The command line of `set-bisect`.

use firstbad_cli::flags::sets::*;
use firstbad_cli::{Misuse, Request, Spec};
use firstbad_engine::Test;
use firstbad_verdict::{Exit, Result};

use crate::options::{Options, Source};

pub static SPEC: Spec = Spec {
    name: "set-bisect",
    about: "find the few changes that, together, make a test fail",
    usage: &[
        "--git REPO --hunks REV | --uncommitted [FLAGS] -- COMMAND...",
        "--items FILE [--last ITEM] [FLAGS] -- COMMAND...",
        "--old FILE --new FILE [FLAGS] -- COMMAND...",
    ],
    takes_command: true,
    groups: GROUPS,
    exits: &[
        (Exit::Yes, "the culprits are found"),
        (Exit::No, "no culprit: it fails with no item or passes with all, or verdicts disagree"),
        (Exit::CannotTell, "cannot tell: an end gives no verdict, or there are only suspects"),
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

pub fn options(request: &Request) -> Result<Options> {
    let source = source(request)?;
    if request.command.is_empty() {
        return Err(Misuse::Unfit("name a test after `--`").into());
    }
    let judge =
        firstbad_engine::flags::judge(request, Some(Test::Command(request.command.clone())))?;
    judge.require_verdicts()?;
    let (probes, repro) = (firstbad_engine::flags::probes(request)?, request.path(&REPRO));
    Ok(Options {
        source,
        judge,
        probes,
        repro,
        confirm: request.has(&CONFIRM),
        repeat_seconds: 0.0,
    })
}

fn source(request: &Request) -> Result<Option<Source>> {
    request.at_most_one(&[GIT, ITEMS, OLD])?;
    request.at_most_one(&[GIT, ITEMS, NEW])?;
    request.at_most_one(&[HUNKS, UNCOMMITTED])?;
    if !request.has(&ITEMS) {
        request.forbid(&[LAST], "is for a list of items")?;
    }
    if let Some(git) = firstbad_engine::flags::git(request)? {
        let missing = || Misuse::Unfit("--git needs --hunks REV, or --uncommitted").into();
        let revision = request.text(&HUNKS)?;
        let is_named = revision.is_some() || request.has(&UNCOMMITTED);
        return is_named.then_some(Some(Source::Hunks { git, revision })).ok_or_else(missing);
    }
    request.forbid(&[HUNKS, UNCOMMITTED], "needs --git")?;
    Ok(match request.path(&ITEMS) {
        Some(file) => Some(Source::Lines { file, last: request.text(&LAST)? }),
        None if request.has(&OLD) || request.has(&NEW) => Some(Source::Pins {
            old: request.required(&OLD)?.into(),
            new: request.required(&NEW)?.into(),
        }),
        None => None,
    })
}

//! The command line of `bisect-run`.

use firstbad_cli::flags::builds::*;
use firstbad_cli::flags::{
    EXPECT, GIT, INPUT, JOBS, LAUNCHER, LIST, MATCH, NUMBERS, ON_TIMEOUT, PROVE,
};
use firstbad_cli::{Misuse, Request, Spec};
use firstbad_search::bisect::Detour;
use firstbad_verdict::{Direction, Exit, Result};

use crate::Options;

pub static SPEC: Spec = Spec {
    name: "bisect-run",
    about: "find the first bad build, in as few probes as can be",
    usage: &[
        "--git REPO [--good REV] [--bad REV] [FLAGS] -- COMMAND...",
        "--hist DIR | --list FILE [FLAGS] -- COMMAND...",
        "--hist DIR --input CSV --expect INTEGER [FLAGS]",
    ],
    takes_command: true,
    groups: GROUPS,
    exits: &[
        (Exit::Yes, "one culprit found"),
        (Exit::No, "no culprit: an end is not what it was taken for, or verdicts disagree"),
        (Exit::CannotTell, "cannot tell: a range, or nothing judged"),
    ],
    examples: &[
        (
            "Find the commit that broke a test: exit 0 is good, 125 unknown, other failures bad",
            "bisect-run --git . --good v1.2 --setup 'cargo build' -- ./test.sh",
        ),
        (
            "Find the release; {} is the build, {name} its name, {tmp} an empty directory",
            "bisect-run --list versions.txt --setup 'pip install --target {tmp} pkg=={}' \
             -- env PYTHONPATH={tmp} python3 check.py",
        ),
        ("Find what made a test flaky", "bisect-run --git . --good v1.2 --flaky -- ./test.sh"),
        ("Find a slowdown", "bisect-run --git . --good v1.2 --setup make --wall-time -- ./bench"),
    ],
};

pub fn options(request: &Request) -> Result<Options> {
    let direction = if request.has(&FIND_FIX) { Direction::Fix } else { Direction::Break };
    let testbed = firstbad_engine::flags::testbed(request, direction)?;
    let mut options = Options { testbed, repro: request.path(&REPRO), ..Options::default() };
    if options.testbed.judge.only_measures() {
        let why = "needs --bad-above or --bad-below to go with a number";
        request.forbid(&[FLAKY, RATES], why)?;
        if options.testbed.probes.timeout_is_bad {
            request.forbid(&[ON_TIMEOUT], &format!("bad {why}"))?;
        }
    }
    (options.flaky, options.confirm) = (request.has(&FLAKY), request.has(&CONFIRM));
    options.rates = request.has(&RATES).then(|| rates(request)).transpose()?;
    if options.noise().is_some() {
        request.forbid(&[CONFIRM], "is for plain searches; under noise, raise --confidence")?;
    } else {
        request
            .forbid(&[CONFIDENCE], "needs --flaky, or --metric or --wall-time with no threshold")?;
    }
    let wanted = "a probability from 0.5 to below 1, such as 0.99";
    options.confidence = request.read(&CONFIDENCE, wanted, |text| {
        text.trim().parse().ok().filter(|probability| (0.5..1.0).contains(probability))
    })?;

    if request.choice(&DETOUR)?.is_some_and(|detour| detour != "adaptive") {
        options.detour = Detour::Neighbours;
    }

    options.lazy_ends = request.choice(&ENDS)? == Some("lazy");
    options.ends_first = request.choice(&ENDS)? == Some("first");
    options.no_prior = request.choice(&PRIOR)? == Some("none");

    let history = &mut options.testbed.history;
    options.since = request.date(&SINCE)?.map(|it| it.as_second());
    if !request.has(&GIT) {
        request.forbid(&[SINCE, SUBMODULE], "is for commits")?;
    } else if !history.older.is_empty() || request.has(&LOOK_BACK) {
        request.forbid(&[SINCE], "names a second older end")?;
    }
    request.at_most_one(&[SINCE, SUBMODULE])?;
    request.at_most_one(&[SUBMODULE, REPRO])?;
    let has_no_end = request.has(&GIT) && history.older.is_empty() && options.since.is_none();
    history.looks_back = request.has(&LOOK_BACK) || has_no_end;
    if request.has(&ASK) {
        refuse_beside_a_person(request)?;
        (options.testbed.judge.by_hand, options.testbed.probes.by_hand) = (true, true);
        options.lazy_ends = request.choice(&ENDS)? != Some("first");
    }
    Ok(options)
}

fn refuse_beside_a_person(request: &Request) -> Result<()> {
    request
        .forbid(&[JOBS, LAUNCHER], "cannot go with --ask, which shows one build at a time, here")?;
    let judging = [&[FLAKY, RATES, MATCH, ON_TIMEOUT, INPUT, EXPECT, PROVE], NUMBERS.flags];
    request.forbid(&judging.concat(), "cannot go with --ask, where you are the judge")?;
    let why = "--ask reads your answers from stdin, so name a file as the list";
    if request.value(&LIST).is_some_and(|it| it == "-") {
        Err(Misuse::Unfit(why).into())
    } else {
        Ok(())
    }
}

fn rates(request: &Request) -> Result<[f64; 2]> {
    let why = "--rates takes two failure rates from 0 to 1, the lower first, such as 0,0.3";
    match request.numbers(&RATES)?[..] {
        [good, bad] if 0.0 <= good && good < bad && bad <= 1.0 => Ok([good, bad]),
        _ => Err(Misuse::Unfit(why).into()),
    }
}

//! The command line of `bisect-run`.

use firstbad_cli::{Args, EXIT_ZERO, Error, Flag, Group, OUT, Result, Spec};
use firstbad_harness::flags::{EXPECT, INPUT, JUDGE, MATCH, NO_PROVE, NUMBERS, PROVE};
use firstbad_history::flags::{GIT, GIT_ONLY, HISTORY, LIST};
use firstbad_probe::flags::{JOBS, LAUNCHER, MANY_PROBES, ON_TIMEOUT};
use firstbad_search::bisect::Detour;
use firstbad_verdict::{Direction, Exit};

use crate::Options;

pub const FIND_FIX: Flag =
    Flag::switch("find-fix", "Find the first good build; --bad is then the older end");
pub const LOOK_BACK: Flag = Flag::switch(
    "look-back",
    "Step back from the bad end until a build is good [default in git with no good end]",
);
pub const ASK: Flag = Flag::switch("ask", "Show each build, and ask you whether it is good or bad");
pub const CONFIRM: Flag = Flag::switch("confirm", "Ask again at the culprit and at its parents");
pub const ENDS: Flag = Flag::choice(
    "ends",
    &["first", "lazy"],
    "Check the ends first, or only if the answer rests on them [default: first]",
);
pub const DETOUR: Flag = Flag::choice(
    "detour",
    &["adaptive", "neighbours", "neighbors"],
    "Where to ask after an unknown build [default: adaptive]",
);
pub const PRIOR: Flag = Flag::choice(
    "prior",
    &["auto", "none"],
    "In git, ask the commits first that fit the test's files and words [default: auto]",
);
pub const MAX_PROBES: Flag = Flag::text(
    "max-probes",
    "N",
    "Stop after N probes, with the range so far [default: none; 1000 under noise]",
);
pub const FLAKY: Flag =
    Flag::switch("flaky", "The test fails by chance, and more often from the culprit on");
pub const RATES: Flag = Flag::text(
    "rates",
    "GOOD,BAD",
    "The failure rates of a flaky test on the two sides, if known, such as 0,0.3",
);
pub const CONFIDENCE: Flag =
    Flag::text("confidence", "P", "How sure a noisy search must be [default: 0.95]");

pub static SPEC: Spec = Spec {
    name: "bisect-run",
    about: "find the first bad build, in as few probes as can be",
    usage: &[
        "--git REPO [--good REV] [--bad REV] [FLAGS] -- COMMAND...",
        "--hist DIR | --list FILE [FLAGS] -- COMMAND...",
        "--hist DIR --input CSV --expect INTEGER [FLAGS]",
    ],
    takes_command: true,
    groups: &[
        HISTORY,
        JUDGE,
        Group {
            title: "Search",
            flags: &[
                LOOK_BACK, ASK, FIND_FIX, PROVE, NO_PROVE, CONFIRM, ENDS, PRIOR, DETOUR, MAX_PROBES,
            ],
        },
        Group { title: "Answer", flags: &[OUT, EXIT_ZERO] },
        GIT_ONLY,
        Group { title: "Noise", flags: &[FLAKY, RATES, CONFIDENCE] },
        NUMBERS,
        MANY_PROBES,
    ],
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

pub fn options(args: &Args) -> Result<Options> {
    let direction = if args.has(&FIND_FIX) { Direction::Fix } else { Direction::Break };
    let testbed = firstbad_harness::flags::options(args, direction)?;
    let mut options = Options { testbed, ..Options::default() };
    if options.testbed.judge.only_measures() {
        let why = "needs --bad-above or --bad-below to go with a number";
        args.forbid(&[FLAKY, RATES], why)?;
        if options.testbed.probes.timeout_is_bad {
            return Err(Error::Usage(format!("--on-timeout bad {why}")));
        }
    }
    (options.flaky, options.confirm) = (args.has(&FLAKY), args.has(&CONFIRM));
    options.rates = args.has(&RATES).then(|| rates(args)).transpose()?;
    if options.noise().is_some() {
        args.forbid(&[CONFIRM], "is for plain searches; under noise, raise --confidence")?;
    } else {
        args.forbid(&[CONFIDENCE], "needs --flaky, or --metric or --wall-time with no threshold")?;
    }
    let wanted = "a probability from 0.5 to below 1, such as 0.99";
    options.confidence = args.read(&CONFIDENCE, wanted, |text| {
        text.trim().parse().ok().filter(|probability| (0.5..1.0).contains(probability))
    })?;

    if args.choice(&DETOUR)?.is_some_and(|detour| detour != "adaptive") {
        options.detour = Detour::Neighbours;
    }
    options.prove = firstbad_harness::flags::prove(args);
    options.lazy_ends = args.choice(&ENDS)? == Some("lazy");
    options.no_prior = args.choice(&PRIOR)? == Some("none");
    options.max_probes = args.count(&MAX_PROBES, 1..=usize::MAX)?;
    let history = &mut options.testbed.history;
    history.looks_back = args.has(&LOOK_BACK) || args.has(&GIT) && history.older.is_empty();
    if args.has(&ASK) {
        refuse_beside_a_person(args)?;
        (options.testbed.judge.by_hand, options.testbed.probes.by_hand) = (true, true);
        options.lazy_ends = args.choice(&ENDS)? != Some("first");
    }
    Ok(options)
}

fn refuse_beside_a_person(args: &Args) -> Result<()> {
    args.forbid(&[JOBS, LAUNCHER], "cannot go with --ask, which shows one build at a time, here")?;
    let judging = [&[FLAKY, RATES, MATCH, ON_TIMEOUT, INPUT, EXPECT, PROVE], NUMBERS.flags];
    args.forbid(&judging.concat(), "cannot go with --ask, where you are the judge")?;
    match args.value(&LIST).is_some_and(|list| list == "-") {
        true => Err(Error::Usage(
            "--ask reads your answers from stdin, so name a file as the list".into(),
        )),
        false => Ok(()),
    }
}

fn rates(args: &Args) -> Result<[f64; 2]> {
    match args.numbers(&RATES)?[..] {
        [good, bad] if 0.0 <= good && good < bad && bad <= 1.0 => Ok([good, bad]),
        _ => Err(Error::Usage(format!(
            "{RATES} takes two failure rates from 0 to 1, the lower first, such as 0,0.3"
        ))),
    }
}

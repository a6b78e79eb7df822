//! The help of each subcommand. It also takes every flag of the tool behind it, listed or not.

use firstbad_bisect_run::flags as search;
use firstbad_cli::flags::builds::*;
use firstbad_cli::flags::rows::{ALL, CLEAN, COUNT, MAX_BAD, MINIMIZE, NO_FIELD, REJECTS, REPRO};
use firstbad_cli::flags::*;
use firstbad_cli::{EXIT_ZERO, Flag, Group, Spec, Subcommand, Takes};
use firstbad_set_bisect::flags::SPEC as SETS;
use firstbad_verdict::Exit;

pub const HTML: Flag =
    Flag::path("html", "FILE", "Write a page here, and no Markdown; - is stdout");
const OUT: Flag = firstbad_cli::OUT.meaning("Write the JSON result here; - is stdout");
const RESULT: Group = Group { title: "Result", flags: &[OUT, EXIT_ZERO] };
const MOST_USED: &str = "Most used";
const LONG_SEARCHES: Group =
    Group { title: "Long searches", flags: &[JOURNAL, RETRY_UNKNOWN, LOGS, LAUNCHER, WORK_DIR] };
const NOISE: Group =
    Group { title: "Noise and numbers", flags: &[RATES, CONFIDENCE, METRIC, BAD_ABOVE, BAD_BELOW] };

pub static FIRSTBAD: Spec = Spec {
    name: "firstbad",
    about: "find the commit, the hunk, the upgrade, the build or the row that broke it",
    usage: &["COMMAND [FLAGS]", "COMMAND --help"],
    takes_command: false,
    groups: &[],
    exits: &[
        (Exit::Yes, "it is found"),
        (Exit::No, "nothing is to blame"),
        (Exit::CannotTell, "cannot tell, or only a range"),
    ],
    examples: &[
        ("Which commit broke this test?", "firstbad commit -- pytest -q tests/test_cli.py"),
        ("Which hunks of that commit?", "firstbad hunk"),
        ("Which upgrade, and which release?", "firstbad deps origin/main -- npm test"),
        ("Which row breaks this loader?", "firstbad row orders.csv -- python3 load.py {}"),
        ("Report it", "firstbad report | gh issue create --title Regression --body-file -"),
    ],
};

const ABOUT_COMMITS: Spec = Spec {
    name: "firstbad commit",
    about: "find the commit that broke a test",
    usage: &["[GOOD[..BAD]] [FLAGS] -- COMMAND...", "[GOOD[..BAD]] --ask [FLAGS] [-- COMMAND...]"],
    takes_command: true,
    groups: &[
        Group {
            title: MOST_USED,
            flags: &[SETUP, FROM_SCRATCH, COPY, MATCH, TIMEOUT, ASK, FLAKY, WALL_TIME],
        },
        Group {
            title: "Which commits",
            flags: &[
                GOOD.meaning("One more good commit; may be repeated"),
                BAD.meaning("The bad commit [default: HEAD]"),
                FIND_FIX.meaning("Find the commit that fixed it; the range is then BAD..GOOD"),
                SINCE,
                FIRST_PARENT,
                PATH,
                SUBMODULE,
            ],
        },
        Group {
            title: "Search",
            flags: &[
                JOBS,
                FRESH,
                MAX_PROBES,
                ON_TIMEOUT,
                NO_CHECKOUT,
                NO_PROVE,
                CONFIRM,
                ENDS,
                PRIOR,
                DETOUR,
            ],
        },
        NOISE,
        LONG_SEARCHES,
        RESULT,
    ],
    exits: search::SPEC.exits,
    examples: &[
        (
            "Look back from HEAD. Exit 0 is good, 125 is cannot tell, and a failure is bad",
            "firstbad commit -- pytest -q tests/test_cli.py",
        ),
        ("It worked in v1.2; build first", "firstbad commit v1.2 --setup make -- ./test.sh"),
        ("Try each commit yourself", "firstbad commit v1.2 --ask -- ./app"),
    ],
};
static FOR_FIRSTBAD: Spec = ABOUT_COMMITS;
static FOR_GIT: Spec = Spec {
    name: "git firstbad",
    examples: &[
        (ABOUT_COMMITS.examples[0].0, "git firstbad -- pytest -q tests/test_cli.py"),
        (ABOUT_COMMITS.examples[1].0, "git firstbad v1.2 --setup make -- ./test.sh"),
        (ABOUT_COMMITS.examples[2].0, "git firstbad v1.2 --ask -- ./app"),
    ],
    ..ABOUT_COMMITS
};
const RANGE: Takes = Takes::Text("GOOD..BAD");
pub const COMMIT: Subcommand = Subcommand::new(&FOR_FIRSTBAD, &search::SPEC, RANGE);
pub const GIT_FIRSTBAD: Subcommand = Subcommand::new(&FOR_GIT, &search::SPEC, RANGE);

static ABOUT_BUILDS: Spec = Spec {
    name: "firstbad build",
    about: "find the first bad build of a folder or a list",
    usage: &["DIR|LIST [FLAGS] -- COMMAND...", "DIR|LIST --ask [FLAGS] [-- COMMAND...]"],
    takes_command: true,
    groups: &[
        Group {
            title: MOST_USED,
            flags: &[
                SETUP,
                GOOD.meaning("The good end [default: the first build, if it is good]"),
                BAD.meaning("The bad end [default: the last build]"),
                MATCH,
                TIMEOUT,
                ASK,
                FLAKY,
                WALL_TIME,
            ],
        },
        Group {
            title: "Search",
            flags: &[
                JOBS,
                FRESH,
                FIND_FIX,
                LOOK_BACK.meaning("Step back from the bad end, without trying the first build"),
                MAX_PROBES,
                ON_TIMEOUT,
                NO_PROVE,
                CONFIRM,
                ENDS,
                DETOUR,
            ],
        },
        NOISE,
        LONG_SEARCHES,
        RESULT,
    ],
    exits: search::SPEC.exits,
    examples: &[
        (
            "Each entry of a folder is a build, and {} is its path",
            "firstbad build nightlies -- {}/app --self-test",
        ),
        (
            "Each line of a list is one, oldest first, and {tmp} is an empty folder",
            "firstbad build versions.txt --setup 'pip install --target {tmp} pkg=={}' \
             -- env PYTHONPATH={tmp} python3 check.py",
        ),
        ("Try each build yourself", "firstbad build nightlies --ask -- {}/app"),
    ],
};
pub const BUILD: Subcommand = Subcommand::new(&ABOUT_BUILDS, &search::SPEC, Takes::Path("PATH"));

const WINDOWS: Flag = rows::FRAGMENTS.meaning(
    "Feed all rows up to the one in question, or only those in doubt [default: window above 64 MiB]",
);
static ABOUT_ROWS: Spec = Spec {
    name: "firstbad row",
    about: "find the row of a file that breaks a loader",
    usage: &["FILE [FLAGS] -- LOADER..."],
    takes_command: true,
    groups: &[
        Group {
            title: MOST_USED,
            flags: &[
                rows::GOOD,
                rows::SETUP,
                rows::MATCH,
                COUNT,
                TIMEOUT,
                ALL,
                CLEAN,
                REJECTS,
                MINIMIZE,
                REPRO,
            ],
        },
        Group { title: "What a row is", flags: rows::OVERRIDES },
        Group {
            title: "Search",
            flags: &[JOBS, WINDOWS, NO_FIELD, MAX_BAD, ON_TIMEOUT, NO_PROVE, rows::CONFIRM],
        },
        LONG_SEARCHES,
        RESULT,
    ],
    exits: firstbad_row_bisect::flags::SPEC.exits,
    examples: &[
        (
            "The loader gets a part of the file as {}, or else on stdin",
            "firstbad row orders.csv -- python3 load.py {}",
        ),
        (
            "Reset a database before each try",
            "firstbad row orders.csv --setup 'cp empty.db try.db' -- ./import try.db {}",
        ),
        (
            "What differs from a file that loads",
            "firstbad row today.csv --good yesterday.csv -- python3 load.py {}",
        ),
        (
            "Split off every bad row",
            "firstbad row orders.csv --clean ok.csv --rejects bad.csv -- python3 load.py {}",
        ),
    ],
};
pub const ROW: Subcommand =
    Subcommand::new(&ABOUT_ROWS, &firstbad_row_bisect::flags::SPEC, Takes::Path("FILE"));

const SET_SEARCH: Group = Group {
    title: "Search",
    flags: &[JOBS, FRESH, sets::MAX_PROBES, ON_TIMEOUT, NO_PROVE, sets::CONFIRM],
};

const PATCH: Flag = sets::REPRO.meaning("Write those hunks here, as a patch");
const LINES: Flag = sets::REPRO.meaning("Write those lines here");
const MIXED: Flag = sets::REPRO.meaning("Write the old file here, with the new lines of those");
const WORK_TREE: Flag =
    sets::UNCOMMITTED.meaning("Search the work tree [default with a test, and no REV]");

static ABOUT_HUNKS: Spec = Spec {
    name: "firstbad hunk",
    about: "find the hunks of a commit, or of your changes, that break a test",
    usage: &["[REV | A..B] [FLAGS] -- COMMAND...", "[REV | A..B] [FLAGS]"],
    takes_command: true,
    groups: &[
        Group {
            title: MOST_USED,
            flags: &[sets::SETUP, FROM_SCRATCH, COPY, MATCH, TIMEOUT, PATCH, WORK_TREE],
        },
        SET_SEARCH,
        NUMBERS,
        LONG_SEARCHES,
        RESULT,
    ],
    exits: SETS.exits,
    examples: &[
        ("The commit that the last search here found, with its test", "firstbad hunk"),
        ("Your uncommitted changes", "firstbad hunk -- pytest -q tests/test_cli.py"),
        ("Any commit; keep the patch", "firstbad hunk 1a2b3c4 --repro cause.patch -- ./test.sh"),
    ],
};
pub const HUNK: Subcommand = Subcommand::new(&ABOUT_HUNKS, &SETS, Takes::Text("REV"));

static ABOUT_ITEMS: Spec = Spec {
    name: "firstbad item",
    about: "find the tests, flags or files of a list that make a test fail",
    usage: &["FILE [--last ITEM] [FLAGS] -- COMMAND..."],
    groups: &[
        Group { title: MOST_USED, flags: &[sets::LAST, sets::SETUP, MATCH, TIMEOUT, LINES] },
        SET_SEARCH,
        NUMBERS,
        LONG_SEARCHES,
        RESULT,
    ],
    examples: &[
        (
            "Which earlier test makes this one fail? {items} is one argument for each",
            "firstbad item tests.txt --last tests/test_a.py::test_b -- pytest {items}",
        ),
        (
            "Which flags? {} is a file of them",
            "firstbad item flags.txt -- 'cc @{} app.c -o {tmp}/app && {tmp}/app'",
        ),
    ],
    ..ABOUT_HUNKS
};
pub const ITEM: Subcommand = Subcommand::new(&ABOUT_ITEMS, &SETS, Takes::Path("FILE"));

static ABOUT_PINS: Spec = Spec {
    name: "firstbad pin",
    about: "find the upgrades or settings that make a test fail",
    usage: &["OLD NEW [FLAGS] -- COMMAND..."],
    groups: &[
        Group { title: MOST_USED, flags: &[sets::SETUP, MATCH, TIMEOUT, MIXED] },
        SET_SEARCH,
        NUMBERS,
        LONG_SEARCHES,
        RESULT,
    ],
    examples: &[
        (
            "Two files of `pip freeze`; {} is a mix of them, and {tmp} an empty folder",
            "firstbad pin old.txt new.txt --setup 'pip install --target {tmp} -r {}' \
             -- env PYTHONPATH={tmp} python3 app.py",
        ),
        ("Two files of NAME=value", "firstbad pin good.env bad.env -- 'set -a; . {}; ./app'"),
    ],
    ..ABOUT_HUNKS
};
pub const PIN: Subcommand = Subcommand::new(&ABOUT_PINS, &SETS, Takes::Path("FILE"));

static ABOUT_UPGRADES: Spec = Spec {
    name: "firstbad deps",
    about: "find the upgrade, and the release, that broke a test",
    usage: &["[OLD[..NEW]] [FLAGS] -- COMMAND...", "--since DATE [FLAGS] -- COMMAND...", "[FLAGS]"],
    groups: &[
        Group {
            title: MOST_USED,
            flags: &[upgrades::SETUP, COPY, FROM_SCRATCH, MATCH, TIMEOUT, upgrades::REPRO],
        },
        upgrades::GROUPS[0],
        SET_SEARCH,
        upgrades::GROUPS[1],
        NUMBERS,
        LONG_SEARCHES,
        RESULT,
    ],
    exits: &[
        (Exit::Yes, "each cause and its first bad release are found"),
        (
            Exit::No,
            "no culprit: it fails with the old lock or passes with the new, or verdicts disagree",
        ),
        (
            Exit::CannotTell,
            "cannot tell: a lock gives no verdict, or there is only a range of releases",
        ),
    ],
    examples: &[
        ("The last change of the lock file", "firstbad deps -- npm test"),
        ("It passes with the lock file of this branch", "firstbad deps origin/main -- cargo test"),
        (
            "Nothing is locked, and it worked before",
            "firstbad deps --since '2 weeks ago' -- pytest",
        ),
    ],
    ..ABOUT_HUNKS
};
pub const DEPS: Subcommand =
    Subcommand::new(&ABOUT_UPGRADES, &ABOUT_UPGRADES, Takes::Text("OLD..NEW"));

static ABOUT_REPORTS: Spec = Spec {
    name: "firstbad report",
    about: "write up the last search here, for an issue",
    usage: &["[RESULT...] [--html FILE]"],
    takes_command: false,
    groups: &[Group { title: "The report", flags: &[HTML] }],
    exits: &[(Exit::Yes, "the report is written")],
    examples: &[
        ("File an issue", "firstbad report | gh issue create --title Regression --body-file -"),
        ("A page to attach", "firstbad report --html report.html"),
        ("From a result that --out wrote", "firstbad report found.json"),
    ],
};
pub const REPORT: Subcommand =
    Subcommand::new(&ABOUT_REPORTS, &firstbad_report::flags::SPEC, Takes::Path("RESULT"));

static ABOUT_CHECKS: Spec = Spec {
    name: "firstbad verify",
    usage: &["GOOD[..BAD] [FLAGS] -- COMMAND...", "--hist DIR | --list FILE [FLAGS] -- COMMAND..."],
    groups: &[
        Group { title: "What to check", flags: &[BOUNDARY, HIST, LIST, GOOD, BAD] },
        Group { title: "Judge", flags: &[SETUP, MATCH, TIMEOUT, ON_TIMEOUT] },
        GIT_ONLY,
        NUMBERS,
        MANY_PROBES,
        RESULT,
    ],
    examples: &[
        ("Is there one boundary since v1.2?", "firstbad verify v1.2 -j 4 -- ./test.sh"),
        ("Is it this build?", "firstbad verify --hist nightlies --boundary r41 -- {}/app"),
    ],
    ..firstbad_verify::flags::SPEC
};
pub const VERIFY: Subcommand = Subcommand::new(&ABOUT_CHECKS, &firstbad_verify::flags::SPEC, RANGE);

static ABOUT_JUDGES: Spec = Spec {
    name: "firstbad judge",
    usage: &["[FLAGS] -- COMMAND..."],
    groups: &[Group { title: "Judge", flags: &[SETUP, MATCH, TIMEOUT, ON_TIMEOUT] }, NUMBERS],
    examples: &[
        ("See what a search would make of this test", "firstbad judge --setup make -- ./test.sh"),
        ("Make git's own bisect safe", "git bisect run firstbad judge --timeout 5m -- ./test.sh"),
    ],
    ..firstbad_judge::flags::SPEC
};
pub const JUDGE: Subcommand =
    Subcommand::new(&ABOUT_JUDGES, &firstbad_judge::flags::SPEC, Takes::Nothing);

static ABOUT_LABS: Spec = Spec {
    name: "firstbad lab",
    examples: &[
        ("64 builds and 4096 rows, with the commands that search them", "firstbad lab --dir lab"),
        ("The same, with answers that you do not know yet", "firstbad lab --dir lab --seed 7"),
    ],
    ..firstbad_gen_history::flags::SPEC
};
pub const LAB: Subcommand =
    Subcommand::new(&ABOUT_LABS, &firstbad_gen_history::flags::SPEC, Takes::Nothing);

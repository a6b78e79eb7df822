//! The command line.

use firstbad_cli::{Args, EXIT_ZERO, Error, Flag, Group, OUT, Result, Spec};
use firstbad_harness::Test;
use firstbad_harness::flags::{NO_PROVE, PROVE};
use firstbad_probe::flags::{MANY_PROBES, ON_TIMEOUT, PYTHON, TIMEOUT};
use firstbad_table::{Kind, Overrides, Reading};
use firstbad_verdict::Exit;

use crate::Options;

const HIGHEST_MAX_BAD: usize = 10_000;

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
pub const TABLE: Flag =
    Flag::text("table", "NAME", "The JSON array, XML element, sheet or SQL table to search");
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
    &[RECORDS, TABLE, DELIMITER, ESCAPE, LINES, HEADER_ROWS, FOOTER_ROWS];

pub static SPEC: Spec = Spec {
    name: "row-bisect",
    about: "find the row of a file that breaks a loader",
    usage: &["--csv FILE --loader SCRIPT [OPTIONS]", "--csv FILE [OPTIONS] -- COMMAND..."],
    takes_command: true,
    groups: &[
        Group { title: "The file and the result", flags: &[CSV, OUT, EXIT_ZERO] },
        Group {
            title: "The loader (a COMMAND gets the fragment as {}, or on stdin)",
            flags: LOADING,
        },
        Group { title: "What a row is", flags: OVERRIDES },
        Group {
            title: "The search",
            flags: &[
                PROVE, NO_PROVE, CONFIRM, FRAGMENTS, FIELD, NO_FIELD, ALL, CLEAN, REJECTS,
                MINIMIZE, REPRO, MAX_BAD,
            ],
        },
        MANY_PROBES,
    ],
    exits: &[
        (Exit::Yes, "a row is found"),
        (Exit::No, "no row is to blame: the file loads, no row loads, or the loader is unstable"),
        (Exit::CannotTell, "the loader timed out or was killed"),
    ],
    examples: &[
        ("The first row that breaks a script", "row-bisect --csv rows.csv --loader loader.py"),
        (
            "Any command, with a scratch database that is reset for each probe",
            "row-bisect --csv rows.csv --setup 'cp empty.db try.db' -- ./import try.db {}",
        ),
        (
            "Split off every bad row",
            "row-bisect --csv rows.csv --loader loader.py --all --clean ok.csv --rejects bad.csv",
        ),
        (
            "The cell at fault in a JSON array",
            "row-bisect --csv orders.json --field -- python3 load.py {}",
        ),
        (
            "The two rows that share a key",
            "row-bisect --csv rows.csv --loader loader.py --minimize --repro pair.csv",
        ),
    ],
};

pub fn options(args: &Args) -> Result<Options> {
    let file = args.required(&CSV)?.into();
    let loader = match (args.path(&LOADER), &args.command[..]) {
        (Some(script), []) => Test::LoaderScript(script),
        (None, [_, ..]) => {
            args.forbid(&[PYTHON], "needs --loader")?;
            Test::Loader(args.command.clone())
        }
        _ => {
            let choice = "name one loader: either --loader SCRIPT, or a command after `--`";
            return Err(Error::Usage(choice.to_owned()));
        }
    };
    let mut loader = firstbad_harness::flags::judge(args, Some(loader))?;
    loader.count = firstbad_harness::flags::number_pattern(args, &COUNT, r"'loaded (\d+)'")?;
    let mut options = Options { file, loader, ..Options::default() };
    (options.reading, options.says_footer) = (reading(args)?, args.has(&FOOTER_ROWS));
    options.probes = firstbad_probe::flags::options(args)?;
    [options.clean, options.rejects, options.repro] =
        [CLEAN, REJECTS, REPRO].map(|f| args.path(&f));
    options.prove = firstbad_harness::flags::prove(args);
    let search = &mut options.search;
    [search.confirm, search.all, search.minimize] = [CONFIRM, ALL, MINIMIZE].map(|f| args.has(&f));
    search.fields = args.last_of(&[FIELD, NO_FIELD]) == Some(&FIELD);
    search.windows = args.choice(&FRAGMENTS)? == Some("window");
    search.max_bad = args.count(&MAX_BAD, 1..=HIGHEST_MAX_BAD)?.unwrap_or(search.max_bad);
    if !options.implied_search().all && !options.implied_search().minimize {
        args.forbid(&[MAX_BAD], "needs --all or --minimize")?;
    }
    Ok(options)
}

fn reading(args: &Args) -> Result<Reading> {
    let (mut reading, word) = (Reading::default(), args.choice(&RECORDS)?);
    let kinds = [Kind::Csv, Kind::Json, Kind::Xml, Kind::Sql];
    reading.kind = kinds.into_iter().find(|kind| Some(kind.word()) == word);
    if let Some(kind) = reading.kind.filter(|kind| *kind != Kind::Csv) {
        let why = format!("is for lines, and cannot go with {RECORDS} {}", kind.word());
        args.forbid(&[DELIMITER, ESCAPE, LINES], &why)?;
    }
    (reading.table, reading.overrides) = (args.text(&TABLE)?, overrides(args)?);
    Ok(reading)
}

fn overrides(args: &Args) -> Result<Overrides> {
    let delimiter = character(args, &DELIMITER)?;
    let escape = character(args, &ESCAPE)?;
    if delimiter.is_some_and(|delimiter| delimiter == b'"' || Some(delimiter) == escape) {
        return Err(Error::Usage(format!("{DELIMITER} cannot be the quote, or that of {ESCAPE}")));
    }
    Ok(Overrides {
        delimiter,
        // A quote escapes a quote anyway.
        escape: escape.filter(|escape| *escape != b'"'),
        lines: args.has(&LINES),
        header_rows: args.count(&HEADER_ROWS, 0..=usize::MAX)?,
        footer_rows: args.count(&FOOTER_ROWS, 0..=usize::MAX)?.unwrap_or(0),
    })
}

fn character(args: &Args, flag: &Flag) -> Result<Option<u8>> {
    args.read(flag, "one ASCII character other than a line end, \\t or \\xNN", |text| {
        let byte = match (text.to_lowercase().as_str(), text.as_bytes()) {
            (_, &[byte]) => byte,
            ("\\t" | "tab", _) => b'\t',
            ("\\\\", _) => b'\\',
            (text, _) => u8::from_str_radix(text.strip_prefix("\\x")?, 16).ok()?,
        };
        (byte.is_ascii() && !b"\0\r\n".contains(&byte)).then_some(byte)
    })
}

//! The command line.

use firstbad_cli::flags::PYTHON;
use firstbad_cli::flags::rows::*;
use firstbad_cli::{Flag, Misuse, Request, Spec};
use firstbad_engine::Test;
use firstbad_table::{Kind, Overrides, Reading};
use firstbad_verdict::{Exit, Result};
use regex::bytes::Regex;

use crate::Options;

pub(crate) const HIGHEST_MAX_BAD: usize = 10_000;

pub static SPEC: Spec = Spec {
    name: "row-bisect",
    about: "find the row of a file that breaks a loader",
    usage: &["--csv FILE --loader SCRIPT [OPTIONS]", "--csv FILE [OPTIONS] -- COMMAND..."],
    takes_command: true,
    groups: GROUPS,
    exits: &[
        (Exit::Yes, "a row is found, or a difference from --good"),
        (Exit::No, "no row is to blame, or the loader is unstable"),
        (Exit::CannotTell, "no experiment convicts, or --clean lacks rows"),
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

pub fn options(request: &Request) -> Result<Options> {
    let file = request.required(&CSV)?.into();
    let loader = match (request.path(&LOADER), &request.command[..]) {
        (Some(script), []) => Test::LoaderScript(script),
        (None, [_, ..]) => {
            request.forbid(&[PYTHON], "needs --loader")?;
            Test::Loader(request.command.clone())
        }
        _ => {
            let choice = "name one loader: either --loader SCRIPT, or a command after `--`";
            return Err(Misuse::Unfit(choice).into());
        }
    };
    let mut loader = firstbad_engine::flags::judge(request, Some(loader))?;
    loader.count = firstbad_engine::flags::number_pattern(request, &COUNT, r"'loaded (\d+)'")?;
    let mut options = Options { file, loader, ..Options::default() };
    (options.reading, options.says_footer) = (reading(request)?, request.has(&FOOTER_ROWS));
    options.probes = firstbad_engine::flags::probes(request)?;
    [options.clean, options.rejects, options.repro] =
        [CLEAN, REJECTS, REPRO].map(|f| request.path(&f));

    options.good = request.path(&GOOD);
    if options.good.is_some() {
        request.forbid(&[CLEAN, REJECTS, REPRO], "cannot go with --good")?;
    }

    let search = &mut options.search;
    [search.confirm, search.all, search.minimize] =
        [CONFIRM, ALL, MINIMIZE].map(|f| request.has(&f));
    search.fields = request.last_of(&[FIELD, NO_FIELD]) == Some(&FIELD);
    search.windows = request.choice(&FRAGMENTS)? == Some("window");
    search.max_bad = request.count(&MAX_BAD, 1..=HIGHEST_MAX_BAD)?;
    if !options.implied_search().all && !options.implied_search().minimize {
        request.forbid(&[MAX_BAD], "needs --all or --minimize")?;
    }
    Ok(options)
}

fn reading(request: &Request) -> Result<Reading> {
    let (mut reading, word) = (Reading::default(), request.choice(&RECORDS)?);
    let kinds = [Kind::Csv, Kind::Json, Kind::Xml, Kind::Sql];
    reading.kind = kinds.into_iter().find(|kind| Some(kind.word()) == word);
    if let Some(kind) = reading.kind.filter(|kind| *kind != Kind::Csv) {
        let why = format!("is for lines, and cannot go with {RECORDS} {}", kind.word());
        request.forbid(&[DELIMITER, ESCAPE, LINES], &why)?;
    }
    reading.record =
        request.read(&RECORD, "a regular expression, such as '^>'", |it| Regex::new(it).ok())?;
    if reading.record.is_some() {
        request.forbid(&[RECORDS, TABLE, DELIMITER, ESCAPE, LINES], "cannot go with --record")?;
    }
    (reading.table, reading.overrides) = (request.text(&TABLE)?, overrides(request)?);
    Ok(reading)
}

fn overrides(request: &Request) -> Result<Overrides> {
    let delimiter = character(request, &DELIMITER)?;
    let escape = character(request, &ESCAPE)?;
    if delimiter.is_some_and(|delimiter| delimiter == b'"' || Some(delimiter) == escape) {
        return Err(Misuse::Unfit("--delimiter cannot be the quote, or that of --escape").into());
    }
    Ok(Overrides {
        delimiter,
        // A quote escapes a quote anyway.
        escape: escape.filter(|escape| *escape != b'"'),
        lines: request.has(&LINES),
        header_rows: request.count(&HEADER_ROWS, 0..=usize::MAX)?,
        footer_rows: request.count(&FOOTER_ROWS, 0..=usize::MAX)?.unwrap_or(0),
        ..Overrides::default()
    })
}

fn character(request: &Request, flag: &Flag) -> Result<Option<u8>> {
    request.read(flag, "one ASCII character other than a line end, \\t or \\xNN", |text| {
        let byte = match (text.to_lowercase().as_str(), text.as_bytes()) {
            (_, &[byte]) => byte,
            ("\\t" | "tab", _) => b'\t',
            ("\\\\", _) => b'\\',
            (text, _) => u8::from_str_radix(text.strip_prefix("\\x")?, 16).ok()?,
        };
        (byte.is_ascii() && !b"\0\r\n".contains(&byte)).then_some(byte)
    })
}

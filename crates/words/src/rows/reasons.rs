//! Why no row, or no further row, is blamed.

use firstbad_results::Settings;
use firstbad_search::rows::Doubt;
use firstbad_verdict::text::{count, inline, some_of};

/// What every fragment holds.
#[derive(Clone, Copy, Debug)]
pub enum Around {
    /// A header, below a title of so many lines.
    Header(usize),
    /// The rest of a document.
    Document,
    /// The other statements of a dump.
    Dump,
}

/// Fragments go by their [words](super::fragment). A document that does not parse is `Malformed`,
/// and a part of a folder `PartFails` if every row does that was tried of it.
#[derive(Clone, Debug)]
pub enum Cause<'a> {
    Loads { rows: usize },
    NothingLoads { rows: usize, around: Around, failures: usize, timeouts: usize },
    Unstable { passed: String, failed: String },
    Changed { fragment: String },
    NoVerdict { fragment: String, reason: &'a str, timed_out: bool, is_uncounted: bool },
    Malformed(String),
    PartFails(String),
    FileFails(String),
    TooMany([usize; 2]),
    Suspects(&'a [usize], Doubt),
    Incomplete,
    NotAsWritten,
}

pub fn reason(cause: Cause, settings: &Settings) -> String {
    match cause {
        Cause::Loads { .. } if settings.judge.pattern.is_some() => {
            "the loader's output for the whole file does not match --match".to_owned()
        }
        Cause::Loads { rows } => format!("the whole file loads ({})", count(rows, "row")),
        Cause::NothingLoads { failures, timeouts: timeouts @ 1.., .. } if timeouts == failures => {
            "every probe timed out, which --on-timeout bad counts as a failure; raise --timeout, \
             or see whether the loader hangs whatever it is given"
                .to_owned()
        }
        Cause::NothingLoads { rows, around, timeouts: 0, .. } => no_row(rows, around),
        Cause::NothingLoads { rows, around, timeouts, .. } => {
            let (why, probes) = (no_row(rows, around), count(timeouts, "probe"));
            format!("{why}; {probes} timed out, so a higher --timeout may help")
        }
        Cause::Unstable { passed, failed } => {
            let what = match passed == failed {
                true => format!("both passed and failed {passed}"),
                false => format!("passed {passed} but failed {failed}"),
            };
            unstable(&what, settings)
        }
        Cause::Changed { fragment } => {
            unstable(&format!("failed {fragment} in one way, and then in another"), settings)
        }
        Cause::TooMany([first, last]) if first == last => {
            format!("the number of rows is at fault: any {first} rows fail; {} load", first - 1)
        }
        Cause::TooMany([first, last]) => format!(
            "the size is at fault: the load begins to fail at {first} to {last} rows, whichever they are"
        ),
        Cause::Suspects(rows, doubt) => {
            let names = Vec::from_iter(rows.iter().map(usize::to_string));
            let noun = if rows.len() == 1 { "suspect is row" } else { "suspects are rows" };
            let why = match doubt {
                Doubt::Replaceable => {
                    "the load turns on other rows as well, or on where a row lies"
                }
                Doubt::Group => "rows load only in groups, and none fails or mends the load alone",
                Doubt::MayNeedOthers => {
                    "the file fails without them too, so they may only need other rows"
                }
                Doubt::MayNeedTable => "they may only need the rows of a table that fails too",
                Doubt::LeadsElsewhere => {
                    "the fault may lie in a row of another table that they refer to"
                }
                Doubt::OtherFailure => "none of them fails as the whole file does",
                Doubt::Unanswered => "an experiment gave no verdict",
            };
            format!("the {noun} {}, but {why}", some_of(&names, 5))
        }
        Cause::Incomplete => {
            "the other rows were not seen to load together, so the file is not wholly split"
                .to_owned()
        }
        Cause::NotAsWritten => {
            "the other rows load, but their workbook fails once its formulas are made to fit them"
                .to_owned()
        }
        Cause::Malformed(flaw) => format!("{flaw}; mend that first"),
        Cause::PartFails(part) => format!(
            "the first, the second and the last row of {} all fail, so its header, or all of that \
             file, is at fault",
            inline(&part)
        ),
        Cause::FileFails(part) => {
            format!(
                "the file {} breaks the load, but no experiment convicts a row of it",
                inline(&part)
            )
        }
        Cause::NoVerdict { fragment, reason, timed_out, is_uncounted } => {
            let advice = if is_uncounted {
                r"see that the pattern fits all that the loader prints, as ([\d,]+) does for 1,000"
            } else if timed_out {
                "raise --timeout, or use --on-timeout bad to find the row that makes it hang"
            } else {
                "for lack of memory try --fragments window, and for a hang --on-timeout bad"
            };
            let retry = if settings.journal { " (--retry-unknown asks again)" } else { "" };
            format!("{reason} on {fragment}, which is no verdict; {advice}{retry}")
        }
    }
}

fn unstable(what: &str, settings: &Settings) -> String {
    let reset = match settings.judge.setup {
        Some(_) => "see that --setup resets all of that",
        None => "reset that with --setup",
    };
    let apart = ", and give parallel runs a database each in {tmp}";
    let apart = if settings.jobs > 1 { apart } else { "" };
    format!("the loader {what}, by chance or by some state; {reset}{apart}")
}

fn no_row(rows: usize, around: Around) -> String {
    let rest = match around {
        _ if rows == 0 => return "the file has no rows, and fails all the same".to_owned(),
        Around::Document => "something around the rows (--match pins the error down)",
        Around::Dump => "a statement that every fragment keeps (--table searches one table)",
        Around::Header(0) => {
            "the header or the encoding (try --good FILE, --footer-rows or --match)"
        }
        Around::Header(title) => &format!(
            "what was taken for a title ({}) and the header (try --header-rows 1)",
            count(title, "line")
        ),
    };
    format!("every fragment fails, so the loader is at fault, or {rest}")
}

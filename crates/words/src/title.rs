//! What an issue about a result would be called.

use firstbad_results::{BisectResult, Case, Kind, Status};
use firstbad_verdict::text::count;

use crate::upgrades::release;
use crate::{Text, Unit, clipped, code, listed, short, text, verify};

/// GitHub takes 256 characters for a title.
pub const SUBJECT_CHARS: usize = 200;
const MOST_NAMED: usize = 2;

pub fn title(case: &Case) -> Text {
    let (one, suspects) = (case.nouns.one, &case.suspects[..]);
    match (case.kind, case.status) {
        (Kind::Verify(_), _) => text!("Check of every {one}: the boundary {}", verify::fate(case)),
        (Kind::History(result), Status::Found | Status::Range) if !suspects.is_empty() => {
            let (symptom, oldest) = (symptom(case, result), short(case, &suspects[0]));
            let subject = case.commit.map(|it| text!(": {}", clipped(&it.subject, SUBJECT_CHARS)));
            match (case.status, suspects) {
                (Status::Found, _) => text!("{symptom} in {oldest}{}", subject),
                (_, [_, .., newest]) => {
                    text!("{symptom} between {oldest} and {}", short(case, newest))
                }
                _ => text!("{symptom} near {oldest}"),
            }
        }
        (Kind::Rows(result), status) => {
            let file = result.file.as_deref().filter(|it| *it != "-");
            let file = file.map(|it| it.trim_end_matches('/').rsplit('/').next().unwrap_or(it));
            if status != Status::Found {
                return text!("No row{} found at fault", file.map(|it| text!(" of {}", code(it))));
            }
            let cause = match result.differences.len() {
                0 if result.rows_are_files => count(suspects.len(), "bad file"),
                0 => count(suspects.len(), "bad row"),
                many => count(many, "change") + " since a file that loads",
            };
            text!("{} fails to load because of {cause}", file.map_or(text!("A file"), code))
        }
        (Kind::Set(result), Status::Found) if result.has_releases() => {
            let releases = result.culprits.iter().map(|it| code(&release(it)));
            text!("Regression with {}", Text::list(releases, MOST_NAMED))
        }
        (Kind::Set(_), Status::Found) => {
            text!("Failure caused by {}", listed(case, suspects, MOST_NAMED))
        }
        _ => text!("No {one} found at fault"),
    }
}

fn symptom(case: &Case, result: &BisectResult) -> &'static str {
    let is_slower = result.levels().map(|[before, after]| before < after);
    match (result.metric, is_slower.filter(|_| Unit::of(case) == Unit::Time)) {
        (Some(_), Some(true)) => "Slowdown",
        (Some(_), Some(false)) => "Speed-up",
        (Some(_), None) => "Change of a measurement",
        _ if result.find_fix => "Fix",
        _ if result.rates.is_some() => "Flaky regression",
        _ => "Regression",
    }
}

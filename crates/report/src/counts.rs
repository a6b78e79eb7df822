//! `probe_count.json` and `summary.json`. Their keys are fixed.

use firstbad_results::{BisectStatus, FORMAT};
use firstbad_search::halvings;
use serde::Serialize;

use crate::findings::Findings;

pub const MILLION: usize = 1_000_000;

#[derive(Serialize)]
struct Worst {
    candidates: Option<usize>,
    sequential_worst: Option<usize>,
    bisect_worst: Option<usize>,
}

#[derive(Serialize)]
struct Measured {
    #[serde(flatten)]
    worst: Worst,
    measured: Option<usize>,
}

#[derive(Serialize)]
struct ProbeCounts {
    history: Measured,
    rows: Measured,
    million: Worst,
}

#[derive(Serialize)]
struct Summary<'a> {
    format: u32,
    status: Option<BisectStatus>,
    revisions: Option<usize>,
    first_bad: Option<&'a str>,
    last_good: Option<&'a str>,
    #[serde(flatten)]
    fix: Option<Fix<'a>>,
    unknown: Option<usize>,
    unknown_builds: Option<Vec<&'a str>>,
    history_probes: Option<usize>,
    rows: Option<usize>,
    bad_row: Option<usize>,
    row_probes: Option<usize>,
    sequential_total: Option<usize>,
    bisect_total: Option<usize>,
}

/// The answer under `--find-fix`.
#[derive(Serialize)]
struct Fix<'a> {
    first_good: Option<&'a str>,
    last_bad: Option<&'a str>,
}

pub fn probe_counts(findings: &Findings) -> String {
    let worst = |candidates: Option<usize>| Worst {
        candidates,
        sequential_worst: candidates,
        bisect_worst: candidates.map(halvings),
    };
    let (search, rows) = (findings.search.as_ref(), findings.rows);
    json(&ProbeCounts {
        history: Measured {
            worst: worst(search.and_then(|search| search.candidates())),
            measured: search.map(|search| search.result.probe_count),
        },
        rows: Measured {
            worst: worst(rows.map(|rows| rows.rows)),
            measured: rows.map(|rows| rows.probe_count),
        },
        million: worst(Some(MILLION)),
    })
}

pub fn summary(findings: &Findings) -> String {
    let (search, rows) = (findings.search.as_ref(), findings.rows);
    let result = search.map(|search| search.result);
    let has_builds = search.is_some() || findings.check.is_some();
    let unknown = has_builds.then(|| findings.unknown_builds());
    json(&Summary {
        format: FORMAT,
        status: search.map(|search| search.status),
        revisions: search.and_then(|search| search.builds),
        first_bad: result.and_then(|result| result.first_bad.as_deref()),
        last_good: result.and_then(|result| result.last_good.as_deref()),
        fix: result.filter(|result| result.find_fix).map(|result| Fix {
            first_good: result.first_good.as_deref(),
            last_bad: result.last_bad.as_deref(),
        }),
        unknown: unknown.as_ref().map(Vec::len),
        unknown_builds: unknown,
        history_probes: result.map(|result| result.probe_count),
        rows: rows.map(|rows| rows.rows),
        bad_row: rows.and_then(|rows| rows.bad_row),
        row_probes: rows.map(|rows| rows.probe_count),
        sequential_total: findings.sequential_total(),
        bisect_total: findings.bisect_total(),
    })
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("numbers and names always serialize") + "\n"
}

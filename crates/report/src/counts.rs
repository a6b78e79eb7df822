//! `probe_count.json` and `summary.json`. Their keys are fixed.

use firstbad_results::FORMAT;
use firstbad_search::halvings;
use firstbad_words::{clipped, sets};
use serde_json::json;

use crate::findings::Findings;

pub const MILLION: usize = 1_000_000;
const MOST_CULPRITS: usize = 1000;
const NAME_CHARS: usize = 4096;

pub fn probe_counts(findings: &Findings) -> String {
    let worst = |candidates: Option<usize>| {
        let halved = candidates.map(halvings);
        json!({"candidates": candidates, "sequential_worst": candidates, "bisect_worst": halved})
    };
    let (search, rows) = (findings.search.as_ref(), findings.rows);
    let mut counts = json!({
        "history": worst(search.and_then(|search| search.candidates())),
        "rows": worst(rows.map(|rows| rows.rows)),
        "million": worst(Some(MILLION)),
    });
    counts["history"]["measured"] = json!(search.map(|search| search.result.probe_count));
    counts["rows"]["measured"] = json!(rows.map(|rows| rows.probe_count));
    format!("{counts:#}\n")
}

pub fn summary(findings: &Findings) -> String {
    let (search, rows) = (findings.search.as_ref(), findings.rows);
    let result = search.map(|search| search.result);
    let unknown = (search.is_some() || findings.check.is_some()).then(|| findings.unknown_builds());
    let mut summary = json!({
        "format": FORMAT,
        "status": search.map(|search| search.status),
        "revisions": search.and_then(|search| search.builds),
        "first_bad": result.map(|result| &result.first_bad),
        "last_good": result.map(|result| &result.last_good),
        "first_good": result.map(|result| &result.first_good),
        "last_bad": result.map(|result| &result.last_bad),
        "unknown": unknown.as_ref().map(Vec::len),
        "unknown_builds": unknown,
        "history_probes": result.map(|result| result.probe_count),
        "rows": rows.map(|rows| rows.rows),
        "bad_row": rows.map(|rows| rows.bad_row),
        "row_probes": rows.map(|rows| rows.probe_count),
        "sequential_total": findings.sequential_total(),
        "bisect_total": findings.bisect_total(),
    });
    if let Some(keys) = summary.as_object_mut().filter(|_| result.is_none_or(|it| !it.find_fix)) {
        keys.retain(|key, _| key != "first_good" && key != "last_bad");
    }
    if let Some(set) = findings.set {
        let first = sets::causes_first(set).into_iter().take(MOST_CULPRITS);
        summary["set_status"] = json!(sets::status(set));
        summary["items"] = json!(set.items);
        summary["culprits"] = first.map(|culprit| clipped(&culprit.name, NAME_CHARS)).collect();
        summary["culprit_count"] = json!(set.culprits.len());
        summary["set_probes"] = json!(set.probe_count);
    }
    format!("{summary:#}\n")
}

//! `probe_count.json` and `summary.json`. Their keys are fixed.

use firstbad_results::{Case, FORMAT, Status};
use firstbad_search::halvings;
use firstbad_words::clipped;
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
    let measured = |case: Option<&Case>| {
        let mut counts = worst(case.and_then(Case::candidates));
        counts["measured"] = json!(case.map(|case| case.probe_count));
        counts
    };
    let [history, rows] = [&findings.history, &findings.rows].map(|case| measured(case.as_ref()));
    format!("{:#}\n", json!({"history": history, "rows": rows, "million": worst(Some(MILLION))}))
}

pub fn summary(findings: &Findings) -> String {
    let (result, rows) = (findings.results.bisect.as_ref(), findings.results.rows.as_ref());
    let unknown = (result.is_some() || findings.check.is_some()).then(|| findings.unknown_builds());
    let mut summary = json!({
        "format": FORMAT,
        "status": result.map(|result| result.status()),
        "revisions": findings.history.as_ref().and_then(|search| search.size),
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
    if let Some(set) = &findings.results.set {
        let first = set.causes_first().into_iter().take(MOST_CULPRITS);
        summary["set_status"] = json!(set.status.unwrap_or(Status::Undecided));
        summary["items"] = json!(set.items);
        summary["culprits"] = first.map(|culprit| clipped(&culprit.name, NAME_CHARS)).collect();
        summary["culprit_count"] = json!(set.culprits.len());
        summary["set_probes"] = json!(set.probe_count);
    }
    format!("{summary:#}\n")
}

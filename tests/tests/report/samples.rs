//! Results that the searchers would take long to make, or no longer make.

use firstbad_tests::{Value, json};

/// The three results as the Python scripts wrote them.
pub fn fixed_keys() -> [Value; 3] {
    [
        json!({"first_bad": "r10", "last_good": "r9", "probes": ["r0", "r15", "r7", "r11", "r9", "r10"],
               "probe_count": 6, "undecided": []}),
        json!({"bad_row": 77, "rows": 100, "probe_count": 7}),
        json!({"boundary_bad": true, "prev_good": true, "monotone": true, "contradictions": [],
               "checked": 16}),
    ]
}

pub fn changed(result: &Value, changes: Value) -> Value {
    let mut result = result.clone();
    result.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    result
}

pub fn id(position: usize) -> String {
    format!("{:08x}{position:032x}", (position as u32).wrapping_mul(2_654_435_761))
}

/// A search by metric and a `verify`, of 100,000 commits and with 1000 noisy runs.
pub fn huge() -> [Value; 2] {
    let (commits, culprit) = (100_000, 61_803);
    let mut rng = fastrand::Rng::with_seed(1);
    let history = json!({"kind": "git", "source": ".", "older": [id(0)], "newer": id(commits - 1),
                         "merges": false, "first_parent": false});
    let run = |_| {
        let at = rng.usize(..commits);
        let value = if at < culprit { 1.0 } else { 1.1 } + rng.f64() / 10.0;
        json!({"name": id(at), "position": at, "verdict": "good", "value": value, "left": 9})
    };
    let runs: Vec<_> = (0..1000).map(run).collect();
    let bin = |at| json!({"name": id(at), "position": at, "builds": 100, "probability": 0.001});
    let search = json!({
        "format": 1, "status": "range", "first_bad": id(commits - 1), "last_good": id(0),
        "candidates": Vec::from_iter((1..95_000).map(id)), "revisions": commits, "history": history,
        "probes": [], "probe_count": 1000, "undecided": [], "confidence": 0.95, "runs": runs,
        "metric": {"good": 1.05, "bad": 1.15, "ratio": 1.1},
        "posterior": Vec::from_iter((0..commits).step_by(100).map(bin)),
    });
    let verdict = |at: usize| ["good", "bad", "unknown"][at % 3];
    let run = |at| json!({"name": id(at), "position": at, "verdict": verdict(at)});
    let change = |at| json!({"from": id(at), "to": id(at + 1), "kind": "broke"});
    let check = json!({
        "format": 1, "status": "refuted", "boundary": id(culprit), "boundary_bad": false,
        "prev_good": false, "monotone": false, "checked": commits, "history": history,
        "contradictions": Vec::from_iter((1..commits).step_by(3).map(id)),
        "unknown_builds": Vec::from_iter((2..commits).step_by(3).map(id)),
        "transitions": Vec::from_iter((0..commits - 1).step_by(3).map(change)),
        "runs": Vec::from_iter((0..commits).map(run)),
    });
    [search, check]
}

/// The three results, with `text` in every place that holds the user's.
pub fn all_of(text: &str, kind: &str) -> [Value; 3] {
    let history = json!({"kind": kind, "source": text, "older": [text], "newer": text,
                         "merges": true, "first_parent": true});
    let run = |role, verdict| {
        json!({"name": text, "position": 1, "verdict": verdict, "reason": text, "role": role,
               "left": 1, "span": [1, 1]})
    };
    let excerpt = json!({"name": text, "output": text});
    let culprit = json!({"row": 2, "line": 3, "offset": 9, "text": text, "error": text});
    let common = json!({"format": 1, "command": [text, text], "directory": text, "reason": text,
                        "warnings": [text], "history": history});
    [
        json!({
            "status": "found", "first_bad": text, "last_good": format!("{text}."), "probes": [text, text],
            "probe_count": 2, "undecided": [text], "revisions": 3, "subjects": {text: text},
            "landed_by": text, "evidence": {"good": excerpt, "bad": excerpt},
            "commit": {"id": text, "subject": text, "author": text, "date": text,
                       "parents": [text], "files": [text], "message": format!("{text}\n\nbody"),
                       "url": text, "tag": text, "diff": "-old"},
            "runs": [run("end", "unknown"), run("search", "bad")],
        }),
        json!({
            "status": "found", "file": text, "bad_row": 2, "rows": 9, "probe_count": 1,
            "text": text, "error": text,
            "culprits": if kind == "git" { json!([culprit, culprit]) } else { json!([]) },
            "runs": [{"rows": 2, "bytes": 9, "verdict": "unknown", "seconds": 0, "left": 1,
                      "reason": text, "fragment": text}],
        }),
        json!({
            "status": "refuted", "boundary": text, "boundary_bad": true, "prev_good": true,
            "monotone": false, "contradictions": [text], "checked": 3, "runs": [run("search", "good")],
            "transitions": vec![json!({"from": text, "to": text, "kind": "fixed"}); 2],
        }),
    ]
    .map(|result| changed(&result, common.clone()))
}

pub const HOSTILE: &str = "</script></title><img src=x onerror=alert(1)>\"'| `` ` \\|<i>*em* _em_ \
    [link](http://example.invalid) ![a](b) &amp; ~~no~~\n## heading\r## other\n```\n\n- item\n\
    \u{1b}[2J\u{9b}31m\u{202e}\u{2028}## last\0 한글\\";

use std::fs;
use std::time::Duration;

use firstbad_search::audit::Sweep;
use firstbad_search::bisect::{Finding, Unstable};

use crate::*;

/// A journal of a whole search of sixteen builds.
fn filled(judge: impl Fn(usize) -> Judged) -> Kept {
    let kept = Kept::new();
    asked(&kept, judge);
    kept
}

fn asked(kept: &Kept, judge: impl Fn(usize) -> Judged) -> Vec<usize> {
    answer_all(&mut kept.open().unwrap(), &mut bisect(&Graph::line(16)), judge).0
}

#[track_caller]
fn assert_refused(kept: &Kept, opened: Result<Ledger<Plain>>, before: &str, cause: &str) {
    let error = opened.err().expect("a refusal").to_string();
    assert!(error.contains(cause), "{error}");
    assert_eq!(kept.text(), before);
}

#[test]
fn a_verdict_comes_back_whole() {
    let (kept, graph) = (filled(truth), Graph::line(16));
    let mut ledger = kept.open().unwrap();
    assert_eq!(answer_all(&mut ledger, &mut bisect(&graph), truth).0, [0; 0]);
    for record in &ledger.records {
        assert_eq!(
            (&record.judged, record.seconds, record.reused),
            (&truth(record.probe), 1.5, true)
        );
    }
    assert_eq!(ledger.records.len(), 6);
}

#[test]
fn cut_at_any_byte_it_loses_only_the_torn_line_and_grows_back() {
    let kept = filled(truth);
    let whole = kept.text();
    for cut in 0..=whole.len() {
        fs::write(&kept.path, &whole[..cut]).unwrap();
        let survivors = whole[..cut].matches('\n').count().saturating_sub(1);
        assert_eq!(asked(&kept, truth).len(), 6 - survivors);
        assert_eq!(kept.text().replace(r#""sitting":1,"#, ""), whole);
    }
}

#[test]
fn one_that_is_refused_is_left_as_it_was() {
    let kept = filled(truth);
    let whole = kept.text();
    let other = Builds { name: "other", ..BUILDS };
    let opened = Ledger::open(&other, &kept.options, &Events::default());
    assert_refused(&kept, opened, &whole, "what differs: the name");

    let holder = kept.open();
    assert_refused(&kept, kept.open(), &whole, "in use");
    drop(holder);

    for (text, cause) in [
        (whole.replacen("good", "gold", 1), "damaged at line 2"),
        (whole.replacen("\"format\":1", "\"format\":2", 1), "a later firstbad"),
        ("my notes\n".to_owned(), "holds something else"),
    ] {
        fs::write(&kept.path, &text).unwrap();
        assert_refused(&kept, kept.open(), &text, cause);
    }
}

#[test]
fn an_unknown_is_asked_again_only_on_request_and_its_retry_lasts() {
    let shy = |build| if build == 6 { Judged::new(Verdict::Unknown, "") } else { truth(build) };
    let mut kept = filled(shy);
    assert_eq!(asked(&kept, truth), [0; 0]);
    kept.options.retry_unknown = true;
    assert_eq!(asked(&kept, truth), [6]);
    kept.options.retry_unknown = false;
    let graph = Graph::line(16);
    let mut search = bisect(&graph);
    answer_all(&mut kept.open().unwrap(), &mut search, shy);
    assert_eq!(search.finding(), Finding::Found { culprit: 6, last_good: Some(5) });
}

#[test]
fn a_hang_is_bad_only_for_as_long_as_it_was_given() {
    let hangs = |build| Judged { timed_out: build == 6, ..truth(build) };
    let mut kept = Kept::new();
    let mut asked_with = |seconds, timeout_is_bad| {
        kept.options.timeout = Some(Duration::from_secs(seconds));
        kept.options.timeout_is_bad = timeout_is_bad;
        asked(&kept, hangs).len()
    };
    let counts =
        [(5, true), (5, true), (4, true), (6, true), (5, false)].map(|(s, bad)| asked_with(s, bad));
    assert_eq!(counts, [6, 0, 0, 1, 1]);
}

#[test]
fn only_a_search_that_trusts_each_verdict_hears_of_a_dispute() {
    let (kept, graph) = (filled(truth), Graph::line(16));
    let line = kept.text().lines().last().unwrap().replace("bad", "good");
    fs::write(&kept.path, format!("{}{line}\n", kept.text())).unwrap();
    let mut search = bisect(&graph);
    answer_all(&mut kept.open().unwrap(), &mut search, truth);
    let changed = Unstable::Changed { build: 6, was: Verdict::Bad, verdict: Verdict::Good };
    assert_eq!(search.finding(), Finding::Unstable(changed));

    let mut ledger = kept.open().unwrap();
    answer_all(&mut ledger, &mut Sweep::new(&graph), truth);
    assert_eq!(ledger.records.len(), 16);
}

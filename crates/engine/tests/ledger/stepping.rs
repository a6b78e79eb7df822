use std::sync::{Arc, Mutex};

use firstbad_search::bisect::Finding;
use firstbad_verdict::Event;

use crate::*;

const FOUND: Finding = Finding::Found { culprit: 6, last_good: Some(5) };

#[test]
fn it_can_be_stepped_to_the_answer() {
    let graph = Graph::line(16);
    let (kept, mut search) = (Kept::new(), bisect(&graph));
    let mut ledger = kept.open().unwrap();
    assert_eq!([ledger.next(&mut search), ledger.next(&mut search)], [Step::Ask(0), Step::Ask(0)]);
    assert_eq!(
        answer_all(&mut ledger, &mut search, truth),
        (vec![0, 15, 7, 3, 5, 6], Finish::Done)
    );
    assert_eq!(search.finding(), FOUND);
    assert_eq!(Vec::from_iter(ledger.records.iter().map(|it| it.left)), [15, 15, 7, 4, 2, 1]);
}

#[test]
fn the_budget_ends_a_search_only_if_it_wants_more() {
    let graph = Graph::line(16);
    for (most, finish) in [(5, Finish::OutOfProbes), (6, Finish::Done)] {
        let mut ledger = Kept::new().open().unwrap();
        ledger.max_probes = most;
        let (asked, ended) = answer_all(&mut ledger, &mut bisect(&graph), truth);
        assert_eq!((asked.len(), ended), (most, finish));
    }
}

#[test]
fn wrong_answers_can_be_taken_back_also_after_a_restart() {
    let (graph, kept) = (Graph::line(16), Kept::new());
    let mistaken = |build| truth(if build == 3 { 15 } else { build });
    let (asked, _) = answer_all(&mut kept.open().unwrap(), &mut bisect(&graph), mistaken);
    assert_eq!(asked, [0, 15, 7, 3, 1, 2]);

    let (mut ledger, mut search) = (kept.open().unwrap(), bisect(&graph));
    assert_eq!(ledger.next(&mut search), Step::Over(Finish::Done));
    for build in [2, 1, 3] {
        assert_eq!(ledger.undo(&mut search, bisect(&graph)).unwrap(), Some(build));
    }
    assert_eq!(answer_all(&mut ledger, &mut search, truth).0, [3, 5, 6]);
    assert_eq!((search.finding(), ledger.records.len()), (FOUND, 6));
    drop(ledger);

    let mut search = bisect(&graph);
    assert_eq!(answer_all(&mut kept.open().unwrap(), &mut search, truth).0, [0; 0]);
    assert_eq!(search.finding(), FOUND);
}

#[test]
fn there_may_be_nothing_to_take_back() {
    let graph = Graph::line(4);
    let mut ledger = Kept::new().open().unwrap();
    assert_eq!(ledger.undo(&mut bisect(&graph), bisect(&graph)).unwrap(), None);
}

#[test]
fn each_probe_is_an_event_and_ten_unknowns_are_one_warning() {
    let told = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&told);
    let events = Events::new(move |event| {
        if let Event::Probed { number, label, .. } = event {
            heard.lock().unwrap().push(format!("{number} {label}"));
        }
    });
    let graph = Graph::line(30);
    let mut ledger = Ledger::open(&BUILDS, &RunOptions::default(), &events).unwrap();
    let shy = |build| match build {
        0 | 29 => truth(build),
        _ => Judged::new(Verdict::Unknown, "no compiler"),
    };
    answer_all(&mut ledger, &mut bisect(&graph), shy);
    let told = told.lock().unwrap();
    assert_eq!((told.len(), &*told[1]), (30, "2 b29"));
    let [warning] = &events.warnings()[..] else { panic!("{:?}", events.warnings()) };
    assert!(warning.contains("10 × no compiler"), "{warning}");
    assert!(events.afresh().warnings().is_empty());
}

use std::sync::{Arc, Mutex};

use firstbad_cli::Event;
use firstbad_search::bisect::Finding;
use firstbad_search::rows::{self, RowSearch, Sets};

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
    assert_eq!(Vec::from_iter(ledger.records().iter().map(|it| it.left)), [15, 15, 7, 4, 2, 1]);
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
    assert_eq!((search.finding(), ledger.records().len()), (FOUND, 6));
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

/// Fragments that are judged by hand.
struct Fragments;

impl Prober for Fragments {
    type Probe = rows::Probe;
    type Slot = ();

    fn slot(&self, _: &Path) {}

    fn run(&self, (): &mut (), _: &rows::Probe, _: &Ticket) -> Result<Judged> {
        unreachable!("a ledger runs no probe")
    }

    fn label(&self, probe: &rows::Probe) -> String {
        probe.key()
    }

    fn key(&self, probe: &rows::Probe) -> String {
        probe.key()
    }

    fn probe_of(&self, key: &str) -> Option<rows::Probe> {
        rows::Probe::from_key(key)
    }

    fn identity(&self) -> Result<Identity> {
        Ok(Identity::default())
    }
}

#[test]
fn a_search_of_several_stages_is_stepped_and_taken_back_in_the_same_way() {
    let (sets, mut options) = (Sets::default(), rows::Options::default());
    (options.rows, options.all, options.confirm) = (20, true, true);
    let mut ledger = Ledger::open(&Fragments, &Options::default(), &Events::default()).unwrap();
    let mut search = RowSearch::new(&sets, options);
    let (mut asked, mut taken_back) = (Vec::new(), None);
    loop {
        match ledger.next(&mut search) {
            Step::Ask(probe) => {
                let held = sets.pieces(&probe.fragment);
                let has = |row| held.iter().any(|run| run.contains(&rows::pieces::piece_of(row)));
                let verdict = if has(7) || has(12) { Verdict::Bad } else { Verdict::Good };
                asked.push(probe.clone());
                ledger.record(&mut search, probe, Judged::new(verdict, ""), 0.0).unwrap();
                if asked.len() == 10 {
                    taken_back = ledger.undo(&mut search, RowSearch::new(&sets, options)).unwrap();
                }
            }
            Step::Over(_) if search.question().is_some() => search.answer(false),
            Step::Over(_) => break,
        }
    }
    assert_eq!([Some(&asked[9]), Some(&asked[10])], [taken_back.as_ref(); 2]);
    assert_eq!(ledger.records().len(), asked.len() - 1);
    let findings = search.into_findings();
    assert!(findings.stop.is_none());
    assert_eq!(Vec::from_iter(findings.culprits.iter().map(|blame| blame.row)), [7, 12]);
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
    let mut ledger = Ledger::open(&BUILDS, &Options::default(), &events).unwrap();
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

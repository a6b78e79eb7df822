use fastrand::Rng;
use firstbad_results::Aside;
use firstbad_search::bisect::{Finding, Options, Premise, Proof, Rigour};
use firstbad_search::{Graph, Stretch};

use crate::repository::commits;
use crate::workers::*;

fn too_old() -> Said {
    fail(2, "ImportError: no module named cart")
}

#[test]
fn a_culprit_d_back_takes_at_most_twice_the_logarithm_and_five() {
    let graph = Graph::open_line(5000);
    for back in (0..300).chain((300..4999).step_by(37)) {
        let (culprit, mut search) = (4999 - back, proof(&graph));
        let asked = serially(&mut search, truth(culprit));
        assert_eq!(search.proven().finding, found(culprit));
        let most = 2.0 * (back.max(1) as f64).log2() + 5.0;
        assert!(different(&asked) as f64 <= most, "{back} back: {asked:?}");
        // Only the redo, and the run that it follows, are repeats.
        assert!(asked.len() <= different(&asked) + 2 && search.proven().conviction.is_some());
    }
}

#[test]
fn one_good_build_is_found_above_any_number_that_cannot_run_the_test() {
    let graph = Graph::open_line(300);
    for culprit in 2..300 {
        for (good, old) in [(1, skip()), (1, too_old()), (9, too_old())] {
            let judge =
                |it: usize| if it + good < culprit { old.clone() } else { truth(culprit)(it) };
            let mut search = proof(&graph);
            let asked = serially(&mut search, judge);
            assert_eq!(search.proven().finding, found(culprit), "{asked:?}");
            assert!(asked.len() <= 18, "{asked:?}");
        }
    }
}

#[test]
fn a_stretch_of_unknown_builds_is_stepped_over() {
    let graph = Graph::open_line(2000);
    let mut search = proof(&graph);
    let judge = |it| if (1700..1995).contains(&it) { skip() } else { truth(1500)(it) };
    serially(&mut search, judge);
    assert_eq!(search.proven().finding, found(1500));
}

#[test]
fn with_no_good_build_it_names_the_oldest_that_fails_in_this_way() {
    let graph = Graph::open_line(10_000);
    for oldest in [0, 1, 5000, 9990, 9999] {
        let mut search = proof(&graph);
        let asked = serially(&mut search, |it| if it < oldest { too_old() } else { bug() });
        let proven = search.proven();
        assert_eq!(proven.finding, Finding::NoBoundary(Premise::GoodEndIsBad(oldest)));
        assert!(asked.len() <= 32 && asked.len() == different(&asked), "{asked:?}");
        assert!(proven.aside.iter().all(|&(it, why)| it < oldest && why == Aside::OtherFailure));
    }
}

#[test]
fn the_oldest_build_may_be_tried_first() {
    let graph = Graph::open_line(100);
    let asked_with = |oldest: Said| {
        let mut search = proof(&graph);
        search.try_oldest_first();
        let asked =
            serially(&mut search, |it| if it < 10 { oldest.clone() } else { truth(90)(it) });
        assert_eq!(search.proven().finding, found(90));
        asked[..3].to_vec()
    };
    assert_eq!(asked_with(pass()), [0, 99, 49]);
    for oldest in [skip(), bug(), too_old()] {
        assert_eq!(asked_with(oldest), [0, 99, 95]);
    }
}

#[test]
fn with_merges_workers_and_unknowns_only_the_culprit_is_blamed() {
    let (rng, mut blamed) = (&mut Rng::with_seed(3), 0);
    for _ in 0..4000 {
        let (graph, main) = commits(rng);
        let culprit = rng.usize(1..graph.size());
        let has_bug = graph.descendants(culprit);
        let can_run =
            graph.descendants(main[rng.usize(..main.len() / 2) * usize::from(rng.bool())]);
        let scatter = [0.0, 0.0, 0.2][rng.usize(..3)];
        let is_unknown: Vec<_> = graph.builds().map(|_| rng.f64() < scatter).collect();
        let (lazy_ends, find_fix) = (rng.u8(..4) == 0, rng.u8(..4) == 0);
        let rigour = if rng.bool() { Rigour::Trusting } else { Rigour::SameFailure };
        let judge = |&commit: &usize, _| match has_bug[commit] != find_fix {
            _ if is_unknown[commit] || !can_run[commit] => skip(),
            true => bug(),
            false => pass(),
        };
        let options = Options { lazy_ends, find_fix, ..Options::default() };
        let mut search = Proof::new(&graph, options, rigour);
        on_builds(&mut search, [1, 1, 3, 7][rng.usize(..4)], rng, judge);
        let proven = search.proven();
        match proven.finding {
            Finding::Found { culprit: named, .. } => {
                let stretch = Stretch::new(&graph, proven.found_end.unwrap(), graph.bad_end());
                assert_eq!(stretch.builds()[stretch.position(named)], culprit);
                blamed += 1;
            }
            Finding::Range(sides) => assert!(sides.candidates.contains(&culprit)),
            Finding::Unstable(unstable) => panic!("{unstable:?}"),
            _ => assert!(scatter > 0.0 || !can_run[0]),
        }
    }
    assert!(blamed > 2400, "{blamed}");
}

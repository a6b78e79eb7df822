use fastrand::Rng;
use firstbad_search::bisect::{Finding, Probe};
use firstbad_search::proof::SpareTime;
use firstbad_search::{Graph, Observation, Search};

use crate::workers::*;

/// The share of searches that blame the wrong build, when good ones fail one time in ten.
fn wrongly_found(graph: &Graph, repeat_seconds: f64) -> f64 {
    const SEARCHES: usize = 5000;
    let rng = &mut Rng::with_seed(7);
    let is_wrong = |_: &usize| {
        let (culprit, mut search) = (rng.usize(1..graph.size()), proof(graph));
        search.spend(SpareTime { seconds: repeat_seconds, jobs: 1, probes_build: false });
        serially(&mut search, |it| if rng.u8(..10) == 0 { bug() } else { truth(culprit)(it) });
        matches!(search.proven().finding, Finding::Found { culprit: named, .. } if named != culprit)
    };
    (0..SEARCHES).filter(is_wrong).count() as f64 / SEARCHES as f64
}

#[test]
fn a_test_that_fails_one_time_in_ten_fools_under_one_search_in_a_hundred() {
    for graph in [Graph::line(256), Graph::open_line(256)] {
        let shares = [0.0, 10.0].map(|seconds| wrongly_found(&graph, seconds));
        println!("wrong without and with repeats: {shares:?}");
        assert!(shares[0] < 0.04 && shares[1] < 0.002, "{shares:?}");
    }
}

#[test]
fn the_repeats_take_turns_and_stay_within_their_time() {
    let graph = Graph::line(3);
    let asked = |seconds: f64| {
        let (mut search, mut asked) = (proof(&graph), Vec::new());
        search.spend(SpareTime { seconds: 10.0, jobs: 1, probes_build: false });
        while let [Probe { build, .. }] = search.next(&[], 1)[..] {
            search.record(&build.into(), Observation { seconds, ..truth(2)(build).0.into() });
            asked.push(build);
        }
        asked
    };
    assert_eq!(asked(1.0), [0, 2, 1, 2, 1, 2, 1, 2, 1]);
    assert_eq!(asked(3.0), [0, 2, 1, 2, 1, 2, 1]);
    assert_eq!(asked(10.0), [0, 2, 1, 2]);
}

#[test]
fn spare_time_goes_to_the_later_builds_and_finds_a_bug_that_was_mended() {
    let graph = Graph::line(64);
    for good in 12..63 {
        let mut search = proof(&graph);
        search.spend(SpareTime { seconds: 10.0, jobs: 1, probes_build: false });
        serially(&mut search, |it| if it == good { pass() } else { truth(10)(it) });
        assert_eq!(search.proven().finding, found(good + 1));
    }
}

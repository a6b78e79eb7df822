use fastrand::Rng;
use firstbad_search::Verdict::{Bad, Good, Unknown};
use firstbad_search::bisect::{Bisect, Detour, Finding, Options, Sides, Unstable};
use firstbad_search::{Graph, Search};

use crate::world::*;

fn asked(letters: &str, options: Options) -> Vec<usize> {
    run_alone(&Graph::line(letters.len()), options, &verdicts(letters)).1
}

#[test]
fn without_unknowns_every_detour_is_plain_bisection() {
    for builds in [2, 3, 37, 64] {
        let graph = Graph::line(builds);
        for (culprit, detour) in (1..builds).flat_map(|culprit| DETOURS.map(|d| (culprit, d))) {
            let (mut low, mut high, mut expected) = (0, builds - 1, vec![0, builds - 1]);
            while high - low > 1 {
                let mid = (low + high) / 2;
                expected.push(mid);
                *(if mid < culprit { &mut low } else { &mut high }) = mid;
            }
            let options = Options { detour, ..Options::default() };
            let found = Finding::Found { culprit, last_good: Some(culprit - 1) };
            let searched = run_alone(&graph, options, &truth(&graph, culprit));
            assert!(searched.1.len() <= 2 + 6);
            assert_eq!(searched, (found, expected));
        }
    }
}

#[test]
fn neighbours_are_asked_older_first() {
    let options = Options { detour: Detour::Neighbours, ..Options::default() };
    assert_eq!(asked("guuuuuub", options), [0, 7, 3, 2, 4, 1, 5, 6]);
}

#[test]
fn monotone_histories_give_what_a_linear_scan_gives() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..3000 {
        let graph = Graph::line(rng.usize(2..100));
        let last = graph.bad_end();
        let mut verdicts = truth(&graph, rng.usize(1..=last));
        let (scatter, start) = (rng.f64().powi(2), rng.usize(..last));
        let stretch = start..start + rng.usize(..40);
        (1..last)
            .filter(|b| rng.f64() < scatter || stretch.contains(b))
            .for_each(|b| verdicts[b] = Unknown);

        let good = verdicts.iter().rposition(|&verdict| verdict == Good).unwrap();
        let bad = verdicts.iter().position(|&verdict| verdict == Bad).unwrap();
        let candidates = (good + 1..=bad).collect();
        let expected = match bad - good {
            1 => Finding::Found { culprit: bad, last_good: Some(good) },
            _ => Finding::Range(Sides { last_good: Some(good), first_bad: Some(bad), candidates }),
        };
        let (finding, mut asked) =
            run(&graph, random_options(rng), &verdicts, rng.usize(1..9), rng);
        assert_eq!(finding, expected, "{verdicts:?}");
        asked.sort_unstable();
        assert!(asked.windows(2).all(|pair| pair[0] != pair[1]), "a build was asked twice");
    }
}

#[test]
fn in_any_mix_a_culprit_lies_between_a_good_build_and_a_bad_one() {
    let rng = &mut Rng::with_seed(2);
    let mut found = 0;
    for _ in 0..5000 {
        let graph = Graph::line(rng.usize(2..30));
        let verdicts: Vec<_> =
            graph.builds().map(|_| [Good, Bad, Unknown][rng.usize(..3)]).collect();
        let (finding, asked) = run(&graph, random_options(rng), &verdicts, rng.usize(1..4), rng);
        if let Finding::Found { culprit, .. } = finding {
            assert_eq!(verdicts[culprit - 1..=culprit], [Good, Bad]);
            assert!(asked.contains(&culprit) && asked.contains(&(culprit - 1)));
            found += 1;
        }
    }
    assert!(found > 500);
}

#[test]
fn verdicts_that_contradict_each_other_are_unstable_in_either_order() {
    let graph = Graph::line(10);
    for order in [[(3, Bad), (6, Good)], [(6, Good), (3, Bad)]] {
        let mut search = Bisect::new(&graph, Options::default());
        order.iter().for_each(|(build, verdict)| search.record(build, (*verdict).into()));
        assert_eq!(
            search.finding(),
            Finding::Unstable(Unstable::Contradiction { bad: 3, good: 6 })
        );
        assert!(search.next(&[], 4).is_empty());
    }
}

#[test]
fn lazy_ends_are_asked_only_where_the_answer_rests_on_them() {
    let lazy = || Options { lazy_ends: true, ..Options::default() };
    assert_eq!(asked("ggbbb", lazy()), [2, 1]);
    assert_eq!(asked("gbbbb", lazy()), [2, 1, 0]);
    assert_eq!(asked("ggggb", lazy()), [2, 3, 4]);
}

#[test]
fn a_judge_that_knows_nothing_is_given_up_after_ten_probes() {
    for lazy_ends in [false, true] {
        assert_eq!(asked(&"u".repeat(64), Options { lazy_ends, ..Options::default() }).len(), 10);
    }
}

#[test]
fn the_adaptive_detour_finds_the_edges_of_a_stretch_before_its_inside() {
    let graph = Graph::line(1024);
    for start in [1, 100, 400, 767] {
        let mut verdicts = truth(&graph, start + 100);
        verdicts[start..start + 256].fill(Unknown);
        let mut search = Bisect::new(&graph, Options::default());
        for _ in 0..40 {
            let build = search.next(&[], 1)[0];
            search.record(&build, verdicts[build].into());
        }
        assert_eq!(search.span(), Some([start, start + 256]));
    }
}

#[test]
fn workers_cut_the_candidates_into_even_parts() {
    let graph = Graph::line(101);
    let mut search = Bisect::new(&graph, Options::default());
    assert_eq!(search.next(&[], 5), [0, 100, 25, 50, 75]);
    assert_eq!(search.next(&[0, 100, 20], 1), [60]);
}

use fastrand::Rng;
use firstbad_search::Verdict::{Bad, Good, Unknown};
use firstbad_search::bisect::{Finding, Options};
use firstbad_search::{AncestorSums, Graph};

use crate::world::*;

#[test]
fn ancestor_sums_agree_with_a_walk_from_each_build() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..300 {
        let graph = random_graph(rng);
        let cleared = graph.ancestors(rng.usize(..graph.bad_end()));
        let members: Vec<_> = graph.candidates().filter(|&build| !cleared[build]).collect();
        let mass: Vec<_> = members.iter().map(|_| f64::from(rng.u8(..))).collect();
        let walked = members.iter().map(|&build| {
            let ancestors = graph.ancestors(build);
            members.iter().zip(&mass).filter(|(m, _)| ancestors[**m]).map(|(_, mass)| mass).sum()
        });
        assert_eq!(AncestorSums::new(&graph, &members).of(&mass), walked.collect::<Vec<f64>>());
    }
}

#[test]
fn without_unknowns_the_culprit_is_found_whatever_the_workers_and_hints() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..3000 {
        let graph = random_graph(rng);
        let culprit = rng.usize(graph.candidates());
        let suspects = rng.bool().then(|| (0..graph.size()).map(|_| rng.u8(..4) == 0).collect());
        let options = Options { suspects, confirm: rng.bool(), ..random_options(rng) };
        let (finding, _) = run(&graph, options, &truth(&graph, culprit), rng.usize(1..9), rng);
        assert_eq!(finding, Finding::Found { culprit, last_good: Some(graph.parents(culprit)[0]) });
    }
}

#[test]
fn with_unknowns_the_culprit_is_always_a_candidate() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..3000 {
        let graph = random_graph(rng);
        let culprit = rng.usize(graph.candidates());
        let scatter = rng.f64();
        let hide = |verdict| if rng.f64() < scatter { Unknown } else { verdict };
        let verdicts: Vec<_> = truth(&graph, culprit).into_iter().map(hide).collect();
        match run(&graph, random_options(rng), &verdicts, rng.usize(1..9), rng).0 {
            Finding::Found { culprit: named, .. } => assert_eq!(named, culprit),
            Finding::Range(sides) | Finding::Undecided(sides) => {
                assert!(sides.candidates.contains(&culprit));
            }
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn in_any_mix_a_culprit_was_seen_bad_and_its_parents_are_vouched_for() {
    let rng = &mut Rng::with_seed(4);
    let mut found = 0;
    for _ in 0..5000 {
        let graph = random_graph(rng);
        let verdicts: Vec<_> =
            (0..graph.size()).map(|_| [Good, Bad, Unknown][rng.usize(..3)]).collect();
        let (finding, asked) = run(&graph, random_options(rng), &verdicts, rng.usize(1..4), rng);
        if let Finding::Found { culprit, .. } = finding {
            assert!(asked.contains(&culprit) && verdicts[culprit] == Bad);
            for &parent in graph.parents(culprit) {
                assert!(asked.iter().any(|&b| verdicts[b] == Good && graph.ancestors(b)[parent]));
            }
            found += 1;
        }
    }
    assert!(found > 200);
}

#[test]
fn a_bug_that_only_a_merge_shows_is_blamed_on_the_merge() {
    let mut graph = Graph::line(2);
    for parents in [&[0][..], &[1, 2], &[3]] {
        graph.push(parents.iter().copied());
    }
    let (finding, asked) = run_alone(&graph, Options::default(), &verdicts("gggbb"));
    assert_eq!(finding, Finding::Found { culprit: 3, last_good: Some(1) });
    assert!(asked.contains(&1) && asked.contains(&2));
    assert_eq!([1, 2, 3].map(|build| graph.landed_by(build)), [None, Some(3), None]);
}

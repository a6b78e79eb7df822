use std::collections::BTreeSet;

use fastrand::Rng;
use firstbad_search::Graph;
use firstbad_search::Verdict::{self, Unknown};
use firstbad_search::bisect::{Bisect, Finding, Options};
use firstbad_search::prior::{Changes, Focus, Guided, Prior, Words};

use crate::world::*;

/// From nearly even to a few that outweigh all others, and with numbers that are no weights.
fn random_weights(graph: &Graph, rng: &mut Rng) -> Vec<f64> {
    let (share, sharpness) = (rng.f64().powi(2), rng.f64() * 30.0);
    let odd = [f64::NAN, f64::INFINITY, -1.0, f64::MAX, f64::MIN_POSITIVE / 2.0];
    let (length, has_odd) = (graph.size() + 1 - rng.usize(..3), rng.u8(..4) == 0);
    let weight = |_| match rng.f64() < share {
        _ if has_odd && rng.u8(..20) == 0 => odd[rng.usize(..odd.len())],
        true => (sharpness * rng.f64()).exp(),
        false => 0.0,
    };
    (0..length).map(weight).collect()
}

fn guided<'g>(graph: &'g Graph, options: Options, prior: &Prior) -> Bisect<'g> {
    let mut search = Bisect::new(graph, options);
    search.follow(prior.clone());
    search
}

fn asked(graph: &Graph, prior: &Prior, verdicts: &[Verdict]) -> Vec<usize> {
    finish(guided(graph, Options::default(), prior), verdicts, 1, &mut Rng::with_seed(0)).1
}

fn line_or_graph(rng: &mut Rng) -> Graph {
    if rng.bool() { Graph::line(rng.usize(2..150)) } else { random_graph(rng) }
}

#[test]
fn any_weights_give_the_answer_of_halving() {
    let rng = &mut Rng::with_seed(11);
    for _ in 0..2000 {
        let graph = line_or_graph(rng);
        let prior = Prior::new(&graph, &random_weights(&graph, rng));
        let culprit = rng.usize(graph.candidates());
        let scatter = if rng.bool() { 0.0 } else { rng.f64() / 2.0 };
        let hide = |verdict| if rng.f64() < scatter { Unknown } else { verdict };
        let verdicts: Vec<_> = truth(&graph, culprit).into_iter().map(hide).collect();
        let options = Options { confirm: rng.bool(), ..random_options(rng) };
        let search = guided(&graph, options.clone(), &prior);
        let (finding, _) = finish(search, &verdicts, rng.usize(1..9), rng);
        match finding {
            Finding::Found { culprit: named, .. } => assert_eq!(named, culprit),
            Finding::Range(ref sides) | Finding::Undecided(ref sides) => {
                assert!(sides.candidates.contains(&culprit));
            }
            _ => panic!("{finding:?}"),
        }
        // Among merges, the extent of a range depends on the order of the probes.
        if scatter == 0.0 || !graph.has_merges() && matches!(finding, Finding::Range(_)) {
            assert_eq!(finding, run_alone(&graph, options, &verdicts).0);
        }
    }
}

#[test]
fn a_wrong_guess_costs_one_probe_on_average_and_three_at_worst() {
    let rng = &mut Rng::with_seed(12);
    for _ in 0..150 {
        let graph = line_or_graph(rng);
        let costs = |prior: &Prior| -> Vec<usize> {
            let cost = |culprit| {
                let mut search = guided(&graph, Options::default(), prior);
                let verdicts = truth(&graph, culprit);
                narrow(&mut search, &verdicts).filter(|&build| !graph.is_end(build)).count()
            };
            graph.candidates().map(cost).collect()
        };
        let ours = costs(&Prior::new(&graph, &random_weights(&graph, rng)));
        let halving = costs(&Prior::default());
        assert!(ours.iter().sum::<usize>() <= halving.iter().sum::<usize>() + ours.len());
        assert!(ours.iter().max().unwrap() <= &(halving.iter().max().unwrap() + 3));
    }
}

/// The builds asked until one candidate is left.
fn narrow(search: &mut Bisect, verdicts: &[Verdict]) -> impl Iterator<Item = usize> {
    use firstbad_search::Search;
    std::iter::from_fn(|| {
        let build = search.next(&[], 1).pop().filter(|_| search.left() > 1)?;
        search.record(&build, verdicts[build].into());
        Some(build)
    })
}

#[test]
fn even_weights_leave_the_order_as_it_is() {
    let rng = &mut Rng::with_seed(13);
    for weight in [0.0, 3.0, f64::NAN] {
        let graph = random_graph(rng);
        assert_eq!(Prior::new(&graph, &vec![weight; graph.size()]), Prior::default());
    }
}

#[test]
fn a_right_guess_takes_two_probes_and_is_followed_round_an_unknown() {
    let graph = Graph::line(1000);
    let weights: Vec<f64> = (0..1000).map(|build| f64::from(build == 700)).collect();
    let (prior, mut verdicts) = (Prior::new(&graph, &weights), truth(&graph, 700));
    let between =
        |verdicts: &[Verdict]| BTreeSet::from_iter(asked(&graph, &prior, verdicts).drain(2..));
    assert_eq!(between(&verdicts), BTreeSet::from([699, 700]));
    verdicts[700] = Unknown;
    assert!(between(&verdicts).len() <= 6, "{:?}", between(&verdicts));
}

#[test]
fn commits_rank_by_the_words_that_they_share_with_the_test() {
    let mut changes = Changes::new(5);
    let commits = [
        ("tidy up", "lib.py", Some("import os")),
        ("speed up", "lib.py", Some("def parse_header(line):")),
        ("explain parse_header", "README", Some("parse_header")),
        ("tidy up", "lib.py", None),
        ("tidy up", "lib.py", Some("import sys")),
    ];
    for (build, (message, path, diff)) in (1..).zip(commits) {
        changes.add_commit(build, message.as_bytes());
        changes.add_file(path);
        diff.map(|diff| changes.add_diff(build, path, Words::of(diff.as_bytes())));
    }
    let read = BTreeSet::from(["lib.py".to_owned()]);
    assert_eq!(changes.missing_diffs(changes.focus(&read)), (vec![4], read.clone()));
    assert_eq!(changes.focus(&BTreeSet::from(["other".to_owned()])), Focus::Sources);

    let ranking = changes.rank(6, changes.focus(&read), &Words::of(b"lib.py: bad ParseHeader"));
    let [_, tidy, likely, unread, undiffed, also_tidy] = ranking.weights[..] else { panic!() };
    assert_eq!((ranking.suspects, unread, undiffed, also_tidy), (4, 0.0, 1.0, tidy));
    assert!((likely / tidy - 5_f64.exp()).abs() < 1e-9);
}

use fastrand::Rng;
use firstbad_search::bisect::{Finding, Premise, Proof};
use firstbad_search::{Graph, Observation};

use crate::repository::Repository;
use crate::workers::*;

fn recalling<'g>(graph: &'g Graph, asked: &[usize], judge: impl Fn(usize) -> Said) -> Proof<'g> {
    let mut search = proof(graph);
    for &build in asked {
        let said = judge(build);
        search.recall(build, Observation { failure: Some(&said.failure()), ..said.0.into() });
    }
    search
}

#[test]
fn a_wider_range_runs_no_other_build_before_the_culprit_than_its_parent() {
    for graph in [Graph::line(400), Graph::open_line(400)] {
        for culprit in 101..200 {
            let asked = serially(&mut proof(&Graph::line(100)), truth(culprit - 100));
            let asked: Vec<_> = asked.iter().map(|build| build + 100).collect();
            let mut search = recalling(&graph, &asked, truth(culprit));
            let again = serially(&mut search, truth(culprit));
            assert_eq!(again[..3], [399, culprit, culprit - 1]);
            assert!(again[3..].iter().all(|&build| build >= culprit), "{again:?}");
            assert!(
                search.proven().finding == found(culprit) && search.proven().conviction.is_some()
            );
        }
    }
}

#[test]
fn a_remembered_bug_that_was_mended_since_changes_no_answer() {
    let (graph, rng) = (Graph::line(200), &mut Rng::with_seed(9));
    for _ in 0..500 {
        let (old, mended) = (rng.usize(1..40), rng.usize(50..150));
        let culprit = rng.usize(mended + 1..200);
        let judge =
            |it: usize| if (old..mended).contains(&it) { bug() } else { truth(culprit)(it) };
        let mut fresh = proof(&graph);
        serially(&mut fresh, judge);
        let mut search = recalling(&graph, &serially(&mut proof(&Graph::line(50)), judge), judge);
        serially(&mut search, judge);
        assert_eq!(search.proven().finding, fresh.proven().finding);
    }
}

#[test]
fn a_search_that_was_stopped_goes_on_where_it_was() {
    for graph in [Graph::line(500), Graph::open_line(500)] {
        let whole = serially(&mut proof(&graph), truth(123));
        for stopped in 0..whole.len() {
            let mut search = recalling(&graph, &whole[..stopped], truth(123));
            let mut again = serially(&mut search, truth(123));
            again.retain(|build| whole[..stopped].contains(build));
            assert!(again.iter().all(|build| [499, 123, 122].contains(build)), "{again:?}");
            assert_eq!(search.proven().finding, found(123));
        }
    }
}

#[test]
fn an_end_that_would_stop_the_search_is_run_afresh() {
    let graph = Graph::line(64);
    let mut search = recalling(&graph, &[0, 63], |it| if it == 0 { bug() } else { pass() });
    serially(&mut search, truth(41));
    assert_eq!((search.proven().finding, search.proven().refuted_at), (found(41), Some(0)));

    let asked = serially(&mut proof(&graph), truth(41));
    let mut search = recalling(&graph, &asked, truth(41));
    assert_eq!(serially(&mut search, |_| bug()), [63, 41, 40, 0]);
    assert_eq!(search.proven().finding, Finding::NoBoundary(Premise::GoodEndIsBad(0)));
}

#[test]
fn whatever_is_recalled_the_answer_is_that_of_the_runs() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..4000 {
        let repository = Repository::random(rng, 0);
        let graph = &repository.graph;
        let had_bug = graph.descendants(rng.usize(graph.builds()));
        let nonsense = [0.0, 0.3][rng.usize(..2)];
        let said = |commit: usize| match rng.f64() < nonsense {
            true => [pass(), bug(), skip(), fail(2, "no module")][rng.usize(..4)].clone(),
            false => truth(usize::from(!had_bug[commit]))(0),
        };
        let said: Vec<_> = (0..graph.size()).map(said).collect();
        let recalled: Vec<_> = (0..graph.size()).filter(|_| rng.bool()).collect();
        let mut search = recalling(graph, &recalled, |commit| said[commit].clone());
        let judge = |&commit: &usize, _| if repository.is_bad(commit) { bug() } else { pass() };
        let asked = on_builds(&mut search, [1, 4][rng.usize(..2)], rng, judge);
        let proven = search.proven();
        let Finding::Found { culprit, .. } = proven.finding else { panic!("{proven:?}") };
        assert!(culprit == repository.culprit && proven.conviction.is_some());
        assert!(graph.parents(culprit).iter().chain([&culprit]).all(|it| asked.contains(it)));
    }
}

use fastrand::Rng;
use firstbad_results::{Aside, Check};
use firstbad_search::Graph;
use firstbad_search::bisect::{Doubt, Finding, Options, Proof, Proven, Rigour, Sides};

use crate::repository::Repository;
use crate::workers::{Said, bug, fail, found, on_builds, outages, pass, skip};

fn search(
    graph: &Graph,
    (options, rigour, workers): (Options, Rigour, usize),
    rng: &mut Rng,
    mut judge: impl FnMut(usize, usize) -> Said,
) -> (Proven, Vec<usize>) {
    let mut search = Proof::new(graph, options, rigour);
    let asked = on_builds(&mut search, workers, rng, |&it, run| judge(it, run));
    (search.proven(), asked)
}

fn any_way(rng: &mut Rng) -> (Options, Rigour, usize) {
    let (lazy_ends, confirm, find_fix) = (rng.u8(..4) == 0, rng.u8(..4) == 0, rng.u8(..3) == 0);
    let options = Options { lazy_ends, confirm, find_fix, ..Options::default() };
    (options, Rigour::SameFailure, [1, 1, 3, 7][rng.usize(..4)])
}

/// A line on which `i` is an import error, `w` the bug in other words, `e` the bug with another
/// ending, `d` a full disk and `u` unknown.
fn line(letters: &str) -> (Proven, Vec<usize>) {
    let judge = |build: usize, _| match letters.as_bytes()[build] {
        b'g' => pass(),
        b'b' => bug(),
        b'i' => fail(2, "ImportError: no module named cart"),
        b'w' => fail(1, "wrong total: 41"),
        b'e' => Said(bug().0, 3, bug().2),
        b'd' => fail(1, "cannot write: No space left on device"),
        _ => skip(),
    };
    let way = (Options::default(), Rigour::SameFailure, 1);
    search(&Graph::line(letters.len()), way, &mut Rng::with_seed(0), judge)
}

#[test]
fn among_old_bugs_a_culprit_is_really_bad_and_its_parents_are_really_good() {
    let rng = &mut Rng::with_seed(1);
    let (mut findable, mut ended_found, mut misled) = (0, 0, 0);
    for _ in 0..6000 {
        let old_bugs = rng.usize(1..4);
        let (repository, mut way) = (Repository::random(rng, old_bugs), any_way(rng));
        way.1 = if rng.bool() { Rigour::Trusting } else { way.1 };
        let (graph, find_fix) = (&repository.graph, way.0.find_fix);
        let scatter = [0.0, 0.0, 0.1, 0.4][rng.usize(..4)];
        let is_unknown: Vec<_> = (0..graph.size()).map(|_| rng.f64() < scatter).collect();
        let judge = |commit: usize, _| match repository.is_bad(commit) != find_fix {
            _ if is_unknown[commit] => skip(),
            true => bug(),
            false => pass(),
        };
        let (proven, asked) = search(graph, way, rng, judge);
        match &proven.finding {
            Finding::Found { culprit, .. } => {
                let parents = graph.parents(*culprit);
                assert!(parents.iter().all(|parent| asked.contains(parent)));
                let is_sure = !parents.iter().any(|&parent| is_unknown[parent]);
                assert_eq!(proven.checks.before == Check::Held, is_sure);
                assert!(!is_sure || repository.is_boundary(*culprit), "{proven:?}");
            }
            Finding::Range(sides) if scatter == 0.0 => {
                assert!(repository.holds_a_cause(&sides.candidates), "{proven:?}");
                assert!(matches!(proven.doubt, Some(Doubt::OlderChange(_))));
            }
            // Unless an old bug's own commits cannot be judged, which hides that it is there.
            Finding::Range(sides) | Finding::Undecided(sides) => {
                let is_hidden = |it: usize| is_unknown[it] && repository.has_old_bug[it];
                let may_mislead = (0..graph.size()).any(is_hidden);
                assert!(scatter > 0.0);
                assert!(may_mislead || repository.holds_a_cause(&sides.candidates), "{proven:?}");
            }
            other => panic!("{other:?}"),
        }
        if scatter == 0.0 && repository.is_boundary(repository.culprit) {
            findable += 1;
            ended_found += usize::from(matches!(proven.finding, Finding::Found { .. }));
        }
        misled += usize::from(proven.aside.iter().any(|it| it.1 == Aside::OlderChange));
    }
    println!("{ended_found} of {findable} end found; {misled} searches met an old bug");
    assert!(ended_found * 100 >= findable * 97 && misled > 300);
}

#[test]
fn an_ordinary_line_takes_at_most_two_more_probes_and_one_and_a_half_on_average() {
    let (graph, mut more) = (Graph::line(257), 0);
    for culprit in graph.candidates() {
        let judge = |build, _| if build < culprit { pass() } else { bug() };
        let [(_, trusting), (proven, asked)] = [Rigour::Trusting, Rigour::SameFailure]
            .map(|it| search(&graph, (Options::default(), it, 1), &mut Rng::with_seed(0), judge));
        assert!(proven.finding == found(culprit) && proven.conviction.is_some());
        assert!(trusting.len() == 10 && asked.starts_with(&trusting) && asked.len() <= 12);
        more += asked.len() - trusting.len();
    }
    assert_eq!(more, 384);
}

#[test]
fn a_test_that_breaks_down_for_good_gets_no_innocent_commit_blamed() {
    let rng = &mut Rng::with_seed(2);
    let mut unstable = 0;
    for _ in 0..6000 {
        let old_bugs = rng.usize(..2);
        let (mut repository, way) = (Repository::random(rng, old_bugs), any_way(rng));
        if rng.bool() {
            let graph = Graph::line(repository.graph.size());
            repository.culprit = rng.usize(graph.candidates());
            repository.has_bug = graph.descendants(repository.culprit);
            repository.has_old_bug.fill(false);
            repository.graph = graph;
        }
        let (find_fix, from) = (way.0.find_fix, rng.usize(..16));
        let broken = if rng.bool() { bug() } else { fail(7, "connection refused") };
        let judge = |commit, run| match repository.is_bad(commit) != find_fix {
            _ if run >= from => broken.clone(),
            true => bug(),
            false => pass(),
        };
        match search(&repository.graph, way, rng, judge).0.finding {
            Finding::Found { culprit, .. } => assert!(repository.is_boundary(culprit)),
            Finding::Range(sides) => assert!(repository.holds_a_cause(&sides.candidates)),
            Finding::Unstable(_) => unstable += 1,
            _ => {}
        }
    }
    assert!(unstable > 1000);
}

#[test]
fn an_outage_that_passes_gets_no_innocent_commit_blamed() {
    let graph = Graph::line(41);
    for (culprit, from, length) in outages(40) {
        let judge = |build, run| match build < culprit {
            _ if (from..from + length).contains(&run) => fail(7, "Connection refused"),
            true => pass(),
            false => bug(),
        };
        let way = (Options::default(), Rigour::SameFailure, 1);
        match search(&graph, way, &mut Rng::with_seed(0), judge).0.finding {
            Finding::Found { culprit: it, .. } => assert_eq!(it, culprit, "{from} {length}"),
            Finding::Range(sides) => assert!(sides.candidates.contains(&culprit)),
            _ => {}
        }
    }
}

#[test]
fn the_culprit_fails_again_after_a_run_that_passed() {
    let judge = |build, _| if build < 5 { pass() } else { fail(7, "Connection refused") };
    let way = (Options::default(), Rigour::SameFailure, 1);
    let (proven, asked) = search(&Graph::line(9), way, &mut Rng::with_seed(0), judge);
    assert!(proven.finding == found(5) && proven.conviction.is_some());
    assert_eq!(asked, [0, 8, 4, 6, 5, 4, 5]);
}

#[test]
fn another_breakage_is_passed_over_or_widens_the_answer_to_a_range() {
    let rng = &mut Rng::with_seed(3);
    let (mut passed_over, mut needless) = (0, 0);
    for _ in 0..4000 {
        let (repository, mut way) = (Repository::random(rng, 2), any_way(rng));
        way.0.find_fix = false;
        let judge = |commit: usize, _| match repository.is_bad(commit) {
            _ if repository.has_old_bug[commit] => fail(2, "SyntaxError: bad token"),
            true => bug(),
            false => pass(),
        };
        let (proven, _) = search(&repository.graph, way, rng, judge);
        match &proven.finding {
            Finding::Found { culprit, .. } => {
                assert!(
                    *culprit == repository.culprit && proven.conviction.is_some(),
                    "{proven:?}"
                );
                passed_over += usize::from(!proven.aside.is_empty());
            }
            Finding::Range(sides) => {
                assert!(sides.candidates.contains(&repository.culprit), "{proven:?}");
                let mut edge = repository.graph.parents(repository.culprit).to_vec();
                edge.push(repository.culprit);
                needless += usize::from(!edge.iter().any(|&it| repository.has_old_bug[it]));
            }
            other => panic!("{other:?}"),
        }
    }
    println!("{passed_over} passed over, {needless} ranges hold a culprit that could be seen");
    assert!(passed_over > 200 && needless < 30);
}

#[test]
fn each_row_of_the_table_of_failures() {
    let (proven, _) = line("ggggggiiiiggggbbb");
    assert_eq!((proven.finding, proven.aside[0]), (found(14), (6, Aside::OtherFailure)));
    assert!(proven.conviction.is_some());

    let (proven, asked) = line("ggggggeeeeeeeebbb");
    assert!(proven.finding == found(6) && proven.conviction.is_some() && asked.len() <= 7);

    // Without an undo, nothing shows that other words are the same bug.
    assert_eq!(line("ggggggwwwwwwwwbbb").0.finding, line("ggggggiiiiiiiibbb").0.finding);
    let (proven, _) = line("ggggggiiiiiiiibbb");
    let sides = Sides { last_good: Some(5), first_bad: Some(14), candidates: (6..=14).collect() };
    assert_eq!(
        (proven.finding, proven.doubt),
        (Finding::Range(sides), Some(Doubt::OtherFailure(6)))
    );
}

#[test]
fn a_full_disk_stops_the_search_unless_it_is_the_bug() {
    assert_eq!(line("ggggdbbbb").0.full_disk, Some(4.into()));
    assert_eq!(line("dgggbbbbb").0.full_disk, Some(0.into()));
    let (proven, _) = line("gggdddddd");
    assert_eq!((proven.full_disk, proven.finding), (None, found(3)));
}

#[test]
fn with_an_unknown_bad_end_nobody_is_blamed() {
    let (proven, _) = line("gggbbbbbu");
    let sides = Sides { last_good: Some(2), first_bad: Some(3), candidates: vec![3] };
    assert_eq!((proven.finding, proven.doubt), (Finding::Range(sides), Some(Doubt::UnknownEnd(8))));
}

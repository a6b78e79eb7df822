//! The noisy search's answers and their cost, over seeded simulations.

mod noise_lab;

use fastrand::Rng;
use firstbad_search::noise::{Estimate, Model, NoisyFinding, NoisySearch};
use firstbad_search::prior::{Guided, Prior};
use firstbad_search::{Graph, Observation, Roots, Search, Verdict};
use noise_lab::{
    CONFIDENCE, Judge, Slope, drive, finish, flaky, merged_history, metric, normal, simulate,
    timing,
};

const CERTAIN: Model = Model::KnownRates { good: 0.0, bad: 1.0 };

/// One search, in which the builds from `first` on have changed and `silent` ones are unknown.
fn search(
    graph: &Graph,
    model: Model,
    judge: &Judge,
    first: usize,
    silent: impl Fn(usize) -> bool,
) -> (Estimate, Vec<usize>) {
    let mut rng = Rng::with_seed(1);
    let changed = graph.descendants(first);
    drive(graph, model, 1, |build| match silent(build) {
        true => Verdict::Unknown.into(),
        false => judge(&mut rng, changed[build]),
    })
}

/// Each model with a judge that leaves no doubt.
fn clear_cases() -> [(Model, Judge); 3] {
    let steady = || flaky(0.0, 1.0);
    [(Model::Flaky, steady()), (CERTAIN, steady()), (Model::Metric, timing(2.0, 0.01, 0.0))]
}

fn hidden(outcome: &Estimate) -> &[usize] {
    match &outcome.finding {
        NoisyFinding::Range { candidates, hidden_by_unknowns: true, .. } => candidates,
        other => panic!("expected a hidden culprit, got {other:?}"),
    }
}

#[test]
fn every_culprit_of_a_small_history_is_found() {
    for graph in [Graph::line(2), Graph::line(3), Graph::line(17), merged_history(40)] {
        for (model, judge) in clear_cases() {
            for culprit in graph.candidates() {
                let (outcome, asked) = search(&graph, model, &judge, culprit, |_| false);
                assert_eq!(outcome.finding, NoisyFinding::Found { culprit }, "{model:?}");
                assert!(outcome.confidence >= CONFIDENCE);
                assert_eq!(outcome.confidence, outcome.posterior[culprit]);
                assert!(asked.contains(&culprit));
            }
        }
    }
}

#[test]
fn noisy_searches_are_mostly_right_and_cheap() {
    let cases = [
        (Model::Flaky, flaky(0.0, 0.4), 92),
        (Model::Flaky, flaky(0.15, 0.8), 62),
        (Model::KnownRates { good: 0.1, bad: 0.7 }, flaky(0.1, 0.7), 36),
        (Model::Metric, timing(0.9, 0.03, 0.05), 24),
        (Model::Metric, timing(3.0, 0.03, 0.05), 24),
        (Model::Metric, metric(|rng, changed| f64::from(changed && rng.bool())), 92),
    ];
    for graph in [Graph::line(128), merged_history(128)] {
        for (case, (model, judge, runs)) in cases.iter().enumerate() {
            let score = simulate(&graph, *model, judge, 1, 0..60);
            assert!(score.right >= 54 && score.runs <= 60 * runs, "case {case}: {score:?}");
        }
    }
}

#[test]
fn a_slope_is_called_gradual_and_seldom_blamed_on_a_build() {
    let (times, mut wrong) = (Slope::of_times, 0);
    for (slope, graph, workers, runs) in [
        (times(1.2, 0.03, 16), Graph::line(16), 1, 80),
        (times(0.8, 0.03, 256), Graph::line(256), 4, 80),
        (times(1.2, 0.03, 16), Graph::line(256), 1, 80),
        (times(2.0, 0.0, 1024), Graph::line(1024), 1, 40),
        (times(1.2, 0.03, 128), merged_history(128), 1, 80),
        (Slope::of_rates(0.0, 1.0, 64), Graph::line(64), 1, 200),
    ] {
        let score = slope.simulate(&graph, workers, 0..20);
        assert!(score.gradual >= 18 && score.runs <= 20 * runs, "{slope:?}: {score:?}");
        wrong += score.wrong;
    }
    assert!(wrong < 6, "{wrong} of 120");
}

#[test]
fn the_range_holds_the_slope_and_a_search_cut_short_blames_nobody() {
    let graph = Graph::line(1000);
    let mut cut_short = NoisySearch::new(&graph, Model::Metric, CONFIDENCE);
    let (outcome, _) = drive(&graph, Model::Metric, 1, |build| {
        assert!(!matches!(cut_short.estimate().finding, NoisyFinding::Found { .. }));
        let answer =
            Observation { value: Some(build.clamp(600, 640) as f64), ..Verdict::Good.into() };
        cut_short.record(&build, answer);
        answer
    });
    let NoisyFinding::Gradual { candidates } = outcome.finding else { panic!("{outcome:?}") };
    assert!((601..=640).all(|build| candidates.contains(&build)), "{candidates:?}");
    assert!(candidates.len() < 200 && outcome.posterior.iter().all(|&chance| chance < 0.05));
}

#[test]
fn a_step_on_top_of_a_drift_is_found() {
    let times = |noise| Slope::of_times(1.2, noise, 128);
    for drift in [times(0.0), times(0.03), Slope::of_rates(0.0, 0.9, 128)] {
        let score = Slope { step: 0.75, ..drift }.simulate(&Graph::line(128), 1, 0..40);
        assert!(score.right >= 38, "{drift:?}: {score:?}");
    }
}

#[test]
fn four_workers_more_than_halve_the_rounds() {
    let graph = merged_history(256);
    for (model, judge) in [(Model::Flaky, flaky(0.0, 0.5)), (Model::Metric, timing(1.1, 0.03, 0.0))]
    {
        let [one, four] = [1, 4].map(|workers| simulate(&graph, model, &judge, workers, 0..40));
        assert!(four.right >= 36 && four.runs / 4 < one.runs / 2, "{one:?} {four:?}");
    }
}

#[test]
fn no_culprit_is_named_where_nothing_got_worse() {
    let cases = [
        (Model::Flaky, flaky(0.0, 0.0)),
        (Model::Flaky, flaky(1.0, 1.0)),
        (Model::Flaky, flaky(0.8, 0.0)),
        (CERTAIN, flaky(0.0, 0.0)),
        (CERTAIN, flaky(1.0, 1.0)),
        (Model::Metric, timing(1.0, 0.0, 0.0)),
    ];
    for (case, (model, judge)) in cases.iter().enumerate() {
        for builds in [2, 100] {
            let score = simulate(&Graph::line(builds), *model, judge, 1, 0..20);
            assert!(score.no_change >= 19, "case {case}, {builds} builds: {score:?}");
        }
    }
}

#[test]
fn no_change_names_a_change_that_would_have_been_seen() {
    let graph = Graph::line(32);
    let visible = |model, judge| match search(&graph, model, &judge, 1, |_| false).0.finding {
        NoisyFinding::NoChange { smallest_change, .. } => smallest_change.expect("an estimate"),
        other => panic!("{other:?}"),
    };
    let rise = visible(Model::Flaky, flaky(0.0, 0.0));
    assert!(rise < 0.15, "{rise}");
    assert!(simulate(&graph, Model::Flaky, &flaky(0.0, rise), 1, 0..20).no_change <= 2);
    let step = visible(Model::Metric, timing(1.0, 0.03, 0.0));
    assert!(step < 0.05, "{step}");
    assert!(
        simulate(&graph, Model::Metric, &timing(1.0 + step, 0.03, 0.0), 1, 0..8).no_change <= 1
    );
}

#[test]
fn a_test_that_was_flaky_all_along_needs_more_than_the_confidence() {
    let graph = Graph::line(64);
    // The failures in 20 runs at the parent and at the suspect, and whether they settle it.
    for (failures, settled) in [([2, 14], false), ([0, 14], true), ([2, 18], true)] {
        let mut search = NoisySearch::new(&graph, Model::Flaky, CONFIDENCE);
        for run in 0..20 {
            for (build, failures) in [30, 31].into_iter().zip(failures) {
                let fails = run * failures % 20 < failures;
                search.record(&build, if fails { Verdict::Bad } else { Verdict::Good }.into());
            }
        }
        let outcome = search.estimate();
        assert!(outcome.posterior[31] > CONFIDENCE, "{failures:?}");
        assert_eq!(outcome.finding == NoisyFinding::Found { culprit: 31 }, settled, "{failures:?}");
        assert_eq!(search.next(&[], 1).is_empty(), settled, "{failures:?}");
    }
}

#[test]
fn given_rates_yield_to_data_that_contradicts_them() {
    let graph = Graph::line(8);
    let mut search = NoisySearch::new(&graph, CERTAIN, CONFIDENCE);
    for verdict in [Verdict::Good, Verdict::Bad].repeat(3) {
        search.record(&4, verdict.into());
    }
    search.record(&3, Verdict::Bad.into());
    let outcome = search.estimate();
    assert!(matches!(outcome.finding, NoisyFinding::Range { hidden_by_unknowns: false, .. }));
    assert!(outcome.posterior.iter().all(|chance| (0.0..0.5).contains(chance)));
    assert!((outcome.posterior.iter().sum::<f64>() + search.unchanged() - 1.0).abs() < 1e-9);
}

#[test]
fn a_metric_may_be_any_finite_number() {
    let graph = Graph::line(200);
    // The level and the noise before the step, then after it.
    let cases = [
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 100.0, 10.0],
        [1e15, 0.0, 1e15 + 1.0, 0.0],
        [-5.0, 0.1, -7.0, 0.1],
        [-1.0, 0.1, 1.0, 0.1],
        [1.0, 0.03, 100.0, 3.0],
        [100.0, 0.1, 1.0, 0.1],
        [1.0, 1e-5, 1.001, 1e-5],
        [1e-300, 1e-302, 2e-300, 1e-302],
        [0.0, 0.0, 5e-324, 0.0],
        [1e-300, 1e-302, 1e300, 1e298],
        [0.0, 1e-300, 1e300, 1e298],
        [f64::MIN, 0.0, f64::MAX, 0.0],
    ];
    for case @ [good, good_noise, bad, bad_noise] in cases {
        let judge = metric(move |rng, changed| match changed {
            true => bad + bad_noise * normal(rng),
            false => good + good_noise * normal(rng),
        });
        for culprit in [1, 77, 199] {
            let (outcome, asked) = search(&graph, Model::Metric, &judge, culprit, |_| false);
            assert_eq!(outcome.finding, NoisyFinding::Found { culprit }, "{case:?}");
            assert!(asked.len() <= 40, "{case:?}: {asked:?}");
            let (before, after) = outcome.levels.expect("both levels");
            assert!((before - good).abs() <= 3.0 * good_noise, "{case:?}: {before}");
            assert!((after - bad).abs() <= 3.0 * bad_noise, "{case:?}: {after}");
        }
    }
}

#[test]
fn what_is_no_number_is_unknown() {
    let answers = [
        Observation { value: None, ..Verdict::Good.into() },
        Observation { value: Some(f64::NAN), ..Verdict::Good.into() },
        Observation { value: Some(f64::INFINITY), ..Verdict::Good.into() },
        Observation { value: Some(1.0), ..Verdict::Unknown.into() },
    ];
    for answer in answers {
        let (outcome, _) = drive(&Graph::line(100), Model::Metric, 1, |_| answer);
        assert_eq!((outcome.finding, outcome.levels), (NoisyFinding::Undecided, None));
    }
}

#[test]
fn all_unknown_stops_after_the_ends_and_eight_more() {
    for (model, judge) in clear_cases() {
        let (outcome, asked) = search(&Graph::line(500), model, &judge, 9, |_| true);
        assert_eq!((outcome.finding, asked.len()), (NoisyFinding::Undecided, 10));
        assert!(asked.contains(&0) && asked.contains(&499));
        let (outcome, asked) = search(&Graph::line(2), model, &judge, 1, |_| true);
        assert_eq!((outcome.finding, asked.len()), (NoisyFinding::Undecided, 4));
    }
}

#[test]
fn unknown_builds_that_hide_the_culprit_give_a_range() {
    let graph = Graph::line(1000);
    for (model, judge) in clear_cases() {
        let run = |silent: std::ops::Range<usize>| {
            search(&graph, model, &judge, 400, |build| silent.contains(&build))
        };
        assert_eq!(hidden(&run(400..401).0), [400, 401]);
        assert_eq!(hidden(&run(399..400).0), [399, 400]);
        let (outcome, asked) = run(300..700);
        assert_eq!(hidden(&outcome), (300..=700).collect::<Vec<_>>());
        assert!(outcome.confidence >= CONFIDENCE && asked.len() < 70, "{model:?}: {asked:?}");
        let (outcome, asked) = run(410..900);
        assert_eq!(outcome.finding, NoisyFinding::Found { culprit: 400 });
        assert!(asked.len() < 35, "{model:?}: {asked:?}");
    }
}

#[test]
fn unknown_ends_are_no_proof_that_nothing_changed() {
    let graph = Graph::line(300);
    for (model, judge) in clear_cases() {
        assert_eq!(hidden(&search(&graph, model, &judge, 1, |build| build == 0).0), [1]);
        assert_eq!(hidden(&search(&graph, model, &judge, 298, |build| build > 297).0), [298, 299]);
        let (outcome, _) = search(&graph, model, &judge, 50, |build| graph.is_end(build));
        assert_eq!(outcome.finding, NoisyFinding::Found { culprit: 50 });
    }
}

#[test]
fn unknown_builds_in_a_graph_never_get_an_innocent_blamed() {
    let graph = merged_history(80);
    let mut rng = Rng::with_seed(3);
    for (model, judge) in clear_cases() {
        for planted in graph.candidates().chain(graph.candidates()).chain(graph.candidates()) {
            let silent: Vec<bool> = graph.builds().map(|_| rng.f64() < 0.3).collect();
            let (outcome, asked) = search(&graph, model, &judge, planted, |build| silent[build]);
            // Where no changed build answers, it must first be shown that the others are level.
            let is_visible = graph.descendants(planted).iter().zip(&silent).any(|(c, s)| *c && !s);
            let most = if is_visible { 150 } else { 500 };
            assert!(asked.len() < most, "{model:?} {planted}: {asked:?}");
            match outcome.finding {
                NoisyFinding::Found { culprit } => assert!(culprit == planted && !silent[culprit]),
                _ => assert!(hidden(&outcome).contains(&planted), "{model:?} {planted}"),
            }
        }
    }
}

#[test]
fn a_build_that_is_unknown_now_and_then_stays_askable() {
    let graph = Graph::line(100);
    let judge = flaky(0.0, 0.7);
    let lapsing: Judge = Box::new(move |rng, changed| match rng.f64() < 0.25 {
        true => Verdict::Unknown.into(),
        false => judge(rng, changed),
    });
    let score = simulate(&graph, Model::Flaky, &lapsing, 1, 0..100);
    assert!(score.right >= 93, "{score:?}");
}

/// An old commit, a merge base, a good end beside the history, a branch from each of the first two.
fn forked_history() -> Graph {
    let mut graph = Graph::new(Roots { outside: 1, bases: 1, good: 1 });
    for parents in [&[][..], &[0], &[1], &[1], &[3], &[0], &[5], &[4, 6], &[7]] {
        graph.push(parents.iter().copied());
    }
    graph
}

/// The branch from the old commit, with its merge.
fn is_the_old_branch(finding: &NoisyFinding) -> bool {
    matches!(finding, NoisyFinding::Range { candidates, .. } if *candidates == [5, 6, 7])
}

#[test]
fn a_changed_merge_base_clears_every_candidate() {
    let graph = forked_history();
    for (model, judge) in clear_cases() {
        for first in 0..=1 {
            let (outcome, asked) = search(&graph, model, &judge, first, |_| false);
            assert!(matches!(outcome.finding, NoisyFinding::NoChange { .. }), "{outcome:?}");
            assert!(!asked.contains(&0) && !asked.contains(&2));
        }
        for culprit in graph.candidates() {
            let (outcome, _) = search(&graph, model, &judge, culprit, |_| false);
            assert_eq!(outcome.finding, NoisyFinding::Found { culprit });
        }
    }
}

#[test]
fn a_branch_is_not_blamed_for_what_its_old_parent_had() {
    let graph = forked_history();
    for (model, judge) in clear_cases() {
        for workers in [1, 3] {
            let mut rng = Rng::with_seed(2);
            let answer = |build| judge(&mut rng, build == 0 || build >= 5);
            let (outcome, asked) = drive(&graph, model, workers, answer);
            assert!(is_the_old_branch(&outcome.finding), "{model:?}: {asked:?}");
        }
        let (_, asked) = search(&graph, model, &judge, 5, |_| false);
        assert!(asked.contains(&0));
        let mut cut_short = NoisySearch::new(&graph, model, CONFIDENCE);
        let mut rng = Rng::with_seed(1);
        for &build in asked.iter().take_while(|&&build| build != 0) {
            cut_short.record(&build, judge(&mut rng, build >= 5));
            assert!(!matches!(cut_short.estimate().finding, NoisyFinding::Found { .. }));
        }
        assert!(asked.iter().filter(|&&build| build == 0).count() <= 3, "{model:?}: {asked:?}");
        let (unbuildable, _) = search(&graph, model, &judge, 5, |build| build == 0);
        assert_eq!(unbuildable.finding, NoisyFinding::Found { culprit: 5 });
    }
}

#[test]
fn an_old_parent_at_any_level_is_settled_in_a_few_runs() {
    let graph = forked_history();
    for (newer, old, is_inherited) in [
        (120.0, 10.0, false),
        (120.0, 103.0, false),
        (120.0, 170.0, true),
        (120.0, 400.0, true),
        (120.0, 5000.0, true),
        (80.0, 400.0, false),
        (80.0, 10.0, true),
    ] {
        let mut rng = Rng::with_seed(4);
        let (outcome, asked) = drive(&graph, Model::Metric, 1, |build| {
            let level = if build == 0 {
                old
            } else if build >= 5 {
                newer
            } else {
                100.0
            };
            Observation { value: Some(level + normal(&mut rng)), ..Verdict::Good.into() }
        });
        let is_found = outcome.finding == NoisyFinding::Found { culprit: 5 };
        assert!(if is_inherited { is_the_old_branch(&outcome.finding) } else { is_found }, "{old}");
        assert!(asked.iter().filter(|&&build| build == 0).count() <= 4, "{old}: {asked:?}");
    }
    let mut rng = Rng::with_seed(4);
    let (_, asked) = drive(&graph, Model::Flaky, 1, |build| {
        flaky(0.0, if build == 0 { 0.5 } else { 1.0 })(&mut rng, build == 0 || build >= 5)
    });
    assert!(asked.len() < 40, "{asked:?}");
}

#[test]
fn a_rare_failure_that_was_fixed_is_found_like_one_that_came() {
    let graph = Graph::line(10);
    for model in [Model::Flaky, Model::KnownRates { good: 0.0, bad: 0.15 }] {
        let judge = flaky(0.15, 0.0);
        let is_right = |&seed: &u64| {
            let mut rng = Rng::with_seed(seed).fork();
            let search = NoisySearch::for_fix(&graph, model, CONFIDENCE);
            let (outcome, _) = finish(search, 1, |build| judge(&mut rng, build >= 5));
            let falls = outcome.levels.is_some_and(|(older, newer)| older > newer);
            outcome.finding == NoisyFinding::Found { culprit: 5 } && falls
        };
        assert!((0..50).filter(is_right).count() >= 45, "{model:?}");
    }
}

#[test]
fn a_test_that_nearly_always_fails_hides_a_rise_and_says_so() {
    let graph = Graph::line(10);
    let mut passes = 0;
    for (case, once) in [(0, false), (1, true)] {
        let (outcome, asked) = drive(&graph, Model::Flaky, 1, |build| {
            passes += usize::from(once && build == 0);
            if build == 0 && passes == 2 { Verdict::Good } else { Verdict::Bad }.into()
        });
        let NoisyFinding::NoChange { smallest_change: Some(rise), reversed: false } =
            outcome.finding
        else {
            panic!("case {case}: {outcome:?}")
        };
        assert!(rise * asked.len() as f64 > 2.9, "case {case}: {rise} from {asked:?}");
    }
}

#[test]
fn a_replay_restores_the_search_and_its_ending_stands() {
    let graph = merged_history(200);
    for (model, judge) in [(Model::Flaky, flaky(0.1, 0.8)), (Model::Metric, timing(1.1, 0.03, 0.0))]
    {
        let mut rng = Rng::with_seed(5);
        let changed = graph.descendants(120);
        let mut replay = NoisySearch::new(&graph, model, CONFIDENCE);
        let (outcome, _) = drive(&graph, model, 3, |build| {
            if let NoisyFinding::Range { candidates, .. } = replay.estimate().finding {
                assert_eq!(replay.left(), candidates.len());
                assert_eq!(replay.span(), Some([candidates[0], candidates[candidates.len() - 1]]));
            }
            assert!(replay.matters(&build) && replay.probes_to_go() > 0);
            let answer = judge(&mut rng, changed[build]);
            replay.record(&build, answer);
            answer
        });
        for _ in 0..20 {
            replay.record(&120, judge(&mut rng, false));
        }
        assert_eq!(replay.estimate(), outcome);
        assert!(replay.next(&[], 4).is_empty() && !replay.matters(&120));
        assert_eq!((replay.left(), replay.span()), (1, Some([120, 120])));
    }
}

#[test]
fn weights_choose_the_probes_and_never_the_answer() {
    let graph = Graph::line(200);
    let weights: Vec<f64> = (0..200).map(|build| f64::from(build == 150)).collect();
    let prior = Prior::new(&graph, &weights);
    let (judge, mut runs) = (flaky(0.0, 0.3), Vec::new());
    for culprit in [150, 149, 151, 20] {
        let (mut right, mut all_runs) = (0, 0);
        for seed in 0..40 {
            let rng = &mut Rng::with_seed(seed).fork();
            let mut guided = NoisySearch::new(&graph, Model::Flaky, CONFIDENCE);
            let mut unguided = guided.clone();
            guided.follow(prior.clone());
            let (outcome, asked) = finish(guided, 1, |build| {
                let answer = judge(rng, build >= culprit);
                unguided.record(&build, answer);
                answer
            });
            assert_eq!(outcome, unguided.estimate());
            right += usize::from(outcome.finding == NoisyFinding::Found { culprit });
            all_runs += asked.len();
        }
        assert!(right >= 36, "{right} of 40 for {culprit}");
        runs.push(all_runs);
    }
    assert!(runs[0] < runs[3], "{runs:?}");
}

//! Tests that break down, fail by chance, or print more than their failure.

use fastrand::Rng;
use firstbad_search::Verdict::{Bad, Good, Unknown};
use firstbad_search::sets::{Finding, Guide, SetSearch, Subset};

use crate::world::{FAILURE, World, culprits, drive, found, proving, search, some_of};

#[test]
fn a_breakdown_at_any_moment_blames_nothing_innocent() {
    let breakdowns = [(Bad, FAILURE), (Bad, "error: no licence"), (Unknown, "")];
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let cause = some_of(300, rng.usize(1..=3), rng);
        let (world, from) = (World::plain(300, cause.clone()), rng.usize(2..35));
        let guide = if rng.bool() { world.guide() } else { Guide::blind(300) };
        let (verdict, words) = breakdowns[seed as usize % 3];
        let (finding, probes) = search(&guide, |subset, number| {
            if number < from { world.run(subset) } else { (verdict, words.to_owned()) }
        });
        match finding {
            Finding::Changed(_) | Finding::Lapsed(_) => {
                assert!(probes < from + 50, "seed {seed}: {probes}")
            }
            _ => assert_eq!(culprits(finding), cause, "seed {seed}"),
        }
    }
}

#[test]
fn a_failure_by_chance_is_seldom_blamed_on_an_item() {
    let is_wrong = |seed: &u64| {
        let rng = &mut Rng::with_seed(*seed);
        let world = World::plain(256, some_of(256, 1, rng));
        let (finding, _) = search(&Guide::blind(256), |subset, _| match rng.f64() < 0.1 {
            true => (Bad, FAILURE.to_owned()),
            false => world.run(subset),
        });
        matches!(finding, Finding::Found(_)) && culprits(finding) != world.causes[0]
    };
    let wrong = (0..1000).filter(is_wrong).count();
    println!("wrong {wrong}");
    assert!(wrong < 40, "{wrong}");
}

#[test]
fn an_outage_that_passes_keeps_no_item() {
    for moment in 2..20 {
        let world = World::plain(64, vec![5, 40]);
        let (finding, _) = search(&Guide::blind(64), |subset, number| match number == moment {
            true => (Unknown, "error: Connection refused".to_owned()),
            false => world.run(subset),
        });
        assert_eq!(culprits(finding), [5, 40], "at {moment}");
    }
}

#[test]
fn a_failure_whose_words_never_last_is_unstable_and_blames_no_set() {
    let rng = &mut Rng::with_seed(1);
    let (finding, probes) = search(&Guide::blind(500), |subset, _| match subset.has(7) {
        true => (Bad, format!("error: {}", String::from_iter((0..9).map(|_| rng.char('g'..='z'))))),
        false => (Good, String::new()),
    });
    assert_eq!(finding, Finding::Changed(Subset::all_of(500)));
    assert!(probes < 20, "{probes}");
}

#[test]
fn the_second_of_two_causes_shows_in_the_rest() {
    let world = World { count: 50, causes: vec![vec![3], vec![30]], ..World::default() };
    let found = found(search(&Guide::blind(50), |subset, _| world.run(subset)).0);
    assert_eq!(Vec::from_iter(found.culprits.items()), [3]);
    assert!(world.fails(&found.rest.unwrap()));
}

fn names() -> Vec<String> {
    let word =
        |at: usize| String::from_iter([at / 26, at % 26].map(|it| (b'a' + it as u8) as char));
    (0..400).map(|at| format!("tests/test_x.py::test_{}", word(at))).collect()
}

#[test]
fn a_test_may_print_the_items_that_it_was_given() {
    let names = names();
    let shapes: [fn(Vec<&str>) -> String; 2] = [
        |given| given.iter().map(|name| format!("loading {name}\n")).collect(),
        |given| format!("error: cannot link {}\n", given.join(" ")),
    ];
    for shape in shapes {
        let (finding, probes) = search(&Guide::of_lines(&names, None), |subset, _| {
            let output = shape(subset.items().map(|item| &*names[item]).collect());
            if subset.has(123) { (Bad, output) } else { (Good, String::new()) }
        });
        assert_eq!((culprits(finding), probes <= 14), (vec![123], true));
    }
}

#[test]
fn an_earlier_test_that_fails_by_itself_is_no_polluter() {
    let (names, last) = (names(), "tests/test_y.py::test_victim");
    let (finding, _) = search(&Guide::of_lines(&names, Some(last)), |subset, _| {
        let failed = [(10, &*names[10]), (300, last)].into_iter().filter(|it| subset.has(it.0));
        let output = String::from_iter(failed.map(|(_, name)| format!("FAILED {name} - assert\n")));
        (if output.is_empty() { Good } else { Bad }, output)
    });
    assert_eq!(culprits(finding), [300]);
}

#[test]
fn half_of_a_harmless_edit_is_not_taken_for_the_bug() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut items = some_of(40, 3, rng);
        rng.shuffle(&mut items);
        let guide = if rng.bool() { World::plain(40, vec![]).guide() } else { Guide::blind(40) };
        let (finding, _) = search(&guide, |subset, _| {
            let [rate, unit, fee] = [0, 1, 2].map(|at| i32::from(subset.has(items[at])));
            match 125 + 20 * (rate - unit) + fee {
                125 => (Good, String::new()),
                total => (Bad, format!("E assert {total} == 125")),
            }
        });
        let found = found(finding);
        let is_right = found.culprits.items().eq([items[2]]);
        assert!(is_right && found.ruling.is_convicted(), "seed {seed}: {found:?}");
    }
}

#[test]
fn numbers_that_vary_keep_no_item() {
    let world = World { count: 300, causes: vec![vec![30], vec![200]], ..World::default() };
    let values: [fn(&Subset, usize) -> usize; 2] = [|subset, _| subset.count(), |_, number| number];
    for value in values {
        let (finding, probes) =
            search(&Guide::blind(300), |subset, number| match world.fails(subset) {
                true => (Bad, format!("error: {} left", value(subset, number))),
                false => (Good, String::new()),
            });
        assert_eq!((culprits(finding), probes <= 40), (vec![30], true), "{probes}");
    }
}

#[test]
fn cheap_repeats_keep_a_failure_that_comes_and_goes_from_adding_causes() {
    let is_wrong = |seed: &u64| {
        let (rng, guide, mut options) = (&mut Rng::with_seed(*seed), Guide::blind(20), proving(1));
        options.repeat_seconds = 10.0;
        let mut search = SetSearch::new(&guide, options);
        drive(&mut search, (1, 5000), &mut Rng::with_seed(0), |subset, _| {
            if subset.has(13) && rng.f64() < 0.6 {
                (Bad, FAILURE.into())
            } else {
                (Good, "".into())
            }
        });
        matches!(search.finding(), Finding::Found(found) if !found.culprits.items().eq([13]))
    };
    let wrong = (0..1000).filter(is_wrong).count();
    println!("flaky wrong {wrong}");
    assert!(wrong < 20, "{wrong}");
}

#[test]
fn hunks_that_fail_with_other_punctuation_are_completed() {
    let (finding, _) = search(&World::plain(40, vec![]).guide(), |subset, _| {
        match (subset.has(7), subset.has(31)) {
            (false, _) => (Good, String::new()),
            (_, true) => (Bad, "AssertionError: 'x = 1 y = 2'".to_owned()),
            _ => (Bad, "AssertionError: 'x = 1,, y = 2'".to_owned()),
        }
    });
    assert_eq!(culprits(finding), [7, 31]);
}

#[test]
fn a_runner_that_stops_at_the_first_failure_hides_no_polluter() {
    let (names, last) = (&names()[..60], "tests/test_y.py::test_victim");
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut broken = some_of(names.len(), rng.usize(2..6), rng);
        let (polluter, is_silent) = (broken.remove(rng.usize(..broken.len())), rng.bool());
        let (guide, jobs) = (Guide::of_lines(names, Some(last)), rng.usize(1..4));
        let mut search = SetSearch::new(&guide, proving(jobs));
        drive(&mut search, (jobs, 500), rng, |subset, _| {
            let own = broken.iter().find(|&&it| subset.has(it)).map(|&it| &*names[it]);
            match own.or((subset.has(polluter) && subset.has(names.len())).then_some(last)) {
                Some(_) if is_silent => (Bad, String::new()),
                Some(name) => (Bad, format!("FAILED {name} - assert")),
                None => (Good, String::new()),
            }
        });
        assert_eq!(culprits(search.finding()), [polluter], "seed {seed}");
        assert!(search.dropped().all(|item| broken.contains(&item)), "seed {seed}");
    }
}

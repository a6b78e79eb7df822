//! The search of a set, against simulated tests.

mod costs;
mod failures;
mod world;

use fastrand::Rng;
use firstbad_search::Search;
use firstbad_search::sets::{Finding, Guide, SetSearch};

use world::{World, culprits, drive, proving, search, some_of};

#[test]
fn the_culprits_were_seen_to_fail_and_none_is_spare_for_any_workers_and_any_stop() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let world = World::random(rng);
        let guide = if rng.bool() { world.guide() } else { Guide::blind(world.count) };
        let (jobs, most) = (rng.usize(1..=5), if seed % 3 == 0 { rng.usize(..30) } else { 5000 });
        let mut search = SetSearch::new(&guide, proving(jobs));
        let asked = drive(&mut search, (jobs, most), rng, |subset, _| world.run(subset));
        let is_over = search.next(&[], 1).is_empty();
        assert!(is_over || most < 5000, "seed {seed}");
        if !is_over && search.finding() == Finding::Unfinished {
            continue;
        }
        let (Finding::Found(found) | Finding::Suspected(found)) = search.finding() else {
            panic!("seed {seed}")
        };
        assert_eq!(matches!(search.finding(), Finding::Found(_)), is_over, "seed {seed}");
        assert!(asked.contains(&found.culprits) && world.fails(&found.culprits), "seed {seed}");
        assert!(!is_over || found.is_minimal && found.ruling.is_convicted(), "seed {seed}");
        for item in found.culprits.items().filter(|_| found.is_minimal) {
            let fewer = found.culprits.without([item]);
            assert!(asked.contains(&fewer) && !world.fails(&fewer), "seed {seed}");
        }
    }
}

#[test]
fn more_workers_find_what_one_does_in_fewer_rounds() {
    let (mut alone, mut rounds) = (0, 0);
    for seed in 0..50 {
        let world = World::random(&mut Rng::with_seed(seed));
        let guide = world.guide();
        let (expected, probes) = search(&guide, |subset, _| world.run(subset));
        let mut search = SetSearch::new(&guide, proving(4));
        while let wanted @ [_, ..] = &search.next(&[], 4)[..] {
            for probe in wanted {
                world::tell(&mut search, probe, world.run(&probe.subset));
            }
            rounds += 1;
        }
        assert_eq!(culprits(search.finding()), culprits(expected), "seed {seed}");
        alone += probes;
    }
    println!("rounds {rounds} {alone}");
    assert!(3 * rounds < 2 * alone, "{rounds} rounds for {alone} probes");
}

#[test]
fn what_only_needs_itself_is_not_kept() {
    for breaks_silently in [false, true] {
        let (mut spare, mut all) = (0, 0);
        for seed in 0..200 {
            let rng = &mut Rng::with_seed(seed);
            let mut items = some_of(200, 8, rng);
            rng.shuffle(&mut items);
            let mut world = World { breaks_silently, ..World::plain(200, vec![items[0]]) };
            world.needs =
                items.chunks(2).flat_map(|it| [[it[0], it[1]], [it[1], it[0]]]).skip(1).collect();
            world.needs[0].reverse();
            let guide = if breaks_silently { Guide::blind(200) } else { world.guide() };
            let (finding, probes) = search(&guide, |subset, _| world.run(subset));
            (spare, all) = (spare + culprits(finding).len() - 2, all + probes);
        }
        println!("spare {spare} {}", all / 200);
        assert!(spare <= if breaks_silently { 150 } else { 0 }, "{spare}");
    }
}

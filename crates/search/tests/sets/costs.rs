//! How many probes a search takes, with its ends and its proof.

use fastrand::Rng;
use firstbad_search::Verdict::{self, Bad, Good, Unknown};
use firstbad_search::prior::Words;
use firstbad_search::sets::{Guide, Item};

use crate::world::{FAILURE, World, culprits, search, some_of};

/// The mean and the worst.
fn probes(count: usize, wanted: usize, tries: u64) -> (f64, usize) {
    let probes = Vec::from_iter((0..tries).map(|seed| {
        let cause = some_of(count, wanted, &mut Rng::with_seed(seed));
        let world = World::plain(count, cause.clone());
        let (finding, probes) = search(&Guide::blind(count), |subset, _| world.run(subset));
        assert_eq!(culprits(finding), cause);
        probes
    }));
    (probes.iter().sum::<usize>() as f64 / tries as f64, probes.into_iter().max().unwrap())
}

#[test]
fn independent_items_take_little_more_than_their_bits() {
    for (wanted, usual, most) in [(1, 15.0, 15), (2, 27.0, 27), (5, 61.0, 63)] {
        let (mean, worst) = probes(1024, wanted, 300);
        assert!(mean <= usual && worst <= most, "{wanted} items take {mean}, and up to {worst}");
    }
    let world = World::plain(1024, vec![1022, 1023]);
    assert!(search(&Guide::blind(1024), |subset, _| world.run(subset)).1 <= 27);
}

#[test]
fn a_failure_that_needs_most_items_takes_a_few_probes_for_each() {
    let (mean, _) = probes(100, 80, 5);
    assert!(mean < 350.0, "{mean}");
}

/// What a subset does that lacks the definition, and whether the hunks' text has its name.
const LACKS: [(Verdict, &str, &str); 4] = [
    (Bad, "NameError: name 'helper' is not defined", "helper"),
    (Bad, "ModuleNotFoundError: No module named 'shared'", "helper"),
    (Bad, "error: the build broke", ""),
    (Unknown, "", ""),
];

/// Among 201 hunks in 11 files. The definition has a file to itself, or else lies in one of ten.
fn probes_for_a_definition([definition, bug]: [usize; 2], is_apart: bool, lack: usize) -> usize {
    let (verdict, error, name) = LACKS[lack];
    let item = |at: usize| {
        let file = match at == definition && is_apart {
            true => "shared".to_owned(),
            false if is_apart => format!("part{}", (at - usize::from(at > definition)) / 20),
            false => format!("part{}", at / 19),
        };
        let text = match at == definition {
            true => format!("+def {name}(x): return x {file}.py"),
            false => format!("+value{at} = {name}({at})"),
        };
        Item { paths: vec![format!("{file}.py")], text, ..Item::default() }
    };
    let guide = Guide::of_items((0..201).map(item).collect(), Words::default());
    let (finding, probes) = search(&guide, |subset, _| match subset.has(definition) {
        false if subset.count() > 0 => (verdict, error.to_owned()),
        _ if subset.has(bug) => (Bad, FAILURE.to_owned()),
        _ => (Good, String::new()),
    });
    assert_eq!(culprits(finding), [definition.min(bug), definition.max(bug)]);
    probes
}

#[test]
fn a_definition_that_every_hunk_needs_costs_little() {
    let rng = &mut Rng::with_seed(1);
    for lack in (0..LACKS.len()).cycle().take(400) {
        let is_apart = rng.bool();
        let definition = if is_apart { 20 * rng.usize(..=10) } else { rng.usize(..201) };
        let places = [definition, (definition + rng.usize(1..201)) % 201];
        let probes = probes_for_a_definition(places, is_apart, lack);
        assert!(probes <= 40, "{probes} for {places:?}, {is_apart}, {lack}");
    }
}

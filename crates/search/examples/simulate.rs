//! Simulated searches, for `scripts/bench`: probes around unknown builds, and rounds on a cluster.

use std::ops::Range;

use fastrand::Rng;
use firstbad_search::bisect::{Bisect, Detour, Finding, Options};
use firstbad_search::{Graph, Search, Verdict};

const BUILDS: usize = 1024;
const SEARCHES: usize = 2000;

/// A name, the share of scattered unknowns, and the lengths of the stretches.
const SHAPES: [(&str, f64, &[usize]); 6] = [
    ("10% scattered", 0.1, &[]),
    ("One stretch of 256", 0.0, &[256]),
    ("Three of 64, and 5% scattered", 0.05, &[64; 3]),
    ("30% scattered", 0.3, &[]),
    ("One stretch of 700", 0.0, &[700]),
    ("Twelve of 12", 0.0, &[12; 12]),
];

struct World {
    unknown: Vec<bool>,
    stretches: Vec<Range<usize>>,
    culprit: usize,
}

impl World {
    /// The ends can be judged, and the culprit lies outside the stretches and their next builds.
    fn new(rng: &mut Rng, scatter: f64, lengths: &[usize]) -> Self {
        let mut unknown: Vec<bool> = (0..BUILDS).map(|_| rng.f64() < scatter).collect();
        let place = |length: &usize| {
            let start = rng.usize(1..BUILDS - length);
            start..start + length
        };
        let stretches: Vec<_> = lengths.iter().map(place).collect();
        stretches.iter().for_each(|stretch| unknown[stretch.clone()].fill(true));
        (unknown[0], unknown[BUILDS - 1]) = (false, false);
        let is_clear = |build: &usize| !stretches.iter().any(|s| (s.start..=s.end).contains(build));
        let culprit = std::iter::repeat_with(|| rng.usize(1..BUILDS)).find(is_clear).unwrap();
        Self { unknown, stretches, culprit }
    }

    /// The probes taken, the ends included, and the candidates left.
    fn search(&self, detour: Detour, most: usize) -> (usize, usize) {
        let graph = Graph::line(BUILDS);
        let mut search = Bisect::new(&graph, Options { detour, ..Options::default() });
        let mut probes = 0;
        while let Some(build) = search.next(&[], 1).pop().filter(|_| probes < most) {
            let verdict = if build < self.culprit { Verdict::Good } else { Verdict::Bad };
            search.record(
                &build,
                if self.unknown[build] { Verdict::Unknown } else { verdict }.into(),
            );
            probes += 1;
        }
        (probes, search.left())
    }
}

fn main() {
    detours();
    inside_a_stretch();
    rounds();
}

fn detours() {
    println!("| Mean search probes (worst), {SEARCHES} simulations | Adaptive | Neighbours |");
    println!("| --- | --- | --- |");
    for (name, scatter, lengths) in SHAPES {
        let [adaptive, neighbours] = [Detour::Adaptive, Detour::Neighbours].map(|detour| {
            let rng = &mut Rng::with_seed(1);
            let search = |_| World::new(rng, scatter, lengths).search(detour, usize::MAX).0 - 2;
            let probes: Vec<usize> = (0..SEARCHES).map(search).collect();
            let mean = probes.iter().sum::<usize>() as f64 / SEARCHES as f64;
            format!("{mean:.2} ({})", probes.iter().max().unwrap())
        });
        println!("| {name} | {adaptive} | {neighbours} |");
    }
}

fn inside_a_stretch() {
    let rng = &mut Rng::with_seed(2);
    let probes_to_the_final_range = |_| {
        let mut world = World::new(rng, 0.0, &[256]);
        world.culprit = rng.usize(world.stretches[0].clone());
        (10..).find(|&most| world.search(Detour::Adaptive, most).1 == 257).unwrap()
    };
    let probes: Vec<usize> = (0..200).map(probes_to_the_final_range).collect();
    println!(
        "\nCulprit inside the stretch of 256: the final range after {:.1} probes, {} at worst.\n",
        probes.iter().sum::<usize>() as f64 / probes.len() as f64,
        probes.iter().max().unwrap()
    );
}

fn rounds() {
    const WORKERS: [usize; 7] = [1, 3, 7, 15, 31, 63, 255];
    let row = |cells: [String; 7]| cells.join(" | ");
    println!("| Mean rounds (worst), by workers | {} |", row(WORKERS.map(|n| n.to_string())));
    println!("| --- | {} |", row(WORKERS.map(|_| "---".to_owned())));
    for (builds, searches) in [(64, 200), (1024, 200), (32_768, 100), (1_000_000, 20)] {
        let graph = Graph::line(builds);
        let cells = WORKERS.map(|workers| {
            let rng = &mut Rng::with_seed(3);
            let search = |_| rounds_of(&graph, rng.usize(1..builds), workers);
            let rounds: Vec<usize> = (0..searches).map(search).collect();
            let mean = rounds.iter().sum::<usize>() as f64 / searches as f64;
            format!("{mean:.1} ({})", rounds.iter().max().unwrap())
        });
        println!("| {builds} builds | {} |", row(cells));
    }
}

/// All probes take the same time. The ends count.
fn rounds_of(graph: &Graph, culprit: usize, workers: usize) -> usize {
    let mut search = Bisect::new(graph, Options::default());
    let mut rounds = 0;
    while let probes @ [_, ..] = &mut search.next(&[], workers)[..] {
        // The nearest verdicts first, which leaves the others nothing to do.
        probes.sort_by_key(|build| build.abs_diff(culprit));
        for &build in &*probes {
            search
                .record(&build, if build < culprit { Verdict::Good } else { Verdict::Bad }.into());
        }
        rounds += 1;
    }
    assert_eq!(search.finding(), Finding::Found { culprit, last_good: Some(culprit - 1) });
    rounds
}

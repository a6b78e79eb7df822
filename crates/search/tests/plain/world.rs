//! Random histories, and a driver whose probes finish in any order.

use fastrand::Rng;
use firstbad_search::bisect::{Bisect, Detour, Finding, Options};
use firstbad_search::{Graph, Roots, Search, Verdict};

pub const DETOURS: [Detour; 3] = [Detour::Adaptive, Detour::Neighbours, Detour::NextBest];

pub fn verdicts(letters: &str) -> Vec<Verdict> {
    let verdict = |letter| match letter {
        'g' => Verdict::Good,
        'b' => Verdict::Bad,
        _ => Verdict::Unknown,
    };
    letters.chars().map(verdict).collect()
}

/// Up to three good ends, with commits outside the range that some of them reach.
pub fn random_graph(rng: &mut Rng) -> Graph {
    let roots = Roots { outside: rng.usize(..3), bases: 0, good: rng.usize(1..=3) };
    let mut graph = Graph::new(roots);
    (0..roots.outside).for_each(|_| graph.push([]));
    for end in 0..roots.good {
        graph.push((0..roots.outside).filter(|_| end == 0 || rng.bool()));
    }
    let mut childless: Vec<usize> = (roots.outside..graph.size()).collect();
    for _ in 0..rng.usize(..60) {
        let build = graph.size();
        let recent = build.saturating_sub(8)..build;
        let mut parents: Vec<_> =
            (0..rng.usize(1..=3)).map(|_| rng.usize(recent.clone())).collect();
        parents.sort_unstable();
        parents.dedup();
        rng.shuffle(&mut parents);
        childless.retain(|tip| !parents.contains(tip));
        childless.push(build);
        graph.push(parents);
    }
    graph.push(childless);
    graph
}

/// The verdicts if `culprit` is the one cause.
pub fn truth(graph: &Graph, culprit: usize) -> Vec<Verdict> {
    let verdict = |is_bad| if is_bad { Verdict::Bad } else { Verdict::Good };
    graph.descendants(culprit).into_iter().map(verdict).collect()
}

pub fn random_options(rng: &mut Rng) -> Options {
    Options { detour: DETOURS[rng.usize(..3)], lazy_ends: rng.bool(), ..Options::default() }
}

/// Gives the finding and the builds that gave a verdict. With several workers, any probe may finish
/// next, and a cancelled one may have finished first.
pub fn run(
    graph: &Graph,
    options: Options,
    verdicts: &[Verdict],
    workers: usize,
    rng: &mut Rng,
) -> (Finding, Vec<usize>) {
    finish(Bisect::new(graph, options), verdicts, workers, rng)
}

pub fn finish(
    mut search: Bisect,
    verdicts: &[Verdict],
    workers: usize,
    rng: &mut Rng,
) -> (Finding, Vec<usize>) {
    let (mut running, mut asked) = (Vec::new(), Vec::new());
    loop {
        let wanted = search.next(&running, workers - running.len());
        assert!(wanted.iter().all(|build| search.matters(build) && !running.contains(build)));
        running.extend(wanted);
        assert!(running.len() <= workers && asked.len() <= 2 * verdicts.len());
        if running.is_empty() {
            return (search.finding(), asked);
        }
        let mut finished = vec![running.swap_remove(rng.usize(..running.len()))];
        while let Some(build) = finished.pop() {
            search.record(&build, verdicts[build].into());
            asked.push(build);
            let cancelled = running.extract_if(.., |build| !search.matters(build));
            finished.extend(cancelled.filter(|_| rng.bool()));
        }
    }
}

pub fn run_alone(graph: &Graph, options: Options, verdicts: &[Verdict]) -> (Finding, Vec<usize>) {
    run(graph, options, verdicts, 1, &mut Rng::with_seed(0))
}

//! The undo and the other patches, on simulated histories that mislead.
//!
//! `FIRSTBAD_SEARCHES` sets how many.

use std::collections::BTreeSet;

use fastrand::Rng;
use firstbad_search::bisect::{
    Commits, Finding, Fit, Options, Patch, Probe, Proof, Rigour, Tests, Writer,
};
use firstbad_search::{Graph, Roots};

use crate::misleading::{Ends, History, Lines, TEST, ends};
use crate::workers::{bug, drive, fail, pass, skip};

/// A history from its first commit on, which is good.
struct Simulated<'a> {
    history: &'a History,
    /// Whether every commit changes some other file too.
    has_notes: bool,
}

impl Simulated<'_> {
    fn patched(&self, probe: &Probe) -> Option<(Lines, Fit)> {
        let History { lines, parents, .. } = self.history;
        let (mut ours, mut conflicts) = (lines[probe.build], 0);
        for &patch in &probe.patches {
            let (own, parent) = (patch.commit(), parents[patch.commit()].first());
            let [base, theirs] = match patch {
                Patch::Out(_) => [own, *parent?],
                Patch::Over(_) => [*parent?, own],
                Patch::Tests { parent, .. } => [parent, own],
                Patch::Merge(_) => {
                    let before = History::ancestors(parents);
                    [(before[own].0 & before[probe.build].0).ilog2() as usize, own]
                }
            };
            let is_in = |line: &usize| *line == TEST || !matches!(patch, Patch::Tests { .. });
            for line in (0..ours.len()).filter(is_in) {
                let [base, theirs] = [base, theirs].map(|commit| lines[commit][line]);
                if base.0 != theirs.0 {
                    conflicts += usize::from(![base.0, theirs.0].contains(&ours[line].0));
                    ours[line] = theirs;
                }
            }
        }
        let is_same = ours.map(|it| it.0) == lines[probe.build].map(|it| it.0);
        Some((ours, Fit { conflicts, changes_nothing: is_same && !self.has_notes }))
    }
}

impl Commits for Simulated<'_> {
    fn fit(&self, probe: &Probe) -> Option<Fit> {
        self.patched(probe).map(|(_, fit)| fit)
    }

    fn writers(&self, culprit: usize, _: &BTreeSet<String>) -> Option<Vec<Writer>> {
        let History { lines, parents, .. } = self.history;
        let (end, is_older) = (lines.len() - 1, History::ancestors(parents)[culprit]);
        let (undone, _) =
            self.patched(&Probe { build: end, patches: vec![Patch::Out(culprit)] })?;
        let mut writers = Vec::new();
        for line in (0..undone.len()).filter(|&it| undone[it].0 != lines[end][it].0) {
            let (value, mut commit) = (|commit: usize| lines[commit][line].0, end);
            let (took, brought) = (value(parents[culprit][0]), value(culprit));
            while !is_older.contains(&commit) {
                let same = parents[commit].iter().find(|&&it| value(it) == value(commit));
                let (removed, added) = (value(parents[commit][0]), value(commit));
                let repeats = u8::from(added == brought) + u8::from(removed == took);
                let likeness = f64::from(repeats) / 2.0;
                writers.extend(same.is_none().then_some(Writer { commit, likeness }));
                commit = *same.unwrap_or(&parents[commit][0]);
            }
        }
        Some(writers)
    }

    fn reverters(&self, suspect: usize, _: &BTreeSet<String>) -> Vec<Writer> {
        let History { lines, parents, .. } = self.history;
        let edits = |commit: usize| {
            let all = (0..TEST)
                .map(move |line| (line, [parents[commit][0], commit].map(|it| lines[it][line].0)));
            Vec::from_iter(all.filter(|(_, [older, newer])| older != newer))
        };
        let writer = |commit: usize| {
            let reverts = |&(line, [older, newer]): &(usize, [&str; 2])| {
                edits(suspect).contains(&(line, [newer, older]))
            };
            edits(commit)
                .iter()
                .any(reverts)
                .then(|| Writer { commit, likeness: 1.0 / edits(commit).len() as f64 })
        };
        (suspect + 1..lines.len()).filter(|&it| parents[it].len() == 1).filter_map(writer).collect()
    }

    fn tests(&self, commit: usize, parent: usize, _: &BTreeSet<String>) -> Tests {
        let changes =
            |line: usize| self.history.lines[commit][line].0 != self.history.lines[parent][line].0;
        match changes(TEST) {
            false => Tests::None,
            true if (0..TEST).any(changes) => Tests::Some,
            true => Tests::All,
        }
    }
}

#[test]
fn no_innocent_is_named_and_nearly_every_culprit_is() {
    // For a steady test, one that goes by the id, and one that fails by chance: all, found, wrong.
    let mut tallies = [[0; 3]; 3];
    for seed in 0..std::env::var("FIRSTBAD_SEARCHES").map_or(3000, |it| it.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let (history, mix) = History::random(rng);
        let mut graph = Graph::new(Roots { good: 1, ..Roots::default() });
        history.parents.iter().for_each(|parents| graph.push(parents.iter().copied()));
        let commits = Simulated { history: &history, has_notes: rng.bool() };
        let broken = [fail(1, "error: it does not compile"), skip()][rng.usize(..3) / 2].clone();
        let (flake, mut luck) =
            ([bug(), fail(1, "error: no reply")][rng.usize(..2)].clone(), rng.fork());
        let mut said = Vec::new();
        let judge = |probe: &Probe, _| {
            let lines = if mix.by_id {
                history.lines[probe.build]
            } else {
                commits.patched(probe).unwrap().0
            };
            let own = match ends(&lines) {
                _ if mix.by_chance && luck.usize(..10) == 0 => flake.clone(),
                Ends::Passes => pass(),
                Ends::Fails => bug(),
                Ends::Breaks => broken.clone(),
            };
            said.push(
                format!(
                    "{}{:?}={}",
                    probe.build,
                    probe.patches,
                    own.2.get(9..16).unwrap_or(if own.1 == 0 { "pass" } else { "skip" })
                )
                .replace("[]", ""),
            );
            own
        };
        let mut search = Proof::new(&graph, Options::default(), Rigour::SameFailure);
        search.patch_with(&commits);
        let asked = drive(&mut search, [1, 1, 2, 5][rng.usize(..4)], rng, judge, &mut (0, 0));
        let proven = search.proven();
        let named =
            proven.conviction.iter().flat_map(|it| it.also.iter().copied().chain([it.with.build]));
        let is_wrong = !Vec::from_iter(named).iter().all(|&it| history.is_guilty(it, &mix));
        let kind = if mix.by_chance { 2 } else { usize::from(mix.by_id) };
        let (mut holds, is_found) = (true, proven.conviction.is_some());
        if let (Finding::Range(sides), 0) = (&proven.finding, kind) {
            holds = history.causes().iter().any(|it| sides.candidates.contains(it));
        }
        if is_wrong || !is_found && kind == 0 {
            let how = if is_wrong {
                "wrong"
            } else if holds {
                "open"
            } else {
                "astray"
            };
            println!(
                "seed {seed} {how} {kind} {} {mix:?}\n{history}\n{}\n{:?} {:?}",
                asked.len(),
                said.join(" "),
                proven.finding,
                proven.doubt
            );
        }
        for (tally, is_so) in tallies[kind].iter_mut().zip([true, is_found, is_wrong]) {
            *tally += usize::from(is_so);
        }
    }
    let [steady, by_id, by_chance] = tallies;
    println!(
        "searches, found and wrong: {steady:?}; by the id {by_id:?}; with chance failures {by_chance:?}"
    );
    assert!(steady[2] == 0 && by_id[2] == 0 && by_chance[2] * 100 < by_chance[0]);
    assert!(steady[1] * 100 >= steady[0] * 95);
}

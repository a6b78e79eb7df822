//! Whole searches against simulated loaders, with any number of workers.

use std::collections::BTreeSet;

use fastrand::Rng;
use firstbad_search::rows::{self, Findings, Loader, Options, Probe, Sets, Stop};
use firstbad_search::{Search, Verdict};
use firstbad_verdict::Result;

fn plain() -> Options {
    Options { rows: 4096, ..Options::default() }
}

/// The pieces of a fragment, for a loader to look at.
struct Held(Vec<std::ops::Range<usize>>);

impl Held {
    fn has_piece(&self, piece: usize) -> bool {
        self.0.iter().any(|run| run.contains(&piece))
    }

    fn has(&self, row: usize) -> bool {
        self.has_piece(2 * row - 1)
    }

    fn rows(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|run| run.start / 2 + 1..=run.end / 2)
    }
}

struct Simulation<'a, L> {
    sets: &'a Sets,
    loader: L,
    setting: &'a Setting,
    rng: Rng,
    cost: Cost,
}

#[derive(Default)]
struct Cost {
    probes: usize,
    rows_fed: usize,
}

struct Setting {
    options: Options,
    jobs: usize,
    blank_before: Vec<usize>,
    seed: u64,
}

impl<L: FnMut(&Held) -> Verdict> Loader for Simulation<'_, L> {
    fn run(&mut self, search: &mut dyn Search<Probe = Probe>) -> Result<()> {
        let mut running: Vec<Probe> = Vec::new();
        loop {
            running.retain(|probe| search.matters(probe));
            running.extend(search.next(&running, self.setting.jobs - running.len()));
            if running.is_empty() {
                return Ok(());
            }
            // Several land at once, so a verdict may come after it has ceased to matter.
            self.rng.shuffle(&mut running);
            for probe in running.split_off(self.rng.usize(..running.len())) {
                assert_eq!(Probe::from_key(&probe.key()).as_ref(), Some(&probe));
                let held = Held(self.sets.pieces(&probe.fragment));
                self.cost.probes += 1;
                self.cost.rows_fed += held.0.iter().map(|run| run.len() / 2).sum::<usize>();
                search.record(&probe, (self.loader)(&held).into());
            }
        }
    }

    fn has_blank_before(&self, row: usize) -> Result<bool> {
        Ok(self.setting.blank_before.contains(&row))
    }
}

impl Setting {
    fn of(options: Options) -> Self {
        Self { options, jobs: 1, blank_before: Vec::new(), seed: 0 }
    }

    fn random(rng: &mut Rng) -> Self {
        let options =
            Options { rows: rng.usize(3..60), windows: rng.bool(), confirm: rng.bool(), ..plain() };
        let jobs = rng.choice([1, 1, 2, 3, 7, 64]).unwrap();
        Self { jobs, seed: rng.u64(..), ..Self::of(options) }
    }

    fn judged(&self, loader: impl FnMut(&Held) -> Verdict) -> (Findings, Cost, Sets) {
        let (sets, rng, cost) = (Sets::default(), Rng::with_seed(self.seed), Cost::default());
        let mut simulation = Simulation { sets: &sets, loader, setting: self, rng, cost };
        let options =
            Options { first_after_blank: self.blank_before.first().copied(), ..self.options };
        (rows::search(&mut simulation, &sets, options), simulation.cost, sets)
    }

    fn run(&self, mut fails: impl FnMut(&Held) -> bool) -> (Findings, Cost, Sets) {
        self.judged(|held| if fails(held) { Verdict::Bad } else { Verdict::Good })
    }
}

fn blamed(findings: &Findings) -> Vec<usize> {
    findings.culprits.iter().map(|blame| blame.row).collect()
}

#[test]
fn twelve_probes_find_any_of_4096_rows_unless_the_premise_needs_a_check() {
    for bad in 1..=4096_usize {
        let (findings, cost, _) = Setting::of(plain()).run(|held| held.has(bad));
        let checks = match bad {
            1 => 3,
            4096 => 1,
            _ => usize::from((bad - 1).is_power_of_two()),
        };
        assert_eq!((blamed(&findings), cost.probes), (vec![bad], 12 + checks));
    }
}

#[test]
fn five_bad_rows_take_at_most_68_probes_and_a_pair_28() {
    let mut rng = Rng::with_seed(1);
    for round in 0..2000 {
        let reach = [6, 40, 4096][round % 3];
        let mut bad = BTreeSet::new();
        while bad.len() < 5 {
            bad.insert(rng.usize(1..=reach));
        }
        let bad = Vec::from_iter(bad);
        let all = Setting::of(Options { all: true, ..plain() });
        let (findings, cost, _) = all.run(|held| bad.iter().any(|&row| held.has(row)));
        assert_eq!(blamed(&findings), bad);
        assert!(cost.probes <= 68, "{bad:?}: {}", cost.probes);

        let pair = Setting::of(Options { minimize: true, ..plain() });
        let (findings, cost, _) = pair.run(|held| held.has(bad[0]) && held.has(bad[4]));
        assert_eq!(
            (blamed(&findings), findings.minimized.unwrap().rows),
            (vec![bad[4]], vec![bad[0]])
        );
        assert!(cost.probes <= 28, "{bad:?}: {}", cost.probes);
    }
}

#[test]
fn all_gives_what_a_linear_scan_gives_with_blank_lines_pairs_windows_and_workers() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..4000 {
        let mut setting = Setting::random(&mut rng);
        setting.options.all = true;
        let rows = setting.options.rows;
        setting.blank_before = (1..=rows + 1).filter(|_| rng.u8(..5) == 0).collect();
        let blanks = setting.blank_before.iter().map(|row| 2 * row - 2);
        let mut fatal: Vec<_> = blanks.filter(|_| rng.u8(..4) == 0).collect();
        fatal.extend((0..rng.usize(..3)).map(|_| 2 * rng.usize(1..=rows) - 1));
        let pair = [rng.usize(1..=rows), rng.usize(1..=rows)];
        let fails = |held: &Held| {
            fatal.iter().any(|&piece| held.has_piece(piece))
                || pair.iter().all(|&row| held.has(row))
        };
        let mut kept = Held(Vec::new());
        let mut expected = BTreeSet::new();
        for piece in 0..=2 * rows {
            kept.0.push(piece..piece + 1);
            if fails(&kept) {
                kept.0.pop();
                expected.insert(piece / 2 + 1);
            }
        }
        let (findings, _, sets) = setting.run(fails);
        if rows < 8 && matches!(findings.stop, Some(Stop::NotARow(_))) {
            continue;
        }
        assert_eq!(
            BTreeSet::from_iter(blamed(&findings)),
            expected,
            "{fatal:?} {pair:?} {findings:?}"
        );
        let (rest, _) = findings.rest.as_ref().unwrap();
        let mut parts = sets.pieces(rest);
        assert!(!fails(&Held(parts.clone())));
        parts.extend(findings.culprits.iter().map(|blame| blame.pieces()));
        let mut every_row: Vec<_> = Held(parts).rows().collect();
        every_row.sort_unstable();
        assert_eq!(every_row, Vec::from_iter(1..=rows));
    }
}

#[test]
fn no_row_of_a_minimized_failure_is_spare_even_where_rows_make_up_for_each_other() {
    let mut rng = Rng::with_seed(3);
    let mut minimized = 0;
    for _ in 0..3000 {
        let mut setting = Setting::random(&mut rng);
        (setting.options.minimize, setting.jobs) = (true, 1);
        let amounts: Vec<_> = (0..=setting.options.rows).map(|_| rng.i32(-6..12)).collect();
        let overflows = |rows: &[usize]| {
            let mut total = 0;
            rows.iter().any(|&row| {
                total += amounts[row];
                total > 30
            })
        };
        let (findings, _, sets) = setting.run(|held| overflows(&Vec::from_iter(held.rows())));
        let Some(least) = &findings.minimized else { continue };
        minimized += 1;
        let rows = [&least.rows[..], &blamed(&findings)].concat();
        assert_eq!(Vec::from_iter(Held(sets.pieces(&least.failing)).rows()), rows);
        assert!(overflows(&rows));
        for spare in 0..least.rows.len() {
            assert!(!overflows(&[&rows[..spare], &rows[spare + 1..]].concat()), "{rows:?}");
        }
    }
    assert!(minimized > 1500, "{minimized}");
}

#[test]
fn a_loader_that_is_broken_sound_or_stateful_gets_no_row_blamed() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..3000 {
        let mut setting = Setting::random(&mut rng);
        setting.options.confirm |= setting.jobs > 1;
        assert!(matches!(setting.run(|_| true).0.stop, Some(Stop::NotARow(_))));
        assert!(matches!(setting.run(|_| false).0.stop, Some(Stop::NoBadRow(_))));
        assert!(matches!(setting.judged(|_| Verdict::Unknown).0.stop, Some(Stop::Undecided(_))));

        let (bad, commits_each_row) = (rng.usize(2..=setting.options.rows), rng.bool());
        let mut stored = BTreeSet::new();
        let (findings, ..) = setting.run(|held| {
            let mut table = stored.clone();
            let fails = held.rows().any(|row| row == bad || !table.insert(row));
            if commits_each_row || !fails {
                stored = table;
            }
            fails
        });
        assert!(findings.culprits.is_empty(), "{findings:?}");
    }
}

#[test]
fn verdicts_that_contradict_each_other_are_unstable() {
    let mut unstable = 0;
    for seed in 0..200 {
        let setting = Setting { jobs: 7, seed, ..Setting::of(plain()) };
        let mut seen = Vec::new();
        let (findings, ..) = setting.run(|held| {
            let rows = held.rows().count();
            seen.push((rows, (1000..2000).contains(&rows)));
            seen[seen.len() - 1].1
        });
        let contradicts = seen.iter().any(|a| a.1 && seen.iter().any(|b| !b.1 && b.0 > a.0));
        assert_eq!(matches!(findings.stop, Some(Stop::Unstable { .. })), contradicts);
        unstable += usize::from(contradicts);
    }
    assert!(unstable > 20, "{unstable}");
}

#[test]
fn a_loader_that_breaks_down_during_all_is_unstable() {
    for rows in [64, 4096] {
        let mut runs = 0;
        let (findings, cost, _) = Setting::of(Options { rows, all: true, ..plain() }).run(|held| {
            runs += 1;
            runs > firstbad_search::halvings(rows) || held.has(30)
        });
        assert!(
            matches!(findings.stop, Some(Stop::Unstable { .. })) && findings.culprits.is_empty()
        );
        assert!(cost.probes <= 5 * (firstbad_search::halvings(rows) + 1) + 1, "{}", cost.probes);
    }
}

#[test]
fn windows_feed_at_most_three_times_the_file() {
    for bad in (1..=4096).step_by(13) {
        let (findings, cost, _) =
            Setting::of(Options { windows: true, ..plain() }).run(|held| held.has(bad));
        assert_eq!(blamed(&findings), [bad]);
        assert!(cost.rows_fed <= 3 * 4096, "{bad}: {}", cost.rows_fed);
    }
}

#[test]
fn a_blank_line_takes_a_second_probe_only_where_the_first_leaves_it_open() {
    let blank = 2 * 1000 - 2;
    let check = |blank_before: &[usize], fails: &dyn Fn(&Held) -> bool| {
        let setting = Setting { blank_before: blank_before.to_vec(), ..Setting::of(plain()) };
        let (findings, cost, _) = setting.run(fails);
        assert_eq!(blamed(&findings), [1000]);
        (findings.culprits[0].is_blank, cost.probes)
    };
    assert_eq!(check(&[1000], &|held| held.has_piece(blank)), (true, 13));
    assert_eq!(check(&[1000], &|held| held.has_piece(blank) || held.has(1000)), (true, 13));
    assert_eq!(check(&[7, 1000], &|held| held.has(1000)), (false, 13));
    assert_eq!(check(&[1000], &|held| held.has(1000)), (false, 14));
    assert_eq!(check(&[1000], &|held| held.has_piece(blank) && held.has(1000)), (true, 14));
}

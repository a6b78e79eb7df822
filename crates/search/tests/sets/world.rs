//! A test whose causes and dependencies are known, and workers that finish in any order.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use firstbad_search::failure::Failure;
use firstbad_search::prior::Words;
use firstbad_search::sets::{Finding, Found, Guide, Item, Options, Probe, SetSearch, Subset};
use firstbad_search::{Observation, Search, Verdict};

pub const FAILURE: &str = "AssertionError: the total is wrong";

#[derive(Clone, Debug, Default)]
pub struct World {
    pub count: usize,
    /// Each fails the test, if it is there whole.
    pub causes: Vec<Vec<usize>>,
    /// The first of each pair breaks without the second.
    pub needs: Vec<[usize; 2]>,
    /// Whether such a subset is unknown, where it would otherwise fail and name what it lacks.
    pub breaks_silently: bool,
    /// The share of the other subsets that are unknown.
    pub unknown: f64,
}

pub fn some_of(count: usize, wanted: usize, rng: &mut Rng) -> Vec<usize> {
    let mut items = rng.choose_multiple(0..count, wanted);
    items.sort_unstable();
    items
}

impl World {
    pub fn plain(count: usize, cause: Vec<usize>) -> Self {
        Self { count, causes: vec![cause], ..Self::default() }
    }

    pub fn random(rng: &mut Rng) -> Self {
        let count = rng.usize(1..80);
        let causes = (0..rng.usize(1..=2)).map(|_| some_of(count, rng.usize(1..=3), rng)).collect();
        let mut needs = Vec::new();
        for _ in 0..rng.usize(..=count / 4) {
            let pair = [rng.usize(..count), rng.usize(..count)];
            needs.push(pair);
            needs.extend(rng.bool().then_some([pair[1], pair[0]]));
        }
        let unknown = if rng.bool() { 0.0 } else { 0.2 };
        Self { count, causes, needs, breaks_silently: rng.bool(), unknown }
    }

    /// Hunks in files of five, each with the names that it needs and gives.
    pub fn guide(&self) -> Guide {
        let item = |at: usize| {
            let mut item = Item::default();
            let needs = self.needs.iter().filter(|pair| pair[0] == at).map(|pair| pair[1]);
            item.text = needs.chain([at]).map(|it| format!("name_{it} ")).collect();
            item.paths = vec![format!("src/{}.py", at / 5)];
            item
        };
        Guide::of_items((0..self.count).map(item).collect(), Words::default())
    }

    pub fn run(&self, subset: &Subset) -> (Verdict, String) {
        let mut hasher = DefaultHasher::new();
        subset.hash(&mut hasher);
        let is_end = [0, self.count].contains(&subset.count());
        let lacking =
            self.needs.iter().find(|[user, used]| subset.has(*user) && !subset.has(*used));
        let fails = self.causes.iter().any(|cause| cause.iter().all(|&item| subset.has(item)));
        match lacking {
            Some(_) if self.breaks_silently => (Verdict::Unknown, String::new()),
            Some([_, used]) => (Verdict::Bad, format!("NameError: 'name_{used}' is not defined")),
            _ if !is_end && Rng::with_seed(hasher.finish()).f64() < self.unknown => {
                (Verdict::Unknown, String::new())
            }
            _ if fails => (Verdict::Bad, FAILURE.to_owned()),
            _ => (Verdict::Good, String::new()),
        }
    }

    pub fn fails(&self, subset: &Subset) -> bool {
        self.run(subset).1 == FAILURE
    }
}

pub fn proving(jobs: usize) -> Options {
    let mut options = Options::default();
    (options.jobs, options.prove, options.compares_failures) = (jobs, true, true);
    options
}

/// Runs `search` for at most `most` verdicts, and gives their subsets. `test` gets each one's number.
pub fn drive(
    search: &mut SetSearch,
    (jobs, most): (usize, usize),
    rng: &mut Rng,
    mut test: impl FnMut(&Subset, usize) -> (Verdict, String),
) -> Vec<Subset> {
    let (mut running, mut asked) = (Vec::<Probe>::new(), Vec::new());
    while asked.len() < most {
        running.retain(|probe| search.matters(probe));
        running.extend(search.next(&running, jobs - running.len()));
        if running.is_empty() {
            break;
        }
        let probe = running.swap_remove(rng.usize(..running.len()));
        tell(search, &probe, test(&probe.subset, asked.len()));
        asked.push(probe.subset);
    }
    asked
}

pub fn tell(search: &mut SetSearch, probe: &Probe, (verdict, output): (Verdict, String)) {
    let failure = Failure::of_output(&output).into();
    search.record(probe, Observation { failure: Some(&failure), ..verdict.into() });
}

/// What one worker finds, and after how many probes.
pub fn search(
    guide: &Guide,
    test: impl FnMut(&Subset, usize) -> (Verdict, String),
) -> (Finding, usize) {
    let mut search = SetSearch::new(guide, proving(1));
    let asked = drive(&mut search, (1, 5000), &mut Rng::with_seed(0), test);
    assert!(search.next(&[], 1).is_empty());
    (search.finding(), asked.len())
}

pub fn found(finding: Finding) -> Found {
    let Finding::Found(found) = finding else { panic!("{finding:?}") };
    found
}

pub fn culprits(finding: Finding) -> Vec<usize> {
    found(finding).culprits.items().collect()
}

//! Seeded histories with merges, whose bugs are edits to lines, and which mix all that misleads.

use fastrand::Rng;

/// Three neighbouring lines that may hold a bug, two that may break the build, and the test's file.
pub const RATES: [usize; 3] = [0, 1, 2];
pub const BUILDS: [usize; 2] = [3, 4];
pub const TEST: usize = 5;
pub const SOUND: &str = "sound";

/// Each line's value, and the commit that wrote it.
pub type Lines = [(&'static str, usize); 6];

/// A bit for each.
#[derive(Clone, Copy)]
pub struct Commits(pub u128);

impl Commits {
    pub fn contains(self, commit: &usize) -> bool {
        self.0 >> commit & 1 == 1
    }
}

#[derive(Debug, Default)]
pub struct Mix {
    pub mended: bool,
    pub relanded: bool,
    pub stretches: usize,
    pub two_causes: bool,
    pub late_test: bool,
    pub by_chance: bool,
    pub by_id: bool,
}

pub struct History {
    pub parents: Vec<Vec<usize>>,
    pub lines: Vec<Lines>,
    pub good: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Passes,
    Fails,
    Breaks,
}

pub fn ends(lines: &Lines) -> Ends {
    match (
        BUILDS.iter().all(|&it| lines[it].0 == SOUND),
        RATES.iter().all(|&it| lines[it].0 == SOUND),
    ) {
        (false, _) => Ends::Breaks,
        (_, false) if lines[TEST].0 != "absent" => Ends::Fails,
        _ => Ends::Passes,
    }
}

impl History {
    pub fn ancestors(parents: &[Vec<usize>]) -> Vec<Commits> {
        let mut all = Vec::<Commits>::new();
        for (commit, parents) in parents.iter().enumerate() {
            let own = Commits(parents.iter().fold(1 << commit, |own, &it| own | all[it].0));
            all.push(own);
        }
        all
    }

    fn attempt(rng: &mut Rng, mix: &Mix) -> Option<Self> {
        let (mut parents, mut main) = (vec![vec![]], vec![0]);
        let merges = [0, 2, 3][rng.usize(..3)];
        for _ in 0..rng.usize(12..25) {
            let mut own = vec![main[main.len() - 1]];
            if rng.usize(..10) < merges {
                let mut tip = main[rng.usize(main.len().saturating_sub(8)..main.len())];
                for _ in 0..rng.usize(1..=4) {
                    parents.push(vec![tip]);
                    tip = parents.len() - 1;
                }
                own.push(tip);
            }
            parents.push(own);
            main.push(parents.len() - 1);
        }
        let before = Self::ancestors(&parents);
        // A plain commit that is `after`, or descends from it.
        let pick = |rng: &mut Rng, after: usize, within: usize| {
            let fit = (after.max(1)..parents.len())
                .filter(|&it| parents[it].len() == 1 && before[it].contains(&after));
            rng.choice(Vec::from_iter(fit.take(within)))
        };
        let later = |rng: &mut Rng, after: usize, within| {
            pick(rng, after, within).filter(|&it| it != after)
        };
        let mut edits = Vec::new();
        let mut start = 0;
        for (is_in, line, value) in
            [(mix.relanded, 0, "wrong"), (mix.mended, rng.usize(..2), "off")]
        {
            if is_in {
                let bug = pick(rng, if line == 0 { start } else { 0 }, 16)?;
                let mend = later(rng, bug, 10)?;
                edits.extend([(bug, line, value), (mend, line, SOUND)]);
                start = if line == 0 { later(rng, mend, 3)? } else { start };
            }
        }
        let mut bug = pick(rng, start, usize::MAX)?;
        for line in BUILDS.into_iter().take(mix.stretches) {
            let broke = pick(rng, 0, usize::MAX)?;
            let mend = later(rng, broke, 10)?;
            edits.extend([(broke, line, "broken"), (mend, line, SOUND)]);
            let inside = pick(rng, broke, 10).filter(|it| before[mend].contains(it));
            bug = [bug, broke, inside.unwrap_or(bug), inside.unwrap_or(bug), mend][rng.usize(..5)];
        }
        before[bug].contains(&start).then_some(())?;
        edits.push((bug, 0, "wrong"));
        if mix.two_causes {
            edits.push((pick(rng, 0, usize::MAX).filter(|&it| it != bug)?, 2, "wrong"));
        }
        let mut first = [(SOUND, 0); 6];
        if mix.late_test {
            let test = pick(rng, 0, usize::MAX)
                .filter(|&it| it > bug && edits.iter().all(|edit| edit.0 != it))?;
            first[TEST].0 = "absent";
            edits.push((test, TEST, SOUND));
        }

        let mut lines = vec![first];
        for (commit, its_parents) in parents.iter().enumerate().skip(1) {
            let newest =
                |line: usize| its_parents.iter().map(|&it| lines[it][line]).max_by_key(|it| it.1);
            let mut own: Lines = std::array::from_fn(|line| newest(line).unwrap());
            for &(_, line, value) in edits.iter().filter(|edit| edit.0 == commit) {
                (own[line].0 != value).then_some(())?;
                own[line] = (value, commit);
            }
            lines.push(own);
        }
        let good = main[rng.usize(..3)];
        let history = Self { parents, lines, good };
        let is_new = |cause: &usize| !before[good].contains(cause) || mix.late_test && !mix.by_id;
        let verdicts = [good, history.lines.len() - 1].map(|it| ends(&history.lines[it]));
        (verdicts == [Ends::Passes, Ends::Fails] && history.causes().iter().all(is_new))
            .then_some(history)
    }

    /// The commits that wrote the bugs of the bad end. Branches may have written the same.
    pub fn causes(&self) -> Vec<usize> {
        let (end, mut causes) = (self.lines.len() - 1, Vec::new());
        for line in RATES.into_iter().filter(|&it| self.lines[end][it].0 != SOUND) {
            let mut has_it = Commits(1 << end);
            for commit in (0..=end).rev() {
                let same = self.parents[commit]
                    .iter()
                    .filter(|&&it| self.lines[it][line].0 == self.lines[end][line].0);
                if has_it.contains(&commit) {
                    causes.extend((self.lines[commit][line].1 == commit).then_some(commit));
                    same.for_each(|parent| has_it.0 |= 1 << parent);
                }
            }
        }
        causes
    }

    pub fn is_step(&self, commit: usize) -> bool {
        let passes = |&parent: &usize| ends(&self.lines[parent]) == Ends::Passes;
        ends(&self.lines[commit]) == Ends::Fails && self.parents[commit].iter().all(passes)
    }

    pub fn random(rng: &mut Rng) -> (Self, Mix) {
        let mut one_in = |times: usize| rng.usize(..times) == 0;
        let mix = Mix {
            mended: one_in(3),
            relanded: one_in(4),
            stretches: usize::from(one_in(2)) + usize::from(one_in(8)),
            two_causes: one_in(5),
            late_test: one_in(5),
            by_chance: one_in(6),
            by_id: one_in(10),
        };
        (std::iter::repeat_with(|| Self::attempt(rng, &mix)).flatten().next().unwrap(), mix)
    }

    /// Whether it is right to name `commit`.
    pub fn is_guilty(&self, commit: usize, mix: &Mix) -> bool {
        if mix.by_id { self.is_step(commit) } else { self.causes().contains(&commit) }
    }
}

/// The edits, the forks and the merges.
impl std::fmt::Display for History {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "good c{}", self.good)?;
        for (commit, (lines, parents)) in self.lines.iter().zip(&self.parents).enumerate().skip(1) {
            for (line, (value, _)) in lines.iter().enumerate().filter(|(_, it)| it.1 == commit) {
                write!(f, " c{commit}:{line}={value}")?;
            }
            if *parents != [commit - 1] {
                write!(f, " c{commit}{parents:?}")?;
            }
        }
        Ok(())
    }
}

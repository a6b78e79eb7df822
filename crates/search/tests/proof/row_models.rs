//! Models of loaders, alone and in pairs. None may get a sound row named.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use firstbad_search::Verdict;
use firstbad_search::rows::{Doubt, Stop};

use crate::row_loader::{Searched, blamed, is_proved, proving, searched_with};
use crate::workers::{Said, fail, pass};

const ROWS: usize = 120;
/// So many rows decide a column's type.
const SAMPLE: usize = 25;

/// A habit of the loader's, or a fault in the file at the row that it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Trait {
    BadValue(usize),
    /// A column has another type from this row on, or in this row alone.
    Changes(usize),
    OddAfterSample(usize),
    /// Row 1 sets another format than every third row has. The rest fit both.
    OddFirst,
    /// The row, and the earlier one whose key it has.
    Duplicate(usize, usize),
    /// In a column that must ascend.
    TooHigh(usize),
    TooLow(usize),
    /// It refers to a row that is not there.
    Dangles(usize),
    /// Its running total does not follow from the row before.
    WrongTotal(usize),
    /// Its group of three does not balance.
    Unbalanced(usize),
    /// Rows make a grid of days and so many stores, and this one names another store.
    OffTheGrid(usize, usize),
    /// Each odd row opens what the next one closes, and this one does neither.
    Unpaired(usize),
    Limit(usize),
    ByteLimit(usize),
    SkipsLast(usize),
    /// So many rows, from the tenth on, refer to later ones.
    NeedsLater(usize),
    Groups,
    RunningTotal,
    UniqueKeys,
    Counts,
    AtLeast(usize),
    /// One run in so many fails.
    Chance(usize),
}
use Trait::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Voice {
    Silent,
    FixedWords,
    LineAndValue,
}

fn references(count: usize) -> HashMap<usize, usize> {
    HashMap::from_iter((10..10 + count).map(|row| (row, row + 55)))
}

fn bytes(rows: impl Iterator<Item = usize>) -> usize {
    rows.map(|row| 5 + row * 7 % 11 + if row == ROWS - 2 { 40 } else { 0 }).sum()
}

impl Trait {
    /// What it says of these rows, and about which place if any.
    fn complaint(self, rows: &[usize], rng: &mut Rng) -> Option<(&'static str, Option<usize>)> {
        let first = |test: &dyn Fn(usize) -> bool| (0..rows.len()).find(|&place| test(place));
        let at = |words, place: Option<usize>| place.map(|place| (words, Some(place)));
        let all = |words, fails: bool| fails.then_some((words, None));
        let repeat = |key: &dyn Fn(usize) -> usize| {
            let mut seen = HashSet::new();
            at("duplicate key", rows.iter().position(|row| !seen.insert(key(*row))))
        };
        let order = |value: &dyn Fn(usize) -> usize| {
            at("out of order", first(&|n| n > 0 && value(rows[n]) <= value(rows[n - 1])))
        };
        let typed = |is_new: &dyn Fn(usize) -> bool| {
            at("not a float", first(&|n| is_new(rows[n])).filter(|place| *place >= SAMPLE))
        };
        let total = |bad| at("wrong total", first(&|n| rows[n] == bad || rows[n] != n + 1));
        let groups = |bad: usize| {
            let size =
                |row: usize| rows.iter().filter(|it| it.div_ceil(3) == row.div_ceil(3)).count();
            at(
                "unbalanced",
                first(&|n| size(rows[n]) != 3 || rows[n].div_ceil(3) == bad.div_ceil(3)),
            )
        };
        match self {
            BadValue(bad) => at("not an integer", first(&|n| rows[n] == bad)),
            Changes(from) => typed(&|row| row >= from),
            OddAfterSample(odd) => typed(&|row| row == odd),
            OddFirst => at("another format", first(&|n| rows[0] == 1 && rows[n] % 3 == 2)),
            Duplicate(bad, twin) => repeat(&|row| if row == bad { twin } else { row }),
            UniqueKeys => repeat(&|row| row),
            TooHigh(bad) => order(&|row| if row == bad { 9999 } else { row }),
            TooLow(bad) => order(&|row| if row == bad { 0 } else { row }),
            Dangles(bad) => at("no such key", first(&|n| rows[n] == bad)),
            NeedsLater(count) => {
                let needs = references(count);
                at(
                    "no such key",
                    first(&|n| needs.get(&rows[n]).is_some_and(|it| !rows.contains(it))),
                )
            }
            WrongTotal(bad) => total(bad),
            RunningTotal => total(0),
            Unbalanced(bad) => groups(bad),
            Groups => groups(0),
            OffTheGrid(bad, width) => {
                let count = |of: &dyn Fn(usize) -> usize| {
                    HashSet::<usize>::from_iter(rows.iter().map(|it| of(*it))).len()
                };
                let stores = count(&|row| if row == bad { width } else { row % width });
                all("cannot reshape", stores * count(&|row| row.div_ceil(width)) != rows.len())
            }
            Unpaired(bad) => {
                let has = |row: usize| row != bad && rows.contains(&row);
                at("unpaired", first(&|n| has(rows[n]) && !has(((rows[n] - 1) ^ 1) + 1)))
            }
            Limit(most) => all("too many variables", rows.len() > most),
            ByteLimit(most) => all("too large", bytes(rows.iter().copied()) > most),
            Counts => all("the count does not match", rows.len() != ROWS),
            AtLeast(least) => all("too few rows", rows.len() < least),
            Chance(odds) => all("the load failed", rng.usize(..odds) == 0),
            SkipsLast(_) => None,
        }
    }

    fn is_guilty(self, row: usize) -> bool {
        match self {
            Changes(from) => row >= from,
            OddFirst => row == 1,
            BadValue(bad)
            | OddAfterSample(bad)
            | Duplicate(bad, _)
            | TooHigh(bad)
            | TooLow(bad)
            | Dangles(bad)
            | WrongTotal(bad)
            | OffTheGrid(bad, _)
            | Unbalanced(bad) => row == bad,
            Unpaired(bad) => row.div_ceil(2) == bad.div_ceil(2),
            _ => false,
        }
    }
}

/// The faults that can lie at `row`.
fn faults(row: usize) -> Vec<Trait> {
    let mut all = vec![BadValue(row), Dangles(row), WrongTotal(row), Unbalanced(row)];
    all.extend([Changes(row), OddAfterSample(row)].into_iter().filter(|_| row > SAMPLE));
    all.extend(
        [TooLow(row), Duplicate(row, row - 1), Duplicate(row, 1)].into_iter().filter(|_| row > 2),
    );
    all.extend((row < ROWS).then_some(TooHigh(row)));
    all.extend((row == 1).then_some(OddFirst));
    all
}

const PLACES: [usize; 9] = [1, 2, 14, SAMPLE + 1, 47, 60, 98, ROWS - 1, ROWS];
const VOICES: [Voice; 3] = [Voice::Silent, Voice::FixedWords, Voice::LineAndValue];
const HABITS: [Trait; 14] = [
    BadValue(83),
    Limit(40),
    Limit(100),
    ByteLimit(700),
    SkipsLast(1),
    SkipsLast(2),
    NeedsLater(1),
    NeedsLater(30),
    Groups,
    RunningTotal,
    UniqueKeys,
    Counts,
    AtLeast(50),
    Chance(12),
];

/// The loader checks the `traits` in their order. `way` picks windows, workers and `--all`.
fn search(traits: &[Trait], voice: Voice, way: usize) -> Searched {
    let (mut options, rng) = (proving(ROWS), &mut Rng::with_seed(way as u64));
    (options.windows, options.all) = (way % 3 == 1, way % 4 == 3);
    let sum = |count: fn(&Trait) -> usize| traits.iter().map(count).sum::<usize>();
    let skipped = sum(|it| if let SkipsLast(count) = it { *count } else { 0 });
    let needs = references(sum(|it| if let NeedsLater(count) = it { *count } else { 0 }));
    let workers = if way % 3 == 2 { 3 } else { 1 };
    (options.confirm, options.spare_seconds) = (workers > 1, if way > 2 { 10.0 } else { 0.0 });
    searched_with(options, workers, &needs, |fed| {
        let mut rows = fed.rows();
        rows.truncate(rows.len().saturating_sub(skipped));
        match (traits.iter().find_map(|it| it.complaint(&rows, rng)), voice) {
            (None, _) => pass(),
            (_, Voice::Silent) => Said(Verdict::Bad, 1, String::new()),
            (Some((words, Some(place))), Voice::LineAndValue) => {
                fail(1, &format!("error: {words} in line {}: @{}", place + 1, rows[place]))
            }
            (Some((words, _)), _) => fail(1, &format!("error: {words}")),
        }
    })
}

fn cases() -> impl Iterator<Item = (usize, Voice, usize)> {
    PLACES
        .into_iter()
        .flat_map(|row| VOICES.map(|voice| (row, voice)))
        .zip(0..)
        .map(|(it, n)| (it.0, it.1, n + n / 3))
}

/// Whether no experiment on rows tells this culprit from a neighbour, or from a limit.
fn is_inseparable(fault: Trait, voice: Voice) -> bool {
    match fault {
        Unbalanced(_) | WrongTotal(1) => true,
        WrongTotal(row) => voice == Voice::Silent || row <= 2 || row == ROWS,
        TooHigh(row) => row == ROWS - 1,
        _ => false,
    }
}

#[test]
fn each_fault_alone_is_found_wherever_rows_can_single_it_out() {
    let mut misses = Vec::new();
    for (row, voice, _) in cases() {
        for (fault, way) in faults(row).into_iter().flat_map(|it| [0, 1, 2].map(|way| (it, way))) {
            let it = search(&[fault], voice, way).findings;
            let is_found = blamed(&it) == [row] && is_proved(&it);
            let says_from_here_on = it.culprits.iter().any(|it| it.is_from_here_on);
            if !(is_found || is_inseparable(fault, voice) && it.culprits.is_empty())
                || is_found && says_from_here_on != matches!(fault, Changes(..ROWS))
            {
                misses.push(format!("{fault:?} {voice:?} {way}: {:?} {:?}", blamed(&it), it.stop));
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_bad_value_is_found_under_each_habit() {
    let mut misses = Vec::new();
    for (row, voice, _) in cases() {
        let habits = [
            BadValue(83),
            SkipsLast(1),
            SkipsLast(2),
            NeedsLater(1),
            NeedsLater(30),
            UniqueKeys,
            Counts,
            AtLeast(50),
        ];
        for (habit, way) in habits.into_iter().flat_map(|it| [0, 1, 2].map(|way| (it, way))) {
            if matches!(habit, SkipsLast(count) if row + count > ROWS) {
                continue;
            }
            for traits in [[BadValue(row), habit], [habit, BadValue(row)], [habit, Dangles(row)]] {
                let it = search(&traits, voice, way).findings;
                if !matches!(blamed(&it)[..], [named] if traits.iter().any(|it| it.is_guilty(named)))
                    || !is_proved(&it)
                {
                    misses.push(format!(
                        "{traits:?} {voice:?} {way}: {:?} {:?}",
                        blamed(&it),
                        it.stop
                    ));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_limit_and_a_group_are_answers_of_their_own() {
    for (row, voice, way) in cases() {
        if row > 2 {
            let it = search(&[Limit(row - 1)], voice, way).findings;
            assert!(
                matches!(it.stop, Some(Stop::TooMany { counts, .. }) if counts == [row; 2]),
                "{row} {it:?}"
            );
        }
        let it = search(&[Unbalanced(row)], voice, way).findings;
        let holds_it =
            matches!(it.stop, Some(Stop::Suspects(_, Doubt::Group))) && it.suspects.contains(&row);
        assert!(row <= 3 || holds_it, "{row} {voice:?} {way} {it:?}");
    }
}

#[test]
fn no_row_of_a_sound_group_is_named() {
    let mut wrong = Vec::new();
    for (row, voice, _) in cases() {
        let grids = [2, 4, 10].map(|width| vec![OffTheGrid(row, width)]);
        let pairs = [vec![Unpaired(row)], vec![Unpaired(row), BadValue(83)]];
        for (traits, way) in
            grids.iter().chain(&pairs).flat_map(|it| (0..12).map(move |way| (it, way)))
        {
            let named = blamed(&search(traits, voice, way).findings);
            if named.iter().any(|row| is_sound(*row, traits)) {
                wrong.push(format!("{traits:?} {voice:?} {way}: {named:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn a_file_that_is_a_few_bytes_too_large_has_no_bad_row() {
    for (excess, voice, way) in cases() {
        let it = search(&[ByteLimit(bytes(1..=ROWS) - 1 - excess / 2)], voice, way).findings;
        assert!(it.culprits.is_empty(), "{excess} {voice:?} {way} {it:?}");
    }
}

fn is_sound(row: usize, pair: &[Trait]) -> bool {
    let is_chain = pair.iter().any(|it| matches!(it, RunningTotal | WrongTotal(_)));
    !pair.iter().any(|it| match *it {
        Duplicate(_, twin) if twin == row => true,
        // Where no row can be left out, the order breaks at the row after it, and nothing tells more.
        TooHigh(high) if is_chain && row == high + 1 => true,
        // They do clash with row 1, and a chain or a chance failure hides which side is the odd one.
        OddFirst if row % 3 == 2 && (is_chain || pair.contains(&Chance(12))) => true,
        Unbalanced(..=3) if is_chain && row == 1 => true,
        // With its other rows skipped, it is all that there is of the last group.
        SkipsLast(2) if row == ROWS - 2 => {
            pair.iter().any(|it| matches!(it, Groups | Unbalanced(_)))
        }
        NeedsLater(count) => references(count).get(&row).is_some_and(|it| !is_sound(*it, pair)),
        _ => it.is_guilty(row),
    })
}

#[test]
fn no_pair_of_them_gets_a_sound_row_named() {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for (row, voice, way) in cases() {
        let others = HABITS.into_iter().chain(faults(83));
        let all =
            Vec::from_iter(faults(row).into_iter().chain(HABITS.into_iter().filter(|_| row == 1)));
        for (pair, way) in others
            .flat_map(|other| all.iter().flat_map(move |it| [[*it, other], [other, *it]]))
            .zip(way..)
        {
            let it = search(&pair, voice, way);
            count += 1;
            if blamed(&it.findings).into_iter().any(|row| is_sound(row, &pair)) {
                let mut named = blamed(&it.findings);
                named.truncate(6);
                wrong.push(format!(
                    "{pair:?} {voice:?} all={} way={way}: {named:?} stop={}",
                    way % 4 == 3,
                    it.findings.stop.is_some()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{} of {count}:\n{}", wrong.len(), wrong.join("\n"));
}

//! Which of a file's tables to search, and which others must be emptied meanwhile.

use firstbad_verdict::Result;

use super::Load;
use crate::minimiser::Minimiser;

/// Each takes a search of rows.
const MOST_CHOICES: usize = 6;
/// Once so many tables do not load beside the others, the rest are not tried.
const MOST_LEFT_OUT: usize = 8;

/// Loads the file with all but these tables emptied.
pub type Keeps<'a> = &'a mut dyn FnMut(&[usize]) -> Result<Load>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub table: usize,
    /// They fail too, or cannot load without the rows of this one.
    pub emptied: Vec<usize>,
    /// The file was not seen to load without its rows.
    pub is_guess: bool,
}

/// Those that are `kept`, in the order of `all`.
fn only(all: &[usize], kept: &[usize]) -> Vec<usize> {
    all.iter().copied().filter(|it| kept.contains(it)).collect()
}

pub fn without(all: &[usize], gone: &[usize]) -> Vec<usize> {
    all.iter().copied().filter(|it| !gone.contains(it)).collect()
}

/// What to search, the best first. The file fails with `all` the tables, the likeliest of which
/// comes first.
pub fn choices(all: &[usize], keeps: Keeps) -> Result<Vec<Choice>> {
    let alone = |&table: &usize| Choice { table, emptied: Vec::new(), is_guess: false };
    let [likeliest, others @ ..] = all else { return Ok(Vec::new()) };
    let first = if others.is_empty() { Load::Passes } else { keeps(others)? };
    if first == Load::Passes {
        return Ok(vec![alone(likeliest)]);
    }
    let mut minimiser = Minimiser::new(all.len());
    minimiser.learn(others.len(), first == Load::Fails);
    let fails = |kept: &[usize]| keeps(kept).map(|it| it == Load::Fails);
    let needed = only(all, &minimiser.run(&[others, &[*likeliest]].concat(), usize::MAX, fails)?);
    let mut mending = Vec::new();
    for table in needed.iter().take(MOST_LEFT_OUT) {
        match keeps(&without(all, &[*table]))? {
            Load::Passes => return Ok(vec![alone(table)]),
            Load::Fails => {}
            _ => mending.push(*table),
        }
    }
    let mut choices = Vec::new();
    for &table in needed.iter().take(MOST_LEFT_OUT) {
        let sound = without(&needed, &[table]);
        if keeps(&sound)? == Load::Passes {
            let left = unsound(&without(all, &needed), sound, keeps)?;
            // The least likely are the shortest, which others refer to.
            let each = Vec::from_iter([table].into_iter().chain(left.into_iter().rev()));
            choices.extend(each.iter().map(|&table| Choice {
                table,
                emptied: without(&only(all, &each), &[table]),
                ..alone(&table)
            }));
            choices.truncate(MOST_CHOICES - 1);
            break;
        }
    }
    // A loader may reject every empty table, and then only the rows can tell.
    let guesses = if mending.is_empty() && choices.is_empty() { all } else { &mending };
    let guesses = guesses.iter().map(alone).filter(|it| !choices.contains(it));
    choices.extend(Vec::from_iter(guesses.map(|it| Choice { is_guess: true, ..it })));
    choices.truncate(MOST_CHOICES);
    Ok(choices)
}

/// The fewest of `all` these tables, or rows, with which the file still fails. Once the `most` are
/// found, those before them stay too.
pub fn needed(all: &[usize], most: usize, keeps: Keeps) -> Result<Vec<usize>> {
    if all.is_empty() || keeps(&[])? == Load::Fails {
        return Ok(Vec::new());
    }
    Minimiser::new(all.len()).run(all, most, |kept| Ok(keeps(kept)? == Load::Fails))
}

/// Those of the `others` that cannot be added to the `sound` ones, which load.
fn unsound(others: &[usize], mut sound: Vec<usize>, keeps: Keeps) -> Result<Vec<usize>> {
    let mut left = others.to_vec();
    // A table may load only once a later one is there.
    loop {
        let (known, mut groups, mut misses) = (sound.len(), vec![&left[..]], 0);
        while let Some(group) = groups.pop().filter(|it| !it.is_empty() && misses < MOST_LEFT_OUT) {
            if keeps(&[&sound, group].concat())? == Load::Passes {
                sound.extend(group);
            } else if let (first @ [_, ..], second) = group.split_at(group.len() / 2) {
                groups.extend([second, first]);
            } else {
                misses += 1;
            }
        }
        left = without(&left, &sound);
        if sound.len() == known {
            return Ok(left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tables load in their order. `child` needs `parent`, and those that are `bad` fail.
    fn best(count: usize, bad: &[usize], [child, parent]: [usize; 2]) -> (Choice, usize) {
        let mut runs = std::collections::HashSet::new();
        let all = Vec::from_iter(0..count);
        let found = choices(&all, &mut |kept| {
            runs.insert(without(&all, kept));
            let is_orphan = |it: usize| it == child && !kept.contains(&parent);
            let first =
                all.iter().find(|it| kept.contains(it) && (bad.contains(it) || is_orphan(**it)));
            Ok(match first {
                None => Load::Passes,
                Some(&it) if it == bad[0] && !is_orphan(it) => Load::Fails,
                Some(_) => Load::FailsOtherwise,
            })
        });
        (found.unwrap().remove(0), runs.len())
    }

    #[test]
    fn one_faulty_table_is_searched_with_all_but_its_children_whole() {
        for bad in 0..16 {
            for link @ [child, parent] in [[3, 9], [9, 3], [15, 0]] {
                let (choice, runs) = best(16, &[bad], link);
                let emptied = Vec::from_iter((bad == parent).then_some(child));
                assert_eq!(choice, Choice { table: bad, emptied, is_guess: false });
                // A child that loads before the faulty table may need a search for its parent too.
                let most = if link.contains(&bad) {
                    20
                } else if child < bad {
                    12
                } else {
                    7
                };
                assert!(runs <= most, "{runs} for {bad}");
            }
        }
    }

    #[test]
    fn another_faulty_table_is_emptied() {
        assert_eq!(
            best(8, &[2, 6], [4, 1]).0,
            Choice { table: 2, emptied: vec![6], is_guess: false }
        );
    }
}

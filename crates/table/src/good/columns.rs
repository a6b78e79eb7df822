//! Which column of one file is which of the other, and which have moved.

use std::collections::HashMap;

#[derive(Clone, Copy)]
pub struct Column {
    pub own: Option<usize>,
    pub good: Option<usize>,
    pub has_moved: bool,
}

/// The file's own in their order, and then those that only the good one has. `fits` says whether
/// a column of each holds values of one kind.
pub fn matched(
    own: &[String],
    good: &[String],
    fits: impl Fn(usize, usize) -> bool,
) -> Vec<Column> {
    let mut places = HashMap::<_, Vec<_>>::new();
    good.iter()
        .enumerate()
        .rev()
        .for_each(|(place, name)| places.entry(name).or_default().push(place));
    let column = |(place, name)| Column {
        own: Some(place),
        good: places.get_mut(name).and_then(Vec::pop),
        has_moved: false,
    };
    let mut all = Vec::from_iter(own.iter().enumerate().map(column));
    let mut left = Vec::from_iter(places.into_values().flatten());
    left.sort_unstable();
    // A column was renamed if it has a like name, or else like values in the place of one that is gone.
    let plain = |name: &str| {
        String::from_iter(name.to_lowercase().chars().filter(|it| it.is_alphanumeric()))
    };
    for goes_by_name in [true, false] {
        for place in 0..all.len() {
            let after = all[..place].iter().rev().find_map(|it| it.good).map_or(0, |it| it + 1);
            let gap = (after..).take_while(|it| left.binary_search(it).is_ok()).count();
            let is_it = |it: &usize| match goes_by_name {
                true => plain(&good[*it]) == plain(&own[place]),
                false => (after..after + gap).contains(it) && fits(place, *it),
            };
            if all[place].good.is_none() {
                all[place].good = left.iter().position(is_it).map(|at| left.remove(at));
            }
        }
    }
    mark_the_moved(&mut all);
    all.extend(left.into_iter().map(|it| Column { own: None, good: Some(it), has_moved: false }));
    all
}

/// All but the most that have kept their order.
fn mark_the_moved(all: &mut [Column]) {
    // For each length, the column that ends the best run of it; and the one before each column.
    let (mut ends, mut before) = (Vec::<usize>::new(), vec![None; all.len()]);
    for place in (0..all.len()).filter(|it| all[*it].good.is_some()) {
        let length = ends.partition_point(|it| all[*it].good < all[place].good);
        before[place] = ends[..length].last().copied();
        ends.splice(length..ends.len().min(length + 1), [place]);
    }
    all.iter_mut().for_each(|it| it.has_moved = it.good.is_some());
    std::iter::successors(ends.last().copied(), |it| before[*it])
        .for_each(|it| all[it].has_moved = false);
}

/// The order of a mix, in which those that `go_back` have their place in the good file, or none.
pub fn order(all: &[Column], goes_back: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut order =
        Vec::from_iter((0..all.len()).filter(|it| all[*it].own.is_some() && !goes_back(*it)));
    let mut by_place = Vec::from_iter((0..all.len()).filter(|it| all[*it].good.is_some()));
    by_place.sort_by_key(|it| all[*it].good);
    let mut last = None;
    for column in by_place {
        if goes_back(column) {
            order.insert(
                order.iter().position(|it| Some(*it) == last).map_or(0, |at| at + 1),
                column,
            );
        }
        if goes_back(column) || all[column].own.is_some() && !all[column].has_moved {
            last = Some(column);
        }
    }
    order
}

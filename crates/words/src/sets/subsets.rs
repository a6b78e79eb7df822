//! What some of the items are called.

use firstbad_results::{Nouns, SetKind};
use firstbad_verdict::text::{clipped, count};

/// A subset goes by its items' names if it has, or lacks, so few.
const MOST_NAMED: usize = 2;
const NAME_CHARS: usize = 80;

/// The older end.
pub fn none(kind: SetKind) -> String {
    let one = Nouns::from(kind).one;
    match kind {
        SetKind::Pins => "the old pins".to_owned(),
        SetKind::Upgrades => "the old lock".to_owned(),
        _ => format!("no {one}"),
    }
}

/// `some` of `all` items, in a few words.
pub fn subset(
    kind: SetKind,
    [some, all]: [usize; 2],
    names: impl Iterator<Item = String>,
    left_out: impl Iterator<Item = String>,
) -> String {
    let (whole, cut) = (count(all, Nouns::from(kind).one), |it: String| clipped(&it, NAME_CHARS));
    match (some, all - some) {
        (_, 0) if kind == SetKind::Pins => "the new pins".to_owned(),
        (_, 0) if kind == SetKind::Upgrades => "the new lock".to_owned(),
        (0, _) => none(kind),
        (_, 0) if some > 1 => format!("all {whole}"),
        (..=MOST_NAMED, _) => Vec::from_iter(names.map(cut)).join(" and "),
        (_, ..=MOST_NAMED) => {
            format!("all but {}", Vec::from_iter(left_out.map(cut)).join(" and "))
        }
        _ => format!("{some} of {whole}"),
    }
}

/// The subset with this `name`, where it has `some` of `all` the hunks that only bring tests.
pub fn with_tests(name: String, has_items: bool, [some, all]: [usize; 2]) -> String {
    match (has_items, some) {
        (false, 1..) if some == all => "only the hunks of tests".to_owned(),
        _ if some == all => name,
        (_, 0) => format!("{name}, under the older tests"),
        _ => format!("{name}, under {some} of the {all} hunks of tests"),
    }
}

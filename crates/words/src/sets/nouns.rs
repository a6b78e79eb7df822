//! What the items of a search are called.

use firstbad_results::{SetKind, SetSource};
use firstbad_verdict::text::{clipped, count};

/// A subset goes by its items' names if it has, or lacks, so few.
const MOST_NAMED: usize = 2;
const NAME_CHARS: usize = 80;

#[derive(Clone, Copy)]
pub struct Nouns {
    /// `hunk`, `pin` or `item`.
    pub one: &'static str,
    all: usize,
}

impl Nouns {
    pub fn of(source: &SetSource, all: usize) -> Self {
        let one = match source.kind {
            SetKind::Hunks | SetKind::Uncommitted => "hunk",
            SetKind::Pins => "pin",
            _ => "item",
        };
        Self { one, all }
    }

    /// `2 of 322 hunks`.
    pub fn share(self, some: usize) -> String {
        format!("{some} of {}", count(self.all, self.one))
    }

    /// The older end.
    pub fn none(self) -> String {
        if self.one == "pin" { "the old pins".to_owned() } else { format!("no {}", self.one) }
    }

    /// A subset of `some` items, in a few words.
    pub fn subset(
        self,
        some: usize,
        names: impl Iterator<Item = String>,
        left_out: impl Iterator<Item = String>,
    ) -> String {
        let both = |names: &mut dyn Iterator<Item = String>| {
            Vec::from_iter(names.map(|name| clipped(&name, NAME_CHARS))).join(" and ")
        };
        match (some, self.all - some) {
            (_, 0) if self.one == "pin" => "the new pins".to_owned(),
            (0, _) => self.none(),
            (_, 0) if some > 1 => format!("all {}", count(self.all, self.one)),
            (..=MOST_NAMED, _) => both(&mut { names }),
            (_, ..=MOST_NAMED) => format!("all but {}", both(&mut { left_out })),
            _ => self.share(some),
        }
    }
}

//! The order in which people put the names of builds.

use firstbad_verdict::text::inline;

/// Marks of a version that comes before its release, earliest first.
const EARLY: [&[&str]; 6] = [
    &["dev", "snapshot", "nightly", "canary", "next", "ea"],
    &["alpha"],
    &["beta"],
    &["milestone"],
    &["pre", "preview"],
    &["rc", "cr"],
];
/// Marks of a version that comes after it.
const LATE: [&str; 4] = ["post", "patch", "hotfix", "fix"];
const MONTHS: &str = "january february march april may june july august september october \
                      november december";

/// The variants ascend: `2.0-rc1`, `2.0`, `2.0.tar`, `2.0.post1`, `2.0-5`, `2.0.1`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Early(usize),
    End,
    Word(String),
    Late(String),
    /// What parts a dotted version from a revision or a count of commits.
    Dash,
    /// The count of its digits, leading zeros aside, and those digits.
    Number(usize, String),
}

pub fn sort(names: &mut [String]) {
    names.sort_by_cached_key(|name| (pieces(name), name.clone()));
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Guess {
    #[error("the names look like dates that are not year-month-day in digits")]
    Dates,
    #[error("the names look like hashes")]
    Hashes,
    #[error("only the alphabet puts {} before {}", inline(.0), inline(.1))]
    Alphabet(String, String),
}

impl Guess {
    /// Whether the names of these two neighbours give their order all the same.
    pub fn spares(&self, pair: &[String]) -> bool {
        matches!(self, Self::Alphabet(..)) && !rests_on_a_word(pair)
    }
}

/// Why the order of sorted `names` is only a guess, if it is.
pub fn doubt(names: &[String]) -> Option<Guess> {
    if are_unsortable_dates(names) {
        return Some(Guess::Dates);
    } else if are_hashes(names) {
        return Some(Guess::Hashes);
    }
    let pair = names.windows(2).find(|pair| rests_on_a_word(pair))?;
    Some(Guess::Alphabet(pair[0].clone(), pair[1].clone()))
}

fn rests_on_a_word(pair: &[String]) -> bool {
    let mut both = pieces(&pair[0]).into_iter().zip(pieces(&pair[1])).enumerate();
    match both.find(|(_, (earlier, later))| earlier != later) {
        Some((_, (Piece::Word(earlier), Piece::Word(later)))) => earlier.len() + later.len() > 2,
        Some((_, (Piece::End, Piece::Word(later)))) => later.len() > 1,
        Some((0, (Piece::Word(_), Piece::Number(..)))) => true,
        _ => false,
    }
}

/// Whether the first part in which `names` differ is a hash, as in `app-9f8e7d6.zip`.
fn are_hashes(names: &[String]) -> bool {
    fn part(name: &str, at: usize) -> Option<&str> {
        name.split(|it: char| !it.is_alphanumeric()).nth(at)
    }
    let mut shared = (0..).map_while(|at| Some((at, part(names.first()?, at)?)));
    let differs = |&(at, first): &(usize, &str)| names.iter().any(|it| part(it, at) != Some(first));
    let Some((at, _)) = shared.find(differs) else { return false };
    let mut parts = names.iter().map(|name| part(name, at).unwrap_or_default());
    let is_hex = |part: &str| part.len() >= 7 && part.bytes().all(|it| it.is_ascii_hexdigit());
    // One letter at the end marks a second build of a day, and one at the start a series.
    parts.clone().all(is_hex)
        && parts.any(|part| part[1..part.len() - 1].bytes().any(|it| it.is_ascii_alphabetic()))
}

/// Whether all `names` are version numbers, such as `v2.1` or `3.0rc1`, and they descend. A list
/// by date may have a late patch of an old series out of its place, so most steps suffice.
pub fn are_versions_newest_first(names: &[String]) -> bool {
    let is_version = |name: &String| {
        let number = name.strip_prefix(['v', 'V']).unwrap_or(name);
        number.starts_with(|first: char| first.is_ascii_digit())
            && number.chars().all(|it| it.is_ascii_alphanumeric() || ".-+_~:".contains(it))
            // That sets it apart from a hash, and from a whole number that falls on purpose.
            && (number.contains('.') || number.len() < name.len())
    };
    let descends = |pair: &&[String]| pieces(&pair[0]) > pieces(&pair[1]);
    let decimals: Option<Vec<f64>> = names.iter().map(|name| name.parse().ok()).collect();
    names.iter().all(is_version)
        && !decimals.is_some_and(|decimals| decimals.is_sorted())
        && !are_unsortable_dates(names)
        && names.first().map(|first| pieces(first)) > names.last().map(|last| pieces(last))
        && 2 * names.windows(2).filter(descends).count() >= names.len()
}

/// Whether every name holds a date that does not start with its year, and so sorts out of order.
fn are_unsortable_dates(names: &[String]) -> bool {
    let is_month = |piece: &Piece| {
        matches!(piece, Piece::Word(word)
            if MONTHS.split(' ').any(|month| word == month || word == &month[..3]))
    };
    let ends_in_year = |date: &[Piece]| {
        matches!(date, [Piece::Number(..=2, _), Piece::Number(..=2, _), Piece::Number(4, year)]
            if year.starts_with("19") || year.starts_with("20"))
    };
    names
        .iter()
        .map(|name| pieces(name))
        .all(|pieces| pieces.iter().any(is_month) || pieces.windows(3).any(ends_in_year))
}

fn pieces(name: &str) -> Vec<Piece> {
    let chars: Vec<char> = name.to_lowercase().chars().collect();
    let class = |c: &char| (c.is_ascii_digit(), c.is_alphanumeric());
    let runs: Vec<&[char]> = chars.chunk_by(|a, b| class(a) == class(b)).collect();
    let is_digits = |at: usize| runs.get(at).is_some_and(|run| run[0].is_ascii_digit());
    let mut pieces = Vec::new();
    for (at, run) in runs.iter().enumerate().filter(|(_, run)| run[0].is_alphanumeric()) {
        let text = String::from_iter(*run);
        let follows_number = matches!(pieces.last(), Some(Piece::Number(..)));
        // `2.0b1` is a beta, where `1.0.2b` is a patch.
        let between_digits = at > 0 && is_digits(at - 1) && is_digits(at + 1);
        let early = match text.as_str() {
            "a" if between_digits => "alpha",
            "b" if between_digits => "beta",
            "m" if is_digits(at + 1) => "milestone",
            word => word,
        };
        if is_digits(at) {
            let is_dot = |back: usize| at.checked_sub(back).is_some_and(|at| runs[at] == ['.']);
            if follows_number && is_dot(3) && !is_dot(1) {
                pieces.push(Piece::Dash);
            }
            let digits = text.trim_start_matches('0');
            pieces.push(Piece::Number(digits.len(), digits.to_owned()));
        } else if let Some(rank) = EARLY.iter().position(|w| follows_number && w.contains(&early)) {
            pieces.push(Piece::Early(rank));
        } else if follows_number && LATE.contains(&text.as_str()) {
            pieces.push(Piece::Late(text));
        } else if text != "v" || !is_digits(at + 1) {
            pieces.push(Piece::Word(text));
        }
    }
    pieces.push(Piece::End);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        text.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn names_sort_as_people_do() {
        for expected in [
            "r1 R2 r9 r010 r11 r99999999999999999999999",
            "1.9 v1.10 2.0.dev3 2.0a1 2.0-beta2 2.0-rc1 2.0-RC2 2.0-rc10 2.0 2.0.post1 2.0.1",
            "app-2.0-rc1.tar.gz app-2.0.tar.gz app-2.0.post1.tar.gz app-2.0.1.tar.gz",
            "1.0-1 1.0-2 1.0.1-1 1.1-1",
            "v2.0 v2.0-5-gabc1234 v2.0-12-g0ab v2.0.1",
            "2.0.0-canary.1 2.0.0-M1 2.0.0-M2 2.0.0",
            "1.0.2 1.0.2a 1.0.2b 1.0.3",
            "2026-1-5 2026-01-20 2026_2_1",
            "20260101 20260101b 20260102",
            "app-7-9f8e7d6 app-8-0a1b2c3",
            "빌드2 빌드10",
        ] {
            let mut sorted: Vec<_> = names(expected).into_iter().rev().collect();
            sort(&mut sorted);
            assert_eq!((doubt(&sorted), sorted), (None, names(expected)));
        }
    }

    #[test]
    fn versions_that_descend_are_noticed() {
        for list in [
            "1.11 1.10 1.9",
            "1:2.0 1:1.0",
            "v3 v2 v1",
            "2.0 2.0rc1 1.9.1 1.9",
            "1.8.5 2.1 2.0 1.8.4 1.8.3",
        ] {
            assert!(are_versions_newest_first(&names(list)), "{list}");
        }
        for list in [
            "1.9 1.10",
            "0.125 0.25 0.5",
            "31.01.2024 01.02.2024",
            "30 20 10",
            "9f8e7d6 0a1b2c3",
            "2.0 1.0 main",
            "1.0 2.0 1.1 2.1",
        ] {
            assert!(!are_versions_newest_first(&names(list)), "{list}");
        }
    }

    #[test]
    fn an_order_that_is_a_guess_says_why() {
        for (sorted, why) in [
            ("01.02.2026 31.01.2026", "dates"),
            ("2026-feb-01 2026-Jan-31", "dates"),
            ("0a1b2c3 9f8e7d6", "hashes"),
            ("app-1b2c3d4.zip app-9f8e7d6.zip", "hashes"),
            ("latest 1.0 1.1", "latest before 1.0"),
            ("latest r00 r01", "latest before r00"),
            ("2.0 2.0-insider", "2.0 before 2.0-insider"),
        ] {
            assert!(doubt(&names(sorted)).unwrap().to_string().contains(why), "{sorted}");
        }
    }
}

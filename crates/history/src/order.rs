//! The order in which people put the names of builds.

/// Marks of a version that comes before its release, earliest first.
const EARLY: [&[&str]; 5] =
    [&["dev", "snapshot"], &["alpha"], &["beta"], &["pre", "preview"], &["rc"]];
/// Marks of a version that comes after it.
const LATE: [&str; 4] = ["post", "patch", "hotfix", "fix"];
const MONTHS: &str = "january february march april may june july august september october \
                      november december";

/// The variants ascend: `2.0-rc1`, `2.0`, `2.0.tar`, `2.0.post1`, `2.0.1`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Early(usize),
    End,
    Word(String),
    Late(String),
    /// The count of its digits, leading zeros aside, and those digits.
    Number(usize, String),
}

pub fn sort(names: &mut [String]) {
    names.sort_by_cached_key(|name| (pieces(name), name.clone()));
}

/// Whether every name holds a date that does not start with its year, and so sorts out of order.
pub fn are_unsortable_dates(names: &[String]) -> bool {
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
            word => word,
        };
        if is_digits(at) {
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
            "1.0.2 1.0.2a 1.0.2b 1.0.3",
            "2026-1-5 2026-01-20 2026_2_1",
            "빌드2 빌드10",
        ] {
            let mut sorted: Vec<_> = names(expected).into_iter().rev().collect();
            sort(&mut sorted);
            assert_eq!(sorted, names(expected));
        }
    }

    #[test]
    fn dates_must_start_with_their_year() {
        assert!(are_unsortable_dates(&names("31.01.2026 01.02.2026")));
        assert!(are_unsortable_dates(&names("2026-Jan-31 2026-feb-01")));
        assert!(!are_unsortable_dates(&names("2026-01-31 2026-02-01")));
    }
}

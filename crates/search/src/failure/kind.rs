//! Which failures of a loader are of one kind: those that say the same, apart from their rows.

use super::lines::quoted;
use super::{Failure, Likeness, Passes};

/// After an error's first line, only those with one of these say what kind it is.
const DETAILS: [&str; 6] = ["error", "context", "expected", "column", "invalid", "type="];
/// A shorter value may be a word of the error by chance.
const SHORTEST_BARE_VALUE: usize = 3;

impl Failure {
    /// The lines of the error that say what kind it is.
    pub fn telling_lines(&self) -> Vec<&str> {
        let tells = |line: &str| DETAILS.iter().any(|it| line.to_lowercase().contains(it));
        let lines = self.error_proper().into_iter().enumerate();
        lines.filter(|(place, line)| *place == 0 || tells(line)).map(|it| it.1.trim()).collect()
    }

    /// Whether it fails as is `sought`. A loader may echo what it was given, so its error's own
    /// lines are enough.
    pub fn is_of_the_kind(&self, sought: &Self, passes: &Passes) -> bool {
        let kind = || Some(self.kind(&[])).filter(|it| !it.is_empty() && self.complains(passes));
        self.likeness(sought, passes) == Likeness::Same
            || kind().is_some_and(|it| it == sought.kind(&[]))
    }

    /// Whether `whole` says all that this does of its error, with the same values.
    pub fn is_part_of(&self, whole: &Self) -> bool {
        // Each probe has its own scratch folder.
        let lasting = |line: &str| {
            Vec::from_iter(line.split_whitespace().filter(|it| !it.contains('/'))).join(" ")
        };
        let said = Vec::from_iter(whole.output.lines().map(lasting));
        self.error_proper().into_iter().all(|line| said.contains(&lasting(line)))
    }

    /// Their words in lower case, less the `values` of some rows, the last of which is a whole row.
    pub fn kind(&self, values: &[String]) -> Vec<String> {
        self.telling_lines().iter().flat_map(|line| own_words(line, values)).collect()
    }
}

fn own_words(line: &str, values: &[String]) -> Vec<String> {
    let (whole, cells) = values.split_last().map_or(("", values), |(row, cells)| (&**row, cells));
    // Pydantic ends its line with what it was given.
    let line = line.split("input_value=").next().unwrap_or_default();
    let mut line = if cells.len() > 1 { line.replace(whole, " ") } else { line.to_owned() };
    let is_the_rows = |text: &str| {
        let (start, lower) = (text.strip_suffix("..."), text.trim().to_lowercase());
        text.contains('\\')
            || start.is_some_and(|start| whole.contains(start))
            || cells.iter().any(|cell| cell.to_lowercase().contains(&lower))
    };
    let echoes =
        Vec::from_iter(quoted(&line).filter(|it| is_the_rows(it.as_str())).map(|it| it.range()));
    echoes.into_iter().rev().for_each(|echo| line.replace_range(echo, " "));

    let mut said = format!(" {} ", words(&line).join(" "));
    for cell in cells.iter().map(|cell| words(cell).join(" ")).filter(|it| !it.is_empty()) {
        let bare = format!(" {cell} ");
        if cell.len() >= SHORTEST_BARE_VALUE || said.ends_with(&bare) {
            said = said.replace(&bare, " ");
        }
    }
    said.split_whitespace().map(str::to_owned).collect()
}

/// Without paths, and without all that has a digit.
fn words(text: &str) -> Vec<String> {
    let tokens = text.split(|c: char| c.is_whitespace() || "()[]{}<>=,;:'\"`".contains(c));
    let tokens = tokens.filter(|it| !it.starts_with('/') && !it.contains(char::is_numeric));
    let words = tokens.flat_map(|token| token.split(|c: char| !c.is_alphabetic()));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

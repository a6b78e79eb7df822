//! What a result blames, whichever keys it has.

use firstbad_results::{RowResult, RowStatus};

/// The status of a row search, which a result with only the fixed keys lacks.
pub fn status_of(result: &RowResult) -> RowStatus {
    match (result.status, result.bad_row) {
        (None, Some(_)) => RowStatus::Found,
        (None, None) => RowStatus::Undecided,
        (Some(status), _) => status,
    }
}

/// Whether a fragment passed by not matching, which is less than loading.
pub fn has_pattern(result: &RowResult) -> bool {
    result.origin.settings.as_ref().is_some_and(|settings| settings.judge.pattern.is_some())
}

/// Every row that is blamed.
pub fn blamed(result: &RowResult) -> Vec<usize> {
    let all = result.bad_rows.clone().filter(|rows| !rows.is_empty());
    all.unwrap_or_else(|| result.bad_row.into_iter().collect())
}

/// A blank line is no row: it is counted with the row after it.
pub fn is_blank_line(text: &str) -> bool {
    text.trim_matches(['\r', '\n']).is_empty()
}

/// For each culprit whose text is known, whether it is a blank line.
pub fn blanks(result: &RowResult) -> Vec<bool> {
    match &result.culprits[..] {
        [] => result.text.iter().map(|text| is_blank_line(text)).collect(),
        all => all.iter().map(|culprit| is_blank_line(&culprit.text)).collect(),
    }
}

pub fn ends_with_blank(result: &RowResult) -> bool {
    blanks(result).last() == Some(&true)
}

pub fn only_blanks(result: &RowResult) -> bool {
    ends_with_blank(result) && !blanks(result).contains(&false)
}

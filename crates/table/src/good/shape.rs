//! How a value is spelled, whatever it says.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Moment,
    Text,
}

fn numbers(value: &str) -> Vec<&str> {
    value.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect()
}

/// An empty value has none.
pub fn kind(value: &str) -> Option<Kind> {
    let starts_with_digit =
        value.trim_start_matches('"').starts_with(|it: char| it.is_ascii_digit());
    Some(match numbers(value).len() {
        _ if value.is_empty() => return None,
        3..=9 if starts_with_digit && value.len() < 40 => Kind::Moment,
        _ if value.starts_with(['{', '[']) || value.contains(char::is_alphabetic) => Kind::Text,
        _ => Kind::Number,
    })
}

/// Alike for `12.50` and `7.1`, and for any two texts, but not for `12,50` or another spelling of
/// a date. It only chooses what to try first.
pub fn shape(value: &str, minds_accents: bool) -> String {
    let kind = kind(value);
    if kind == Some(Kind::Text) {
        let first = value.chars().next().filter(|it| "{[\"".contains(*it)).unwrap_or(' ');
        return format!("{first}{}", if minds_accents && !value.is_ascii() { 'é' } else { 'a' });
    }
    let mut marks = Vec::from_iter(value.chars().map(|it| match it {
        '0'..='9' => '9',
        _ if it.is_alphabetic() => 'a',
        _ => it,
    }));
    marks.dedup();
    // Where the year is, and which of the parts that may be months are too large for that.
    let numbers = if kind == Some(Kind::Moment) { numbers(value) } else { Vec::new() };
    let year = numbers.iter().position(|it| it.len() == 4);
    let are_days = |it: &&str| it.parse::<u8>().is_ok_and(|it| it > 12);
    let months = match year {
        Some(0) => &numbers[1..2],
        Some(2) => &numbers[..2],
        _ => &[],
    };
    let days = Vec::from_iter(months.iter().map(are_days));
    format!("{} {year:?} {days:?}", String::from_iter(marks))
}

/// With the other decimal mark.
pub fn with_other_marks(value: &str) -> String {
    let other = |it| match it {
        ',' => '.',
        '.' => ',',
        _ => it,
    };
    value.chars().map(other).collect()
}

//! Dates as people type them.

use jiff::civil::DateTime;
use jiff::{Span, Timestamp, Zoned};

/// One with no zone is in that of `now`, and one with no time is at the start of its day.
pub fn read(text: &str, now: &Zoned) -> Option<Timestamp> {
    let text = text.trim();
    let iso = text.replacen(['/', '.'], "-", if text.get(4..5) == Some("-") { 0 } else { 2 });
    let local = || iso.parse::<DateTime>().ok()?.to_zoned(now.time_zone().clone()).ok();
    let age = text.to_lowercase().replace("yesterday", "1 day").replace('.', " ");
    let counted = ["last ", "a ", "an "].iter().find_map(|it| age.strip_prefix(it));
    let age = counted.map_or(age.clone(), |unit| format!("1 {unit}"));
    let earlier = || now.checked_sub(age.parse::<Span>().ok()?.abs()).ok();
    iso.parse().ok().or_else(|| Some(local().or_else(earlier)?.timestamp()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_date_is_read_in_each_usual_spelling_or_not_at_all() {
        let now = "2025-03-15T12:00+01:00[+01:00]".parse().unwrap();
        let read = |text| super::read(text, &now).map(|it| it.to_string());
        for (text, time) in [
            ("2025-03-01", "2025-02-28T23:00:00Z"),
            ("2025/03/01", "2025-02-28T23:00:00Z"),
            ("2025-03-01 15:30", "2025-03-01T14:30:00Z"),
            ("2020-04-25T15:03:22.5Z", "2020-04-25T15:03:22.5Z"),
            ("2 weeks ago", "2025-03-01T11:00:00Z"),
            ("2.weeks.ago", "2025-03-01T11:00:00Z"),
            ("last week", "2025-03-08T11:00:00Z"),
            ("Yesterday", "2025-03-14T11:00:00Z"),
        ] {
            assert_eq!(read(text).as_deref(), Some(time), "{text}");
        }
        for text in ["", "03/01/2025", "2025-02-30", "soon", "v1.2", "1.5 weeks ago"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}

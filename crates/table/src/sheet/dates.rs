//! A date is stored as a number of days, and only its cell's style says that it is one.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::{Date, date};
use regex::Regex;

use crate::Source;
use crate::ascii::Ascii;
use crate::records::ParseError;
use crate::tags::Tags;

const DAY: f64 = 86_400.0;

/// What a format shows as it stands: text in quotes, an escaped character, a colour or a locale.
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|[\\_*].|\[[^\]]*\]"#).expect("the pattern is ours"));

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Number,
    Date,
    Time,
}

pub struct Dates {
    /// By the number of each style.
    styles: Vec<Shown>,
    epoch: Date,
}

impl Dates {
    /// Styles that are no XML show no dates.
    pub fn of(styles: &[u8], counts_from_1904: bool) -> Self {
        let epoch = if counts_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
        Self { styles: read(styles).unwrap_or_default(), epoch }
    }

    /// What a cell of this style shows for `value`, if that is a date or a time.
    pub fn show(&self, style: usize, value: &str) -> Option<String> {
        let shown = self.styles.get(style).filter(|it| **it != Shown::Number)?;
        let days = value.parse::<f64>().ok().filter(|it| *it >= 0.0)?;
        let span = SignedDuration::try_from_secs_f64((days * DAY).round()).ok()?;
        let moment = self.epoch.at(0, 0, 0, 0).checked_add(span).ok()?;
        Some(match shown {
            Shown::Time if days < 1.0 => moment.time().to_string(),
            Shown::Time => return None,
            _ if days.fract() == 0.0 => moment.date().to_string(),
            _ => format!("{} {}", moment.date(), moment.time()),
        })
    }
}

fn read(bytes: &[u8]) -> Result<Vec<Shown>, ParseError> {
    let text = Ascii::new(bytes)?;
    let (mut tags, mut formats) = (Tags::new(&text, 0..text.size()), HashMap::new());
    let (mut styles, mut is_of_cells) = (Vec::new(), false);
    while let Some(tag) = tags.next_if_any()? {
        let id = tag.attribute("numFmtId").and_then(|it| it.0.parse::<u32>().ok()).unwrap_or(0);
        match (tag.name(), tag.attribute("formatCode")) {
            ("numFmt", Some((_, code))) => {
                formats.insert(id, shown_by(&text.unescaped(code)?));
            }
            ("cellXfs", _) => is_of_cells = true,
            ("cellStyleXfs", _) => is_of_cells = false,
            ("xf", _) if is_of_cells => {
                styles.push(formats.get(&id).copied().unwrap_or(match id {
                    14..=17 | 22 | 27..=31 | 34..=36 | 50..=58 => Shown::Date,
                    18..=21 | 32 | 33 | 45 | 47 => Shown::Time,
                    _ => Shown::Number,
                }))
            }
            _ => {}
        }
    }
    Ok(styles)
}

fn shown_by(format: &str) -> Shown {
    match LITERAL.replace_all(format, "").to_lowercase() {
        code if code.contains(['d', 'y']) => Shown::Date,
        code if code.contains(['h', 's']) => Shown::Time,
        _ => Shown::Number,
    }
}

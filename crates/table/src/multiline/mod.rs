//! Records of several lines: one kind of file, and a table of the patterns that find them.

mod indentation;
mod walk;
mod yaml;

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use self::walk::{Patterns, outline, pattern};
use crate::Source;
use crate::index::Text;
use crate::records::{ParseError, Readings, Sort};

const HEAD_BYTES: u64 = 16 << 10;

/// The patterns are those of [`Patterns`].
pub(crate) struct Format {
    records: &'static str,
    extensions: &'static [&'static str],
    /// How such a file begins.
    sign: &'static str,
    first: &'static str,
    needs: &'static str,
    last: &'static str,
    outside: &'static str,
    remark: &'static str,
    /// A first record like this is in every fragment.
    header: &'static str,
}

const NONE: Format = Format {
    records: "",
    extensions: &[],
    sign: "",
    first: "",
    needs: "",
    last: "",
    outside: "",
    remark: "",
    header: "",
};

/// Qualities may start with `@` too, so a read is known by the lines after its first.
const READ: &str = r"@.*\n(?:\+|[^@\n].*\n\+|[ACGTUNacgtun]+\n)";

static FORMATS: [Format; 8] = [
    Format {
        records: "components of iCalendar",
        extensions: &["ics", "ical", "ifb"],
        sign: r"\s*(?i:BEGIN:VCALENDAR)",
        first: r"(?i:BEGIN:V(?:EVENT|TODO|JOURNAL|FREEBUSY))",
        last: r".*\n(?i:END:V(?:EVENT|TODO|JOURNAL|FREEBUSY))",
        outside: r"(?i:BEGIN:VTIMEZONE|(?:BEGIN|END):VCALENDAR)",
        ..NONE
    },
    Format {
        records: "cards of vCard",
        extensions: &["vcard"],
        sign: r"(?:[A-Z-]+[:;].*\n|\s)*(?i:(?:BEGIN|END):VCARD)",
        first: r"(?i:BEGIN:VCARD)",
        last: r".*\n(?i:END:VCARD)",
        ..NONE
    },
    Format {
        records: "messages of PO",
        extensions: &["po", "pot"],
        sign: r#"(?:#.*\n|\s)*msgid ""#,
        first: r#"#[^~]|(?:#~\|? *)?msg(?:ctxt|id)[ "]"#,
        needs: r"(?:#~ *)?msgstr|\n",
        header: r#"(?:#.*\n|\s)*msgid ""\s*msgstr"#,
        ..NONE
    },
    Format {
        records: "entries of BibTeX",
        extensions: &["bib", "bibtex"],
        sign: r"(?:%.*\n|\s)*@[A-Za-z]+ *\{",
        first: r"[ \t]*@[A-Za-z]+[ \t]*[{(]",
        outside: r"[ \t]*@(?i:string|preamble|comment)\b",
        remark: "%",
        ..NONE
    },
    Format {
        records: "sequences of FASTA",
        extensions: &["fasta", "fa", "fna", "faa", "ffn", "fas"],
        sign: r">.*\n[A-Za-z*-]{10,}(?:\r?\n|$)",
        first: ">",
        ..NONE
    },
    Format {
        records: "reads of FASTQ",
        sign: r"@.*\n(?:[A-Za-z]+\r?\n){2,}\+",
        first: r"@.*\n[ACGTUNacgtun]+\n",
        ..NONE
    },
    Format {
        records: "reads of FASTQ",
        extensions: &["fastq", "fq"],
        sign: r"@.*\n[A-Za-z.]+\r?\n\+",
        first: READ,
        last: r"\+",
        ..NONE
    },
    // Its patterns depend on how it is indented.
    Format {
        records: "",
        extensions: &["yaml", "yml"],
        sign: r"(?:[#%].*\n|\s)*(?:---\s+(?:#.*\s+)*-? *|- +)[\w.-]+:\s",
        ..NONE
    },
];

/// A folder may have many files to be told by them.
static SIGNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| FORMATS.iter().filter_map(|it| pattern(it.sign)).collect());

impl Format {
    /// That of a file with this extension, by how it begins or else by that.
    pub fn of(extension: &str, text: &Text) -> std::io::Result<Option<&'static Self>> {
        let head = text.bytes_at(0, HEAD_BYTES)?;
        // Most files are tables, and no pattern need be compiled for them.
        let may_be_signed = extension == "vcf"
            || head.trim_ascii_start().first().is_some_and(|it| b"Bbm#%@>-".contains(it));
        let signed = may_be_signed.then(|| SIGNS.iter().position(|it| it.is_match(&head)));
        let named = || FORMATS.iter().position(|it| it.extensions.contains(&extension));
        Ok(signed.flatten().or_else(named).map(|place| &FORMATS[place]))
    }

    pub fn read(&self, text: Text, wanted: Option<&str>) -> Result<Readings, ParseError> {
        let Some(patterns) = self.patterns() else { return yaml::read(text, wanted) };
        if wanted.is_some() {
            return Err(ParseError::NoRecords(Vec::new()));
        }
        let head = text.bytes_at(0, HEAD_BYTES)?;
        let header = usize::from(pattern(self.header).is_some_and(|it| it.is_match(&head)));
        let all = 0..text.size();
        Ok(vec![vec![Arc::new(outline(text, patterns, all, self.records, [header, 0])?)]])
    }

    fn patterns(&self) -> Option<Patterns> {
        let [needs, last, outside, remark] =
            [self.needs, self.last, self.outside, self.remark].map(pattern);
        let starts_at_top = last.is_some();
        Some(Patterns {
            needs,
            last,
            outside,
            starts_at_top,
            remark,
            ..Patterns::new(pattern(self.first)?)
        })
    }
}

/// The records whose first lines match the user's pattern.
pub(crate) fn typed(
    text: Text,
    first: &Regex,
    margins: [usize; 2],
) -> Result<Readings, ParseError> {
    let patterns = Patterns { is_typed: true, ..Patterns::new(first.clone()) };
    let (all, records) = (0..text.size(), format!("records that start with {first}"));
    let mut outline = outline(text, patterns, all, &records, margins)?;
    outline.about.sort = Sort::Table;
    Ok(vec![vec![Arc::new(outline)]])
}

//! A text file with a name on each line, however it was saved.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use firstbad_verdict::text::inline;
use firstbad_verdict::{Error, IoContext, Result};

use crate::error::HistoryError;

const MOST_BYTES: u64 = 256 << 20;
const LONGEST_NAME: usize = 4096;

#[derive(Debug, thiserror::Error)]
enum Flaw {
    #[error("is larger than {} MiB, the limit", MOST_BYTES >> 20)]
    TooLarge,
    #[error("is not UTF-8 text; save it as that")]
    NotText,
    #[error("has over {LONGEST_NAME} bytes, the limit, on line {0}")]
    LongLine(usize),
    #[error("names `{}` twice, on lines {first} and {line}; keep one", inline(name))]
    Repeated { name: String, first: usize, line: usize },
}

pub struct List {
    /// What messages call it.
    pub shown: PathBuf,
    text: String,
}

impl List {
    /// Reads `file`, or else stdin.
    pub fn read(file: Option<&Path>) -> Result<Self> {
        let shown = file.unwrap_or(Path::new("stdin"));
        let source: Box<dyn Read> = match file {
            Some(file) => Box::new(File::open(file).cannot("read the list", shown)?),
            None => Box::new(io::stdin()),
        };
        let (mut list, mut bytes) = (Self { shown: shown.into(), text: String::new() }, Vec::new());
        source.take(MOST_BYTES + 1).read_to_end(&mut bytes).cannot("read the list", shown)?;
        if bytes.len() as u64 > MOST_BYTES {
            return Err(list.refusal(Flaw::TooLarge));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed || text.contains('\0') {
            return Err(list.refusal(Flaw::NotText));
        }
        list.text = text.into_owned();
        Ok(list)
    }

    /// `why` completes "the list …".
    pub fn refusal(&self, why: impl std::error::Error + Send + Sync + 'static) -> Error {
        HistoryError::List(self.shown.clone(), why.into()).into()
    }

    /// Every line as it is, with its number from 1.
    pub fn all_lines(&self) -> impl Iterator<Item = (&str, usize)> {
        self.text.lines().flat_map(|line| line.split('\r')).zip(1..)
    }

    /// Those that are not blank, without the spaces around them.
    pub fn lines(&self) -> impl Iterator<Item = (&str, usize)> {
        self.all_lines().map(|(name, line)| (name.trim(), line)).filter(|it| !it.0.is_empty())
    }

    /// The names of these `lines`. A repeated or an overlong one is refused.
    pub fn distinct<'a>(
        &self,
        lines: impl Iterator<Item = (&'a str, usize)>,
        most: usize,
        too_many: impl Fn() -> Error,
    ) -> Result<Vec<String>> {
        let (mut names, mut lines_by_name) = (Vec::new(), HashMap::new());
        for (name, line) in lines {
            if names.len() == most {
                return Err(too_many());
            } else if name.len() > LONGEST_NAME {
                return Err(self.refusal(Flaw::LongLine(line)));
            } else if let Some(first) = lines_by_name.insert(name, line) {
                return Err(self.refusal(Flaw::Repeated { name: name.into(), first, line }));
            }
            names.push(name.to_owned());
        }
        Ok(names)
    }
}

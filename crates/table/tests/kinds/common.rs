//! Files whose rows are known, and what must hold for every kind of text.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::ops::{Deref, Range};
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use firstbad_search::rows::Contents;
use firstbad_search::rows::pieces::{Pieces, end_of, joined, piece_of, rows_before};
use firstbad_table::{Dataset, Input, Kind, Place, Reading};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// Rows enough for several strides of the index.
pub const MANY: usize = 3000;
/// It stands in some rows, and between rows too.
pub const DECOY: &str = "café";

/// Text that looks like the end of something, in one syntax or another.
pub fn awkward(rng: &mut Rng) -> String {
    let bits = "]|[|}|{|\"|'|\\|\\\"|\n|\r\n|\t|,|;|);|),(|--|/*|*/|$$|#|`|<|>|&|</r>|]]>|-->|\
        \n\\.\n|;\nINSERT INTO t VALUES (0);|END;|é|日本|😀|\u{a0a}|\u{2222}| café | cafù |x";
    let bits = Vec::from_iter(bits.split('|'));
    (0..rng.usize(..6)).map(|_| pick(rng, &bits)).collect()
}

pub fn pick<'a>(rng: &mut Rng, all: &[&'a str]) -> &'a str {
    all[rng.usize(..all.len())]
}

/// Small files, and a few large ones. `MORE_SEEDS=20` makes that many times more.
pub fn sizes(small: u64, large: u64) -> impl Iterator<Item = (Rng, usize)> {
    let times = std::env::var("MORE_SEEDS").map_or(1, |it| it.parse().unwrap());
    let (small, large) = (small * times, large * times);
    (0..small + large).map(move |seed| {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let rows = if seed < small { rng.usize(4..20) } else { MANY };
        (rng, rows)
    })
}

#[derive(Default)]
pub struct Document {
    pub text: String,
    pub rows: Vec<Range<usize>>,
}

impl Document {
    pub fn push(&mut self, text: &str) {
        self.text += text;
    }

    /// What the next row must hold, to be told from the others.
    pub fn label(&self) -> String {
        label(self.rows.len())
    }

    pub fn row(&mut self, text: &str) {
        self.rows.push(self.text.len()..self.text.len() + text.len());
        self.push(text);
    }

    pub fn text_of(&self, row: usize) -> &str {
        &self.text[self.rows[row].clone()]
    }
}

pub fn label(row: usize) -> String {
    format!("id{row}x")
}

#[derive(Clone, Copy)]
pub enum Code {
    Plain,
    Bom,
    Little,
    Big,
}

impl Code {
    pub fn any(rng: &mut Rng) -> Self {
        [Self::Plain, Self::Plain, Self::Plain, Self::Bom, Self::Little, Self::Big][rng.usize(..6)]
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Self::Plain => text.into(),
            Self::Bom => marked.into(),
            Self::Little => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Big => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    fn decode(self, bytes: &[u8]) -> String {
        assert!(bytes.starts_with(&self.encode("")));
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        assert!(!is_damaged);
        text.into_owned()
    }
}

pub fn recognising() -> Reading {
    Reading { recognises: true, ..Reading::default() }
}

pub fn reading_as(kind: Kind, table: Option<&str>) -> Reading {
    Reading { kind: Some(kind), table: table.map(String::from), ..Reading::default() }
}

pub struct Opened {
    pub home: TempDir,
    pub readings: Vec<Vec<Dataset>>,
}

impl Deref for Opened {
    type Target = Dataset;

    fn deref(&self) -> &Dataset {
        // The one that a search would try first.
        self.readings[0].iter().rev().max_by_key(|it| it.rows()).unwrap()
    }
}

impl Opened {
    /// Writes the files, and reads `name`, which is one of them or their folder.
    pub fn among(name: &str, files: &[(&str, &[u8])], reading: &Reading) -> Result<Self, String> {
        let home = TempDir::new().unwrap();
        for (path, bytes) in files {
            let path = home.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        let scratch = home.path().join("scratch");
        fs::create_dir(&scratch).unwrap();
        let read = Input::open(&home.path().join(name)).unwrap().read(&scratch, reading);
        read.map(|readings| Self { home, readings }).map_err(|why| why.to_string())
    }

    pub fn new(name: &str, bytes: &[u8], reading: &Reading) -> Result<Self, String> {
        Self::among(name, &[(name, bytes)], reading)
    }

    pub fn fragment(&self, pieces: &[Pieces]) -> Vec<u8> {
        let path = self.home.path().join("fragment");
        let size = self.write_fragment(&plainly(pieces), &path).unwrap();
        assert_eq!(size, self.size_of(pieces).unwrap());
        let bytes = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        bytes
    }

    /// All, nothing, one row, and some runs of pieces.
    pub fn selections(&self, rng: &mut Rng) -> Vec<Vec<Pieces>> {
        let (end, row) = (self.whole().end, rng.usize(1..=self.rows().max(1)));
        let mut all = vec![vec![self.whole()], Vec::new()];
        all.extend((row <= self.rows()).then(|| Vec::from_iter(Some(piece_of(row)..end_of(row)))));
        for runs in [1, 2, 5] {
            let mut ends = Vec::from_iter((0..2 * runs).map(|_| rng.usize(..=end)));
            ends.sort();
            all.push(joined(ends.chunks(2).map(|it| it[0]..it[1]).collect()));
        }
        all
    }
}

/// Why a file is not read.
pub fn refusal(name: &str, bytes: &[u8], reading: &Reading) -> String {
    Opened::new(name, bytes, reading).err().expect("it is refused")
}

/// The rows of a selection, from 0.
pub fn rows_of(pieces: &[Pieces]) -> Vec<usize> {
    pieces.iter().flat_map(|run| rows_before(run.start)..rows_before(run.end)).collect()
}

/// Gives the line of a byte.
fn lines_of(text: &str) -> impl Fn(usize) -> u64 + use<> {
    let ends = Vec::from_iter(text.match_indices('\n').map(|it| it.0));
    move |at| 1 + ends.partition_point(|end| *end < at) as u64
}

/// Checks all that no syntax has a say in, and has `judge` look at each fragment and its rows.
pub fn check(
    rng: &mut Rng,
    (name, reading): (&str, &Reading),
    document: &Document,
    mut judge: impl FnMut(&str, &[usize]),
) {
    let (code, Document { text, rows }) = (Code::any(rng), document);
    let file = Opened::new(name, &code.encode(text), reading).unwrap();
    assert_eq!((file.rows(), &file.about.warnings), (rows.len(), &Vec::new()), "{text:.2000}");
    assert!(file.fragment(&[file.whole()]) == code.encode(text));

    let (line_of, whole) = (lines_of(text), [file.whole()]);
    let view = file.view(&whole, "");
    for row in [0, rng.usize(..rows.len()), rows.len() - 1] {
        let start = rows[row].start;
        let place =
            Place { offset: code.encode(&text[..start]).len() as u64, line: line_of(start) };
        assert_eq!(file.place(piece_of(row + 1)).unwrap(), (place, None));
        assert_eq!(
            file.text(piece_of(row + 1)).unwrap(),
            document.text_of(row).trim_end_matches(['\r', '\n'])
        );
        assert_eq!(view.rows_with(&label(row), &whole[0], 9).unwrap(), [row + 1]);
    }
    for pieces in file.selections(rng) {
        let (fragment, kept) = (code.decode(&file.fragment(&pieces)), rows_of(&pieces));
        judge(&fragment, &kept);
        check_lines(rng, &file, document, &pieces, &fragment);
        for run in pieces.chunks(1).take(1) {
            let holders =
                rows_of(run).into_iter().filter(|it| document.text_of(*it).contains(DECOY));
            let found = file.view(&pieces, "").rows_with(DECOY, &run[0], 20).unwrap();
            assert_eq!(found, Vec::from_iter(holders.map(|row| row + 1).take(20)));
        }
    }
}

fn check_lines(rng: &mut Rng, file: &Opened, whole: &Document, pieces: &[Pieces], fragment: &str) {
    let (view, kept) = (file.view(pieces, ""), rows_of(pieces));
    let (in_file, in_fragment) = (lines_of(&whole.text), lines_of(fragment));
    let (mut starts, mut at) = (Vec::new(), 0);
    for row in &kept {
        let within = whole.text_of(*row).find(&label(*row)).unwrap();
        at += fragment[at..].find(&label(*row)).unwrap();
        starts.push(in_fragment(at - within));
    }
    let line_of = |row: usize| in_file(whole.rows[row].start);
    for nth in [0, rng.usize(..=kept.len()), kept.len().saturating_sub(1)] {
        let Some(&line) = starts.get(nth) else { continue };
        let real = line_of(kept[starts.partition_point(|it| *it <= line) - 1]);
        assert_eq!(view.line_in_file(line).unwrap(), Some(real), "{line} of {fragment:.2000}");
        let row = whole.rows.partition_point(|it| in_file(it.start) <= real);
        assert_eq!(view.row_on(line).unwrap(), Some((row, row == 1 || line_of(row - 2) < real)));
        assert_eq!(view.nth(nth + 1, None).unwrap(), Some(kept[nth] + 1));
    }
    if let Some(at) = fragment.find("\nlast") {
        let real = in_file(whole.text.find("\nlast").unwrap() + 1);
        assert_eq!(view.line_in_file(in_fragment(at + 1)).unwrap(), Some(real));
    }
    assert_eq!(view.line_in_file(in_fragment(fragment.len()) + 1).unwrap(), None);
}

pub fn zipped(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        let options = SimpleFileOptions::default().compression_level(Some(1));
        zip.start_file(name.as_ref(), options).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn unzipped(bytes: &[u8]) -> Vec<(String, String)> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let names = Vec::from_iter(zip.file_names().map(|name| name.unwrap().into_owned()));
    let read = |name: String| {
        let mut text = String::new();
        zip.by_name(&name).unwrap().read_to_string(&mut text).unwrap();
        (name, text)
    };
    names.into_iter().map(read).collect()
}

/// Runs a script whose assertions must hold.
pub fn python(script: &str, argument: &Path) {
    let output = Command::new("python3").args(["-ISc", script]).arg(argument).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

pub fn plainly(pieces: &[Pieces]) -> Contents {
    Contents { pieces: pieces.to_vec(), ..Contents::default() }
}

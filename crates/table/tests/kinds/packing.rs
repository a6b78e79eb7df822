use std::fs;
use std::io::Read;

use fastrand::Rng;

use crate::common::*;
use crate::{json, sheet, sql, xml};

pub const ENDS: [&str; 5] = ["gz", "zst", "xz", "bz2", "zip"];

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn packed(end: &str, name: &str, bytes: &[u8]) -> Vec<u8> {
    let stream = |bytes: &[u8]| match end {
        "gz" => all_of(flate2::read::GzEncoder::new(bytes, flate2::Compression::fast())),
        "zst" => zstd::encode_all(bytes, 1).unwrap(),
        "xz" => all_of(liblzma::read::XzEncoder::new(bytes, 0)),
        _ => all_of(bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast())),
    };
    // Parallel packers write one stream after another.
    let (first, second) = bytes.split_at(bytes.len() / 2);
    match end {
        "zip" => zipped(&[(name, bytes), ("__MACOSX/._a", b"x")]),
        _ => [stream(first), stream(second)].concat(),
    }
}

fn unpacked(end: &str, bytes: &[u8]) -> Vec<u8> {
    match end {
        "gz" => all_of(flate2::read::GzDecoder::new(bytes)),
        "zst" => zstd::decode_all(bytes).unwrap(),
        "xz" => all_of(liblzma::read::XzDecoder::new(bytes)),
        "bz2" => all_of(bzip2::read::BzDecoder::new(bytes)),
        _ => unzipped(bytes).remove(0).1.into(),
    }
}

#[test]
fn a_fragment_is_that_of_the_plain_file_packed_again() {
    let mut rng = Rng::with_seed(1);
    let files = [
        ("a.csv", format!("a,b\r\n{}", "1,\"x\ny\"\r\n\r\n".repeat(MANY * 2))),
        ("a.jsonl", "{\"a\":1}\n".repeat(9)),
        ("a.json", json::document(&mut rng, 9).0.text),
        ("a.xml", xml::document(&mut rng, 9).text),
        ("a.sql", sql::dump(&mut rng, sql::Writer::Mysql, 9).document.text),
    ];
    for (name, text) in files {
        let plain = Opened::new(name, text.as_bytes(), &recognising()).unwrap();
        for end in ENDS {
            let bytes = packed(end, name, text.as_bytes());
            let file = Opened::new(&format!("{name}.{end}"), &bytes, &recognising()).unwrap();
            assert_eq!(
                (file.rows(), file.place(5).unwrap()),
                (plain.rows(), plain.place(5).unwrap())
            );
            for pieces in &file.selections(&mut rng)[1..5] {
                assert!(unpacked(end, &file.fragment(pieces)) == plain.fragment(pieces));
            }
        }
    }
}

#[test]
fn python_reads_the_archives() {
    let book = zipped(&sheet::book(&mut Rng::with_seed(1), 9).entries);
    let home = tempfile::tempdir().unwrap();
    for (name, bytes) in [("a.xlsx", book), ("a.zip", packed("zip", "é/a.csv", b"a\n1\n"))] {
        let file = Opened::new(name, &bytes, &recognising()).unwrap();
        fs::write(home.path().join(name), file.fragment(&[])).unwrap();
    }
    let script = "
import sys, zipfile
assert zipfile.ZipFile(sys.argv[1] + '/a.xlsx').testzip() is None
assert zipfile.ZipFile(sys.argv[1] + '/a.zip').read('\\xe9/a.csv') == b'a\\n'
";
    python(script, home.path());
}

#[test]
fn one_that_is_cut_off_is_refused() {
    for end in ENDS {
        let bytes = packed(end, "a.csv", "a,b\n1,2\n".repeat(50).as_bytes());
        let why = refusal("a", &bytes[..bytes.len() - 5], &recognising());
        assert!(why.contains("cut-off or damaged"), "{end}: {why}");
    }
}

#[test]
fn bgzf_keeps_its_blocks_and_zstd_its_size() {
    let mut rng = Rng::with_seed(1);
    let text =
        "a,b\n".to_owned() + &String::from_iter((0..9000).map(|_| format!("{},1\n", rng.u128(..))));
    let header = flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0");
    let bytes = all_of(header.read(text.as_bytes(), flate2::Compression::fast()));
    let file = Opened::new("a.csv.gz", &bytes, &recognising()).unwrap();
    let (fragment, mut plain, mut last) = (file.fragment(&[file.whole()]), Vec::new(), 0);
    let mut rest = &fragment[..];
    while let [.., b'B', b'C', 2, 0, low, high] = rest[..rest.len().min(18)] {
        let block = rest.split_off(..=usize::from(u16::from_le_bytes([low, high]))).unwrap();
        plain.extend(unpacked("gz", block));
        last = block.len();
    }
    assert!(rest.is_empty() && last == 28 && plain == text.as_bytes());

    let file = Opened::new("a.zst", &packed("zst", "", b"a\n1\n2\n"), &recognising()).unwrap();
    let size = zstd::zstd_safe::get_frame_content_size(&file.fragment(&[0..0, 0..2]));
    assert_eq!(size.ok(), Some(Some(4)));
}

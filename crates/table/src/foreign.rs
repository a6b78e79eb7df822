//! Files that cannot be cut into rows, known by their first bytes.

use crate::error::Unfit;

const EXPORT: &str = "export the table as CSV";
const UNZIP: &str = "unpack the archive, or export the sheet as CSV";
const UNPACK: &str =
    "unpack it first; only one layer of gzip, zstd, xz, bzip2 or zip is read directly";
const PARQUET: &str = "turn it into JSON Lines with `duckdb -c \"COPY 'in.parquet' TO \
    'rows.jsonl'\"`, and have the loader turn each fragment back";
const AMONG_OTHERS: &str = "search the folder that holds it";
const RESTORE: &str = "make SQL of it with `pg_restore -f dump.sql`, and search that";
const CONVERT: &str = "convert it to UTF-8, or to UTF-16 with a BOM, as iconv does";

const MANY_CONTROLS: usize = 8;

/// The offset, the bytes there, what they mean and what to try.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0, b"PK\x03\x04", "a zip archive, or a spreadsheet such as .xlsx or .ods", UNZIP),
    (0, b"PK\x05\x06", "an empty zip archive", EXPORT),
    (0, b"\xd0\xcf\x11\xe0", "an Excel spreadsheet (.xls) or another Office file", EXPORT),
    (0, b"PAR1\x15", "a Parquet file", PARQUET),
    (0, b"ARROW1\0", "an Arrow file", EXPORT),
    (0, b"Obj\x01", "an Avro file", EXPORT),
    (0, b"SQLite format 3\0", "an SQLite database", EXPORT),
    (0, b"PGDMP", "an archive of pg_dump", RESTORE),
    (0, b"\x89PNG", "an image", AMONG_OTHERS),
    (0, b"\xff\xd8\xff", "an image", AMONG_OTHERS),
    (0, b"%PDF-", "a PDF document", EXPORT),
    (0, b"\x1f\x8b", "a gzip archive inside another", UNPACK),
    (4, b"1AY&SY", "a bzip2 archive", UNPACK),
    (0, b"\xfd7zXZ\0", "an xz archive", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "a zstd archive", UNPACK),
    (0, b"\x04\x22\x4d\x18", "an lz4 archive", UNPACK),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive", UNPACK),
    (0, b"Rar!\x1a\x07", "a RAR archive", UNPACK),
    (257, b"ustar\0", "a tar archive", UNPACK),
    (257, b"ustar  \0", "a tar archive", UNPACK),
    (0, b"\xff\xfe\0\0", "UTF-32 text", CONVERT),
    (0, b"\0\0\xfe\xff", "UTF-32 text", CONVERT),
];

/// What a file that begins with `start` is, and what to try, if it is no table that we can cut.
pub fn foreign_format(start: &[u8]) -> Option<Unfit> {
    let has = |at: usize, bytes| start.get(at..).is_some_and(|rest| rest.starts_with(bytes));
    let signed = SIGNATURES.iter().find(|(at, bytes, ..)| has(*at, *bytes));
    let signed = signed.map(|&(.., what, advice)| Unfit::Foreign { what, advice });
    let bare = Unfit::Foreign { what: "UTF-16 text without a BOM", advice: CONVERT };
    signed.or_else(|| is_bare_utf16(start).then_some(bare))
}

/// In UTF-16 every delimiter and line end has a NUL on the same side. Stray NULs do not.
fn is_bare_utf16(start: &[u8]) -> bool {
    let is_mark = |byte: &&u8| b",;|\t\r\n".contains(byte);
    let marks = start.iter().filter(is_mark).count();
    encoding_rs::Encoding::for_bom(start).is_none()
        && [0, 1].into_iter().any(|high| {
            let units = start.chunks_exact(2).filter(|unit| unit[high] == 0);
            let wide_marks = units.map(|unit| &unit[1 - high]).filter(is_mark).count();
            wide_marks > 1 && wide_marks * 2 > marks
        })
}

/// Text may hold a few kinds of control character, by a fault or as delimiters. Other data has many.
pub(crate) fn binary(start: &[u8]) -> Option<Unfit> {
    let kinds = (0..b' ').filter(|it| !it.is_ascii_whitespace() && start.contains(it)).count();
    let advice = "turn it into text, such as CSV or JSON Lines, or search a folder of such files";
    (kinds >= MANY_CONTROLS && encoding_rs::Encoding::for_bom(start).is_none())
        .then_some(Unfit::Foreign { what: "binary data", advice })
}

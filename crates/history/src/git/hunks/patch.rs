//! A patch without context, as git writes it.

use std::collections::HashMap;
use std::ops::Range;

pub const FORMAT: [&str; 3] = ["-p", "-U0", "--inter-hunk-context=0"];

#[derive(Clone)]
pub struct Hunk {
    /// The lines that it takes out of the older file, and those of the newer that it puts in, from 0.
    pub lines: [Range<usize>; 2],
    /// Its bytes in the patch, from its `@@`.
    pub bytes: Range<usize>,
}

/// The hunks between each two blobs, by their ids with `..` between them. So no path need be read.
pub fn hunks_by_ids(patch: &[u8]) -> HashMap<&[u8], Vec<Hunk>> {
    let mut sections: Vec<(&[u8], Vec<Hunk>)> = Vec::new();
    let (mut end, mut is_in_hunk) = (0, false);
    for line in patch.split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        if let Some(ids) = line.strip_prefix(b"index ") {
            sections.push((ids.split(u8::is_ascii_whitespace).next().unwrap_or(ids), Vec::new()));
        }
        let Some((_, hunks)) = sections.last_mut() else { continue };
        let lines = header(line);
        is_in_hunk = lines.is_some() || is_in_hunk && matches!(line[0], b'+' | b'-' | b'\\');
        hunks.extend(lines.map(|lines| Hunk { lines, bytes: end - line.len()..end }));
        if let Some(hunk) = hunks.last_mut().filter(|_| is_in_hunk) {
            hunk.bytes.end = end;
        }
    }
    sections.into_iter().collect()
}

fn header(line: &[u8]) -> Option<[Range<usize>; 2]> {
    let mut sides = line.strip_prefix(b"@@ ")?.split(|&byte| byte == b' ').map(|side| {
        let side = str::from_utf8(side.get(1..)?).ok()?;
        let (start, count) = side.split_once(',').unwrap_or((side, "1"));
        let (start, count): (usize, usize) = (start.parse().ok()?, count.parse().ok()?);
        // A side with no lines gives the line before its place.
        let start = start.checked_sub(usize::from(count > 0))?;
        Some(start..start + count)
    });
    Some([sides.next()??, sides.next()??])
}

/// The older of two files, with these of their hunks.
pub fn apply<'a>(files: &[Vec<u8>; 2], hunks: impl Iterator<Item = &'a Hunk>) -> Vec<u8> {
    let lines = |file| Vec::from_iter(<[u8]>::split_inclusive(file, |&byte| byte == b'\n'));
    let (older, newer) = (lines(&files[0]), lines(&files[1]));
    let (mut mixed, mut done) = (Vec::<&[u8]>::new(), 0);
    for Hunk { lines: [out, put], .. } in hunks {
        mixed
            .extend(older.get(done..out.start).into_iter().chain(newer.get(put.clone())).flatten());
        done = out.end;
    }
    mixed.extend(older.get(done..).into_iter().flatten());
    mixed.concat()
}

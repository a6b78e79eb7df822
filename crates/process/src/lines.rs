//! Cuts a stream into lines, in bounded memory.

/// A longer line is handed on in pieces.
const LONGEST: usize = 1 << 20;
/// Pieces overlap by this much, so that a match across a cut is still seen.
const OVERLAP: usize = 1 << 14;

/// A line without its ending, or a piece of a very long one.
pub struct Line<'a> {
    pub bytes: &'a [u8],
    pub has_start: bool,
    pub has_end: bool,
}

#[derive(Default)]
pub struct Lines {
    unfinished: Vec<u8>,
    was_cut: bool,
}

impl Lines {
    pub fn feed(&mut self, mut chunk: &[u8], mut each: impl FnMut(Line)) {
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            self.unfinished.extend_from_slice(&chunk[..end]);
            self.end_line(&mut each);
            chunk = &chunk[end + 1..];
        }
        self.unfinished.extend_from_slice(chunk);
        if self.unfinished.len() > LONGEST {
            each(Line { bytes: &self.unfinished, has_start: !self.was_cut, has_end: false });
            self.unfinished.drain(..self.unfinished.len() - OVERLAP);
            self.was_cut = true;
        }
    }

    /// Hands on a last line that has no line feed.
    pub fn finish(&mut self, each: impl FnMut(Line)) {
        if !self.unfinished.is_empty() {
            self.end_line(each);
        }
    }

    fn end_line(&mut self, mut each: impl FnMut(Line)) {
        let bytes = self.unfinished.strip_suffix(b"\r").unwrap_or(&self.unfinished);
        each(Line { bytes, has_start: !self.was_cut, has_end: true });
        self.unfinished.clear();
        self.was_cut = false;
    }
}

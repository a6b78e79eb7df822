//! What a search of rows is told beforehand.

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub rows: usize,
    /// The first of them that has blank lines before it.
    pub first_after_blank: Option<usize>,
    /// Feed only the rows in doubt, and confirm with prefixes.
    pub windows: bool,
    /// Repeat the probes on both sides of each culprit.
    pub confirm: bool,
    /// Go on with each culprit left out.
    pub all: bool,
    /// Find the earlier rows that the first culprit needs.
    pub minimize: bool,
    /// The most rows that `all` or `minimize` finds; by default 100.
    pub max_bad: Option<usize>,
    /// Load the whole file first, and check each culprit.
    pub prove: bool,
    /// For that: a pattern says what the failure is, so a culprit need not fail as the file does.
    pub has_pattern: bool,
    /// Find the cells at fault in the first culprit.
    pub fields: bool,
    /// For that: a cell that the loader names is the only one, if the row loads without it.
    pub trusts_named_cell: bool,
    /// For repeats of a failure that names no row.
    pub spare_seconds: f64,
    /// Every fragment holds other data too, such as a workbook's other sheets.
    pub has_frame: bool,
    /// Other tables are emptied, so an undo is not that of the user's file, and needs the redo too.
    pub is_partial: bool,
    /// The row to try first, which another reading of the file has convicted.
    pub guess: Option<usize>,
    /// The rest will be written in another form than a fragment has, so load that too.
    pub rewrites_rest: bool,
    /// It is a document that does not parse, so a prefix of its lines may fail for being one.
    pub is_malformed: bool,
}

impl Options {
    pub fn max_bad(&self) -> usize {
        self.max_bad.unwrap_or(100)
    }
}

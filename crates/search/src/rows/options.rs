//! What a search of rows is told beforehand.

/// The file, and what to find in it.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many rows the file has.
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
    /// The most rows that `all` or `minimize` finds.
    pub max_bad: usize,
    /// Load the whole file first, and check each culprit.
    pub prove: bool,
    /// For that: whether a culprit must fail as the file does. A pattern makes that needless.
    pub compares_failures: bool,
    /// Find the cells at fault in the first culprit.
    pub fields: bool,
    /// For that: a cell that the loader names is the only one, if the row loads without it.
    pub trusts_named_cell: bool,
    /// The file adds its keys after its rows, as a dump does, so a prefix may well fail.
    pub checks_keys_last: bool,
    /// Every fragment holds other data too, such as a workbook's other sheets.
    pub has_frame: bool,
    /// It is a document that does not parse, so a prefix of its lines may fail for being one.
    pub is_malformed: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (windows, confirm, all, minimize, prove) = Default::default();
        let (fields, trusts_named_cell, checks_keys_last, has_frame, is_malformed) =
            Default::default();
        let (rows, first_after_blank, max_bad, compares_failures) = (0, None, 100, true);
        Self {
            rows,
            first_after_blank,
            windows,
            confirm,
            all,
            minimize,
            max_bad,
            prove,
            compares_failures,
            fields,
            trusts_named_cell,
            checks_keys_last,
            has_frame,
            is_malformed,
        }
    }
}

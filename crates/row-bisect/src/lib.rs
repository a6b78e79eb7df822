//! The two halves of `row-bisect` that need no process: where a file's rows are, and which of
//! them to feed a loader next.

pub mod search;
pub mod table;

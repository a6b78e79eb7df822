//! Every kind of file, through the public API: seeded files, and other parsers as judges.

mod common;
mod folder;
mod json;
mod limits;
mod multiline;
mod mutations;
mod packages;
mod packing;
mod sheet;
mod sql;
mod xml;

//! Writes a lab of either kind.

use firstbad_cli::Result;

use crate::lab::Lab;
use crate::{Kind, Options, folder, git};

/// Gives the right total of the reference file. The git lab has none.
pub fn run(options: &Options) -> Result<Option<u64>> {
    match &options.kind {
        Kind::Hist(puzzle) => {
            folder::write(&options.dir, &Lab::new(puzzle)?, options.force).map(Some)
        }
        Kind::Git(first_bad) => git::write(&options.dir, *first_bad).map(|()| None),
    }
}

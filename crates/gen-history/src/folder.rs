//! Puts the lab in its folder: written aside first, so that a failure leaves the old one whole.

use std::fs;
use std::io;
use std::path::Path;

use firstbad_process::signals;
use firstbad_verdict::{IoContext, Result};

use crate::error::LabError;
use crate::lab::{HIST, LOADER, Lab, REF, ROWS};
use crate::{data, pipeline, seal};

const REFERENCE_ROWS: usize = 300;
const NAMES: [&str; 4] = [HIST, REF, ROWS, LOADER];

/// Writes the lab, and gives the right total of its reference file.
pub fn write(dir: &Path, lab: &Lab, force: bool) -> Result<u64> {
    let taken: Vec<_> =
        NAMES.into_iter().filter(|name| dir.join(name).symlink_metadata().is_ok()).collect();
    if !(force || taken.is_empty() || seal::is_intact(dir)) {
        return Err(LabError::Taken { dir: dir.into(), names: taken }.into());
    }
    signals::watch()?;
    let action = "write the lab in";
    make_directory(dir)?;
    let aside = || tempfile::TempDir::with_prefix_in(".firstbad-", dir).cannot(action, dir);
    let (new, old) = (aside()?, aside()?);
    let total = fill(new.path(), lab).cannot(action, dir)?;
    if signals::received().is_some() {
        return Err(LabError::Interrupted(dir.into()).into());
    }
    let moves = taken.iter().map(|name| (dir.join(name), old.path().join(name)));
    let moves = moves.chain(NAMES.iter().map(|name| (new.path().join(name), dir.join(name))));
    move_all(&Vec::from_iter(moves)).cannot(action, dir)?;
    Ok(total)
}

pub fn make_directory(dir: &Path) -> Result<()> {
    if dir.exists() && !dir.is_dir() {
        return Err(LabError::DirIsFile(dir.into()).into());
    }
    fs::create_dir_all(dir).cannot("make the directory", dir)
}

fn fill(dir: &Path, lab: &Lab) -> io::Result<u64> {
    for (number, &build) in lab.builds.iter().enumerate() {
        let folder = dir.join(HIST).join(lab.name(number));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("pipeline.py"), pipeline::source(number, build))?;
    }
    let total = data::orders(&dir.join(REF), 1, REFERENCE_ROWS, None)?;
    data::orders(&dir.join(ROWS), 2, lab.rows, Some(lab.bad_row))?;
    fs::write(dir.join(LOADER), seal::sealed(dir, include_str!("loader.py"))?)?;
    Ok(total)
}

/// Makes all of the moves, or takes back those that were made.
fn move_all<P: AsRef<Path>>(moves: &[(P, P)]) -> io::Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from))?;
            return Err(error);
        }
    }
    Ok(())
}

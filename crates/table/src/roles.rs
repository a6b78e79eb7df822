//! Which files of a package hold the rows of tables, which are rows themselves, and which are neither.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::data::check_size;
use crate::dataset::is_name_of;
use crate::error::is_about_contents;
use crate::folder::is_hidden;
use crate::package::{Member, Package};
use crate::packing::{Codec, check_ratio};
use crate::part::Part;
use crate::reader::{Reader, reread, unpack};
use crate::records::Sort;
use crate::{Reading, Unread};

/// A document with so many records is a table, however many files are beside it.
const LONG_LIST: usize = 50;

/// Any other member stays whole in every fragment.
pub(crate) struct Roles {
    /// In the order of their files.
    pub parts: Vec<Part>,
    /// The members that are rows, and those that no fragment holds.
    pub documents: Vec<usize>,
    pub aside: Vec<usize>,
}

/// A member's tables, or `None` if it cannot be cut.
type Tables = Option<Vec<Part>>;

impl Roles {
    pub fn of(package: &Package, reading: &Reading) -> Result<Self, Unread> {
        let mut by_ending = read_all(package, reading, true)?;
        if reading.recognises {
            by_ending.retain(|_, files| are_tables(files, package, reading));
        } else if by_ending.values().flatten().flatten().flatten().all(|it| it.records.rows() == 0)
        {
            // If no part has records, each fares as it would alone.
            by_ending = read_all(package, reading, false)?;
        }
        by_ending
            .values_mut()
            .filter(|_| reading.recognises)
            .try_for_each(|it| agree_on_headers(it))?;
        let (mut documents, mut aside) = (Vec::new(), Vec::new());
        for (number, member) in package.members.iter().enumerate() {
            let (within, is_private) = (&member.within, member.is_private());
            if is_history(within) || is_checksum(within) && !by_ending.is_empty() {
                aside.push(number);
            } else if !reading.recognises {
                aside.extend(is_private.then_some(number));
            } else if is_hidden(within) {
                documents.extend(
                    (is_private && by_ending.is_empty() && !is_checksum(within)).then_some(number),
                );
            } else if !by_ending.contains_key(&ending(within)) {
                documents.push(number);
            }
        }
        let mut parts = Vec::from_iter(by_ending.into_values().flatten().flatten().flatten());
        parts.sort_by_key(|it| it.member);
        Ok(Self { parts, documents, aside })
    }
}

fn is_history(path: &Path) -> bool {
    path.iter().any(|it| it == ".git")
}

fn is_checksum(path: &Path) -> bool {
    is_hidden(path) && path.extension().is_some_and(|it| it == "crc")
}

/// Its extension, below any packing.
pub(crate) fn ending(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let plain = Path::new(Codec::plain_name(&name).unwrap_or(&name));
    plain.extension().unwrap_or_default().to_string_lossy().into_owned()
}

/// The tables of each file that may have some, by its extension.
fn read_all(
    package: &Package,
    reading: &Reading,
    has_others: bool,
) -> Result<BTreeMap<String, Vec<Tables>>, Unread> {
    let visible = package.members.iter().filter(|it| !is_hidden(&it.within));
    let endings =
        HashSet::<_>::from_iter(visible.map(|it| ending(&it.within)).filter(|it| !it.is_empty()));
    let (mut all, outer_layer) = (BTreeMap::<_, Vec<_>>::new(), package.store.spooled());
    for (number, Member { within, .. }) in package.members.iter().enumerate() {
        // As is `._a.csv`, which macOS puts beside `a.csv`.
        let is_about_others =
            is_history(within) || within.iter().any(|it| it.as_encoded_bytes().starts_with(b"._"));
        let is_like_a_part =
            reading.recognises && !is_about_others && endings.contains(&ending(within));
        if !is_hidden(within) || is_like_a_part {
            all.entry(ending(within))
                .or_default()
                .push(read(package, number, reading, has_others)?);
            let unpacked = package.store.spooled() - outer_layer;
            check_size(unpacked)
                .and_then(|()| check_ratio(&package.path, unpacked, package.size))?;
        }
    }
    Ok(all)
}

/// Under the proof, a file that cannot be cut is not refused: it may well be the culprit.
fn read(
    package: &Package,
    number: usize,
    reading: &Reading,
    has_others: bool,
) -> Result<Tables, Unread> {
    let Member { within, data, .. } = &package.members[number];
    let path = &package.path.join(within);
    let read = |reading| Reader { path, reading, has_others }.read(unpack(data.clone(), path)?);
    // `--table` may name a file, and not what is in each.
    let any_table = Reading { table: None, ..reading.clone() };
    let is_named = reading.table.as_ref().is_some_and(|it| is_name_of(it, within));
    let mut parts = match read(if is_named { &any_table } else { reading }) {
        Err(Unread::Refused(error)) if !is_about_contents(&error) => return Err(error.into()),
        Err(_) if reading.recognises => return Ok(None),
        readings => readings?.into_iter().next().unwrap_or_default(),
    };
    parts.iter_mut().for_each(|it| (it.member, it.path) = (number, Some(within.clone())));
    Ok(Some(parts).filter(|it| !reading.recognises || it.iter().all(|it| it.about.flaw.is_none())))
}

/// Beside parts that have no header, one that may have none has none either.
fn agree_on_headers(files: &mut [Tables]) -> Result<(), Unread> {
    let is_headless = |it: &Part| {
        it.about.title_lines.is_some() && it.about.overrides.header_rows == it.about.title_lines
    };
    if files.iter().flatten().flatten().any(is_headless) {
        for part in files.iter_mut().flatten().flatten().filter(|it| !is_headless(it)) {
            if let Some(overrides) = part.about.headless.filter(|it| part.about.rivals.contains(it))
            {
                let usual = part.about.overrides;
                *part = reread(part, overrides)?;
                part.about.rivals = vec![usual];
            }
        }
    }
    Ok(())
}

/// Files of one extension go the way of most of them, so that an empty table is still one, and an
/// error page among images is not.
fn are_tables(files: &[Tables], package: &Package, reading: &Reading) -> bool {
    let has_rows = |it: &&Part| it.records.rows() > 0;
    let parts = || files.iter().flatten().flatten().filter(has_rows);
    let share_a_header = parts().count() > 1
        && HashSet::<_>::from_iter(parts().map(|it| &it.about.signature)).len() == 1;
    let has_one_name = |it: &Part| {
        let cells = it.records.cells(1).ok().flatten().unwrap_or_default().all;
        matches!(&cells[..], [only] if only.cell.name.chars().all(|it| it.is_alphanumeric() || it == '_'))
    };
    let is_table = |it: &Part| match it.about.sort {
        _ if !reading.is_default() || package.members.len() == 1 => true,
        Sort::Table => true,
        Sort::Inner => it.records.rows() >= files.len().clamp(2, LONG_LIST),
        _ => it.about.title_lines.is_some() && share_a_header && has_one_name(it),
    };
    let tables =
        files.iter().flatten().filter(|it| it.iter().filter(has_rows).any(is_table)).count();
    let hollow = files.iter().flatten().filter(|it| !it.iter().any(|it| has_rows(&it))).count();
    tables > 0 && (2 * tables + hollow >= files.len() || !reading.is_default())
}

//! Which files of a package are parts of one table, and which are rows themselves.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use firstbad_verdict::text::{count, some_of};

use crate::data::check_size;
use crate::dataset::{Dataset, is_name_of};
use crate::document::Document;
use crate::error::is_about_contents;
use crate::folder::is_hidden;
use crate::package::{Member, Package};
use crate::packing::{Codec, check_ratio};
use crate::part::{Packing, Part};
use crate::reader::{Reader, unpack};
use crate::records::Sort;
use crate::{Reading, Source, Unfit, Unread};

/// A document with so many records is a table, however many files are beside it.
const LONG_LIST: usize = 50;

/// The ways to cut it into tables. Under the proof, the last one has a row for every file.
pub(crate) fn tables(mut package: Package, reading: &Reading) -> Result<Vec<Vec<Dataset>>, Unread> {
    let has_table =
        |it: &Member| !is_hidden(&it.within) || reading.recognises && !is_about_others(&it.within);
    let endings = package.members.iter().filter(|it| !is_hidden(&it.within));
    let endings =
        HashSet::<_>::from_iter(endings.map(|it| ending(&it.within)).filter(|it| !it.is_empty()));
    let (mut parts, outer_layer) = (Vec::new(), package.store.spooled());
    for (number, member) in package.members.iter().enumerate() {
        let is_like_a_part =
            !is_hidden(&member.within) || endings.contains(&ending(&member.within));
        if has_table(member) && is_like_a_part {
            parts.push((number, read(&package, number, reading, true)?));
            let unpacked = package.store.spooled() - outer_layer;
            check_size(unpacked)
                .and_then(|()| check_ratio(&package.path, unpacked, package.size))?;
        }
    }
    let (parts, documents) = match reading.recognises {
        true => sort(&package, parts, reading),
        false => (as_one_table(&package, parts, reading)?, Vec::new()),
    };
    for member in &mut package.members {
        let is_kept = reading.recognises || !is_hidden(&member.within) || member.data.size() == 0;
        member.is_aside = !is_kept
            || is_history(&member.within)
            || is_checksum(&member.within) && !parts.is_empty();
    }
    let package = Arc::new(package);
    let mut first =
        Vec::from_iter(grouped(parts, reading).into_iter().map(|it| of_parts(&package, it)));
    let all =
        Vec::from_iter((0..package.members.len()).filter(|it| !package.members[*it].is_aside));
    let has_others = all.len() > documents.len().max(1) && reading.recognises;
    let has_rows = !first.is_empty();
    first.extend((!documents.is_empty()).then(|| of_files(&package, &documents)));
    if let Some(wanted) = reading.table.as_ref().filter(|_| reading.recognises) {
        let names = Vec::from_iter(first.iter().map(|it| it.about.name.clone()));
        first.retain(|it| it.is_called(wanted));
        let unfit = Unfit::NoSuchFile { wanted: wanted.clone(), names };
        return if first.is_empty() {
            Err(unfit.of(&package.path).into())
        } else {
            Ok(vec![first])
        };
    } else if first.is_empty() {
        return Err(Unfit::EmptyFolder.of(&package.path).into());
    }
    let mut files = of_files(&package, &all);
    files.names_no_row = has_rows && first.iter().any(|it| it.about.sort == Sort::Table);
    Ok([first].into_iter().chain(has_others.then(|| vec![files])).collect())
}

fn is_history(path: &Path) -> bool {
    path.iter().any(|it| it == ".git")
}

fn is_checksum(path: &Path) -> bool {
    is_hidden(path) && path.extension().is_some_and(|it| it == "crc")
}

/// As is `._a.csv`, which macOS puts beside `a.csv`.
fn is_about_others(path: &Path) -> bool {
    is_history(path)
        || is_checksum(path)
        || path.iter().any(|it| it.as_encoded_bytes().starts_with(b"._"))
}

/// Its extension, below any packing.
fn ending(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let plain = Path::new(Codec::plain_name(&name).unwrap_or(&name));
    plain.extension().unwrap_or_default().to_string_lossy().into_owned()
}

/// A member's tables. Under the proof, one that cannot be cut has none: it may well be the culprit.
fn read(
    package: &Package,
    number: usize,
    reading: &Reading,
    has_others: bool,
) -> Result<Vec<Part>, Unread> {
    let Member { within, data, .. } = &package.members[number];
    let path = &package.path.join(within);
    let read = |reading| Reader { path, reading, has_others }.read(unpack(data.clone(), path)?);
    let is_unfit = |it: &Unread| !matches!(it, Unread::Refused(error) if !is_about_contents(error));
    // `--table` may name a file, and not what is in each.
    let any_table = Reading { table: None, ..reading.clone() };
    let is_named = reading.table.as_ref().is_some_and(|it| is_name_of(it, within));
    let readings = match read(if is_named { &any_table } else { reading }) {
        Err(error) if reading.recognises && is_unfit(&error) => Vec::new(),
        readings => readings?,
    };
    let mut parts = readings.into_iter().next().unwrap_or_default();
    parts.iter_mut().for_each(|it| (it.member, it.path) = (number, Some(within.clone())));
    Ok(parts)
}

pub(crate) fn keep_the_longest(tables: &mut Vec<Part>) {
    let longest = tables.drain(..).rev().max_by_key(|it| it.records.rows());
    tables.extend(longest);
}

/// Without the proof, every file is a part of one table.
fn as_one_table(
    package: &Package,
    mut all: Vec<(usize, Vec<Part>)>,
    reading: &Reading,
) -> Result<Vec<Part>, Unread> {
    // If no part has records, each fares as it would alone.
    let has_rows = all.iter().flat_map(|it| &it.1).any(|it| it.records.rows() > 0);
    for (number, parts) in &mut all {
        if !has_rows {
            *parts = read(package, *number, reading, false)?;
        }
        keep_the_longest(parts);
    }
    Ok(all.into_iter().flat_map(|it| it.1).collect())
}

/// The parts of tables, and the members that are rows. Files of one extension go the same way, so
/// that an empty table or an error page among images is what the others are.
fn sort(
    package: &Package,
    all: Vec<(usize, Vec<Part>)>,
    reading: &Reading,
) -> (Vec<Part>, Vec<usize>) {
    let mut by_ending = BTreeMap::<_, Vec<_>>::new();
    for (number, mut parts) in all {
        parts.retain(|it| it.about.flaw.is_none());
        by_ending.entry(ending(&package.members[number].within)).or_default().push(parts);
    }
    by_ending.retain(|_, files| {
        let (parts, read) =
            (|| files.iter().flatten(), files.iter().filter(|it| !it.is_empty()).count());
        let signatures = HashSet::<_>::from_iter(parts().map(|it| &it.about.signature));
        let is_table = |it: &&Part| match it.about.sort {
            _ if !reading.is_default() => true,
            Sort::Table => true,
            Sort::Inner => it.records.rows() >= files.len().clamp(2, LONG_LIST),
            _ => {
                package.members.len() == 1
                    || it.about.title_lines.is_some() && signatures.len() == 1 && read > 1
            }
        };
        let tables = parts().filter(|it| it.records.rows() > 0).filter(is_table).count();
        let is_text = parts().all(|it| it.about.title_lines.is_some());
        let most = if is_text { parts().filter(is_table).count() } else { read };
        (tables > 0 || is_text && most > 0) && (2 * most >= files.len() || !reading.is_default())
    });
    let is_row = |it: &Member| match is_hidden(&it.within) {
        true => {
            by_ending.is_empty()
                && it.data.size() > 0
                && !is_history(&it.within)
                && !is_checksum(&it.within)
        }
        false => !by_ending.contains_key(&ending(&it.within)),
    };
    let documents = (0..package.members.len()).filter(|it| is_row(&package.members[*it])).collect();
    let mut parts = Vec::from_iter(by_ending.into_values().flatten().flatten());
    parts.sort_by_key(|it| it.member);
    (parts, documents)
}

/// Those that share a header are one table. One without rows is none, if others have some.
fn grouped(parts: Vec<Part>, reading: &Reading) -> Vec<Vec<Part>> {
    let (mut tables, mut places) = (Vec::<Vec<Part>>::new(), HashMap::new());
    for part in parts {
        let ending = part.path.as_deref().map(ending);
        let key = if reading.recognises {
            ending.zip(part.about.signature.clone())
        } else {
            Some(Default::default())
        };
        let place = key.map_or(tables.len(), |key| *places.entry(key).or_insert(tables.len()));
        match tables
            .get_mut(place)
            .filter(|it| it.last().is_some_and(|last| last.member < part.member))
        {
            Some(table) => table.push(part),
            None => tables.push(vec![part]),
        }
    }
    let has_rows = |table: &Vec<Part>| table.iter().any(|it| it.records.rows() > 0);
    if tables.iter().any(has_rows) {
        tables.retain(has_rows);
    }
    tables
}

fn of_parts(package: &Arc<Package>, parts: Vec<Part>) -> Dataset {
    let mut table = Dataset::of_parts(package, parts);
    let aside = package.members.iter().filter(|it| it.is_aside);
    let names = Vec::from_iter(aside.map(|it| it.within.display().to_string()));
    let left_out = format!("No fragment holds {}.", some_of(&names, 3));
    table.about.notes.extend(Some(left_out).filter(|_| !names.is_empty()));
    table
}

fn of_files(package: &Arc<Package>, members: &[usize]) -> Dataset {
    let part = |&member: &usize| {
        let Member { within, data, .. } = &package.members[member];
        let document = Document { name: within.display().to_string(), size: data.size() };
        let part = Part::new(data.clone(), Packing::None, Arc::new(document));
        Part { member, path: Some(within.clone()), ..part }
    };
    let mut table = of_parts(package, members.iter().map(part).collect());
    table.about.rows_are = ": a row is a file".into();
    if members.len() > 1 {
        table.about.name = format!("the {}", count(members.len(), "file"));
    }
    table
}

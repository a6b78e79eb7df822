//! The tables of a folder, a zip or a tar.

use std::collections::HashMap;
use std::sync::Arc;

use firstbad_verdict::text::{count, some_of};

use crate::dataset::{Dataset, count_only};
use crate::document::Document;
use crate::package::{Member, Package};
use crate::part::{Packing, Part};
use crate::records::Sort;
use crate::roles::{Roles, ending};
use crate::{Reading, Source, Unfit, Unread};

/// The ways to cut it into tables. Under the proof, the last one has a row for every file.
pub(crate) fn tables(mut package: Package, reading: &Reading) -> Result<Vec<Vec<Dataset>>, Unread> {
    let Roles { parts, documents, aside } = Roles::of(&package, reading)?;
    aside.iter().for_each(|it| package.members[*it].is_aside = true);
    let package = Arc::new(package);
    let tables = if reading.recognises { grouped(parts) } else { vec![parts] };
    let tables = tables.into_iter().filter(|it| !it.is_empty());
    let mut first = Vec::from_iter(tables.map(|it| of_parts(&package, it)));
    first.extend((!documents.is_empty()).then(|| of_files(&package, &documents)));
    if let Some(wanted) = reading.table.as_ref().filter(|_| reading.recognises) {
        let names = Vec::from_iter(first.iter().map(|it| it.about.name.clone()));
        first.retain(|it| it.is_called(wanted));
        if first.is_empty() {
            return Err(Unfit::NoSuchFile { wanted: wanted.clone(), names }
                .of(&package.path)
                .into());
        }
    } else if first.is_empty() {
        return Err(Unfit::EmptyFolder.of(&package.path).into());
    }
    let has_rows = first.iter().any(|it| it.about.sort != Sort::Files);
    count_only(&mut first, |_, it| !has_rows || it.about.sort != Sort::Files);
    let held =
        Vec::from_iter((0..package.members.len()).filter(|it| !package.members[*it].is_aside));
    if !reading.recognises || reading.table.is_some() || held.len() <= documents.len().max(1) {
        return Ok(vec![first]);
    }
    let names_no_row = first.iter().any(|it| it.about.sort == Sort::Table);
    Ok(vec![first, vec![Dataset { names_no_row, ..of_files(&package, &held) }]])
}

/// Those that share a header are one table. One without rows is none.
fn grouped(parts: Vec<Part>) -> Vec<Vec<Part>> {
    let (mut tables, mut places) = (Vec::<Vec<Part>>::new(), HashMap::new());
    for part in parts {
        let key = part.path.as_deref().map(ending).zip(part.about.signature.clone());
        let place = key.map_or(tables.len(), |key| *places.entry(key).or_insert(tables.len()));
        let is_of_others =
            |it: &&mut Vec<Part>| it.last().is_some_and(|it| it.member < part.member);
        match tables.get_mut(place).filter(is_of_others) {
            Some(table) => table.push(part),
            None => tables.push(vec![part]),
        }
    }
    tables.retain(|table| table.iter().any(|it| it.records.rows() > 0));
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

//! What a compiler has built into its output.

use std::fs::File;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ReadCache, ReadRef, SectionKind};

/// Whether `is_it` holds for some data that the code in `file` uses as it runs. `None` if that is no
/// program, library or object.
pub fn has_data(file: &File, is_it: impl Fn(&[u8]) -> bool) -> Option<bool> {
    let cache = &ReadCache::new(file);
    let Ok(archive) = ArchiveFile::parse(cache) else { return in_object(cache, &is_it) };
    let mut members = archive.members().map_while(Result::ok).map(|member| member.file_range());
    Some(members.any(|(start, size)| in_object(cache.range(start, size), &is_it) == Some(true)))
}

pub fn is_code(file: &Path) -> bool {
    file.is_file() && File::open(file).is_ok_and(|file| has_data(&file, |_| false).is_some())
}

fn in_object<'a>(data: impl ReadRef<'a>, is_it: &impl Fn(&[u8]) -> bool) -> Option<bool> {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString};
    let object = object::File::parse(data).ok()?;
    // `.dynstr` has the folders in which it looks for its libraries.
    let mut used = object.sections().filter(|section| {
        matches!(section.kind(), Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString)
            || section.name() == Ok(".dynstr")
    });
    Some(used.any(|section| section.data().is_ok_and(is_it)))
}

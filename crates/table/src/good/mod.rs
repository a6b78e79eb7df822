//! `--good`: a file that loads beside the one that fails, and files that mix the two.

mod columns;
mod mix;
mod pair;
mod shape;
mod side;

use firstbad_verdict::Result;

pub use self::mix::Mix;
pub use self::pair::{Pair, Suspect, Weight};
use self::side::Side;
use crate::ascii::Ascii;
use crate::data::{Data, OrSignal};
use crate::dataset::Dataset;
use crate::delimited::Layout;
use crate::package::Holder;
use crate::part::Packing;
use crate::reader::{Unpacked, unpack};
use crate::{Input, Kind, Overrides, Reading, Source, Table, TableWarning, Unfit, foreign_format};

impl Dataset {
    /// What sets it apart from the `good` file.
    pub fn beside_good(&self, good: Input, reading: &Reading) -> Result<Pair> {
        let (part, own_path, path) = (&self.parts[0], &self.package.path, good.path.clone());
        let is_plain =
            matches!(self.package.holder, Holder::None) && self.about.title_lines.is_some();
        let codec = match part.packing {
            Packing::None if is_plain => None,
            Packing::Stream(codec) if is_plain => Some(codec),
            _ => return Err(Unfit::NotComparable.of(own_path)),
        };
        if good.is_folder {
            return Err(Unfit::NotComparable.of(&path));
        }
        let original = good.data(&self.package.store)?;
        let Unpacked::Plain(data, _, name) = unpack(original.clone(), &path)? else {
            return Err(Unfit::NotComparable.of(&path));
        };
        let side = |data: &Data, name: &str, overrides, path| {
            let is_lines = |data: &Data| {
                let (kind, is_json_lines) = Kind::of(name, &Ascii::new(data.clone())?)?;
                Ok((kind == Kind::Csv || is_json_lines)
                    && foreign_format(&data.bytes_at(0, 512)?).is_none())
            };
            let table = Table::read(data.clone(), name, overrides)
                .or_signal("read", path)?
                .map_err(|it| it.of(path))?;
            if table.rows == 0 || !is_lines(data).or_signal("read", path)? {
                return Err(Unfit::NotComparable.of(path));
            }
            Side::new(table).or_signal("read", path)
        };
        let own = side(&part.data, &part.name, part.about.overrides, own_path)?;
        let layout = Layout::detect(&data, &name, reading.overrides).or_signal("read", &path)?;
        let is_headless = layout.warnings.iter().any(|it| matches!(it, TableWarning::NoHeader(_)));
        let header_rows =
            reading.overrides.header_rows.or(is_headless.then_some(layout.title_records));
        let good = side(&data, &name, Overrides { header_rows, ..reading.overrides }, &path)?;
        if own.is_json() != good.is_json() {
            return Err(Unfit::OfAnotherKind.of(&path));
        }
        Pair::new([own, good], codec, original).or_signal("read", own_path)
    }
}

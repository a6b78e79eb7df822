//! Reading the result files.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use firstbad_cli::{Error, Flag, IoContext, Result};
use firstbad_results::{BisectResult, FORMAT, RowResult, VerifyResult};
use firstbad_words::clipped;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::consistency::Consistency;
use crate::flags::{BISECT_RESULT, DIR, ROW_RESULT, VERIFY_RESULT};
use crate::{Options, upgrade};

const MOST_MEBIBYTES: u64 = 256;
const MOST_BYTES: u64 = MOST_MEBIBYTES << 20;

struct Source {
    flag: Flag,
    name: &'static str,
    tool: &'static str,
}

const BISECT: Source =
    Source { flag: BISECT_RESULT, name: "bisect_result.json", tool: "bisect-run" };
const ROWS: Source = Source { flag: ROW_RESULT, name: "row_result.json", tool: "row-bisect" };
const VERIFY: Source = Source { flag: VERIFY_RESULT, name: "verify_result.json", tool: "verify" };

pub struct Results {
    pub bisect: Option<BisectResult>,
    pub rows: Option<RowResult>,
    pub verify: Option<VerifyResult>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
}

impl Results {
    pub fn read(options: &Options) -> Result<Self> {
        let (dir, mut paths) = (&*options.dir, Vec::new());
        let bisect = BISECT.read(options.bisect_result.as_ref(), dir, &mut paths)?;
        let rows = ROWS.read(options.row_result.as_ref(), dir, &mut paths)?;
        let verify = VERIFY.read(options.verify_result.as_ref(), dir, &mut paths)?;
        if paths.is_empty() {
            let place = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
            return Err(Error::Input(format!(
                "there is no {}, {} or {} in {}; run a search with --out first, \
                 or say where its result is with {DIR}, {BISECT_RESULT} or {ROW_RESULT}",
                BISECT.name,
                ROWS.name,
                VERIFY.name,
                place.display()
            )));
        }
        let mut results = Self { bisect, rows, verify, paths };
        let origins = [
            results.bisect.as_mut().map(|result| &mut result.origin),
            results.rows.as_mut().map(|result| &mut result.origin),
            results.verify.as_mut().map(|result| &mut result.origin),
        ];
        origins.into_iter().flatten().for_each(upgrade::add_settings);
        Ok(results)
    }
}

impl Source {
    /// A file may be missing only if the user did not name it.
    fn read<T: DeserializeOwned + Consistency>(
        &self,
        named: Option<&PathBuf>,
        dir: &Path,
        read: &mut Vec<PathBuf>,
    ) -> Result<Option<T>> {
        let path = named.cloned().unwrap_or_else(|| dir.join(self.name));
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => {
                return Ok(None);
            }
            file => file.cannot("read the result", &path)?,
        };
        let refuse = |fault: String| Error::Input(format!("{} {fault}", path.display()));
        let size = file.metadata().cannot("read the result", &path)?.len();
        let mut bytes = Vec::new();
        if size <= MOST_BYTES {
            file.take(MOST_BYTES + 1).read_to_end(&mut bytes).cannot("read the result", &path)?;
        }
        if size.max(bytes.len() as u64) > MOST_BYTES {
            return Err(refuse(format!(
                "is past the limit of {MOST_MEBIBYTES} MiB for a result; check {}",
                self.flag
            )));
        }
        let result: T = self.parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(refuse)?;
        if let Some(fault) = result.contradiction() {
            let tool = self.tool;
            return Err(refuse(format!(
                "contradicts itself: {fault}; run {tool} again, with --out"
            )));
        }
        read.push(path);
        Ok(Some(result))
    }

    fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T, String> {
        #[derive(Deserialize)]
        struct Layout {
            format: u64,
        }
        let Self { flag, tool, .. } = self;
        if let Ok(Layout { format }) = serde_json::from_str(text)
            && format > FORMAT.into()
        {
            return Err(format!(
                "has format {format}, and this report reads up to format {FORMAT}; \
                 use the report that came with that {tool}"
            ));
        }
        serde_json::from_str(text).map_err(|error| {
            let cause = clipped(&error.to_string(), 200);
            if error.is_eof() {
                format!("is empty or cut short ({cause}); run {tool} again, with --out")
            } else {
                format!("is not a result of {tool} ({cause}); name the right file with {flag}")
            }
        })
    }
}

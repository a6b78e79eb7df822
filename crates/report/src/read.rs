//! Reading the result files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use firstbad_cli::Flag;
use firstbad_results::{BisectResult, FORMAT, RowResult, SetResult, Stored, VerifyResult};
use firstbad_verdict::secrets::Secrets;
use firstbad_verdict::{Error, IoContext, Result};
use firstbad_words::clipped;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::consistency::Consistency;
use crate::flags::{BISECT_RESULT, DIR, RESULTS, ROW_RESULT, SET_RESULT};
use crate::{Options, upgrade};

const MOST_MEBIBYTES: u64 = 256;
const MOST_BYTES: u64 = MOST_MEBIBYTES << 20;

struct Source {
    flag: Flag,
    name: &'static str,
    tool: &'static str,
    /// Keys that its results have always had, and no other file has together.
    keys: [&'static str; 2],
}

const BISECT: Source = Source {
    flag: RESULTS[0].0,
    name: RESULTS[0].1,
    tool: "bisect-run",
    keys: ["first_bad", "probe_count"],
};
const ROWS: Source = Source {
    flag: RESULTS[1].0,
    name: RESULTS[1].1,
    tool: "row-bisect",
    keys: ["bad_row", "probe_count"],
};
const VERIFY: Source = Source {
    flag: RESULTS[2].0,
    name: RESULTS[2].1,
    tool: "verify",
    keys: ["boundary_bad", "checked"],
};
const SET: Source = Source {
    flag: RESULTS[3].0,
    name: RESULTS[3].1,
    tool: "set-bisect",
    keys: ["culprits", "minimal"],
};

#[derive(Default)]
pub struct Results {
    pub bisect: Option<BisectResult>,
    pub rows: Option<RowResult>,
    pub verify: Option<VerifyResult>,

    pub set: Option<SetResult>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
}

impl Results {
    pub fn read(options: &Options) -> Result<Self> {
        let (dir, mut paths) = (&*options.dir, Vec::new());
        let bisect = BISECT.read(options.bisect_result.as_ref(), dir, &mut paths)?;
        let rows = ROWS.read(options.row_result.as_ref(), dir, &mut paths)?;
        let verify = VERIFY.read(options.verify_result.as_ref(), dir, &mut paths)?;
        let set = SET.read(options.set_result.as_ref(), dir, &mut paths)?;
        if paths.is_empty() {
            let place = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
            return Err(Error::Input(format!(
                "there is no {}, {}, {} or {} in {}; run a search with --out first, \
                 or say where its result is with {DIR}, {BISECT_RESULT}, {ROW_RESULT} or \
                 {SET_RESULT}",
                BISECT.name,
                ROWS.name,
                SET.name,
                VERIFY.name,
                place.display()
            )));
        }
        Ok(Self { bisect, rows, verify, set, paths }.prepared())
    }

    /// Reads files whose keys tell what they are.
    pub fn of_any_kind(paths: &[PathBuf]) -> Result<Self> {
        if paths.is_empty() {
            return Err(Error::Input("there is no result to report on; run a search first".into()));
        }
        let (mut results, mut seen) = (Self::default(), HashMap::new());
        for path in paths {
            let text = text_of(File::open(path), path, "")?;
            let source = Source::of(&text).map_err(|fault| refusal(path, fault))?;
            if let Some(earlier) = seen.insert(source.tool, path) {
                let (earlier, tool) = (earlier.display(), source.tool);
                let fault = format!("and {earlier} are both results of {tool}; name only one");
                return Err(refusal(path, fault));
            }
            match source.tool {
                tool if tool == BISECT.tool => results.bisect = Some(source.take(&text, path, "")?),
                tool if tool == ROWS.tool => results.rows = Some(source.take(&text, path, "")?),
                tool if tool == SET.tool => results.set = Some(source.take(&text, path, "")?),
                _ => results.verify = Some(source.take(&text, path, "")?),
            }
        }
        Ok(Self { paths: paths.to_vec(), ..results }.prepared())
    }

    fn prepared(mut self) -> Self {
        let origins = [
            self.bisect.as_mut().map(|result| &mut result.origin),
            self.rows.as_mut().map(|result| &mut result.origin),
            self.verify.as_mut().map(|result| &mut result.origin),
        ];
        origins.into_iter().flatten().for_each(upgrade::add_settings);

        self
    }
}

fn refusal(path: &Path, fault: String) -> Error {
    Error::Input(format!("{} {fault}", path.display()))
}

/// `advice` follows the complaint about a file that is too large.
fn text_of(file: std::io::Result<File>, path: &Path, advice: &str) -> Result<String> {
    let file = file.cannot("read the result", path)?;
    let size = file.metadata().cannot("read the result", path)?.len();
    let mut bytes = Vec::new();
    if size <= MOST_BYTES {
        file.take(MOST_BYTES + 1).read_to_end(&mut bytes).cannot("read the result", path)?;
    }
    if size.max(bytes.len() as u64) > MOST_BYTES {
        let fault = format!("is past the limit of {MOST_MEBIBYTES} MiB for a result{advice}");
        return Err(refusal(path, fault));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl Source {
    /// A file may be missing only if the user did not name it.
    fn read<T: Stored + Consistency>(
        &self,
        named: Option<&PathBuf>,
        dir: &Path,
        read: &mut Vec<PathBuf>,
    ) -> Result<Option<T>> {
        let path = named.cloned().unwrap_or_else(|| dir.join(self.name));
        let file = File::open(&path);
        if named.is_none() && file.as_ref().is_err_and(|it| it.kind() == ErrorKind::NotFound) {
            return Ok(None);
        }
        let text = text_of(file, &path, &format!("; check {}", self.flag))?;
        let result =
            self.take(&text, &path, &format!("; name the right file with {}", self.flag))?;
        read.push(path);
        Ok(Some(result))
    }

    fn of(text: &str) -> Result<&'static Self, String> {
        let keys: HashMap<String, IgnoredAny> = serde_json::from_str(text).map_err(|error| {
            let fault = if error.is_eof() { "is empty or cut short" } else { "is no result" };
            format!("{fault} ({}); name a file that --out wrote", clipped(&error.to_string(), 200))
        })?;
        let fits = |source: &&Self| source.keys.iter().all(|key| keys.contains_key(*key));
        [&BISECT, &ROWS, &VERIFY, &SET].into_iter().find(fits).ok_or_else(|| {
            "is no result of a search of commits, builds, rows, hunks, items or pins, or of \
             verify; name a file that one of them wrote with --out"
                .to_owned()
        })
    }

    /// `advice` follows the complaint about a file of another kind.
    fn take<T: Stored + Consistency>(&self, text: &str, path: &Path, advice: &str) -> Result<T> {
        let result: T = self.parse(text, advice).map_err(|fault| refusal(path, fault))?;
        let Some(fault) = result.contradiction() else {
            // An earlier release, or another program, may have stored it as it was.
            return result.cleaned(&Secrets::default()).cannot("read the result", path);
        };
        let tool = self.tool;
        Err(refusal(path, format!("contradicts itself: {fault}; run {tool} again, with --out")))
    }

    fn parse<T: DeserializeOwned>(&self, text: &str, advice: &str) -> Result<T, String> {
        #[derive(Deserialize)]
        struct Layout {
            format: u64,
        }
        let tool = self.tool;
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
                format!("is not a result of {tool} ({cause}){advice}")
            }
        })
    }
}

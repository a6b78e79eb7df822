//! Reading the result files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use firstbad_cli::Flag;
use firstbad_results::{BisectResult, Case, FORMAT, RowResult, SetResult, Stored, VerifyResult};
use firstbad_verdict::secrets::Secrets;
use firstbad_verdict::{IoContext, Result};
use firstbad_words::clipped;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::from_str;

use crate::consistency::contradiction;
use crate::error::ReportError::{self, *};
use crate::flags::{Options, RESULTS};
use crate::upgrade::add_settings;

type Tool = &'static str;

const MOST_BYTES: u64 = 256 << 20;

/// In the order of [`RESULTS`], with keys that its results have always had, and no other has.
const TOOLS: [(Tool, [&str; 2]); 4] = [
    ("bisect-run", ["first_bad", "probe_count"]),
    ("row-bisect", ["bad_row", "probe_count"]),
    ("verify", ["boundary_bad", "checked"]),
    ("set-bisect", ["culprits", "minimal"]),
];

#[derive(Default)]
pub struct Results {
    pub bisect: Option<BisectResult>,
    pub rows: Option<RowResult>,
    pub verify: Option<VerifyResult>,
    pub set: Option<SetResult>,
    pub paths: Vec<PathBuf>,
}

impl Results {
    /// A file may be missing only if the user did not name it.
    pub fn read(Options { dir, results: named, .. }: &Options) -> Result<Self> {
        let mut results = Self::default();
        for (((flag, name), (tool, _)), named) in RESULTS.iter().zip(TOOLS).zip(named) {
            let path = named.clone().unwrap_or_else(|| dir.join(name));
            let is_missing = path.metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound);
            if named.is_some() || !is_missing {
                results.add(tool, &text_of(&path, Some(flag))?, path, Some(flag))?;
            }
        }
        if results.paths.is_empty() {
            let place = if dir.as_os_str().is_empty() { ".".into() } else { dir.clone() };
            return Err(NoResultIn(place).into());
        }
        Ok(results.prepared())
    }

    /// Reads files whose keys tell what they are.
    pub fn of_any_kind(paths: &[PathBuf]) -> Result<Self> {
        let (mut results, mut seen) = (Self::default(), HashMap::new());
        for path in paths.iter().cloned() {
            let text = text_of(&path, None)?;
            let tool = tool_of(&text, path.clone())?;
            if let Some(earlier) = seen.insert(tool, path.clone()) {
                return Err(Twice { path, tool, earlier }.into());
            }
            results.add(tool, &text, path, None)?;
        }
        if paths.is_empty() { Err(NoResult.into()) } else { Ok(results.prepared()) }
    }

    fn add(&mut self, tool: Tool, text: &str, path: PathBuf, flag: Option<&Flag>) -> Result<()> {
        #[derive(Deserialize)]
        struct Layout {
            format: u64,
        }
        let format = from_str(text).map_or(0, |Layout { format }| format);
        let fault = match tool {
            _ if format > FORMAT.into() => return Err(LaterFormat { path, tool, format }.into()),
            "bisect-run" => parse(text, &mut self.bisect),
            "row-bisect" => parse(text, &mut self.rows),
            "set-bisect" => parse(text, &mut self.set),
            _ => parse(text, &mut self.verify),
        };
        self.paths.push(path.clone());
        let advice = flag.map(|it| format!("; name the right file with {it}")).unwrap_or_default();
        match fault {
            Ok(None) => Ok(()),
            Ok(Some(fault)) => Err(Contradictory { path, tool, fault }.into()),
            Err(error) if error.is_eof() => Err(CutShort { path, cause: cause(error) }.into()),
            Err(error) => Err(OtherKind { path, tool, cause: cause(error), advice }.into()),
        }
    }

    fn prepared(mut self) -> Self {
        self.bisect.iter_mut().for_each(|result| add_settings(&mut result.origin));
        self.rows.iter_mut().for_each(|result| add_settings(&mut result.origin));
        self.verify.iter_mut().for_each(|result| add_settings(&mut result.origin));
        self
    }
}

/// Gives the way in which the result contradicts itself, if it does.
fn parse<T: Stored>(text: &str, slot: &mut Option<T>) -> serde_json::Result<Option<&'static str>>
where
    for<'a> &'a T: Into<Case<'a>>,
{
    let result: T = from_str(text)?;
    // An earlier release, or another program, may have stored its credentials as they were.
    *slot = Some(result.cleaned(&Secrets::default())?);
    Ok(contradiction(&(&result).into()))
}

fn text_of(path: &Path, flag: Option<&Flag>) -> Result<String> {
    let file = File::open(path).cannot("read the result", path)?;
    let size = file.metadata().cannot("read the result", path)?.len();
    let mut bytes = Vec::new();
    if size <= MOST_BYTES {
        file.take(MOST_BYTES + 1).read_to_end(&mut bytes).cannot("read the result", path)?;
    }
    if size.max(bytes.len() as u64) > MOST_BYTES {
        let advice = flag.map(|flag| format!("; check {flag}")).unwrap_or_default();
        let (path, mebibytes) = (path.to_owned(), MOST_BYTES >> 20);
        return Err(TooLarge { path, mebibytes, advice }.into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn tool_of(text: &str, path: PathBuf) -> Result<Tool, ReportError> {
    let keys: HashMap<String, IgnoredAny> = match from_str(text) {
        Ok(keys) => keys,
        Err(it) if it.is_eof() => return Err(CutShort { path, cause: cause(it) }),
        Err(it) => return Err(NoKind { path, cause: cause(it) }),
    };
    let fitting = TOOLS.iter().find(|(_, own)| own.iter().all(|key| keys.contains_key(*key)));
    let cause = "its keys are not those of any search, or of verify".to_owned();
    fitting.map(|(tool, _)| *tool).ok_or(NoKind { path, cause })
}

fn cause(error: serde_json::Error) -> String {
    clipped(&error.to_string(), 200)
}

//! The undo, as a patch for the user's own work tree.

use firstbad_history::History;
use firstbad_process::OutputFile;
use firstbad_results::Check;
use firstbad_search::bisect::Conviction;
use firstbad_verdict::Result;

/// False if no undo has passed.
pub fn write(
    file: &OutputFile,
    history: &History,
    conviction: Option<&Conviction>,
) -> Result<bool> {
    let undo =
        conviction.filter(|it| it.checks.undo == Some(Check::Held)).and_then(|it| it.undo.as_ref());
    let Some((undo, patcher)) = undo.zip(history.patcher()) else { return Ok(false) };
    let (patch, paths) = patcher.diff(undo)?;
    let top = history.git().and_then(|git| git.repository.work_tree());
    let sources = Vec::from_iter(paths.iter().filter_map(|path| Some(top?.join(path))));
    file.write_from(&sources, |out| out.write_all(&patch)).map(|()| true)
}

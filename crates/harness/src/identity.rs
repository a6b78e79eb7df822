//! What a journal of builds was made for. Any change here would refuse users' journals.

use std::path::Path;

use firstbad_cli::{IoContext, Result};
use firstbad_history::git::Files;
use firstbad_history::{History, Source};
use firstbad_probe::Identity;

use crate::Judge;
use crate::judge::Test;
use crate::pipeline::SCRIPT;

const HISTORY: &str = "the history";
const COMMAND: &str = "the command";
/// Builds may be huge and many, so only the start of each stands for it.
const SAMPLE_BYTES: u64 = 1 << 20;

pub fn add_history(identity: &mut Identity, history: &History, judge: &Judge) -> Result<()> {
    let graph = &history.graph;
    let names = || graph.builds().map(|build| history.name(build));
    match &history.source {
        Source::Git(git) => {
            let mut older: Vec<_> = graph.good_ends().map(|end| history.name(end)).collect();
            older.sort_unstable();
            identity.add(HISTORY, older.join(" "));
            identity.add(HISTORY, history.name(graph.bad_end()));
            identity.add(HISTORY, [u8::from(git.first_parent)]);
            let files = match git.files {
                Files::Clean => "clean",
                Files::Incremental => "incremental",
                Files::None => "none",
            };
            identity.add("the kind of checkout", files);
        }
        Source::List(_) if !names().all(|name| Path::new(name).exists()) => {
            names().for_each(|name| identity.add(HISTORY, name));
        }
        // A list of paths is a directory's worth of builds by another route.
        Source::List(_) => add_builds(identity, Path::new("."), names(), judge)?,
        Source::Directory(directory) => add_builds(identity, directory, names(), judge)?,
    }
    Ok(())
}

fn add_builds<'a>(
    identity: &mut Identity,
    directory: &Path,
    names: impl Iterator<Item = &'a str>,
    judge: &Judge,
) -> Result<()> {
    let directory = directory.canonicalize().cannot("read the history", directory)?;
    for build in names.map(|name| directory.join(name)) {
        identity.add(HISTORY, build.as_os_str().as_encoded_bytes());
        // The rest of a folder is left out, since a setup may build in it.
        let file = if judge.input().is_some() { build.join(SCRIPT) } else { build };
        if file.is_file() {
            identity.add_start_of(HISTORY, &file, SAMPLE_BYTES)?;
        }
    }
    Ok(())
}

pub fn add_judge(identity: &mut Identity, judge: &Judge) -> Result<()> {
    if let Some(setup) = &judge.setup {
        identity.add("--setup", setup.as_encoded_bytes());
    }
    match &judge.test {
        Test::Pipeline(pipeline) => {
            identity.add("--expect", &pipeline.expected);
            identity.add_contents("the input", &pipeline.input)?;
        }
        Test::Command(command) => {
            command.words.iter().for_each(|word| identity.add(COMMAND, word.as_encoded_bytes()));
            if let Some(pattern) = &command.pattern {
                identity.add("--match", pattern);
            }
            if let Some(measure) = &command.measure {
                identity.add("the metric", measure.pattern.as_deref().unwrap_or_default());
                for threshold in [measure.bad_above, measure.bad_below] {
                    identity
                        .add("the metric", threshold.map_or(u64::MAX, f64::to_bits).to_le_bytes());
                }
            }
        }
    }
    Ok(())
}

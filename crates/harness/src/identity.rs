//! What a journal of builds was made for. Any change here would refuse users' journals.

use firstbad_cli::Result;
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
        Source::List(_) => {
            graph.builds().for_each(|build| identity.add(HISTORY, history.name(build)))
        }
        Source::Directory(directory) => {
            let place = directory.canonicalize().unwrap_or_else(|_| directory.clone());
            identity.add(HISTORY, place.as_os_str().as_encoded_bytes());
            for name in graph.builds().map(|build| history.name(build)) {
                identity.add(HISTORY, name);
                let build = directory.join(name);
                // The rest of a folder is left out, since a setup may build in it.
                let file = if judge.input().is_some() { build.join(SCRIPT) } else { build };
                if file.is_file() {
                    identity.add_start_of(HISTORY, &file, SAMPLE_BYTES)?;
                }
            }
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

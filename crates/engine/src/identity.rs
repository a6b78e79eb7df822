//! What a journal was made for, and what a result says of its judge.
//! Any change to a part would refuse users' journals.

use std::path::{Path, PathBuf};

use firstbad_history::git::Files;
use firstbad_history::{History, Source};
use firstbad_results::JudgeInfo;
use firstbad_verdict::{IoContext, Result};

use crate::pipeline::SCRIPT;
use crate::{Identity, Judge};

const HISTORY: &str = "the history";
const COMMAND: &str = "the command";
/// Builds may be huge and many, so only the start of each stands for it.
const SAMPLE_BYTES: u64 = 1 << 20;

pub fn add_history(identity: &mut Identity, history: &History, judge: &Judge) -> Result<()> {
    let graph = &history.graph;
    let names = || graph.builds().map(|build| history.real_name(build));
    match &history.source {
        Source::Git(git) => {
            let mut older: Vec<_> = graph.good_ends().map(|end| history.name(end)).collect();
            older.sort_unstable();
            identity.add(HISTORY, older.join(" "));
            identity.add(HISTORY, history.name(graph.bad_end()));
            identity.add(HISTORY, [u8::from(git.first_parent)]);
            let files = match git.files {
                Files::Clean | Files::Copied => "clean",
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

impl Judge {
    /// All that decides a verdict. `scripts` are those of the caller's that really run.
    pub fn identity<'a>(&self, scripts: impl IntoIterator<Item = &'a PathBuf>) -> Result<Identity> {
        let (options, mut identity) = (&self.options, Identity::default());
        options.setup.iter().for_each(|setup| identity.add("--setup", setup.as_encoded_bytes()));
        self.words.iter().for_each(|word| identity.add(COMMAND, word.as_encoded_bytes()));
        options.pattern.iter().for_each(|pattern| identity.add("--match", pattern));
        options.count.iter().for_each(|pattern| identity.add("--count", pattern));
        if options.by_hand {
            identity.add("--ask", "");
        }
        if let Some(pipeline) = &self.pipeline {
            identity.add("--expect", &pipeline.expected);
            identity.add_contents("the input", &pipeline.input)?;
        }
        if let Some(measure) = &options.measure {
            identity.add("the metric", measure.pattern.as_deref().unwrap_or_default());
            for threshold in [measure.bad_above, measure.bad_below] {
                identity.add("the metric", threshold.map_or(u64::MAX, f64::to_bits).to_le_bytes());
            }
        }
        for script in scripts {
            identity.add_contents(self.rules.scripts, script)?;
        }
        Ok(identity)
    }

    /// What a result says of it. With a file that cannot be read, there is no `identity`.
    pub fn description(&self, identity: Option<Identity>) -> JudgeInfo {
        let (options, mut info) = (&self.options, JudgeInfo::default());
        info.digest = identity.map(Identity::digest);
        info.test = self.words.iter().map(|word| word.display().to_string()).collect();
        info.setup = options.setup.as_ref().map(|setup| setup.display().to_string());
        info.pattern.clone_from(&options.pattern);
        info.timeout_is_bad = self.timeout_is_bad;
        if let Some(pipeline) = &self.pipeline {
            info.input = Some(pipeline.input.display().to_string());
            info.expect = Some(pipeline.expected.clone());
        }
        if let Some(measure) = &options.measure {
            info.metric.clone_from(&measure.pattern);
            info.wall_time = measure.pattern.is_none();
            info.thresholds = [measure.bad_below, measure.bad_above];
        }
        info
    }
}

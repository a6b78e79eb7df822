//! The caller's scripts, which a search must run as they were when it began.
//!
//! A script runs where it is, beside whatever it needs, until someone changes it. From then on a
//! copy runs. A script that the setup writes is part of the build, and is left alone.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use firstbad_history::git::{Files, GitHistory};
use firstbad_process::{Report, Stage, Task};
use firstbad_verdict::{Events, IoContext, Result, lock};

use crate::Judge;
use crate::messages::{EngineError, EngineWarning};
use crate::toolchains::shell::script_of;

/// A larger program is not copied, so a change to it ends the search.
const MOST_BYTES: u64 = 64 << 20;
/// A file's time may lag the clock by a tick of the kernel.
const TICK: Duration = Duration::from_millis(20);

pub struct Scripts {
    scripts: Vec<Script>,
    has_setup: bool,
    state: Mutex<State>,
    events: Events,
}

struct Script {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// Its place in the command, if it is what the command runs.
    word: Option<usize>,
    /// Below a folder of its own, at the same path.
    copy: Option<PathBuf>,
    /// No probe writes it: it is tracked, or has a name that means another file in a checkout.
    is_callers: bool,
}

struct State {
    fates: Vec<Fate>,
    /// When each probe began, and when its setup was surely over.
    setups: Vec<(SystemTime, Option<SystemTime>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    InPlace,
    Copied,
    WrittenByProbes,
}

/// A file's number, its size and when it was written.
type Stamp = (u64, u64, SystemTime);

/// A probe that has begun, and how it found the scripts.
pub struct Visit {
    number: usize,
    fates: Vec<Fate>,
}

/// The caller's scripts that probes run, as they were typed.
pub fn named(git: Option<&GitHistory>, judge: &Judge) -> Vec<PathBuf> {
    let mut scripts = judge.scripts();
    if let Some(git) = git {
        // In a checkout, a relative path is the commit's own file.
        let program = judge.relative_program().filter(|_| git.files == Files::None);
        scripts.retain(|script| script.is_absolute() || Some(&**script) == program);
    }
    scripts
}

impl Scripts {
    /// Watches `typed`, and copies them into `scratch`.
    pub fn watch(
        typed: impl Iterator<Item = PathBuf>,
        (git, judge): (Option<&GitHistory>, &Judge),
        scratch: &Path,
        events: &Events,
    ) -> Result<Self> {
        let program = judge.words.first().and_then(|word| match Path::new(word) {
            path if path.is_file() && word.as_encoded_bytes().contains(&b'/') => Some(path.into()),
            _ => which::which(word).ok(),
        });
        let mut scripts = Vec::new();
        for typed in typed {
            let path = std::path::absolute(&typed).cannot("find", &typed)?;
            let word = match script_of(&judge.words) {
                _ if program.as_ref() == Some(&typed) => Some(0),
                Some(script) if script == typed => judge.words.iter().position(|it| it == script),
                _ => None,
            };
            let stamp = stamp_of(&path);
            let is_small = stamp.is_some_and(|(_, size, _)| size <= MOST_BYTES);
            let folder = scratch.join(format!("script-{}", scripts.len()));
            let copy = is_small.then(|| copy_below(&folder, &path).ok()).flatten();
            let is_callers = match git {
                Some(git) => typed.is_relative() || git.repository.tracks(&path)?,
                None => false,
            };
            scripts.push(Script { path, stamp, word, copy, is_callers });
        }
        let state = State { fates: vec![Fate::InPlace; scripts.len()], setups: Vec::new() }.into();
        let has_setup = judge.options.setup.is_some();
        Ok(Self { scripts, has_setup, state, events: events.clone() })
    }

    /// Makes `task` run the scripts as they were.
    pub fn begin(&self, task: &mut Task) -> Result<Visit> {
        let mut state = lock(&self.state);
        self.review(&mut state)?;
        for (script, fate) in self.scripts.iter().zip(&state.fates) {
            let (Fate::Copied, Some(word), Some(copy)) = (fate, script.word, &script.copy) else {
                continue;
            };
            match &mut task.spare_program {
                Some(spare) if *spare == script.path => spare.clone_from(copy),
                _ => task.command[word] = copy.into(),
            }
            task.needs.retain(|needed| *needed != script.path);
        }
        state.setups.push((SystemTime::now() - TICK, None));
        Ok(Visit { number: state.setups.len() - 1, fates: state.fates.clone() })
    }

    /// Whether the probe ran the right scripts. If not, it must run again.
    pub fn end(&self, visit: Visit, report: Option<&Report>) -> Result<bool> {
        let mut state = lock(&self.state);
        let command = report.filter(|report| report.stage == Stage::Command);
        let command = Duration::try_from_secs_f64(command.map_or(0.0, |report| report.seconds));
        state.setups[visit.number].1 = SystemTime::now().checked_sub(command.unwrap_or_default());
        self.review(&mut state)?;
        Ok(state.fates.iter().zip(visit.fates).all(|(&now, was)| now == was || now != Fate::Copied))
    }

    fn review(&self, State { fates, setups }: &mut State) -> Result<()> {
        for (script, fate) in self.scripts.iter().zip(fates) {
            if *fate != Fate::InPlace || stamp_of(&script.path) == script.stamp {
                continue;
            }
            let (name, when) = (script.path.clone(), last_change(&script.path));
            let is_then =
                |&(start, end): &(_, Option<_>)| start <= when && end.is_none_or(|end| when <= end);
            let in_setup = self.has_setup && setups.iter().any(is_then);
            // What probes write, the first ones write too.
            let left_alone = setups.iter().filter(|(_, end)| end.is_some_and(|end| end < when));
            if !script.is_callers && (in_setup || script.word.is_none()) && left_alone.count() < 2 {
                *fate = Fate::WrittenByProbes;
                continue;
            }
            match &script.copy {
                Some(copy) if fs::read(copy).ok() == fs::read(&script.path).ok() => {}
                Some(copy) if script.word.is_some() && (script.is_callers || !in_setup) => {
                    *fate = Fate::Copied;
                    link_surroundings(copy, &script.path);
                    self.events.warn(EngineWarning::ScriptKept(name));
                }
                _ => return Err(EngineError::ScriptChanged(name).into()),
            }
        }
        Ok(())
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.ino(), file.len(), file.modified().ok()?))
}

/// By the inode's time, which no program can set. A file that is gone went just now.
fn last_change(path: &Path) -> SystemTime {
    let since_epoch = path.metadata().ok().and_then(|file| {
        Some(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
    });
    since_epoch.map_or_else(SystemTime::now, |time| SystemTime::UNIX_EPOCH + time)
}

fn copy_below(folder: &Path, script: &Path) -> std::io::Result<PathBuf> {
    let home = script.with_file_name("").canonicalize()?;
    let home = folder.join(home.strip_prefix("/").unwrap_or(&home));
    let copy = home.join(script.file_name().unwrap_or_default());
    fs::create_dir_all(home).and_then(|()| fs::copy(script, &copy)).map(|_| copy)
}

/// Lets the copy find what the script finds from its own path.
fn link_surroundings(copy: &Path, script: &Path) {
    let home = script.with_file_name("").canonicalize().unwrap_or_default();
    for (ours, theirs) in copy.ancestors().skip(1).zip(home.ancestors()) {
        for entry in fs::read_dir(theirs).into_iter().flatten().flatten() {
            // It fails for the copy itself, and for the folders that lead to it.
            let _ = symlink(entry.path(), ours.join(entry.file_name()));
        }
    }
}

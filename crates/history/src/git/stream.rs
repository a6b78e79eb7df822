//! A call to git whose output is read as it comes, and which another thread can end.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::Mutex;

use firstbad_verdict::lock;
use rustix::process::{Pid, Signal, kill_process_group};

use super::program::{Args, Git};

/// Ends the call that runs, and refuses later ones.
#[derive(Default)]
pub struct Halt(Mutex<State>);

#[derive(Default)]
struct State {
    is_called: bool,
    child: Option<Child>,
}

impl Halt {
    pub fn call(&self) {
        let mut state = lock(&self.0);
        state.is_called = true;
        state.child.iter().for_each(kill);
    }
}

/// With its whole group, since `git` may be a script that starts the real one.
fn kill(child: &Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

impl Git {
    /// Feeds `input` to a call in the user's repository, and has `read` take its output. True if
    /// both succeed.
    pub(super) fn stream(
        &self,
        args: impl Args,
        mut input: impl Iterator<Item = String> + Send,
        halt: &Halt,
        read: impl FnOnce(&mut dyn BufRead) -> bool,
    ) -> bool {
        let mut command = self.command();
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.process_group(0);
        let pipes = {
            let mut state = lock(&halt.0);
            state.child = if state.is_called { None } else { command.spawn().ok() };
            state.child.as_mut().and_then(|child| child.stdin.take().zip(child.stdout.take()))
        };
        let Some((stdin, stdout)) = pipes else { return false };
        std::thread::scope(|scope| {
            let feed = move || {
                let mut stdin = BufWriter::new(stdin);
                // If git stops reading, its exit shows that.
                let _ = input.try_for_each(|line| stdin.write_all(line.as_bytes()));
            };
            let is_fed = std::thread::Builder::new().spawn_scoped(scope, feed).is_ok();
            let is_read = is_fed && read(&mut BufReader::new(stdout));
            let child = lock(&halt.0).child.take();
            child.is_some_and(|mut child| {
                if !is_read {
                    kill(&child);
                }
                child.wait().is_ok_and(|status| status.success()) && is_read
            })
        })
    }
}

/// Reads up to the byte `end`, without it, and keeps at most `most` bytes. Says whether any were
/// passed over, or gives `None` at the end of the output.
pub fn next_field(
    output: &mut dyn BufRead,
    end: u8,
    most: u64,
    field: &mut Vec<u8>,
) -> Option<bool> {
    field.clear();
    output.take(most).read_until(end, field).ok().filter(|&bytes| bytes > 0)?;
    Some(field.pop_if(|last| *last == end).is_none() && output.skip_until(end).ok()? > 1)
}

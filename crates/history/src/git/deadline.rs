//! Calls to git that a result can do without. They get a few seconds, and little memory.

use std::io::Read;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use firstbad_process::signals;

use super::program::{Args, Git};
use super::stream::Halt;

const PATIENCE: Duration = Duration::from_secs(10);
const GLANCE: Duration = Duration::from_millis(50);

/// Does `work`, whose calls are halted when the time is up or a signal comes.
pub fn within<T>(work: impl FnOnce(&Halt) -> Option<T>) -> Option<T> {
    let (halt, start) = (&Halt::default(), Instant::now());
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        let watch = move || {
            while ended.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
                if start.elapsed() > PATIENCE || signals::received().is_some() {
                    return halt.call();
                }
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, watch).ok()?;
        work(halt)
    })
}

/// The output of one call, or its first `most` bytes.
pub fn read_within(git: &Git, args: impl Args, most: usize) -> Option<String> {
    within(|halt| {
        let mut bytes = Vec::new();
        let is_whole = git.stream(args, std::iter::empty(), halt, |output| {
            output.take(most as u64).read_to_end(&mut bytes).is_ok_and(|read| read < most)
        });
        (is_whole || bytes.len() == most).then(|| String::from_utf8_lossy(&bytes).into_owned())
    })
}

//! The signals that stop us: noticed by whoever waits, and obeyed once the tool has tidied up.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use firstbad_verdict::{Error, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};

use crate::messages::ProcessError;
use crate::system;

struct Watch {
    received: Arc<AtomicUsize>,
    /// Gets a byte for each signal. Nobody reads it, so it wakes every waiter, now or later.
    alarm: UnixStream,
}

static WATCH: OnceLock<Watch> = OnceLock::new();

/// From now on, a signal only sets [`received`], and the tool must stop by itself.
/// Call it before the first scratch file or probe, and after any read that may block.
pub fn watch() -> Result<()> {
    if WATCH.get().is_none() {
        let watch = register().map_err(ProcessError::NoSignals)?;
        WATCH.get_or_init(|| watch);
    }
    Ok(())
}

fn register() -> std::io::Result<Watch> {
    let (alarm, trigger) = UnixStream::pair()?;
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        // Under `nohup`, a long search has to outlive its terminal.
        if signal != SIGHUP || !system::is_ignored(signal) {
            flag::register_usize(signal, Arc::clone(&received), signal as usize)?;
            low_level::pipe::register(signal, trigger.try_clone()?)?;
        }
    }
    // With a handler, a write past `ulimit -f` fails like one to a full disk, and does not kill us.
    flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(Watch { received, alarm })
}

/// The signal that asked us to stop.
pub fn received() -> Option<i32> {
    let signal = WATCH.get()?.received.load(Ordering::SeqCst);
    (signal != 0).then_some(signal as i32)
}

/// Fails with [`Error::Cancelled`] after a signal, for use in long loops.
pub fn check() -> Result<()> {
    received().map_or(Ok(()), |_| Err(Error::Cancelled))
}

/// Becomes readable, and stays so, once a signal has arrived.
pub fn alarm() -> Option<BorrowedFd<'static>> {
    WATCH.get().map(|watch| watch.alarm.as_fd())
}

/// Whether a second signal came: the user will not wait for a grace period.
pub fn insisted() -> bool {
    alarm().and_then(|alarm| rustix::io::ioctl_fionread(alarm).ok()).is_some_and(|bytes| bytes > 1)
}

/// `SIGSEGV` for 11, and so on.
pub fn name(signal: i32) -> String {
    low_level::signal_name(signal).map_or_else(|| format!("signal {signal}"), str::to_owned)
}

/// Dies of the signal that asked us to stop, if one did.
pub fn die_if_received() {
    if let Some(signal) = received() {
        // Should this fail, the caller goes on to exit with an abort.
        drop(low_level::emulate_default_handler(signal));
    }
}

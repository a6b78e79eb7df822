//! The sessions that our children lead, and Ctrl-Z, which stops them and the clock with us.

use std::collections::HashSet;
use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use firstbad_verdict::lock;
use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use signal_hook::consts::SIGTSTP;
use signal_hook::iterator::Signals;

use crate::system;

/// Bounds the chase of a session that forks faster than it is signalled.
const MOST_PASSES: usize = 100;

struct Pauses {
    /// The leaders of the sessions that stop with us.
    followers: Vec<Pid>,
    count: usize,
    total: Duration,
}

/// Locked for the whole of a pause, so that nobody reads the clock before it is put right.
static PAUSES: Mutex<Pauses> =
    Mutex::new(Pauses { followers: Vec::new(), count: 0, total: Duration::ZERO });

/// Counts the time for which we were not stopped.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    start: Instant,
    pauses_before: usize,
    paused_before: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        let pauses = lock(&PAUSES);
        Self { start: Instant::now(), pauses_before: pauses.count, paused_before: pauses.total }
    }

    pub fn elapsed(&self) -> Duration {
        let pauses = lock(&PAUSES);
        self.start.elapsed().saturating_sub(pauses.total - self.paused_before)
    }

    pub fn was_paused(&self) -> bool {
        lock(&PAUSES).count > self.pauses_before
    }
}

/// Starts a new session. Call [`release`] before its leader is reaped.
pub fn spawn(command: &mut Command, stops_with_us: bool) -> io::Result<Child> {
    static LISTENER: Once = Once::new();
    // Without the listener, Ctrl-Z stops us alone.
    LISTENER.call_once(|| drop(listen()));
    let mut pauses = lock(&PAUSES);
    let leader = system::spawn_in_session(command, stops_with_us)?;
    pauses.followers.extend(stops_with_us.then(|| Pid::from_child(&leader)));
    Ok(leader)
}

pub fn release(leader: Pid) {
    lock(&PAUSES).followers.retain(|&follower| follower != leader);
}

/// Signals each process of the session once, in whichever group it is.
pub fn signal(leader: Pid, signal: Signal) {
    // Any of them may have gone by now, which is what we want.
    let _ = kill_process_group(leader, signal);
    let mut reached = HashSet::new();
    for _ in 0..MOST_PASSES {
        let mut members = system::session_members(leader);
        members.retain(|&pid| getpgid(Some(pid)) != Ok(leader) && reached.insert(pid));
        members.iter().for_each(|&pid| _ = kill_process(pid, signal));
        // What a process starts after TERM is how it tidies up.
        if members.is_empty() || signal == Signal::TERM {
            return;
        }
    }
}

fn listen() -> io::Result<()> {
    if !system::is_ignored(SIGTSTP) {
        let mut signals = Signals::new([SIGTSTP])?;
        std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| pause()))?;
    }
    Ok(())
}

fn pause() {
    let mut pauses = lock(&PAUSES);
    // The system drops a TSTP that is sent to another session.
    pauses.followers.iter().for_each(|&leader| signal(leader, Signal::STOP));
    let start = Instant::now();
    system::suspend();
    pauses.total += start.elapsed();
    pauses.count += 1;
    pauses.followers.iter().for_each(|&leader| signal(leader, Signal::CONT));
}

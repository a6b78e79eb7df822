//! One child in a session of its own, from its start until the whole session is gone.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use firstbad_verdict::{Error, IoContext, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionread};
use rustix::process::{Pid, Signal};

use crate::cancel::Cancel;
use crate::messages::ProcessError;
use crate::session::{self, Stopwatch};
use crate::{Status, signals, system};

/// The time that a probe has between TERM and KILL.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
const ANNOUNCE_AFTER: Duration = Duration::from_secs(60);
/// A second signal makes no descriptor newly readable, so a grace period looks up this often.
const GLANCE: Duration = Duration::from_millis(100);
/// TERM is repeated, for a launcher may miss it while it submits its job. Longer than a probe's grace.
const REMINDER: Duration = Duration::from_secs(3);
/// How often a time limit that may move is looked at.
const REVIEW: Duration = Duration::from_secs(1);
const CHUNK: usize = 64 * 1024;

/// Takes each piece of output, with its stream: 0 for stdout, 1 for stderr.
pub type Sink<'a> = &'a mut dyn FnMut(usize, &[u8]) -> Result<()>;

pub struct Limits<'a> {
    /// Counts from the start.
    pub timeout: &'a dyn Fn() -> Option<Duration>,
    /// The time between TERM and KILL.
    pub grace: Duration,
    /// Whether a second Ctrl-C cuts the grace short.
    pub yields_to_insistence: bool,
    pub cancel: Option<&'a Cancel>,
    /// Called when the process has run for a minute.
    pub announce: &'a dyn Fn(),
    /// Whether a leader that has exited left work behind, so that its session needs the grace too.
    pub left_work: &'a dyn Fn() -> bool,
    /// Whether Ctrl-Z stops it, and it ends if we are killed.
    pub stops_with_us: bool,
}

impl Default for Limits<'_> {
    fn default() -> Self {
        Self {
            timeout: &|| None,
            grace: GRACE,
            yields_to_insistence: true,
            cancel: None,
            announce: &|| {},
            left_work: &|| false,
            stops_with_us: true,
        }
    }
}

/// Runs `command` to its end, and gives that with the time it took.
pub fn run(command: &mut Command, limits: &Limits, sink: Sink) -> Result<(Status, Duration)> {
    signals::check()?;
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Stopwatch::start();
    let child = match spawn(command, limits) {
        Ok(child) => child,
        Err(error) if is_exhaustion(&error) => {
            return Err(error).cannot("start", command.get_program());
        }
        Err(error) => return Ok((Status::NotStarted(error.to_string()), Duration::ZERO)),
    };
    let mut session = Session::watch(child).map_err(lost)?;
    let stop = session.wait(start, limits, sink)?;
    let took = start.elapsed();
    if stop != Stop::Exited || (limits.left_work)() {
        session.ask_to_end(limits, sink)?;
    }
    let ending = session.finish(sink)?;
    match stop {
        Stop::Exited => Ok((ending, took)),
        Stop::TimedOut => Ok((Status::TimedOut, took)),
        Stop::Cancelled => Err(Error::Cancelled),
    }
}

/// A program that we have just copied is "busy" while another worker's fork still has it open.
fn spawn(command: &mut Command, limits: &Limits) -> io::Result<Child> {
    for _ in 0..20 {
        match session::spawn(command, limits.stops_with_us) {
            Err(e) if e.kind() == ErrorKind::ExecutableFileBusy => std::thread::sleep(GLANCE / 10),
            result => return result,
        }
    }
    session::spawn(command, limits.stops_with_us)
}

/// Running out of processes, memory or descriptors says nothing about the build.
fn is_exhaustion(error: &io::Error) -> bool {
    let errno = Errno::from_io_error(error);
    matches!(errno, Some(Errno::AGAIN | Errno::NOMEM | Errno::MFILE | Errno::NFILE))
}

fn lost(error: impl Into<io::Error>) -> Error {
    Error::from(ProcessError::LostProbe(error.into()))
}

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Exited,
    TimedOut,
    Cancelled,
}

struct Session {
    leader: Child,
    /// Stdout and stderr, until they close.
    pipes: [Option<File>; 2],
    /// Closes when the leader exits; `None` once that has been seen.
    exit: Option<PipeReader>,
    /// `None` once the leader is reaped, after which its id may be another process's.
    waiter: Option<JoinHandle<()>>,
    buffer: Vec<u8>,
}

impl Session {
    fn watch(mut leader: Child) -> io::Result<Self> {
        let pipes = [leader.stdout.take().map(OwnedFd::from), leader.stderr.take().map(Into::into)];
        let pid = Pid::from_child(&leader);
        let watching = io::pipe().and_then(|(exit, open_end)| {
            let waiter = std::thread::Builder::new().spawn(move || {
                // The zombie keeps the session's id ours until we have killed all of it.
                system::wait_for_end(pid);
                drop(open_end);
            });
            Ok((exit, waiter?))
        });
        let (exit, waiter) = watching.inspect_err(|_| {
            session::signal(pid, Signal::KILL);
            session::release(pid);
        })?;
        let pipes = pipes.map(|pipe| pipe.map(File::from));
        Ok(Self { leader, pipes, exit: Some(exit), waiter: Some(waiter), buffer: vec![0; CHUNK] })
    }

    fn wait(&mut self, start: Stopwatch, limits: &Limits, sink: Sink) -> Result<Stop> {
        let cancel = limits.cancel.map(|cancel| cancel.0.as_fd());
        let alarms: Vec<_> = cancel.into_iter().chain(signals::alarm()).collect();
        let mut announce_at = Some(ANNOUNCE_AFTER);
        loop {
            let left = (limits.timeout)().map(|at| at.saturating_sub(start.elapsed()));
            let alarmed = self.pump(&alarms, left.unwrap_or(REVIEW).min(REVIEW), sink)?;
            // The signal that stops us may have reached the probe too, and changed how it ended.
            if signals::received().is_some() {
                return Ok(Stop::Cancelled);
            } else if self.exit.is_none() {
                return Ok(Stop::Exited);
            } else if alarmed {
                return Ok(Stop::Cancelled);
            } else if (limits.timeout)().is_some_and(|timeout| start.elapsed() >= timeout) {
                return Ok(Stop::TimedOut);
            } else if announce_at.take_if(|at| start.elapsed() >= *at).is_some() {
                (limits.announce)();
            }
        }
    }

    /// Sends TERM, and waits until the leader and all who share its output have gone.
    fn ask_to_end(&mut self, limits: &Limits, sink: Sink) -> Result<()> {
        self.signal(Signal::TERM);
        // A process that was stopped must wake to hear it.
        self.signal(Signal::CONT);
        let asked = Stopwatch::start();
        let mut remind_at = REMINDER;
        while (self.exit.is_some() || self.pipes.iter().any(Option::is_some))
            && asked.elapsed() < limits.grace
            && !(limits.yields_to_insistence && signals::insisted())
        {
            if asked.elapsed() >= remind_at {
                self.signal(Signal::TERM);
                remind_at += REMINDER;
            }
            self.pump(&[], GLANCE, sink)?;
        }
        Ok(())
    }

    /// Kills what is left, and takes the output that is already written, without waiting for more.
    fn finish(&mut self, sink: Sink) -> Result<Status> {
        let ending = self.kill_and_reap().map_err(lost)?;
        for stream in 0..self.pipes.len() {
            let Some(pipe) = &self.pipes[stream] else { continue };
            let mut pending = ioctl_fionread(pipe).map_err(lost)? as usize;
            while pending > 0 && self.pipes[stream].is_some() {
                pending = pending.saturating_sub(self.read(stream, sink)?);
            }
        }
        Ok(ending)
    }

    fn kill_and_reap(&mut self) -> io::Result<Status> {
        if let Some(waiter) = self.waiter.take() {
            self.signal(Signal::KILL);
            session::release(Pid::from_child(&self.leader));
            let _ = waiter.join();
        }
        self.leader.wait().map(Status::from)
    }

    fn signal(&self, signal: Signal) {
        session::signal(Pid::from_child(&self.leader), signal);
    }

    /// Waits for output, the leader's exit or an alarm, and says whether an alarm rang.
    fn pump(&mut self, alarms: &[BorrowedFd], patience: Duration, sink: Sink) -> Result<bool> {
        const EXIT: usize = 2;
        let [stdout, stderr] = self.pipes.each_ref().map(|pipe| pipe.as_ref().map(File::as_fd));
        let own = [stdout, stderr, self.exit.as_ref().map(PipeReader::as_fd)];
        let (sources, mut fds): (Vec<_>, Vec<_>) = (own.into_iter())
            .chain(alarms.iter().copied().map(Some))
            .enumerate()
            .filter_map(|(source, fd)| Some((source, PollFd::from_borrowed_fd(fd?, PollFlags::IN))))
            .unzip();
        let patience = Timespec::try_from(patience).ok();
        match poll(&mut fds, patience.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(lost(error)),
        }
        let ready = sources.into_iter().zip(fds).filter(|(_, fd)| !fd.revents().is_empty());
        let mut alarmed = false;
        for source in ready.map(|(source, _)| source).collect::<Vec<_>>() {
            match source {
                ..EXIT => drop(self.read(source, sink)?),
                EXIT => self.exit = None,
                _ => alarmed = true,
            }
        }
        Ok(alarmed)
    }

    fn read(&mut self, stream: usize, sink: Sink) -> Result<usize> {
        let Some(pipe) = &mut self.pipes[stream] else { return Ok(0) };
        let length = pipe.read(&mut self.buffer).map_err(lost)?;
        if length == 0 {
            self.pipes[stream] = None;
        }
        sink(stream, &self.buffer[..length])?;
        Ok(length)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // After an error or a panic, nothing may stay behind either.
        let _ = self.kill_and_reap();
    }
}

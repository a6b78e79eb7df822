//! One child on the user's terminal. It runs as a shell's job does, so that Ctrl-C ends it alone.

use std::io::{self, stderr, stdin};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use firstbad_verdict::{IoContext, Result};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, getpgrp, kill_current_process_group, kill_process_group,
    waitid,
};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

use crate::child::GRACE;
use crate::session::Stopwatch;
use crate::{Status, signals, system};

const GLANCE: Duration = Duration::from_millis(10);
/// Our own stop comes from another thread, and takes less than this to begin.
const UNTIL_STOPPED: Duration = Duration::from_millis(200);

/// Whether stdin is the terminal of this session.
pub fn has_terminal() -> bool {
    tcgetpgrp(stdin()).is_ok()
}

/// Runs `command` to its end. What it leaves running stays, since the user may be looking at it.
pub fn run(command: &mut Command, timeout: Option<Duration>) -> Result<(Status, Duration)> {
    signals::check()?;
    let output = stderr().as_fd().try_clone_to_owned().cannot("share", "the terminal")?;
    // Our stdout holds only the answer.
    command.stdin(Stdio::inherit()).stdout(output).process_group(0);
    let (modes, clock) = (take_turn(), Stopwatch::start());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok((Status::NotStarted(error.to_string()), Duration::ZERO)),
    };
    let is_late = || timeout.is_some_and(|timeout| clock.elapsed() >= timeout);
    let ending = attend(&mut child, modes.as_ref(), is_late);
    hand_to(getpgrp(), modes.as_ref());
    signals::check()?;
    Ok((ending.cannot("wait for", command.get_program())?, clock.elapsed()))
}

fn attend(
    child: &mut Child,
    our_modes: Option<&Termios>,
    is_late: impl Fn() -> bool,
) -> io::Result<Status> {
    let group = Pid::from_child(child);
    hand_to(group, None);
    while signals::received().is_none() && !is_late() {
        if let Some(status) = child.try_wait()? {
            return Ok(status.into());
        }
        let stop = waitid(WaitId::Pid(group), WaitIdOptions::STOPPED | WaitIdOptions::NOHANG);
        match stop.ok().flatten().and_then(|state| state.stopping_signal()) {
            // It asked for the terminal a moment before it had it.
            Some(signal) if [Signal::TTIN, Signal::TTOU].map(Signal::as_raw).contains(&signal) => {
                hand_to(group, None);
            }
            Some(_) => {
                let its_modes = tcgetattr(stdin()).ok();
                hand_to(getpgrp(), our_modes);
                kill_current_process_group(Signal::TSTP)?;
                std::thread::sleep(UNTIL_STOPPED);
                take_turn();
                hand_to(group, its_modes.as_ref());
            }
            None => std::thread::sleep(GLANCE),
        }
    }
    // A shell ignores TERM, and heeds a hang-up.
    [Signal::TERM, Signal::HUP].into_iter().for_each(|it| _ = kill_process_group(group, it));
    let asked = Stopwatch::start();
    while child.try_wait()?.is_none() {
        if asked.elapsed() > GRACE {
            let _ = kill_process_group(group, Signal::KILL);
        }
        std::thread::sleep(GLANCE);
    }
    Ok(Status::TimedOut)
}

/// Waits while we are in the background, and gives the terminal's modes.
fn take_turn() -> Option<Termios> {
    while tcgetpgrp(stdin()).is_ok_and(|it| it != getpgrp()) && signals::received().is_none() {
        std::thread::sleep(GLANCE);
    }
    tcgetattr(stdin()).ok()
}

/// Each step fails only if the group or the terminal is gone, which is noticed elsewhere.
fn hand_to(group: Pid, modes: Option<&Termios>) {
    if group == getpgrp() {
        let _ = system::give_terminal_to(group);
        modes.into_iter().for_each(|modes| _ = tcsetattr(stdin(), OptionalActions::Drain, modes));
    } else {
        modes.into_iter().for_each(|modes| _ = tcsetattr(stdin(), OptionalActions::Drain, modes));
        let _ = system::give_terminal_to(group);
        let _ = kill_process_group(group, Signal::CONT);
    }
}

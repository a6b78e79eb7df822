//! All that differs between systems, and all that takes `unsafe`.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString, c_char};
use std::io::{self, ErrorKind, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitId, WaitIdOptions, setsid, waitid};

const GLANCE: Duration = Duration::from_millis(50);
const CHUNK: usize = 256 << 10;

/// Whether we were started with `signal` ignored, as `nohup` does for a hang-up.
#[allow(unsafe_code, reason = "no safe interface reads a signal's disposition")]
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with a null new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Stops this process as an uncaught Ctrl-Z would, and returns when it goes on. Unlike SIGSTOP,
/// that does nothing where no shell could wake us again.
#[allow(unsafe_code, reason = "no safe interface sets a handler aside for a moment")]
pub fn suspend() {
    // SAFETY: all zeroes is the default action, and the handler that is put back is the system's
    // own copy of ours.
    unsafe {
        let (default, mut ours): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        if libc::sigaction(libc::SIGTSTP, &default, &mut ours) == 0 {
            libc::raise(libc::SIGTSTP);
            libc::sigaction(libc::SIGTSTP, &ours, std::ptr::null_mut());
        }
    }
}

/// Makes `group` the one that reads the terminal on stdin, and that gets its Ctrl-C.
#[allow(unsafe_code, reason = "no safe interface blocks a signal")]
pub fn give_terminal_to(group: Pid) -> io::Result<()> {
    // SAFETY: the sets are filled before they are read, and this thread's mask is put back.
    unsafe {
        let (mut stop, mut before): (libc::sigset_t, libc::sigset_t) = std::mem::zeroed();
        libc::sigemptyset(&mut stop);
        // Otherwise a process that takes the terminal back is stopped for it.
        libc::sigaddset(&mut stop, libc::SIGTTOU);
        libc::pthread_sigmask(libc::SIG_BLOCK, &stop, &mut before);
        let given = rustix::termios::tcsetpgrp(io::stdin(), group);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        Ok(given?)
    }
}

/// Starts `command` as the leader of a new session, which has no terminal.
///
/// The child makes the exec itself. The library's would hand a file that the system cannot run to
/// `sh`, whose syntax error would pass for a failed test.
#[allow(unsafe_code, reason = "the stable library cannot start a session")]
pub fn spawn_in_session(command: &mut Command, ends_with_us: bool) -> io::Result<Child> {
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => variables.insert(name.into(), value.into()),
            None => variables.remove(name),
        };
    }
    let program = command.get_program();
    let path = variables.get(OsStr::new("PATH")).map_or("/bin:/usr/bin".as_ref(), AsRef::as_ref);
    let places = match program.as_encoded_bytes().contains(&b'/') {
        true => CStrings::new([program]),
        false => CStrings::new(std::env::split_paths::<OsStr>(path).map(|dir| dir.join(program))),
    }?;
    let arguments = CStrings::new([program].into_iter().chain(command.get_args()))?;
    let variables = variables.into_iter().map(|(name, value)| [name, value].join("=".as_ref()));
    let variables = CStrings::new(variables)?;
    let parent = ends_with_us.then(rustix::process::getpid);
    let exec = move || {
        setsid()?;
        parent.map_or(Ok(()), end_with)?;
        let mut failure = io::Error::from_raw_os_error(libc::ENOENT);
        for place in &places.strings {
            // SAFETY: both lists end in a null, and point into strings that this closure owns.
            unsafe { libc::execve(place.as_ptr(), arguments.list(), variables.list()) };
            let error = io::Error::last_os_error();
            match error.kind() {
                ErrorKind::PermissionDenied => failure = error,
                ErrorKind::NotFound | ErrorKind::NotADirectory => {}
                _ => return Err(error),
            }
        }
        Err(failure)
    };
    // SAFETY: between fork and exec, the closure only makes system calls, and allocates nothing.
    unsafe { command.pre_exec(exec) }.spawn()
}

/// Has this child killed when the thread that started it ends. A scheduler that kills a job misses a
/// test which starts just then.
fn end_with(parent: Pid) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    let is_there = rustix::process::getppid() == Some(parent);
    if is_there { Ok(()) } else { Err(ErrorKind::Interrupted.into()) }
}

/// A list of strings as `execve` takes it.
struct CStrings {
    strings: Vec<CString>,
    /// As numbers, since a closure with pointers could not be handed to `pre_exec`.
    addresses: Vec<usize>,
}

impl CStrings {
    fn new(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let strings = words.into_iter().map(|word| CString::new(word.as_ref().as_encoded_bytes()));
        let strings = strings.collect::<Result<Vec<_>, _>>()?;
        let addresses = strings.iter().map(|string| string.as_ptr().expose_provenance());
        Ok(Self { addresses: addresses.chain([0]).collect(), strings })
    }

    fn list(&self) -> *const *const c_char {
        self.addresses.as_ptr().cast()
    }
}

/// The processes in the session of `leader`, whatever their groups.
#[allow(unsafe_code, reason = "rustix cannot give the session 0 of a kernel thread")]
pub fn session_members(leader: Pid) -> Vec<Pid> {
    // SAFETY: the call takes and gives a number.
    let is_member = |&pid: &i32| unsafe { libc::getsid(pid) } == leader.as_raw_nonzero().get();
    all_processes().into_iter().filter(is_member).filter_map(Pid::from_raw).collect()
}

#[cfg(not(target_os = "macos"))]
fn all_processes() -> Vec<i32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

#[cfg(target_os = "macos")]
#[allow(unsafe_code, reason = "Darwin has no /proc")]
fn all_processes() -> Vec<i32> {
    // Darwin's ids end at 99,999.
    let mut pids = vec![0; 100_000];
    // SAFETY: the call writes at most as many bytes as it is told that the buffer has.
    let count =
        unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&*pids) as i32) };
    pids.truncate(count.max(0) as usize);
    pids
}

/// Waits until the child has ended, and leaves it unreaped: its id stays ours.
pub fn wait_for_end(child: Pid) {
    wait_past_stops(child, WaitIdOptions::EXITED);
}

/// Darwin reports a stopped child even when it is asked for exits alone.
fn wait_past_stops(child: Pid, asked: WaitIdOptions) {
    let look = || retry_on_intr(|| waitid(WaitId::Pid(child), asked | WaitIdOptions::NOWAIT));
    while matches!(look(), Ok(Some(state)) if !(state.exited() || state.killed() || state.dumped()))
    {
        std::thread::sleep(GLANCE);
    }
}

/// A pipe that a thread reads, so that a blocked read can be given up. Waiting in `poll` will not
/// do: on Darwin it misses the end of a named pipe.
pub struct PatientPipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    unread: io::Cursor<Vec<u8>>,
    goes_on: fn() -> io::Result<()>,
}

impl PatientPipe {
    /// A read that waits asks `goes_on` now and then, and fails with its error.
    pub fn new(
        mut pipe: impl Read + Send + 'static,
        goes_on: fn() -> io::Result<()>,
    ) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(4);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                let chunk = match pipe.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    read => read.map(|length| buffer[..length].to_vec()),
                };
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { chunks, unread: io::Cursor::default(), goes_on })
    }
}

impl Read for PatientPipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.position() == self.unread.get_ref().len() as u64 {
            (self.goes_on)()?;
            match self.chunks.recv_timeout(GLANCE) {
                Ok(chunk) => self.unread = io::Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.unread.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use rustix::process::{Signal, kill_process};

    use super::*;

    #[test]
    fn a_stopped_child_has_not_ended() {
        let mut child = Command::new("sh").args(["-c", "kill -STOP $$; exit 7"]).spawn().unwrap();
        let pid = Pid::from_child(&child);
        waitid(WaitId::Pid(pid), WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT).unwrap();
        // Asked for stops too, any system answers as Darwin does.
        let asked = WaitIdOptions::EXITED | WaitIdOptions::STOPPED;
        let waiter = std::thread::spawn(move || wait_past_stops(pid, asked));
        std::thread::sleep(3 * GLANCE);
        let was_waiting = !waiter.is_finished();
        kill_process(pid, Signal::CONT).unwrap();
        waiter.join().unwrap();
        assert_eq!((was_waiting, child.wait().unwrap().code()), (true, Some(7)));
    }

    #[test]
    fn a_pipe_is_read_to_its_end_or_given_up() {
        let (reader, mut writer) = io::pipe().unwrap();
        let sent = "row\n".repeat(200_000);
        let copy = sent.clone();
        std::thread::spawn(move || writer.write_all(copy.as_bytes()));
        assert!(io::read_to_string(PatientPipe::new(reader, || Ok(())).unwrap()).unwrap() == sent);

        let (reader, _silent) = io::pipe().unwrap();
        let pipe = PatientPipe::new(reader, || Err(io::Error::other("enough"))).unwrap();
        assert_eq!(io::read_to_string(pipe).unwrap_err().to_string(), "enough");
    }

    #[test]
    fn a_file_that_the_system_cannot_run_is_not_given_to_a_shell() {
        let folder = tempfile::tempdir().unwrap();
        let make = "echo 'exit 1' >text; chmod +x text";
        Command::new("sh").args(["-c", make]).current_dir(&folder).status().unwrap();
        let error =
            spawn_in_session(Command::new("text").env("PATH", folder.path()), true).unwrap_err();
        assert_eq!(error.raw_os_error(), Some(libc::ENOEXEC));
    }
}

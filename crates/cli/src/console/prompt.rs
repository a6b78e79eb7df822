//! A question to the user, and the line that answers it.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use firstbad_process::signals;
use firstbad_verdict::text::{inline, visible};
use firstbad_verdict::{IoContext, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use super::lines;

const LONGEST_ANSWER: usize = 200;

/// Shows `question`, also under `--quiet`, and reads one line. `None` at the end of stdin.
pub fn ask(question: &str) -> Result<Option<String>> {
    lines::write(&visible(question));
    let answer = read_line();
    // A terminal has shown the answer and its line feed itself.
    match &answer {
        Ok(Some(_)) if io::stdin().is_terminal() => {}
        Ok(Some(line)) => lines::write(&format!("{}\n", inline(line))),
        _ => lines::write("\n"),
    }
    answer
}

/// Byte by byte, so that what follows the line is left for the program that runs next.
fn read_line() -> Result<Option<String>> {
    let (stdin, mut line, mut byte) = (io::stdin(), Vec::new(), [0]);
    loop {
        let sources = [stdin.as_fd()].into_iter().chain(signals::alarm());
        let mut sources: Vec<_> =
            sources.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)).collect();
        let ready = poll(&mut sources, None);
        signals::check()?;
        match ready.and_then(|_| rustix::io::read(&stdin, &mut byte)) {
            Ok(0) if line.is_empty() => return Ok(None),
            Ok(1) if byte != *b"\n" => line.extend(byte.iter().take(LONGEST_ANSWER - line.len())),
            Ok(_) => return Ok(Some(String::from_utf8_lossy(&line).trim().to_owned())),
            Err(Errno::INTR | Errno::AGAIN) => {}
            Err(error) => return Err(error).cannot("read an answer from", "stdin"),
        }
    }
}

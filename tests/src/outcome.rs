//! Running a command, and asserting on how it ended.

use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn dies_of(self, signal: Signal) -> Self {
        assert_eq!(self.status.signal(), Some(signal.as_raw()), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }

    /// An abort with a message that holds `text`, and no panic.
    #[track_caller]
    pub fn aborts(self, text: &str) -> Self {
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        self.exits(128).says(text)
    }

    /// Stdout, which must be one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|e| panic!("{e}: {self:#?}"))
    }
}

/// A command in the background. Its output goes to files, so that no orphan can block the test.
pub struct Running {
    child: Child,
    output: [std::fs::File; 2],
}

impl Running {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn finish(mut self) -> Outcome {
        let status = self.child.wait().unwrap();
        let [stdout, stderr] = self.output.map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        Outcome { status, stdout, stderr }
    }
}

pub trait Runs {
    fn start(&mut self) -> Running;

    fn run(&mut self) -> Outcome {
        self.start().finish()
    }
}

impl Runs for Command {
    fn start(&mut self) -> Running {
        let output = [(); 2].map(|()| tempfile::tempfile().unwrap());
        self.stdout(output[0].try_clone().unwrap()).stderr(output[1].try_clone().unwrap());
        Running { child: self.spawn().unwrap_or_else(|e| panic!("{self:?}: {e}")), output }
    }
}

//! What the end-to-end tests share: fresh executables, a sandbox to run them in, and their output.

mod fixtures;
mod manual;
mod outcome;
mod sandbox;
mod terminal;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use fixtures::{Commit, assert_has, subjects};
pub use manual::{assert_shows, blocks};
pub use outcome::{Outcome, Running, Runs};
pub use sandbox::Sandbox;
pub use serde_json::{Value, json};
pub use terminal::Terminal;

/// The top of the repository.
pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder of the executables, which are built first: Cargo would leave them stale.
pub fn executables() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut build = Command::new(env!("CARGO"));
        // Build scripts watch some of what Cargo sets for a test, and would run again.
        for (name, _) in std::env::vars().filter(|(name, _)| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            build.env_remove(name);
        }
        // With a test among the targets, dependencies get the features that `cargo test` gave
        // them, and are not compiled a second time.
        build.args(["build", "--quiet", "--workspace", "--bins", "--test", "shims"]);
        build.current_dir(project()).run().exits(0);
        std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
    });
    &FOLDER
}

/// The real interpreter behind `python3`, which may be a slow wrapper.
pub fn python() -> &'static Path {
    static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
        let asked = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).run();
        PathBuf::from(asked.exits(0).stdout.trim())
    });
    &PYTHON
}

/// Finds a program that a test can do without. If it is missing, says so; in CI, fails.
pub fn optional(program: &str, test: &str) -> Option<PathBuf> {
    let found = which::which(program).ok();
    if found.is_none() {
        assert!(std::env::var_os("FIRSTBAD_TEST_ALL").is_none(), "{program} is not installed");
        // Straight to stderr, since the test harness hides what `eprintln!` writes.
        let notice = format!("skipped {test}: {program} is not installed\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    found
}

/// Waits for `condition`, and fails if it takes absurdly long.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(90), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Whether the process runs. A zombie does not.
pub fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).run().stdout;
    state.trim().chars().next().is_some_and(|state| state != 'Z')
}

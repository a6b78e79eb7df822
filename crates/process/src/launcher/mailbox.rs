//! The shared folder through which the caller and a node talk, new for every launch.

use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::task::RunSettings;
use crate::{Report, Task, signals};

/// What a node is started with, before the path of its mailbox.
pub const NODE_FLAG: &str = "--run-task";

/// Holds the [`Order`]. The caller removes it to call the job off.
pub const ORDER: &str = "order.json";
/// Made by the node, which keeps it locked for as long as it works.
pub const STARTED: &str = "started";
/// Holds the [`Reply`].
pub const OUTCOME: &str = "outcome.json";
pub const LOG: &str = "log";

/// A shared file system may show a new file late.
const LATENESS: Duration = Duration::from_secs(2);
pub const GLANCE: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub task: Task,
    /// A search may outlive an upgrade of the executable that its nodes run.
    #[serde(rename = "terms")]
    pub settings: RunSettings,
}

/// The report, or why the node could not make one.
pub type Reply = Result<Report, String>;

/// The `--work-dir` above a mailbox: between them lie the run's folder and a worker's.
pub fn work_directory(mailbox: &Path) -> &Path {
    mailbox.ancestors().nth(3).unwrap_or(mailbox)
}

/// Looks at a path that another machine has made, again and again until it shows or is overdue.
pub fn soon<'a, T>(path: &'a Path, look: impl Fn(&'a Path) -> io::Result<T>) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match look(path) {
            Err(_) if start.elapsed() < LATENESS && signals::received().is_none() => {
                std::thread::sleep(GLANCE);
                // Listing the folder makes an NFS client forget that the file was missing.
                let _ = path.parent().map(fs::read_dir);
            }
            result => return result,
        }
    }
}

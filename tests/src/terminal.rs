//! A command on a terminal of its own, and a person who types there.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::Sandbox;

pub struct Terminal {
    keyboard: File,
    received: Arc<Mutex<Vec<u8>>>,
    /// How much of it the person has read.
    seen: usize,
    reader: JoinHandle<()>,
    child: Child,
}

impl Sandbox {
    /// Runs a shell script in a session of its own, on a terminal of this width.
    pub fn on_terminal(&self, columns: u16, script: &str) -> Terminal {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = openpt(flags).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let size = Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&master, size).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap();
        let start = r#"exec setsid --ctty --wait sh -c "$2" <>"$1" >&0 2>&0"#;
        let mut command = self.command("sh");
        command.args(["-c", start, "sh", name.to_str().unwrap(), script]);
        let child = command.env("TERM", "xterm").env("SHELL", "/bin/sh").spawn().unwrap();
        let (keyboard, received) = (File::from(master), Arc::new(Mutex::new(Vec::new())));
        let (mut screen, all) = (keyboard.try_clone().unwrap(), Arc::clone(&received));
        let reader = std::thread::spawn(move || {
            let mut piece = [0; 4096];
            // Once the last writer has gone, the read ends with an error.
            while let Ok(length @ 1..) = screen.read(&mut piece) {
                all.lock().unwrap().extend(&piece[..length]);
            }
        });
        Terminal { keyboard, received, seen: 0, reader, child }
    }
}

impl Terminal {
    /// Waits for `text`, and gives what came since the last call, up to its end.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> String {
        let start = std::time::Instant::now();
        loop {
            let is_over = self.reader.is_finished() || start.elapsed().as_secs() > 90;
            let unseen = self.received.lock().unwrap()[self.seen..].to_vec();
            if let Some(at) = unseen.windows(text.len()).position(|it| it == text.as_bytes()) {
                self.seen += at + text.len();
                return String::from_utf8_lossy(&unseen[..at + text.len()]).into_owned();
            }
            assert!(!is_over, "no {text:?} in {:?}", String::from_utf8_lossy(&unseen));
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    pub fn types(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for the script to end so, and gives all that the terminal has received.
    #[track_caller]
    pub fn exits(mut self, code: i32) -> String {
        let status = self.child.wait().unwrap();
        self.reader.join().unwrap();
        let received = String::from_utf8_lossy(&self.received.lock().unwrap()).into_owned();
        assert_eq!(status.code(), Some(code), "{received}");
        received
    }
}

//! What the libraries have to tell while they work. They print nothing themselves.

use std::fmt::{self, Display};

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::secrets::{Secrets, Text};
use crate::{RunVerdict, lock};

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Progress or explanation.
    Note(&'a str),
    /// A reason for doubt. Each is told once.
    Warning(&'a str),
    /// A piece of a probe's own output, if that was asked for.
    Output(&'a [u8]),
    /// A probe is over.
    Probed {
        number: usize,
        label: &'a str,
        verdict: RunVerdict,
        /// `good` only means that the probe gave a number.
        is_measurement: bool,
        reason: &'a str,
        /// A commit's subject.
        subject: Option<&'a str>,
        seconds: f64,
        /// How long the setup and the command took of that, if both ran here.
        stages: Option<[f64; 2]>,
        reused: bool,
        left: usize,
    },
    /// Probes are running, the oldest of which is `label`. Told a few times a second.
    Waiting {
        label: &'a str,
        time: Duration,
        running: usize,
        jobs: usize,
        left: usize,
        probes_to_go: usize,
    },
    /// No probe is running.
    Idle,
}

/// One crate's reasons for doubt, as an enum.
pub trait Warning: Display {}

/// Hands events to a listener, and keeps the warnings. Clones share both. The default is silent.
#[derive(Clone)]
pub struct Events {
    /// All but a probe's own output is cleaned of these before it is told.
    pub secrets: Secrets,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl Events {
    /// The listener may be called from any worker's thread.
    pub fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { secrets: Secrets::default(), listener: Arc::new(listener), warnings: Arc::default() }
    }

    pub fn tell(&self, event: Event) {
        (self.listener)(event);
    }

    /// A name or a message, as it may be told.
    pub fn clean(&self, text: impl Display) -> String {
        self.secrets.clean(&text.to_string(), Text::Name)
    }

    pub fn note(&self, text: impl Display) {
        self.tell(Event::Note(&self.clean(text)));
    }

    pub fn warn(&self, warning: impl Warning) {
        let text = self.clean(warning);
        let mut warnings = lock(&self.warnings);
        if !warnings.contains(&text) {
            warnings.push(text.clone());
            drop(warnings);
            self.tell(Event::Warning(&text));
        }
    }

    /// The warnings so far, for a result.
    pub fn warnings(&self) -> Vec<String> {
        lock(&self.warnings).clone()
    }

    /// The same listener, with no warnings yet: for one more run of a tool.
    pub fn afresh(&self) -> Self {
        Self { warnings: Arc::default(), ..self.clone() }
    }
}

impl Default for Events {
    fn default() -> Self {
        Self::new(|_| {})
    }
}

impl fmt::Debug for Events {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").finish_non_exhaustive()
    }
}

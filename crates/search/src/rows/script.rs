//! Lets a procedure be written as plain steps, and still be a state machine.
//!
//! The procedure is an `async fn`, which the compiler turns into one. Nothing here is concurrent:
//! at each `await` it leaves a request, and stands still until it is resumed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::Poll;

use super::{Findings, Fragment, Probe};
use crate::proof::{Likeness, Run, Runs};
use crate::{Search, Verdict};

/// What a search needs to know of the file, or of the loader's output, in order to go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether blank lines come before this row, or at the end for the row after the last.
    HasBlankBefore(usize),
    /// Whether the loader's complaint about this fragment quotes this row.
    Quotes(Fragment, usize),
    /// Whether one of these values is a cell of this row.
    HasCell(usize, Vec<String>),
}

/// The one failure that counts.
pub struct Sought {
    /// What failed so.
    pub whole: Fragment,
    /// What the loader must quote.
    pub values: Vec<String>,
}

pub type Stage = Rc<RefCell<dyn Search<Probe = Probe>>>;

/// What a procedure waits for.
#[derive(Clone, Default)]
pub enum Request {
    Probes(Stage),
    Answer(Question),
    #[default]
    Nothing,
}

/// What a procedure shares with whoever resumes it.
#[derive(Default)]
pub struct Script {
    pub request: RefCell<Request>,
    pub answer: Cell<bool>,
    pub findings: RefCell<Findings>,
    /// Kept only for a proof.
    pub runs: RefCell<Runs<Fragment>>,
    /// A run has shown failures from a journal to be false.
    pub is_outdated: Cell<bool>,
    pub sought: RefCell<Option<Sought>>,
}

impl Script {
    /// What a stage is told of `run`. While one failure is sought, any other is good.
    pub fn verdict_of(&self, run: &Run<Fragment>) -> Verdict {
        let (runs, sought) = (self.runs.borrow(), self.sought.borrow());
        let is_other = || {
            let (own, sought) = (run.failure.as_ref()?, sought.as_ref()?);
            let likeness = own.likeness(runs.failure(&sought.whole)?, &runs.banners);
            Some(likeness != Likeness::Same || !sought.values.iter().all(|it| own.gives(it)))
        };
        if run.verdict == Verdict::Bad && is_other() == Some(true) {
            Verdict::Good
        } else {
            run.verdict
        }
    }

    /// Has `stage` run until it wants no more.
    pub async fn run<S: Search<Probe = Probe> + Clone + 'static>(&self, stage: S) -> S {
        let stage = Rc::new(RefCell::new(stage));
        self.wait_for(Request::Probes(stage.clone())).await;
        Rc::unwrap_or_clone(stage).into_inner()
    }

    pub async fn ask(&self, question: Question) -> bool {
        self.wait_for(Request::Answer(question)).await;
        self.answer.get()
    }

    async fn wait_for(&self, request: Request) {
        self.request.replace(request);
        let mut polls = [Poll::Pending].into_iter();
        std::future::poll_fn(|_| polls.next().unwrap_or(Poll::Ready(()))).await;
        self.request.take();
    }
}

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
    /// Whether this row has a stray quote or a wrong width, and the next has neither.
    IsMisshapen(usize),
    /// If this row is the first in a folder's part, the last one there.
    EndOfPart(usize),
    /// The rows of this fragment's run that the loader's complaint points to, the likeliest first.
    Leads(Fragment),
    /// The words of its complaint about this fragment, apart from what it quotes of these rows.
    Kind(Fragment, Vec<usize>),
    /// The columns in which these two rows differ; no, unless their cells can be swapped.
    Differences([usize; 2]),
    /// Those of them that the complaint about this fragment names, or quotes of the first row.
    NamedCells(Fragment, [usize; 2]),
}

/// What a [`Question`] is answered with. No will do for any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// It is not so, or there is none.
    #[default]
    No,
    /// It is so.
    Yes,
    /// Rows or columns.
    Numbers(Vec<usize>),
    /// A kind of failure.
    Words(String),
}

impl From<bool> for Answer {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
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
    pub answer: Cell<Answer>,
    /// A guess at the probes that follow the present stage.
    pub probes_later: Cell<usize>,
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
        self.answer_to(question).await == Answer::Yes
    }

    pub async fn numbers(&self, question: Question) -> Vec<usize> {
        if let Answer::Numbers(numbers) = self.answer_to(question).await {
            numbers
        } else {
            Vec::new()
        }
    }

    pub async fn kind(&self, failed: &Fragment, rows: &[usize]) -> String {
        let answer = self.answer_to(Question::Kind(failed.clone(), rows.to_vec())).await;
        if let Answer::Words(words) = answer { words } else { String::new() }
    }

    async fn answer_to(&self, question: Question) -> Answer {
        self.wait_for(Request::Answer(question)).await;
        self.answer.take()
    }

    async fn wait_for(&self, request: Request) {
        self.request.replace(request);
        let mut polls = [Poll::Pending].into_iter();
        std::future::poll_fn(|_| polls.next().unwrap_or(Poll::Ready(()))).await;
        self.request.take();
    }
}

//! Holds the answer of a search against old output.

use firstbad_engine::{Engine, Finish, HistorySubject, Review};
use firstbad_results::BisectStatus;
use firstbad_search::bisect::Probe;
use firstbad_verdict::Result;

use crate::result::Conclusion;

type OnHistory<'a> = Engine<'a, HistorySubject<'a>>;

/// Runs `search`, and again from scratch if need be.
pub fn reviewed<'a>(
    engine: &mut OnHistory<'a>,
    search: impl Fn(&mut OnHistory<'a>) -> (Conclusion, Result<Finish>),
) -> (Conclusion, Result<Finish>) {
    loop {
        let (mut conclusion, finish) = search(engine);
        let review = match &finish {
            Ok(Finish::Anew) => continue,
            Ok(finish) => review(engine, &conclusion, *finish),
            Err(_) => Ok(Review::Nothing),
        };
        match review {
            Ok(Review::Anew) => continue,
            Ok(Review::Remark(remark)) if !conclusion.witnesses.is_empty() => {
                add_reason(&mut conclusion, &remark);
            }
            Ok(Review::Nothing | Review::Remark(_)) => {}
            Ok(Review::Void(why)) => {
                acquit(engine.subject, &mut conclusion);
                add_reason(&mut conclusion, &why);
            }
            Err(error) => return (conclusion, Err(error)),
        }
        return (conclusion, finish);
    }
}

fn review(engine: &mut OnHistory, conclusion: &Conclusion, finish: Finish) -> Result<Review> {
    let Conclusion { result, conviction, witnesses, before, after, .. } = conclusion;
    let direction = engine.subject.history.direction;
    // What the user has changed is the likelier reason for a bad end that passes.
    let history = engine.subject.history;
    let is_explained = history.git().is_some_and(|it| !it.ignored_changes.is_empty())
        && result.status == Some(BisectStatus::NoBoundary)
        && witnesses[..] == [history.graph.bad_end()];
    if let Some(it) = conviction {
        return engine.review_culprit(direction.order([&it.without[0], &it.with])[1]);
    } else if finish != Finish::Done || result.confidence.is_some() || is_explained {
        return Ok(Review::Nothing);
    }
    let failing = direction.order([*before, *after])[1].map(Probe::from);
    match failing.map_or(Ok(Review::Nothing), |it| engine.review_culprit(&it))? {
        Review::Nothing
            if result.status != Some(BisectStatus::Found) && !conclusion.lacks_history =>
        {
            let grounds = witnesses.iter().chain(before).chain(after);
            engine.review(&Vec::from_iter(grounds.map(|&build| build.into())))
        }
        review => Ok(review),
    }
}

/// The bug may lie anywhere from the suspect on. The bounds of a range are in doubt themselves.
fn acquit(subject: &HistorySubject, conclusion: &mut Conclusion) {
    let (graph, result) = (&subject.history.graph, &mut conclusion.result);
    if let Some(conviction) = conclusion.conviction.take() {
        let is_later = graph.descendants(conviction.with.build);
        conclusion.candidates = graph.candidates().filter(|&it| is_later[it]).collect();
        (result.status, conclusion.after) = (Some(BisectStatus::Range), Some(graph.bad_end()));
        (result.checks, result.proved) = (None, Some(false));
    } else if matches!(result.status, Some(BisectStatus::Range | BisectStatus::Found)) {
        (result.status, result.reason) = (Some(BisectStatus::Undecided), None);
        (conclusion.before, conclusion.after, conclusion.doubt) = (None, None, None);
        (conclusion.candidates, conclusion.lacks_history) = (graph.candidates().collect(), false);
    }
}

fn add_reason(conclusion: &mut Conclusion, sentences: &str) {
    let reasons = conclusion.result.reason.as_deref().into_iter().chain([sentences]);
    conclusion.result.reason = Some(Vec::from_iter(reasons).join(" "));
}

//! The search as a command, which tells its progress and its answer, and asks a person.

use firstbad_cli::{Request, console};
use firstbad_engine::quote;
use firstbad_engine::terminal::Told;
use firstbad_results::Case;
use firstbad_verdict::text::{count, inline};
use firstbad_verdict::{Result, Verdict};
use firstbad_words::summary;

use crate::{Options, Outcome, Person, Question, Reply, offers};

const OUTPUT_LINES: usize = 8;
const LINES_BESIDE_AN_ANSWER: usize = 2;

pub fn search(options: &Options, request: &Request) -> Result<Outcome> {
    let mut outcome = crate::run_with(options, &console::events(), Some(&mut User))?;
    let request = &request.masked(&outcome.secrets);
    let pinned = offers::pinned(&outcome.result, &request.for_anyone());
    outcome.result.pinned_command = pinned.map(|it| it.words()).unwrap_or_default();
    let (case, mut output) = (Case::from(&outcome.result), Vec::new());
    if let Some((place, failure)) = outcome.witness.as_ref().filter(|_| !options.is_by_hand()) {
        let lines = if case.has_answer() { LINES_BESIDE_AN_ANSWER } else { OUTPUT_LINES };
        let run = &outcome.result.runs[*place];
        let lead = inline(&format!("{} ({})", case.short(&run.name), run.reason));
        output.push(format!("{lead} printed:\n{}", quote(failure, lines)));
    }
    let offers = offers::offers(&outcome, options, request);
    let (answer, mut particulars) = summary(&case, output, console::is_quiet());
    for (flag, path) in &outcome.written {
        let usage = "for `git apply` at the top of the work tree";
        particulars.push(inline(&format!("Wrote {} ({flag}), {usage}.", path.display())));
    }
    outcome.tell(Told { answer: Some(answer), particulars, offers });
    Ok(outcome)
}

/// The person at stdin.
struct User;

fn title(Question { name, subject, .. }: &Question) -> String {
    inline(&subject.as_ref().map_or_else(|| name.clone(), |subject| format!("{name} {subject}")))
}

impl Person for User {
    fn expect(&mut self, question: &Question) {
        console::note(format!("\nTrying {}", title(question)));
    }

    fn answer(&mut self, question: &Question) -> Result<Reply> {
        let Question { shown, answers_left, .. } = question;
        let left = match answers_left {
            Some(left) => format!("about {} to go", count(*left, "answer")),
            None => "still looking back".to_owned(),
        };
        let place = shown.place.as_ref().map(|place| format!("it is in {}", place.display()));
        let mut lines = vec![format!("\n{} ({left})", title(question))];
        lines.extend(shown.outcome.iter().chain(&place).map(|line| format!("  {}", inline(line))));
        lines.extend((!shown.is_ready).then(|| "  s skips it, if it cannot be judged".to_owned()));
        lines.push("[g]ood, [b]ad, [s]kip, [r]un again, [u]ndo, [!] shell, [q]uit: ".to_owned());
        let mut prompt = lines.join("\n");
        loop {
            let Some(line) = console::ask(&prompt)? else { return Ok(Reply::Quit) };
            return Ok(match line.to_lowercase().as_str() {
                "g" | "good" => Reply::Verdict(Verdict::Good),
                "b" | "bad" => Reply::Verdict(Verdict::Bad),
                "s" | "skip" => Reply::Verdict(Verdict::Unknown),
                "r" | "run" => Reply::RunAgain,
                "u" | "undo" => Reply::Undo,
                "!" | "shell" => {
                    console::note("`exit` leads back to the question.");
                    Reply::Shell
                }
                "q" | "quit" => Reply::Quit,
                _ => {
                    prompt = "Answer g, b, s, r, u, ! or q: ".to_owned();
                    continue;
                }
            });
        }
    }
}

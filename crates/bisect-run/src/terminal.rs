//! The search as a command: progress, questions and the answer on stderr, and the exit code.

use firstbad_cli::text::{count, excerpt, inline};
use firstbad_cli::{CommandLine, Result, console};
use firstbad_verdict::{Exit, Verdict};
use firstbad_words::{SearchView, history};

use crate::{Options, Outcome, Person, Question, Reply, offers};

const OUTPUT_LINES: usize = 12;

pub fn run(options: &Options, line: &CommandLine) -> Result<Exit> {
    let outcome = search(options, line)?;
    finish(&outcome, line)
}

/// Searches, and tells the answer.
pub fn search(options: &Options, line: &CommandLine) -> Result<Outcome> {
    let mut outcome = crate::run_with(options, &console::events(), Some(&mut User))?;
    outcome.result.pinned_command = offers::for_a_report(&outcome.result, line);
    let search = SearchView::new(&outcome.result);
    outcome.abort.iter().for_each(console::error);
    console::note("");
    console::answer(history::line(&search));
    history::particulars(&search).iter().for_each(console::note);
    if let Some((run, output)) = outcome.witness.as_ref().filter(|_| !options.is_by_hand()) {
        let lead = inline(&format!("{} ({})", search.names.short(&run.name), run.reason));
        console::note(format!("{lead} printed:\n{}", excerpt(output, OUTPUT_LINES)));
    }
    let offers = offers::offers(&outcome, options, line);
    if !offers.is_empty() {
        console::note(format!("\n{}", offers.join("\n")));
    }
    Ok(outcome)
}

/// Writes the result, and gives the code to exit with.
pub fn finish(outcome: &Outcome, line: &CommandLine) -> Result<Exit> {
    let exit = SearchView::new(&outcome.result).status.exit();
    outcome.out.write(&outcome.result).map(|()| line.exit(exit))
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

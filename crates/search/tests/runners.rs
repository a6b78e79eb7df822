//! Failures as real runners print them. `outputs/README.md` says how they were recorded.

use std::fs;
use std::path::{Path, PathBuf};

use firstbad_search::failure::{Ending, Failure, Likeness, Passes, abridge};
use firstbad_verdict::secrets::{Secrets, Text};

struct Runner(PathBuf);

fn runners() -> Vec<Runner> {
    let outputs =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/outputs")).unwrap();
    let folders = outputs.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let runners = Vec::from_iter(folders.map(Runner));
    assert_eq!(runners.len(), 12);
    runners
}

impl Runner {
    fn fact(&self, name: &str) -> String {
        let facts = fs::read_to_string(self.0.join("facts")).unwrap();
        facts.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().to_owned()
    }

    /// As a search records it, with `more` printed after it.
    fn said(&self, run: &str, more: &str) -> Failure {
        let output = fs::read_to_string(self.0.join(run).with_extension("txt")).unwrap() + more;
        let ending = match run {
            "pass" => 0,
            "other" => self.fact("exit-other").parse().unwrap(),
            _ => self.fact("exit-bug").parse().unwrap(),
        };
        let output = abridge(&Secrets::default().clean(&output, Text::Output));
        Failure::read(Ending::Exited(ending), &output, "")
    }

    /// Each way round.
    fn compare(&self, one: &str, other: &str) -> [Likeness; 2] {
        let (mut passes, [one, other]) =
            (Passes::default(), [one, other].map(|it| self.said(it, "")));
        passes.add(&self.said("pass", ""));
        [one.likeness(&other, &passes), other.likeness(&one, &passes)]
    }
}

#[test]
fn one_failure_is_the_same_in_another_folder_and_on_other_lines() {
    for runner in runners() {
        assert_eq!(runner.compare("bug", "bug-again"), [Likeness::Same; 2], "{:?}", runner.0);
    }
}

#[test]
fn two_failures_with_one_exit_code_are_told_apart() {
    for runner in runners() {
        assert_eq!(runner.compare("bug", "other"), [Likeness::OtherWords; 2], "{:?}", runner.0);
    }
}

#[test]
fn colours_make_no_difference() {
    let coloured =
        Vec::from_iter(runners().into_iter().filter(|it| it.0.join("bug-coloured.txt").exists()));
    assert_eq!(coloured.len(), 2);
    for runner in coloured {
        assert_eq!(runner.compare("bug", "bug-coloured"), [Likeness::Same; 2], "{:?}", runner.0);
        assert!(!runner.said("bug-coloured", "").quote(usize::MAX).contains('\x1b'));
    }
}

#[test]
fn a_quote_holds_the_line_that_says_what_went_wrong() {
    let stack = String::from_iter(
        (0..300).map(|n| format!("\tat org.junit.Assert.fail{n}(Assert.java:{n})\n")),
    );
    let mut wrong = Vec::new();
    for (runner, lines) in runners().iter().flat_map(|it| [8, 10, 12].map(|lines| (it, lines))) {
        for more in ["", &stack] {
            let quote = runner.said("bug", more).quote(lines);
            if !quote.contains(&runner.fact("says")) || quote.lines().count() > lines {
                wrong.push(format!("{:?}, {lines} lines, {} more:\n{quote}", runner.0, more.len()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

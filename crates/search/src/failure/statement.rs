//! One line of output, less all that differs between two runs of the same failure.
//!
//! The lists of words were tuned on the commands of `scripts/bench failures`; run it after a change.

use std::collections::HashSet;

/// A word that holds one of these is a complaint.
const COMPLAINING: [&str; 7] = ["error", "exception", "assert", "panic", "fail", "fatal", "abort"];
/// So is one of these words. `E` is how pytest marks its own.
const COMPLAINTS: &str = "e cannot unable denied refused invalid undefined expected unexpected \
    missing mismatch wrong";
/// A line of only these is a runner's heading or tally, which any failure has.
const STOCK: &str = "error errors fail failed failure failures failing pass passed passing ok test \
    tests skipped deselected ignored measured filtered warning warnings out of in finished ran \
    result short summary info traceback most recent call last";
/// With these, make and cargo only pass on how a command ended.
const RELAYS: [&str; 2] = [": *** [", "to rerun pass"];
/// With these, a build only says that it had nothing to do.
const IDLE: [&str; 3] = [" is up to date.", ": Nothing to be done for ", "ninja: no work to do."];
/// The words of dates and times, and a shell's words for crashes, which are all one ending.
const INCIDENTAL: &str = "ns us µs ms s sec secs second seconds m min am pm mon tue wed thu fri \
    sat sun jan feb mar apr may jun jul aug sep oct nov dec segmentation fault aborted bus illegal \
    instruction core dumped";
/// From this length on, a value is taken for an id that changes.
const LONG_ID: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Stock,
    Plain,
    Complaint,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub line: String,
    /// Its lasting words, in lower case.
    pub words: String,
    /// The items that a complaint names. They are not among its `words`.
    pub named: Vec<String>,
    pub weight: Weight,
    /// A runner cut it to the width of a terminal.
    is_clipped: bool,
}

impl Statement {
    /// A run with more items may name more of them.
    pub fn says(&self, other: &Self) -> bool {
        let begins = |a: &Self, b: &Self| a.is_clipped && b.words.starts_with(&a.words);
        (self.words == other.words || begins(self, other) || begins(other, self))
            && other.named.iter().all(|word| self.named.contains(word))
    }

    /// What its words leave out and a bug may change: its plain numbers, and its punctuation. Paths,
    /// the numbers of lines and lists of items do not count.
    pub fn values(&self) -> (Vec<&str>, String) {
        let line = self.line.split(" line ").next().unwrap_or_default();
        let numbers = numbers(line).filter(|value| value.parse::<f64>().is_ok());
        let is_whole = self.named.is_empty() && !self.is_clipped;
        let tokens = line.split_whitespace().filter(|token| is_whole && !token.contains('/'));
        // A stored run has a mask where a new one has an id.
        let marks = tokens.flat_map(|token| token.split("***")).flat_map(str::chars);
        (numbers.collect(), marks.filter(char::is_ascii_punctuation).collect())
    }

    /// Its words without the names of files, if it has both. A build says the same of each file.
    pub fn pattern(&self) -> Option<String> {
        let (files, words): (Vec<_>, Vec<_>) =
            self.line.split_whitespace().partition(|it| it.contains(['/', '.']));
        let words = lasting_words(&words.join(" "), "");
        (self.weight == Weight::Plain && !files.is_empty() && words.len() > 1)
            .then(|| words.join(" "))
    }

    pub fn mentions(&self, name: &str) -> bool {
        let (wanted, own) = (lasting_words(name, ""), lasting_words(&self.line, ""));
        !wanted.is_empty() && wanted.iter().all(|word| own.contains(word))
    }
}

/// The words of a list's items. Many tests print what they were given, and each probe gets others.
#[derive(Clone, Debug, Default)]
pub struct Echoes(HashSet<String>);

impl Echoes {
    pub fn of(lines: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let words = lines.flat_map(|line| lasting_words(line.as_ref(), ""));
        Self(words.filter(|word| !among(STOCK, word) && !among(COMPLAINTS, word)).collect())
    }
}

/// What `output` says. `name` is the probe's own, and so no part of it.
pub fn statements(output: &str, name: &str, echoes: Option<&Echoes>) -> Vec<Statement> {
    let (mut statements, mut is_announced) = (Vec::new(), false);
    for line in output.split(['\n', '\r']).map(str::trim) {
        let is_clipped = line.ends_with("...");
        let kept = if is_clipped { line.rsplit_once(' ').map_or("", |it| it.0) } else { line };
        let words = lasting_words(kept, name);
        if words.is_empty()
            || tells_of_a_pass(line, &words)
            || IDLE.iter().any(|it| line.contains(it))
        {
            continue;
        }
        let complains = |word: &String| {
            among(COMPLAINTS, word) || COMPLAINING.iter().any(|part| word.contains(part))
        };
        let is_relayed = RELAYS.iter().any(|relay| line.contains(relay));
        let is_marked = line.starts_with("not ok")
            || line.contains("n't ")
            || line.starts_with(['✖', '✗', '✕', '×', '●']);
        let is_stock = words.iter().all(|word| among(STOCK, word));
        let (mut named, words): (Vec<_>, Vec<_>) =
            words.into_iter().partition(|word| echoes.is_some_and(|it| it.0.contains(word)));
        let weight = match is_relayed || is_stock {
            true => Weight::Stock,
            false if is_announced || is_marked || words.iter().any(complains) => Weight::Complaint,
            false => Weight::Plain,
        };
        // As in `panicked at lib.rs:3:5:`, with the message on the next line.
        is_announced = weight == Weight::Complaint && line.ends_with(':');
        named.retain(|_| weight == Weight::Complaint);
        if !words.is_empty() || !named.is_empty() {
            let (line, words) = (line.to_owned(), words.join(" "));
            statements.push(Statement { line, words, named, weight, is_clipped });
        }
    }
    statements
}

/// The values with digits in `output`, which its statements leave out.
fn numbers(output: &str) -> impl Iterator<Item = &str> {
    let values = output.split(|c: char| c.is_whitespace() || "()[]{}<>=,;'\"`".contains(c));
    let values = values.map(|value| value.trim_end_matches(['.', ':']));
    values.filter(|value| has_digit(value) && !value.contains('/'))
}

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// A test that passes may have any word in its name, and in parallel runs any place in the output.
fn tells_of_a_pass(line: &str, words: &[String]) -> bool {
    let is_marked = |word: Option<&String>| word.is_some_and(|word| among("ok pass passed", word));
    let denies = words.iter().any(|word| among("not failed fail", word));
    line.starts_with(['✓', '✔'])
        || !denies && (is_marked(words.first()) || line.ends_with("... ok"))
        || line.split(' ').any(|word| word == "PASSED")
}

fn lasting_words(line: &str, name: &str) -> Vec<String> {
    let tokens = line.split(|c: char| c.is_whitespace() || "()[]{}<>=,;'\"`".contains(c));
    // The marks of progress, such as `..F.s`, and ids, which may happen to have no digit.
    let is_incidental = |token: &str| {
        token.contains('.') && token.chars().all(|c| ".FEsxX".contains(c))
            || token.len() >= LONG_ID && token.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
    };
    let tokens = tokens.filter(|token| !is_incidental(token)).map(without_folders);
    let words = tokens.flat_map(|token| token.split(|c: char| !c.is_alphanumeric() && c != '_'));
    // The digits in `test_case2` tell it from `test_case1`. Those in `worker2` do not last.
    let is_name = |word: &str| word.contains('_') && word.starts_with(char::is_alphabetic);
    let words = words.filter(|word| *word != name && word.contains(char::is_alphabetic));
    let words = words.filter(|word| !has_digit(word) || is_name(word) || word.starts_with("test"));
    // Nor is `a.py::test_sum[1]` the same test as `a.py::test_sum[3]`.
    let cases = line.split(' ').filter(|token| token.contains("::"));
    let cases = cases.filter_map(|test| Some(test.strip_suffix(']')?.rsplit_once('[')?.1));
    let words = words.chain(cases.filter(|case| has_digit(case) && case.len() < LONG_ID));
    // How many errors there are is a count too.
    let words = words.map(|word| if word == "errors" { "error" } else { word });
    words.map(str::to_lowercase).filter(|word| !among(INCIDENTAL, word)).collect()
}

/// Of a path, only the name of a source file lasts.
fn without_folders(token: &str) -> &str {
    let (folder, file) = token.rsplit_once('/').unwrap_or(("", token));
    let is_scratch = file.trim_start_matches('.').starts_with("tmp")
        || folder.ends_with("tmp")
        || token.starts_with('/') && !file.contains('.');
    if is_scratch { "" } else { file }
}

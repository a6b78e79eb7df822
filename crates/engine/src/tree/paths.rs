//! Puts a copy's paths in the place of the user's.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;

/// A space as it is, and as a shell or make, ninja and a URL spell it.
const SPACES: [&str; 4] = [" ", "\\ ", "$ ", "%20"];

#[derive(Clone, Default)]
pub struct Relocation {
    /// The longest first, since a folder inside another may go elsewhere.
    moves: Vec<Move>,
}

#[derive(Clone)]
struct Move {
    from: Finder<'static>,
    to: PathBuf,
    /// Where given, only paths that this folder has too are replaced.
    like: Option<PathBuf>,
}

impl Relocation {
    pub fn add(&mut self, from: &Path, to: &Path, like: Option<&Path>) {
        let has_space = from.as_os_str().as_bytes().contains(&b' ');
        for space in SPACES.into_iter().take(if has_space { SPACES.len() } else { 1 }) {
            let [from, to] = [from, to].map(|path| {
                let parts = path.as_os_str().as_bytes().split(|&byte| byte == b' ');
                Vec::from_iter(parts).join(space.as_bytes())
            });
            let (from, to) = (Finder::new(&from).into_owned(), OsString::from_vec(to).into());
            self.moves.push(Move { from, to, like: like.map(Into::into) });
        }
        self.moves.sort_by_key(|it| std::cmp::Reverse(it.from.needle().len()));
    }

    /// `None` if `text` has none of the paths.
    pub fn in_text(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut found = Vec::new();
        for it in &self.moves {
            let spans =
                it.from.find_iter(text).map(|start| (start, start + it.from.needle().len()));
            let is_meant = |&(start, end): &(usize, usize)| {
                starts_a_path(&text[..start])
                    && ends_a_name(&text[end..])
                    && it.like.as_ref().is_none_or(|like| below(like, &text[end..]).exists())
            };
            found.extend(spans.filter(is_meant).map(|span| (span, &it.to)));
        }
        found.sort_by_key(|((start, _), _)| *start);
        let (mut replaced, mut done) = (Vec::new(), 0);
        for ((start, end), to) in found {
            if start >= done {
                replaced.extend([&text[done..start], to.as_os_str().as_bytes()].concat());
                done = end;
            }
        }
        (done > 0).then(|| [&replaced, &text[done..]].concat())
    }

    pub fn in_word(&self, word: impl AsRef<OsStr>) -> OsString {
        let word = word.as_ref();
        self.in_text(word.as_bytes()).map_or_else(|| word.into(), OsString::from_vec)
    }

    /// Whether a program's `data` has one of the paths, other than to name a file that it only reads.
    pub fn is_built_into(&self, data: &[u8]) -> bool {
        self.moves.iter().filter(|it| it.from.needle() != it.to.as_os_str().as_bytes()).any(|it| {
            let from = Path::new(OsStr::from_bytes(it.from.needle()));
            let mut rests = it.from.find_iter(data).map(|at| &data[at + it.from.needle().len()..]);
            rests.any(|rest| !is_source(&below(from, rest)))
        })
    }
}

/// As an assertion names its own file.
fn is_source(path: &Path) -> bool {
    path.is_file() && path.extension().is_some()
}

/// `folder`, and as much of `rest` as may be a path.
fn below(folder: &Path, rest: &[u8]) -> PathBuf {
    let length = rest.iter().take_while(|&&byte| is_of_a_name(byte) || byte == b'/').count();
    OsString::from_vec([folder.as_os_str().as_bytes(), &rest[..length]].concat()).into()
}

fn is_of_a_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-+~@".contains(&byte)
}

fn starts_a_path(before: &[u8]) -> bool {
    let name = before.iter().rev().take_while(|&&byte| is_of_a_name(byte)).count();
    match before.split_at(before.len() - name) {
        ([.., b'/'], name) => name.is_empty() && before.ends_with(b"://"),
        // It goes on from what a variable, a command or a pattern gives.
        ([.., b'}' | b')' | b'*'], _) => false,
        // A flag with its value, as in `-I/app`, or a file of arguments.
        (_, [b'-', letters @ ..]) => letters.iter().all(u8::is_ascii_alphabetic),
        ([.., b'\\'], b"n" | b"t") | (_, [] | b"@") => true,
        _ => false,
    }
}

fn ends_a_name(after: &[u8]) -> bool {
    match after {
        // The end of a sentence.
        [b'.', rest @ ..] => rest.first().is_none_or(u8::is_ascii_whitespace),
        _ => after.first().is_none_or(|&byte| !is_of_a_name(byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(text: &str) -> String {
        let mut paths = Relocation::default();
        paths.add("/app".as_ref(), "/new".as_ref(), None);
        paths.add("/app/work".as_ref(), "/app/work".as_ref(), None);
        paths.in_word(text).into_string().unwrap()
    }

    #[test]
    fn only_whole_absolute_paths_are_replaced() {
        for text in ["/app", "cd /app/x", "A=/app:/app/b", "-I/app", "'/app'", "file:///app/x"] {
            assert_eq!(replaced(text), text.replace("/app", "/new"));
        }
        let others = ["./app", "/app-data", "/apple", "/app.js", "/x/app", "$A/app", "${A}/app"];
        for text in others.into_iter().chain(["~/app", "https://host/app", "/app/work/1"]) {
            assert_eq!(replaced(text), text);
        }
    }
}

//! Which files may matter to a test.

use std::collections::BTreeSet;

/// Folders, the starts of names and extensions that mark docs, tests and the set-up of CI.
const FOLDERS: &str = "doc docs documentation man changelog.d changes news test tests testing \
                       __tests__ testdata spec example examples benches benchmarks ci";
const NAMES: &str = "readme changelog changes news license licence copying authors contributing";
const EXTENSIONS: &str = "md rst adoc";

/// The files whose changes make a commit a suspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus<'a> {
    /// Those that the test was seen to read.
    Read(&'a BTreeSet<String>),
    /// All but those that go by their paths for docs, tests or CI.
    Sources,
}

impl Focus<'_> {
    pub fn covers(self, path: &str) -> bool {
        match self {
            Self::Read(files) => files.contains(path),
            Self::Sources => is_source(&path.to_ascii_lowercase()),
        }
    }
}

fn is_source(path: &str) -> bool {
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    !(path.starts_with('.')
        || folders.split('/').any(|folder| is_among(FOLDERS, folder))
        || is_among(EXTENSIONS, extension)
        || is_among(NAMES, stem) && ["", "txt"].contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::Focus::Sources;

    #[test]
    fn docs_tests_and_ci_are_no_sources() {
        for path in ["src/news.py", "CMakeLists.txt", "lib/contest/a.c", "Makefile"] {
            assert!(Sources.covers(path), "{path}");
        }
        for path in ["NEWS", "Docs/conf.py", "a/tests/t.c", ".github/x.yml", "a/b.md", ".flake8"] {
            assert!(!Sources.covers(path), "{path}");
        }
    }
}

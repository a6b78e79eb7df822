//! Python's environments, and its ways into the work tree from those that are not copied. After
//! `pip install -e .`, a test in any checkout would import the user's code.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use firstbad_history::git::Repository;
use firstbad_verdict::{Error, Result};

use crate::messages::EngineError;
use crate::toolchains::commands::Commands;

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const SETTINGS: &str = "pyvenv.cfg";
const MANAGERS: [(&str, &[&str]); 2] =
    [("poetry", &["env", "info", "--path"]), ("pipenv", &["--venv"])];
const MOST_INTERPRETERS: usize = 4;
/// Prints where imports come from. Setuptools maps some packages with a finder of its own.
const WHERE_FROM: &str = "
import sys
del sys.path[0]
import os
finders = [m for name, m in list(sys.modules.items()) if name.startswith('__editable__')]
mapped = [pair for m in finders for pair in getattr(m, 'MAPPING', {}).items()]
for name, path in [('', folder) for folder in sys.path] + mapped:
    sys.stdout.buffer.write(os.fsencode(name) + bytes(1) + os.fsencode(path) + bytes(1))
";

/// A folder that Python imports from or, with a `name`, where it finds that package.
pub struct Import {
    pub name: PathBuf,
    pub path: PathBuf,
}

/// What the Pythons import that the test may run, but for those that are `copied`.
pub fn imports(
    commands: &Commands,
    repository: &Repository,
    is_copied: impl Fn(&Path) -> bool,
) -> Vec<Import> {
    if !repository.tracks_any_named(&PROJECT_FILES) {
        return Vec::new();
    }
    let sees_the_system = |python: &Path| {
        let settings = environment_around(python).map(|it| fs::read_to_string(it.join(SETTINGS)));
        matches!(settings, Some(Ok(it)) if it.contains("include-system-site-packages = true"))
    };
    let words = commands.words().chain(["python3", ".venv/bin/python"]);
    let mut pythons = Vec::from_iter(words.filter_map(interpreter_of));
    // All the names of one interpreter import the same.
    let mut seen = BTreeSet::new();
    pythons.retain(|it| seen.insert(it.with_file_name("").canonicalize().ok()));
    pythons.retain(|it| !is_copied(it) || sees_the_system(it));
    pythons.iter().take(MOST_INTERPRETERS).flat_map(|python| imports_of(python)).collect()
}

fn imports_of(python: &Path) -> Vec<Import> {
    let mut asking = Command::new(python);
    asking.args(["-B", "-c", WHERE_FROM]).env_remove("PYTHONPATH").stdin(Stdio::null());
    let answer = asking.output().map(|output| output.stdout).unwrap_or_default();
    let words = Vec::from_iter(answer.split(|&byte| byte == 0).map(OsStr::from_bytes));
    let all = words.chunks_exact(2).map(|it| Import { name: it[0].into(), path: it[1].into() });
    all.filter(|it| environment_around(&it.path).is_none()).collect()
}

/// The command that would install into an environment of the user's that is not copied.
pub fn foreign_install(commands: &Commands, is_copied: impl Fn(&Path) -> bool) -> Option<String> {
    let is_one_of =
        |word: &str, names: &[&str]| names.iter().any(|it| Path::new(word).ends_with(it));
    let makes_its_own = commands.words().any(|it| ["venv", "virtualenv"].contains(&it));
    let activated = commands.words().map(Path::new).find(|it| it.ends_with("bin/activate"));
    let is_foreign = |words: &&[String]| {
        let has = |names: &[&str]| words.iter().any(|word| is_one_of(word, names));
        let (program, mut all) = (&words[0], words.iter());
        let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
        let is_python = name.starts_with("python") && has(&["pip", "setup.py"]);
        let is_aimed = has(&["--target", "-t", "--prefix", "-p", "--root", "--dry-run"])
            || all.any(|it| it.contains("{tmp}") || it.starts_with("--target="));
        let installs = has(&["install", "uninstall", "develop"]) && !is_aimed;
        let is_users = |path: &Path| path.exists() && !is_copied(path);
        match name {
            "conda" | "mamba" | "micromamba" => installs,
            "uv" | "poetry" if has(&["--system"]) => installs,
            "uv" | "poetry" if installs || has(&["sync"]) || name == "uv" && has(&["run"]) => {
                let active = std::env::var_os("VIRTUAL_ENV").filter(|_| name != "uv" || installs);
                is_users(active.as_deref().map_or(".venv".as_ref(), Path::new))
            }
            _ if !installs || !is_python && !name.starts_with("pip") || name == "pipenv" => false,
            _ if program.contains('/') => is_users(program.as_ref()),
            _ if makes_its_own => false,
            _ => activated
                .map_or_else(|| which::which(program).is_ok_and(|it| is_users(&it)), is_users),
        }
    };
    commands.programs().find(is_foreign).map(|words| words.join(" "))
}

/// The virtual environments that the test uses without naming them.
pub fn active_environments(commands: &Commands) -> Vec<PathBuf> {
    let named = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"].into_iter().filter_map(std::env::var_os);
    let programs = commands.programs().map(|words| words[0].as_str()).chain(["python3"]);
    let paths = named.flat_map(std::path::absolute).chain(programs.flat_map(which::which));
    paths.filter_map(|path| environment_around(&path)).collect()
}

/// Poetry and Pipenv find theirs by the project's path, so for a copy they would make an empty one.
pub fn managed_environment(commands: &Commands) -> Option<PathBuf> {
    let ask = |words: &[String]| {
        let (_, question) = MANAGERS.iter().find(|it| Path::new(&words[0]).ends_with(it.0))?;
        let answer = Command::new(&words[0]).args(*question).stdin(Stdio::null()).output().ok()?;
        Some(OsStr::from_bytes(answer.stdout.trim_ascii()).into())
            .filter(|it: &PathBuf| it.is_dir())
    };
    let is_active = std::env::var_os("VIRTUAL_ENV").is_some();
    commands.programs().filter(|_| !is_active).find_map(ask)
}

/// The program itself, or the Python in its first line.
pub fn interpreter_of(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    let is_python =
        |path: &Path| path.file_name().is_some_and(|it| it.as_bytes().starts_with(b"python"));
    let program = which::which(program).ok()?;
    if is_python(&program) {
        return Some(program);
    }
    let mut line = String::new();
    BufReader::new(File::open(program).ok()?.take(4096)).read_line(&mut line).ok()?;
    line.strip_prefix("#!")?.split_whitespace().map(PathBuf::from).find(|word| is_python(word))
}

/// The virtual environment that `path` is a part of. A repository inside one is not.
pub fn environment_around(path: &Path) -> Option<PathBuf> {
    let mut way = path.ancestors().take_while(|it| !it.join(".git").exists());
    way.find(|it| it.join(SETTINGS).is_file()).map(Into::into)
}

/// Whether `folder` is a virtual environment, or one of conda's.
pub fn is_environment(folder: &Path) -> bool {
    folder.join(SETTINGS).is_file() || folder.join("conda-meta").is_dir()
}

/// The interpreter `name`, or else `python3`, as an absolute path.
pub fn find_python(name: Option<&Path>) -> Result<PathBuf> {
    let name = name.unwrap_or(Path::new("python3"));
    let found = which::which(name).ok().and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| Error::from(EngineError::NoInterpreter(name.into())))
}

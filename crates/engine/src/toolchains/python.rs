//! Python's own ways into the work tree. After `pip install -e .`, a test in any checkout would
//! import the user's code, and every commit would behave as `HEAD` does.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use firstbad_history::git::Repository;
use firstbad_verdict::{Error, Result};

use crate::messages::EngineError;
use crate::toolchains::commands::Commands;

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const EDITABLE: &[&str] = &["-e", "--editable"];
const MOST_INTERPRETERS: usize = 4;
/// Prints where imports come from. Setuptools maps some packages with a finder of its own.
const WHERE_FROM: &str = "
import sys
del sys.path[0]
import os
finders = [m for name, m in list(sys.modules.items()) if name.startswith('__editable__')]
mapped = [path for m in finders for path in getattr(m, 'MAPPING', {}).values()]
for folder in sys.path + [os.path.dirname(path) for path in mapped]:
    sys.stdout.buffer.write(os.fsencode(folder) + bytes(1))
";

/// The folders from which any Python imports that the test may run.
pub fn imported_folders(commands: &Commands, repository: &Repository) -> Vec<PathBuf> {
    let Some(top) = repository.work_tree() else { return Vec::new() };
    let around = Vec::from_iter(repository.subdirectory().ancestors().map(|it| top.join(it)));
    let is_project = |folder: &PathBuf| PROJECT_FILES.iter().any(|it| folder.join(it).exists());
    // What is installed from a checkout may be built, and the bare sources would hide it.
    let installs_checkout = commands.has(&[&["install"], &[".", "setup.py"]]);
    if !(around.iter().any(is_project) || repository.tracks_any_named(&PROJECT_FILES))
        || installs_checkout && !commands.has(&[&["install"], EDITABLE])
    {
        return Vec::new();
    }
    let usual =
        around.iter().flat_map(|it| [".venv", "venv"].map(|name| it.join(name).join("bin")));
    let named = commands.words().map(Path::new).filter(|word| is_in_environment(word));
    let environments = named.map(|program| program.with_file_name("")).chain(usual);
    let mut pythons: Vec<_> = environments.map(|bin| bin.join("python")).collect();
    pythons.extend(commands.words().chain(["python3"]).filter_map(interpreter_of));
    // All the names of one interpreter import the same.
    let mut seen = BTreeSet::new();
    pythons.retain(|it| it.exists() && seen.insert(it.with_file_name("").canonicalize().ok()));
    pythons.iter().take(MOST_INTERPRETERS).flat_map(|python| folders_of(python)).collect()
}

fn folders_of(python: &Path) -> Vec<PathBuf> {
    let mut asking = Command::new(python);
    asking.args(["-B", "-c", WHERE_FROM]).env_remove("PYTHONPATH").stdin(Stdio::null());
    let answer = asking.output().map(|output| output.stdout).unwrap_or_default();
    let folders = answer.split(|&byte| byte == 0).map(OsStr::from_bytes).map(PathBuf::from);
    folders.filter(|folder| folder.is_dir()).collect()
}

/// Whether the search makes an editable install into an environment that is not its own.
pub fn repoints_environment(commands: &Commands) -> bool {
    commands.has(&[&["install"], EDITABLE])
        && !commands.has(&[&["venv", "virtualenv", "--target", "--prefix"]])
}

/// The program itself, or the Python in its first line.
fn interpreter_of(program: &str) -> Option<PathBuf> {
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

/// Whether `program` lies in the `bin` of a virtual environment.
pub fn is_in_environment(program: &Path) -> bool {
    program.ancestors().nth(2).is_some_and(|folder| folder.join("pyvenv.cfg").is_file())
}

/// Whether `folder` is a part of a virtual environment or of a conda one, which no commit has.
pub fn is_environment(folder: &Path) -> bool {
    let is_top = |it: &Path| it.join("pyvenv.cfg").is_file() || it.join("conda-meta").is_dir();
    // A repository may lie inside an environment.
    folder.ancestors().take_while(|it| !it.join(".git").exists()).any(is_top)
}

/// The interpreter `name`, or else `python3`, as an absolute path.
pub fn find_python(name: Option<&Path>) -> Result<PathBuf> {
    let name = name.unwrap_or(Path::new("python3"));
    let found = which::which(name).ok().and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| Error::from(EngineError::NoInterpreter(name.into())))
}

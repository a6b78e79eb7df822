//! Python's own ways into the work tree. After `pip install -e .`, a test in any checkout would
//! import the user's code, and every commit would behave as `HEAD` does.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use firstbad_history::git::Repository;
use firstbad_probe::files_among;

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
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

/// The tracked folders of the work tree from which the test's Python imports, by their places.
pub fn imported_folders(command: &[OsString], repository: &Repository) -> Vec<PathBuf> {
    let Some(top) = repository.work_tree() else { return Vec::new() };
    let around = repository.subdirectory();
    let is_project =
        |folder: &Path| PROJECT_FILES.iter().any(|it| top.join(folder).join(it).exists());
    if !around.ancestors().any(is_project) {
        return Vec::new();
    }
    let environment = files_among(command).into_iter().find(|file| is_in_environment(file));
    let python = command.first().and_then(|program| interpreter_of(program));
    let python = python.or(environment.map(|program| program.with_file_name("python")));
    let mut asking = Command::new(python.unwrap_or_else(|| "python3".into()));
    // An entry that is relative is the checkout's already.
    let own = std::env::var_os("PYTHONPATH").unwrap_or_default();
    let own = std::env::join_paths(std::env::split_paths(&own).filter(|it| it.is_absolute()));
    asking.args(["-B", "-c", WHERE_FROM]).env("PYTHONPATH", own.unwrap_or_default());
    let Ok(answer) = asking.stdin(Stdio::null()).output() else { return Vec::new() };
    let mut places = Vec::new();
    for folder in answer.stdout.split(|&byte| byte == 0).map(OsStr::from_bytes).map(Path::new) {
        let real = folder.canonicalize().ok().filter(|_| folder.is_absolute());
        let Some(place) = real.and_then(|real| repository.place_of(&real)) else { continue };
        let is_source = place.as_os_str().is_empty() || repository.tracks(folder).unwrap_or(false);
        places.extend(Some(place).filter(|place| is_source && !places.contains(place)));
    }
    places
}

/// The program itself, or the Python in its first line.
fn interpreter_of(program: &OsStr) -> Option<PathBuf> {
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

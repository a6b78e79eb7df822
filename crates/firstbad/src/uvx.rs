//! `uvx` puts the environment that it made for us first on `PATH`. A test would then get a Python
//! without the user's packages, and fail for that.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use firstbad_engine::toolchains::python;

/// Starts this program again with that folder last. It returns only if there is no need, or no way.
pub fn step_aside() {
    let Some(program) = env::var_os("UV").and(env::current_exe().ok()) else { return };
    let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let real = |folder: &Path| folder.canonicalize().ok();
    let home = program.parent().and_then(real);
    let is_active =
        env::var_os("VIRTUAL_ENV").is_some_and(|it| real(&Path::new(&it).join("bin")) == home);
    let is_first = folders.first().is_some_and(|first| real(first) == home);
    if is_first && !is_active && python::environment_around(&program).is_some() {
        folders.rotate_left(1);
        let Ok(path) = env::join_paths(folders) else { return };
        let mut words = env::args_os();
        let name = words.next().unwrap_or_default();
        let _ =
            Command::new(program).arg0(name).args(words).env("PATH", path).env_remove("UV").exec();
    }
}

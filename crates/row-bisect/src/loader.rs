//! The user's loader: how it is started, and what its ending says about a fragment.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use firstbad_cli::text::{excerpt, shell_line};
use firstbad_cli::{Args, Error, IoContext, Result};
use firstbad_probe::flags::{self, LAUNCHER, PYTHON};
use firstbad_probe::{
    Ending, Identity, Judged, Kind, Placeholders, Report, Stage, Task, Watch, scripts_among,
};
use firstbad_verdict::{Code, Verdict};
use rustix::process::Signal;

use crate::flags::{LOADER, MATCH, SETUP};

/// The signals that come from outside. A shell's other high codes, such as 255, are failures.
const KILLERS: &[Signal] = &[
    Signal::HUP,
    Signal::INT,
    Signal::QUIT,
    Signal::KILL,
    Signal::TERM,
    Signal::XCPU,
    Signal::XFSZ,
];

pub struct Loader {
    command: Vec<OsString>,
    /// From `--loader`: no placeholders, and no shell whose codes could mean more than failure.
    is_script: bool,
    setup: Option<OsString>,
    pattern: Option<String>,
    timeout_is_bad: bool,
    /// The caller's files that make up the loader.
    pub scripts: Vec<PathBuf>,
}

impl Loader {
    pub fn from_args(args: &Args) -> Result<Self> {
        let setup = args.value(&SETUP).map(OsString::from);
        let mut scripts = scripts_among(&args.command, setup.as_ref());
        let command = match (args.path(&LOADER), &args.command[..]) {
            (Some(script), []) => {
                File::open(&script).cannot("read the loader", &script)?;
                if script.is_dir() && !script.join("__main__.py").exists() {
                    return Err(std::io::ErrorKind::IsADirectory).cannot("run the loader", &script);
                }
                let command = [flags::python(args)?, flags::as_argument(&script)];
                scripts.push(script);
                command.map(OsString::from).to_vec()
            }
            (None, [_, ..]) => {
                args.forbid(&[PYTHON], "needs --loader")?;
                // The setup may make the script, and another machine may have it.
                if setup.is_none()
                    && !args.has(&LAUNCHER)
                    && let Some(script) = script_of(&args.command)
                {
                    script.metadata().cannot("read the loader", script)?;
                }
                args.command.clone()
            }
            _ => {
                let choice = "name one loader: either --loader SCRIPT, or a command after `--`";
                return Err(Error::Usage(choice.to_owned()));
            }
        };
        Ok(Self {
            command,
            is_script: args.has(&LOADER),
            setup,
            pattern: flags::pattern(args, &MATCH)?.map(|(pattern, _)| pattern),
            timeout_is_bad: flags::timeout_is_bad(args)?,
            scripts,
        })
    }

    pub fn reads_stdin(&self) -> bool {
        !self.is_script && !Placeholders::has_path(&self.command)
    }

    pub fn has_pattern(&self) -> bool {
        self.pattern.is_some()
    }

    pub fn task(&self, fragment: &Path, tmp: &Path) -> Task {
        let values = Placeholders {
            path: Some(fragment.as_os_str()),
            name: fragment.file_name(),
            tmp: Some(tmp.as_os_str()),
        };
        let command = if self.is_script {
            self.command.iter().cloned().chain([fragment.into()]).collect()
        } else {
            values.in_command(&self.command)
        };
        let scripts = self.scripts.iter().filter_map(|script| std::path::absolute(script).ok());
        Task {
            setup: self.setup.as_ref().map(|setup| values.in_shell(setup)),
            command,
            environment: values.environment(),
            stdin: self.reads_stdin().then(|| fragment.to_owned()),
            needs: scripts.chain([fragment.to_owned()]).collect(),
            watch: Watch { pattern: self.pattern.clone(), ..Watch::default() },
            ..Task::default()
        }
    }

    pub fn identify(&self, identity: &mut Identity) -> Result<()> {
        self.command.iter().for_each(|word| identity.add("the command", word.as_encoded_bytes()));
        self.setup.iter().for_each(|setup| identity.add("--setup", setup.as_encoded_bytes()));
        self.pattern.iter().for_each(|pattern| identity.add("--match", pattern));
        self.scripts.iter().try_for_each(|script| identity.add_contents("the loader", script))
    }

    pub fn judge(&self, report: &Report) -> Result<Judged> {
        let ending = &report.ending;
        let abort = |what: &str, line: String, advice: &str| {
            let mut message = format!("{what} `{line}` {ending}; {advice}");
            if !report.seen.tail.is_empty() {
                message += &format!(":\n{}", excerpt(&report.seen.tail, 8));
            }
            Err(Error::Input(message))
        };
        if let Some(setup) = self.setup.as_ref().filter(|_| report.stage == Stage::Setup) {
            return abort(
                "the setup",
                setup.display().to_string(),
                "it must pass before each probe",
            );
        }
        let said = format!("the loader {ending}");
        match self.kind_of(ending) {
            Kind::CannotRun => {
                let line = shell_line(self.command.iter().map(|word| word.to_string_lossy()));
                abort("the loader", line, "check that its programs exist and are executable")
            }
            Kind::TimedOut if self.timeout_is_bad => Ok(Judged::of(report, Verdict::Bad, said)),
            Kind::TimedOut | Kind::Killed => Ok(Judged::of(report, Verdict::Unknown, said)),
            kind if self.pattern.is_none() => {
                let verdict = if kind == Kind::Passed { Verdict::Good } else { Verdict::Bad };
                Ok(Judged::of(report, verdict, said))
            }
            _ if report.seen.matched => {
                Ok(Judged::of(report, Verdict::Bad, said + ", with a match"))
            }
            kind => Ok(Judged {
                failed_otherwise: kind != Kind::Passed,
                ..Judged::of(report, Verdict::Good, said + ", with no match")
            }),
        }
    }

    fn kind_of(&self, ending: &Ending) -> Kind {
        let &Ending::Exited(code) = ending else { return ending.kind() };
        match Code::of(code) {
            Code::Passed => Kind::Passed,
            _ if self.is_script => Kind::Failed,
            Code::CannotRun => Kind::CannotRun,
            Code::Signal(n) if KILLERS.iter().any(|killer| killer.as_raw() == n) => Kind::Killed,
            _ => Kind::Failed,
        }
    }
}

/// The file that an interpreter is plainly told to run. Without it, the interpreter exits with a
/// code that would pass for a failed load.
fn script_of(command: &[OsString]) -> Option<&Path> {
    let (program, arguments) = command.split_first()?;
    let name = Path::new(program).file_name()?.to_str()?;
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    // The switches after which the next word is still the script.
    let switches = match name {
        "python" | "pypy" => "BEIOSbqsu",
        "sh" | "bash" | "dash" | "zsh" => "eux",
        "perl" | "ruby" => "w",
        "node" | "php" | "Rscript" => "",
        _ => return None,
    };
    let is_switch = |word: &str| {
        word.strip_prefix('-')
            .is_some_and(|s| !s.is_empty() && s.chars().all(|c| switches.contains(c)))
    };
    let word = arguments.iter().find(|word| !word.to_str().is_some_and(is_switch))?.to_str()?;
    let script = Path::new(word);
    let is_found_elsewhere = match name {
        "node" => script.extension().is_none(),
        "bash" | "zsh" => std::env::var_os("PATH")
            .is_some_and(|path| std::env::split_paths(&path).any(|dir| dir.join(script).is_file())),
        _ => false,
    };
    // Python also runs a folder inside an archive.
    let is_inside_file = script.ancestors().skip(1).any(Path::is_file);
    let is_plain = !word.starts_with(['-', '+']) && !word.contains('{');
    (is_plain && !is_found_elsewhere && !is_inside_file).then_some(script)
}

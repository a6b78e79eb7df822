//! A project with a real package manager, and a registry of its own on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use firstbad_tests::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manager {
    Uv,
    Pip,
    Poetry,
    Npm,
    Pnpm,
    Cargo,
}
pub use Manager::*;

pub struct World {
    pub sandbox: Sandbox,
    pub manager: Manager,
    registry: Child,
    url: String,
}

impl Drop for World {
    fn drop(&mut self) {
        self.registry.kill().and_then(|()| self.registry.wait()).unwrap();
    }
}

impl World {
    /// With an empty repository in `app`. `None` if the manager is not installed.
    pub fn new(manager: Manager, releases: &str) -> Option<Self> {
        optional(&format!("{manager:?}").to_lowercase(), "a search of upgrades")?;
        optional("uv", "a search of upgrades")?;
        let sandbox = Sandbox::new();
        sandbox.write("releases.txt", releases.replace(',', "\n"));
        let mut registry = sandbox.command("python3");
        registry.arg(project().join("tests/tests/upgrades/registry.py")).stdout(Stdio::piped());
        let (mut registry, mut port) = (registry.spawn().unwrap(), String::new());
        BufReader::new(registry.stdout.as_mut().unwrap()).read_line(&mut port).unwrap();
        let url = format!("http://127.0.0.1:{}", port.trim());
        let mirror = format!(
            "[source.crates-io]\nreplace-with = 'own'\n[source.own]\nregistry = 'sparse+{url}/index/'\n"
        );
        sandbox.write("cargo/config.toml", mirror);
        sandbox.write("app/.gitignore", "node_modules\ntarget\n.venv\n__pycache__\n");
        sandbox.ok("git init -q app");
        Some(Self { sandbox, manager, registry, url })
    }

    pub fn publish(&self, releases: &str) {
        let all = format!("{}\n{}", self.sandbox.read("releases.txt"), releases.replace(',', "\n"));
        self.sandbox.write("releases.txt", all);
    }

    pub fn yank(&self, release: &str) {
        let all = self
            .sandbox
            .read("releases.txt")
            .replace(&format!("{release} "), &format!("{release} yanked "));
        self.sandbox.write("releases.txt", all);
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.sandbox.command("sh");
        let is_a_setting = |name: &str| {
            ["PIP_", "UV_", "NPM_", "POETRY_", "CARGO_"]
                .iter()
                .any(|it| name.to_uppercase().starts_with(it))
        };
        std::env::vars()
            .filter(|it| is_a_setting(&it.0))
            .for_each(|it| _ = command.env_remove(it.0));
        let home = std::env::home_dir().unwrap();
        for (name, usual) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
            command.env(name, std::env::var_os(name).unwrap_or(home.join(usual).into()));
        }
        let simple = format!("{}/simple", self.url);
        command.args(["-ec", line]).current_dir(self.sandbox.path("app")).env_remove("VIRTUAL_ENV");
        command.env("CARGO_HOME", self.sandbox.path("cargo")).env("CARGO_NET_RETRY", "0");
        command.env("UV_DEFAULT_INDEX", &simple).env("PIP_INDEX_URL", &simple);
        command.env("PIP_CONFIG_FILE", "/dev/null").env("POETRY_KEYRING_ENABLED", "false");
        command.env("npm_config_registry", format!("{}/npm/", self.url));
        command.env("npm_config_update_notifier", "false").env("npm_config_audit", "false");
        command
    }

    pub fn sh(&self, line: &str) -> Outcome {
        self.command(line).run()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.sh(line).exits(0).stdout.trim().into()
    }

    pub fn lock_file(&self) -> &'static str {
        [
            "uv.lock",
            "requirements.txt",
            "poetry.lock",
            "package-lock.json",
            "pnpm-lock.yaml",
            "Cargo.lock",
        ][self.manager as usize]
    }

    pub fn test(&self) -> &'static str {
        match self.manager {
            Uv | Pip | Poetry => "python check.py",
            Npm | Pnpm => "node check.js",
            Cargo => "cargo run -q --locked",
        }
    }

    /// Writes a manifest in `folder` that `needs` these, as `web^1.0.0`, and a test that `uses` those.
    pub fn manifest_in(&self, folder: &str, needs: &str, uses: &str) {
        let write =
            |file: &str, text: String| self.sandbox.write(&format!("app/{folder}/{file}"), text);
        let needs = Vec::from_iter(needs.split_whitespace().map(|it| it.split_once('^').unwrap()));
        let each = |line: fn(&str) -> String| String::from_iter(uses.split_whitespace().map(line));
        let range = |(name, it): &(&str, &str)| {
            format!("{name}>={it},<{}", it[..1].parse::<u8>().unwrap() + 1)
        };
        let (ranges, own) =
            (Vec::from_iter(needs.iter().map(range)), if folder == "." { "app" } else { folder });
        match self.manager {
            Pip => write("requirements.in", ranges.join("\n") + "\n"),
            Uv | Poetry => {
                let poetry = format!(
                    "[tool.poetry]\npackage-mode = false\nsource = [{{name = 'own', url = '{}/simple'}}]\n",
                    self.url
                );
                let tool = if self.manager == Poetry { &*poetry } else { "" };
                write(
                    "pyproject.toml",
                    format!(
                        "[project]\nname = '{own}'\nversion = '0'\nrequires-python = '>=3.9'\ndependencies = {ranges:?}\n{tool}"
                    ),
                );
            }
            Npm | Pnpm => {
                let needs =
                    Value::from_iter(needs.iter().map(|(name, it)| (*name, format!("^{it}"))));
                write(
                    "package.json",
                    json!({ "name": own, "version": "1.0.0", "dependencies": needs }).to_string(),
                );
            }
            Cargo => {
                let needs =
                    String::from_iter(needs.iter().map(|(name, it)| format!("{name} = '{it}'\n")));
                write(
                    "Cargo.toml",
                    format!(
                        "[package]\nname = '{own}'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\n{needs}"
                    ),
                );
            }
        }
        match self.manager {
            Uv | Pip | Poetry => write("check.py", each(|it| format!("import {it}\n"))),
            Npm | Pnpm => write("check.js", each(|it| format!("require('{it}')\n"))),
            Cargo => write(
                "src/main.rs",
                format!("fn main() {{ {} }}\n", each(|it| format!("{it}::check();"))),
            ),
        }
    }

    /// Locks the newest releases, and commits all.
    pub fn lock(&self) {
        let lock = match self.manager {
            Uv => "uv lock -q",
            Pip => "uv pip compile -q --generate-hashes requirements.in -o requirements.txt",
            Poetry => "POETRY_VIRTUALENVS_CREATE=false poetry lock -q --no-cache",
            Npm => "npm install --package-lock-only --prefer-online",
            Pnpm => "pnpm install --lockfile-only",
            Cargo => "cargo generate-lockfile -q",
        };
        self.ok(&format!("rm -f {}; {lock}; git add -A; git commit -qm Lock", self.lock_file()));
    }

    /// The project `needs` the same before and after these `releases`, and its test uses all of that.
    pub fn upgraded(manager: Manager, needs: &str, [old, new]: [&str; 2]) -> Option<Self> {
        let world = Self::new(manager, old)?;
        let uses = Vec::from_iter(needs.split(' ').map(|it| it.split('^').next().unwrap()));
        world.manifest_in(".", needs, &uses.join(" "));
        world.lock();
        world.publish(new);
        world.lock();
        Some(world)
    }

    /// Installs the lock as a user would, and gives what leads up to a command that uses it.
    pub fn install(&self) -> &'static str {
        let active = ". .venv/bin/activate;";
        let (install, preface) = match self.manager {
            Uv => ("uv sync -q --frozen", active),
            Pip => (
                "uv venv -q --clear; uv pip install -q -r requirements.txt",
                "export PIP_PYTHON=$PWD/.venv/bin/python; . .venv/bin/activate;",
            ),
            Poetry => ("uv venv -q --clear; poetry install -q", active),
            Npm => ("npm ci", ""),
            Pnpm => ("pnpm install --frozen-lockfile", ""),
            Cargo => ("true", ""),
        };
        self.ok(install);
        preface
    }

    /// With the result in `../result.json`.
    pub fn deps(&self, words: &str) -> Outcome {
        self.sh(&format!("firstbad deps {words} --out ../result.json -- {}", self.test()))
    }

    pub fn result(&self) -> Value {
        self.sandbox.json("result.json")
    }

    #[track_caller]
    pub fn assert_finds(&self, outcome: Outcome, releases: &[&str]) -> Outcome {
        let mut found = Vec::from_iter(outcome.stdout.lines());
        found.sort_unstable();
        assert_eq!(found, releases, "{:?}: {}", self.manager, outcome.stderr);
        outcome.exits(0)
    }

    /// Runs the command that the last search offered, after which the test must pass.
    #[track_caller]
    pub fn assert_held_back(&self) {
        let (preface, test) = (self.install(), self.test());
        assert!(!self.sh(&format!("{preface} {test}")).status.success());
        self.ok(&format!("{preface} {}", self.result()["hold_back"].as_str().unwrap()));
        self.ok(&format!("{preface} {test}"));
    }
}

//! A lock file in the user's work tree, with its manager.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firstbad_process::{Chores, Environment};
use firstbad_verdict::Result;

use crate::manager::{Installed, Manager};
use crate::managers::{Cargo, Npm, Pip, Pnpm, Poetry, Uv, python};
use crate::site::{Home, Laid, Site};
use crate::{Ecosystem, Lock, PackageError};

/// Each with its manager, the name of that one's program, and its ecosystem.
const LOCKS: [(&str, &dyn Manager, &str, Ecosystem); 6] = [
    ("uv.lock", &Uv, "uv", Ecosystem::Python),
    ("poetry.lock", &Poetry, "poetry", Ecosystem::Python),
    ("package-lock.json", &Npm, "npm", Ecosystem::Node),
    ("npm-shrinkwrap.json", &Npm, "npm", Ecosystem::Node),
    ("pnpm-lock.yaml", &Pnpm, "pnpm", Ecosystem::Node),
    ("Cargo.lock", &Cargo, "cargo", Ecosystem::Rust),
];
/// Those that are refused by name.
const OTHER_LOCKS: [&str; 9] = [
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "deno.lock",
    "Pipfile.lock",
    "pdm.lock",
    "Gemfile.lock",
    "composer.lock",
    "go.sum",
];

/// Of any manager, known or not.
fn is_lock_file(file: &Path) -> bool {
    let name = file.file_name().and_then(OsStr::to_str).unwrap_or_default();
    let is_pips =
        name.contains("requirements") || file.with_file_name("").ends_with("requirements");
    LOCKS.iter().any(|it| it.0 == name)
        || OTHER_LOCKS.contains(&name)
        || is_pips && name.ends_with(".txt")
}

/// Whether that lock file is one of pip's.
pub fn is_requirements(lock: &Path) -> bool {
    lock.extension().is_some_and(|it| it == "txt")
}

/// Those among `files` that the project around `here` has, or else those further down.
pub fn locks_near(mut files: Vec<PathBuf>, here: &Path) -> Vec<PathBuf> {
    files.retain(|it| is_lock_file(it));
    let of = |folder: &Path| {
        let is_its = |it: &&PathBuf| {
            [folder, &folder.join("requirements")].contains(&it.parent().unwrap_or(it))
        };
        Some(Vec::from_iter(files.iter().filter(is_its).cloned())).filter(|it| !it.is_empty())
    };
    let around = here.ancestors().find_map(of);
    around.unwrap_or_else(|| files.into_iter().filter(|it| it.starts_with(here)).collect())
}

#[derive(Clone)]
pub struct Project {
    pub manager: &'static dyn Manager,
    pub ecosystem: Ecosystem,
    /// The lock file, from the top of the work tree.
    pub place: PathBuf,
    home: Arc<Home>,
}

impl Project {
    pub fn of_lock(top: &Path, place: &Path) -> Result<Self> {
        let known = LOCKS.into_iter().find(|it| place.ends_with(it.0));
        let is_pips = place.extension().is_some_and(|it| it == "txt" || it == "in");
        let known = known.or(is_pips.then_some(("", &Pip, "pip", Ecosystem::Python)));
        let (_, manager, program, ecosystem) =
            known.ok_or(PackageError::UnknownFormat(place.into()))?;
        // Paths in pip's files are meant from the project, where it is run.
        let mut folder = place.parent().unwrap_or(place);
        if is_pips && folder.ends_with("requirements") {
            folder = folder.parent().unwrap_or(folder);
        }
        let lock_name = place.strip_prefix(folder).unwrap_or(place).into();
        let home = Home { program, folder: top.join(folder), lock_name, ..Home::default() };
        Ok(Self { manager, ecosystem, place: place.into(), home: home.into() })
    }

    /// The lock file that the project in `folder` has, or would get.
    pub fn lock_for(folder: &Path) -> Option<&'static str> {
        let has = |file: &str, text: &str| {
            fs::read_to_string(folder.join(file)).is_ok_and(|it| it.contains(text))
        };
        let signs = [
            ("pnpm-workspace.yaml", "", "pnpm-lock.yaml"),
            ("package.json", "\"pnpm@", "pnpm-lock.yaml"),
            ("node_modules/.modules.yaml", "", "pnpm-lock.yaml"),
            ("pyproject.toml", "[tool.poetry", "poetry.lock"),
            ("pyproject.toml", "\ndependencies", "uv.lock"),
            ("requirements.txt", "", "requirements.txt"),
            ("package.json", "ependencies\"", "package-lock.json"),
            ("package.json", "\"workspaces\"", "package-lock.json"),
            ("Cargo.toml", "", "Cargo.lock"),
        ];
        let there = LOCKS.iter().map(|it| it.0).find(|it| folder.join(it).is_file());
        there.or(signs.into_iter().find(|(file, text, _)| has(file, text)).map(|it| it.2))
    }

    pub fn program(&self) -> &'static str {
        self.home.program
    }

    /// The lock's folder, from the top.
    pub fn folder(&self) -> &Path {
        self.place.ancestors().nth(self.home.lock_name.iter().count()).unwrap_or(&self.place)
    }

    pub fn manifest_name(&self) -> &'static str {
        match self.ecosystem {
            Ecosystem::Python => "pyproject.toml",
            Ecosystem::Node => "package.json",
            Ecosystem::Rust => "Cargo.toml",
        }
    }

    /// Reads one side, whose `files` are given by their places from the top.
    pub fn read(&self, files: &dyn Fn(&Path) -> Option<String>) -> Option<Result<Lock>> {
        let text = files(&self.place)?;
        let beside = |file: &Path| files(&self.place.with_file_name(file));
        Some(self.manager.read(&text, &beside))
    }

    /// The same for a test with these `words`, after a look at the user's own environment.
    pub fn for_test(
        &self,
        words: impl Iterator<Item = String>,
        old_manifests: impl Iterator<Item = (PathBuf, String)>,
    ) -> Result<Self> {
        let program = self.program();
        if program != "pip" && which::which(program).is_err() {
            return Err(PackageError::NoManager(program.into()).into());
        }
        let mut home = Home {
            words: words.collect(),
            old_manifests: old_manifests.collect(),
            ..(*self.home).clone()
        };
        if self.ecosystem == Ecosystem::Python {
            home.python = python::users_interpreter(&self.users_site());
            let project = Self { home: home.clone().into(), ..self.clone() };
            home.present = project.users_packages().into_iter().map(|it| it.name).collect();
        }
        Ok(Self { home: home.into(), ..self.clone() })
    }

    /// Only for commands that read.
    fn users_site(&self) -> Site {
        let (home, folder) = (self.home.clone(), self.home.folder.clone());
        let (top, scratch, environment, chores) = Default::default();
        Site { home, top, folder, scratch, environment, chores }
    }

    /// What a test gets at the user's prompt. Cargo always goes by the lock, so it has none.
    pub fn users_packages(&self) -> Vec<Installed> {
        let (site, python) = (self.users_site(), self.home.python.as_deref());
        match self.ecosystem {
            Ecosystem::Python => python::packages_of(&site, python.unwrap_or("python3".as_ref())),
            Ecosystem::Node => self.manager.installed(&site),
            Ecosystem::Rust => Ok(Vec::new()),
        }
        .unwrap_or_default()
    }

    /// The user's folders of packages that a private tree does without, given its `manifests`.
    pub fn replaced(&self, manifests: &[PathBuf]) -> Vec<PathBuf> {
        let beside = |it: &PathBuf| self.home.folder.join(it).with_file_name("node_modules");
        match self.ecosystem {
            Ecosystem::Python => python::environments_in(&self.home.folder),
            Ecosystem::Node => {
                manifests.iter().chain([&"package.json".into()]).map(beside).collect()
            }
            Ecosystem::Rust => Vec::new(),
        }
    }

    /// In the private tree at `top`, for a probe with these variables.
    pub fn site(
        &self,
        top: &Path,
        scratch: &Path,
        environment: &Environment,
        chores: Chores,
    ) -> Site {
        let (home, folder) = (self.home.clone(), top.join(self.folder()).components().collect());
        let chores = Chores { timeout: None, ..chores };
        let (top, scratch, environment) = (top.into(), scratch.into(), environment.clone());
        let mut site = Site { home, top, folder, scratch, environment, chores };
        let programs = match self.ecosystem {
            Ecosystem::Python => python::confine(&mut site),
            Ecosystem::Node => site.folder.join("node_modules/.bin"),
            Ecosystem::Rust => return site,
        };
        // The user's own folders come last, for the tools that no lock has.
        let paths = site.variable("PATH").into_iter().chain(std::env::var_os("PATH"));
        let path = Vec::from_iter([programs.into()].into_iter().chain(paths)).join(OsStr::new(":"));
        site.with("PATH", path)
    }

    /// Writes `lock`, and installs it.
    pub fn install(&self, site: &Site, lock: &Lock) -> Result<Laid> {
        let laid = site.lay(&self.manager.write(site, lock)?)?;
        self.manager.install(site, lock).map(|()| laid)
    }

    /// What is installed once `lock` is, and these `commands` have run. Their edits are then undone.
    pub fn after(
        &self,
        site: &Site,
        lock: &Lock,
        commands: &[Vec<String>],
    ) -> Result<Vec<Installed>> {
        let _laid = self.install(site, lock)?;
        let ran = commands.iter().try_for_each(|words| self.manager.run(site, words));
        let installed = ran.and_then(|()| self.manager.installed(site));
        site.run("git", ["checkout", "--quiet", "HEAD", "--", "."]).and(installed)
    }

    /// Installs the lock that the tree has.
    pub fn install_own(&self, site: &Site) -> Result<Laid> {
        site.lock_text()?;
        let lock = self.read(&|file| site.read(site.top.join(file)).ok()).transpose()?;
        self.install(site, &self.manager.complete(site, lock.unwrap_or_default())?)
    }

    /// The variables with which a test uses what was installed. `interpreters` are those of its programs.
    pub fn activation(
        &self,
        site: &Site,
        interpreters: impl Fn(&OsStr) -> Vec<PathBuf>,
    ) -> Environment {
        let mut environment = site.environment.clone();
        if self.ecosystem == Ecosystem::Python {
            let path = site.variable("PATH").unwrap_or_default();
            environment.extend(python::for_test(site, &interpreters(&path)));
        }
        environment
    }
}

//! pip, whose requirements need not pin everything, and do not say who needs what. Its report of a
//! dry run makes a lock of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_verdict::{IoContext, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::python::{self, normal, split_requirement};
use crate::ecosystem::{SEEDS, SOURCE_MARK};
use crate::lock::Entry;
use crate::manager::{Files, Manager, Reader, words, words_and};
use crate::messages::damaged;
use crate::{Change, Ecosystem, Installed, Lock, PackageError, Pin, Site};

const FILE: &str = "the requirements";
/// What starts a hash on a line of requirements.
pub const HASH: &str = "--hash";
const DEEPEST_INCLUDE: usize = 8;
/// The packages that the last install was for, in our scratch folder.
const LAST: &str = "installed.json";

pub struct Pip;

/// The lines that pin no package.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Frame {
    /// Those that say where packages come from.
    options: Vec<String>,
    constraints: Vec<String>,
    /// Folders, and what is for another system.
    others: Vec<String>,
    /// Requirements that leave the version open.
    open: Vec<String>,
}

fn frame_of(lock: &Lock) -> Frame {
    Frame::deserialize(&*lock.frame).unwrap_or_default()
}

fn lines(lock: &Lock) -> Vec<(&str, String)> {
    let mut lines = Vec::from_iter(
        lock.packages
            .iter()
            .filter_map(|it| Some((&*it.entry.name, it.entry.raw.as_str()?.to_owned()))),
    );
    lines.sort();
    lines
}

pub fn without_hashes(line: &str) -> &str {
    line.split(HASH).next().unwrap_or(line).trim_end_matches([' ', '\\', '\n'])
}

/// Once one line has a hash, pip wants one on every line.
fn text_of(options: &[String], lines: Vec<String>) -> String {
    let has_hashes = lines.iter().all(|it| it.contains(HASH));
    let lines = lines.iter().map(|it| if has_hashes { it } else { without_hashes(it) });
    options
        .iter()
        .map(|it| &**it)
        .chain(lines)
        .chain(["\n"])
        .collect::<Vec<_>>()
        .join("\n")
        .replace("\n\n", "\n")
}

/// Each line of `text` and of the files that it includes, after whether it is only a constraint.
fn flatten(
    text: &str,
    folder: &Path,
    others: &Reader,
    depth: usize,
) -> Result<Vec<(bool, String)>> {
    let mut lines = Vec::new();
    for line in text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ").lines() {
        let line =
            Vec::from_iter(line.split_whitespace().take_while(|it| !it.starts_with('#'))).join(" ");
        let flags = [("--requirement", false), ("--constraint", true), ("-r", false), ("-c", true)];
        let include = flags.iter().find_map(|(flag, constrains)| {
            Some((line.strip_prefix(flag)?.trim_start_matches([' ', '=']), *constrains))
        });
        match include.filter(|it| !it.0.contains("://")) {
            Some((file, constrains)) => {
                let file = folder.join(file);
                let text = others(&file).filter(|_| depth < DEEPEST_INCLUDE);
                let text = text.ok_or_else(|| {
                    damaged(FILE, format!("they include {}, which is not there", file.display()))
                })?;
                let inner = flatten(&text, file.parent().unwrap_or(folder), others, depth + 1)?;
                lines.extend(inner.into_iter().map(|(is, line)| (is || constrains, line)));
            }
            None => lines.extend((!line.is_empty()).then_some((false, line))),
        }
    }
    Ok(lines)
}

/// The name and the version, if the line leaves no choice.
fn pinned(line: &str) -> Option<(String, String)> {
    let (name, rest) = split_requirement(without_hashes(line));
    let rest = rest.strip_prefix('[').and_then(|it| it.split_once(']')).map_or(rest, |it| it.1);
    let version = rest.split(';').next()?.trim().strip_prefix("==")?.trim_start_matches('=').trim();
    (!name.is_empty() && !version.contains(['*', ','])).then(|| (name, version.into()))
}

/// Runs the user's pip on our environment.
fn run(site: &Site, arguments: Vec<String>, files: &[(&str, String)]) -> Result<String> {
    python::ensure_plain(site)?;
    let mut arguments = Vec::from_iter(arguments.into_iter().map(OsString::from));
    for (flag, text) in files {
        let file = site.scratch.join(format!("pip{flag}.txt"));
        fs::write(&file, text).cannot("write", &file)?;
        arguments.extend([flag.into(), file.into()]);
    }
    let program = ["pip", "pip3"].into_iter().find(|it| which::which(it).is_ok());
    let site = site.with("PIP_DISABLE_PIP_VERSION_CHECK", "1").with("PIP_NO_INPUT", "1");
    site.run(program.map_or(python::environment(&site).join("bin/pip"), PathBuf::from), arguments)
}

/// What pip would install for `wanted`. Each package keeps the line that pins it.
fn resolved(site: &Site, frame: Frame, wanted: Vec<String>, flag: Option<String>) -> Result<Lock> {
    let plain =
        |lines: &[String]| Vec::from_iter(lines.iter().map(|it| without_hashes(it).to_owned()));
    let options =
        Vec::from_iter(frame.options.iter().filter(|it| *it != "--require-hashes").cloned());
    let all = plain(&[&wanted[..], &frame.others, &frame.open].concat());
    let files = [("-r", text_of(&options, all)), ("-c", text_of(&[], plain(&frame.constraints)))];
    let report = site.scratch.join("report.json");
    let to_report = format!("--report={}", report.display());
    run(
        site,
        words_and(&["install", "--dry-run", "--ignore-installed", &to_report], flag),
        &files,
    )?;
    let report: Value = serde_json::from_slice(&fs::read(&report).cannot("read", &report)?)
        .map_err(|why| damaged("pip's report", why))?;
    let (mut unused, mut entries) = (wanted, Vec::new());
    for item in report["install"].as_array().into_iter().flatten() {
        let (said, source) = (&item["metadata"], &item["download_info"]);
        let [name, mut version] =
            ["name", "version"].map(|it| said[it].as_str().unwrap_or_default().to_owned());
        let (name, is_local) = (normal(&name), source.get("dir_info").is_some());
        let is_its = |line: &String| {
            pinned(line)
                .is_some_and(|it| it.0 == name && Ecosystem::Python.is_same(&it.1, &version))
        };
        let hash = source["archive_info"]["hashes"]["sha256"]
            .as_str()
            .map(|it| format!(" {HASH}=sha256:{it}"));
        let mut line = format!("{name}=={version}{}", hash.unwrap_or_default());
        if let Some(at) = unused.iter().position(is_its) {
            line = unused.remove(at);
        } else if item["is_direct"] == true {
            let (url, vcs) = (source["url"].as_str().unwrap_or_default(), &source["vcs_info"]);
            let url = vcs["vcs"]
                .as_str()
                .zip(vcs["commit_id"].as_str())
                .map_or(url.into(), |(vcs, id)| format!("{vcs}+{url}@{id}"));
            let inner = source["subdirectory"].as_str().map(|it| format!("#subdirectory={it}"));
            (version, line) = (
                format!("{version}{SOURCE_MARK}{url}"),
                format!("{name} @ {url}{}", inner.unwrap_or_default()),
            );
        }
        let needs =
            said["requires_dist"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let needs =
            needs.filter(|it| !it.contains("extra ==")).map(|it| split_requirement(it).0).collect();
        let raw = if is_local { Value::Null } else { line.into() };
        entries.push((
            Entry { id: name.clone(), name, version, is_local, raw, ..Entry::default() },
            needs,
        ));
    }
    let others = [frame.others, unused].concat();
    Ok(Lock::of_list(entries, json!(Frame { options: frame.options, others, ..Frame::default() })))
}

fn resolve(site: &Site, lock: &Lock, flag: Option<String>) -> Result<Lock> {
    resolved(site, frame_of(lock), lines(lock).into_iter().map(|it| it.1).collect(), flag)
}

impl Manager for Pip {
    fn read(&self, text: &str, others: &Reader) -> Result<Lock> {
        let (mut frame, mut entries) = (Frame::default(), Vec::new());
        for (constrains, line) in flatten(text, "".as_ref(), others, 0)? {
            let is_folder = !line.contains("://")
                && (line.starts_with(['.', '/'])
                    || line.starts_with("-e")
                    || line.starts_with("--editable"));
            match pinned(&line) {
                _ if is_folder => frame.others.push(line),
                _ if line.starts_with("-e") => {
                    frame.open.push(line.trim_start_matches("-e").trim().into())
                }
                _ if line.starts_with('-') => frame.options.push(line),
                _ if constrains => frame.constraints.push(line),
                Some((name, version)) => entries.push((
                    Entry { name, version, id: line.clone(), raw: line.into(), ..Entry::default() },
                    Vec::new(),
                )),
                None => frame.open.push(line),
            }
        }
        Ok(Lock::of_list(entries, json!(frame)))
    }

    fn complete(&self, site: &Site, lock: Lock) -> Result<Lock> {
        // What `pip freeze` wrote need not fit together, and is installed all the same.
        let is_frozen = frame_of(&lock).open.is_empty();
        match resolve(site, &lock, None) {
            Err(error) if is_frozen && error.to_string().contains("ResolutionImpossible") => {
                Ok(lock)
            }
            resolved => resolved,
        }
    }

    fn write(&self, site: &Site, lock: &Lock) -> Result<Files> {
        let Frame { options, others, .. } = frame_of(lock);
        let lines = lines(lock).into_iter().map(|it| it.1).chain(others).collect();
        Ok(vec![(site.home.lock_name.clone(), text_of(&options, lines))])
    }

    fn install(&self, site: &Site, lock: &Lock) -> Result<()> {
        let (last, names) =
            (site.scratch.join(LAST), BTreeSet::from_iter(lines(lock).into_iter().map(|it| it.0)));
        let before: BTreeSet<String> = fs::read(&last)
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok())
            .unwrap_or_default();
        // An environment that loses what it came with is made anew.
        let gone = Vec::from_iter(before.into_iter().filter(|it| !names.contains(&**it)));
        if gone.iter().any(|it| SEEDS.contains(&&**it)) {
            firstbad_process::remove_tree(&python::environment(site))?;
        } else if !gone.is_empty() {
            run(site, words_and(&["uninstall", "--yes"], gone), &[])?;
        }
        fs::write(&last, json!(names).to_string()).cannot("write", &last)?;
        let file = site.home.lock_name.display().to_string();
        run(site, words(["install", "--quiet", "--no-deps", "--no-compile", "-r", &file]), &[])
            .map(drop)
    }

    fn installed(&self, site: &Site) -> Result<Vec<Installed>> {
        python::packages_of(site, &python::interpreter(site))
    }

    fn releases(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Vec<String>> {
        let is_about_indexes = |it: &&String| {
            ["-i", "-f", "--index", "--extra", "--find", "--no-index", "--trusted"]
                .iter()
                .any(|flag| it.starts_with(flag))
        };
        let options = frame_of(lock).options;
        let options =
            options.iter().filter(is_about_indexes).flat_map(|it| it.split(' ').map(String::from));
        let listed =
            run(site, words_and(&["index", "versions", "--pre", &pin.name], options), &[])?;
        let listed = listed.lines().find_map(|it| it.strip_prefix("Available versions: "));
        Ok(listed.into_iter().flat_map(|it| it.split(", ")).map(String::from).collect())
    }

    /// pip prefers no version, so it is held to those of `lock`, and to fewer while they conflict.
    fn with_release(&self, site: &Site, lock: &Lock, pin: &Pin) -> Result<Lock> {
        let others = lock
            .releases()
            .into_iter()
            .filter(|it| it.0 != pin.name && !it.1.contains(SOURCE_MARK));
        let mut held =
            BTreeMap::from_iter(others.map(|(name, version)| (name, format!("{name}=={version}"))));
        loop {
            let frame = Frame {
                options: frame_of(lock).options,
                constraints: held.values().cloned().collect(),
                ..Frame::default()
            };
            let error = match resolved(site, frame, Vec::new(), Some(python::requirement(pin, &[])))
            {
                Ok(alone) => return Ok(lock.grafted(&alone, pin, true)),
                Err(error) => error,
            };
            let (said, before) = (error.to_string(), held.len());
            held.retain(|_, line| !said.contains(&format!("(constraint) {line}")));
            if held.len() == before {
                return Err(error);
            }
        }
    }

    fn lock_at(&self, site: &Site, time: Option<Timestamp>) -> Result<Lock> {
        let lock = self.read(&site.lock_text()?, &|file| {
            site.read(site.home.lock_name.with_file_name(file)).ok()
        })?;
        match resolve(site, &lock, time.map(|it| format!("--uploaded-prior-to={it:.0}"))) {
            Err(error) if error.to_string().contains("no such option") => {
                Err(PackageError::IgnoresDates("pip").into())
            }
            resolved => resolved,
        }
    }

    fn hold_back(&self, _: &Site, _: &Lock, changes: &[Change]) -> Vec<Vec<String>> {
        let held = Vec::from_iter(
            changes.iter().filter_map(|it| Some(format!("{}=={}", it.name, it.old.as_ref()?))),
        );
        let added =
            Vec::from_iter(changes.iter().filter(|it| it.old.is_none()).map(|it| it.name.clone()));
        let removal = (!added.is_empty()).then(|| words_and(&["pip", "uninstall", "--yes"], added));
        let install = (!held.is_empty()).then(|| words_and(&["pip", "install"], held));
        removal.into_iter().chain(install).collect()
    }

    fn run(&self, site: &Site, words: &[String]) -> Result<()> {
        run(site, words[1..].into(), &[]).map(drop)
    }

    fn replace(&self, site: &Site, _: &str, folder: &Path) -> Result<()> {
        let folder = folder.display().to_string();
        run(site, words(["install", "--quiet", "--no-deps", "--force-reinstall", &folder]), &[])
            .map(drop)
    }
}

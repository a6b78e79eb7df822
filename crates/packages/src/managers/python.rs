//! What uv, Poetry and pip share: names, and a virtual environment of our own.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use firstbad_process::{Environment, remove_tree};
use firstbad_verdict::{IoContext, Result};
use toml_edit::{DocumentMut, Item, table, value};

use super::tables;
use crate::messages::damaged;
use crate::{Installed, Pin, Site, Upstream};

pub const MANIFEST: &str = "pyproject.toml";
/// Each would send an install to some other place.
const REDIRECTS: [&str; 9] = [
    "PIP_TARGET",
    "PIP_PREFIX",
    "PIP_ROOT",
    "UV_SYSTEM_PYTHON",
    "UV_PROJECT",
    "UV_WORKING_DIR",
    "UV_LOCKED",
    "UV_FROZEN",
    "PYTHONHOME",
];
/// Prints each package's name, version and addresses.
const LIST: &str = "
import importlib.metadata, json
said = [it.metadata for it in importlib.metadata.distributions()]
pages = lambda it: (it.get_all('Project-URL') or []) + (it.get_all('Home-page') or [])
print(json.dumps([[it['Name'], it['Version'], pages(it)] for it in said if it['Name']]))
";

/// Neither letter case nor the kind of dash tells two names apart.
pub fn normal(name: &str) -> String {
    Vec::from_iter(name.to_lowercase().split(['-', '_', '.']).filter(|it| !it.is_empty())).join("-")
}

/// The name at the start of a requirement, and the rest.
pub fn split_requirement(text: &str) -> (String, &str) {
    let is_of_a_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let (name, rest) = text.split_at(text.find(|c| !is_of_a_name(c)).unwrap_or(text.len()));
    (normal(name), rest.trim_start())
}

pub fn environments_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    entries.filter(|it| it.join("pyvenv.cfg").is_file()).collect()
}

/// That of the environment which the user has for this project, if there is one.
pub fn users_interpreter(site: &Site) -> Option<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(|it| site.folder.join(it));
    let mut folders = match site.home.program {
        "uv" => vec![named("UV_PROJECT_ENVIRONMENT"), Some(site.folder.join(".venv"))],
        "poetry" => {
            vec![site.run("poetry", ["env", "info", "--path"]).ok().map(|it| it.trim().into())]
        }
        _ => Vec::new(),
    };
    folders.extend([named("VIRTUAL_ENV"), environments_in(&site.folder).pop()]);
    folders
        .into_iter()
        .flatten()
        .map(|it| it.join("bin/python"))
        .find(|it| it.is_absolute() && it.is_file())
}

pub fn environment(site: &Site) -> PathBuf {
    site.scratch.join("venv")
}

pub fn interpreter(site: &Site) -> PathBuf {
    environment(site).join("bin/python")
}

/// Aims every installer at our own environment, and gives the folder of its programs.
pub fn confine(site: &mut Site) -> PathBuf {
    let (own, python) = (environment(site), interpreter(site));
    let aims = [
        ("VIRTUAL_ENV", own.as_os_str()),
        ("UV_PROJECT_ENVIRONMENT", own.as_os_str()),
        ("UV_PYTHON", python.as_os_str()),
        ("PIP_PYTHON", python.as_os_str()),
        ("PIP_USER", "0".as_ref()),
    ];
    site.environment.extend(aims.map(|(name, value)| (name.into(), Some(value.into()))));
    site.environment.extend(REDIRECTS.map(|name| (name.into(), None)));
    own.join("bin")
}

/// Makes our environment with `make` if need be. It stands in for those in the user's project.
pub fn ensure(site: &Site, make: impl FnOnce(&Path) -> Result<String>) -> Result<()> {
    let own = environment(site);
    if !interpreter(site).exists() {
        make(&own).inspect_err(|_| drop(remove_tree(&own)))?;
    }
    for users in environments_in(&site.home.folder) {
        let place = site.own(users.file_name().unwrap_or_default())?;
        remove_tree(&place)?;
        symlink(&own, &place).cannot("write", &place)?;
    }
    Ok(())
}

/// With the user's Python.
pub fn ensure_plain(site: &Site) -> Result<()> {
    let python = site.home.python.as_deref().unwrap_or("python3".as_ref());
    // It would have the new environment's pip install itself into that very environment twice.
    let mut plain = site.clone();
    plain.environment.push(("PIP_PYTHON".into(), None));
    ensure(site, |own| plain.run(python, ["-m".as_ref(), "venv".as_ref(), own.as_os_str()]))
}

/// A program such as pytest may belong to another environment. It then sees our packages first.
pub fn for_test(site: &Site, interpreters: &[PathBuf]) -> Environment {
    let mut variables = vec![("UV_FROZEN".into(), Some("1".into()))];
    let is_foreign = |it: &PathBuf| {
        it.is_absolute() && !it.starts_with(environment(site)) && !it.starts_with(&site.top)
    };
    if interpreters.iter().any(is_foreign) && !site.home.words.contains("poetry") {
        let versions = fs::read_dir(environment(site).join("lib")).into_iter().flatten().flatten();
        let ours = versions.map(|it| OsString::from(it.path().join("site-packages")));
        let probes = site.variable("PYTHONPATH");
        let users = probes.or(std::env::var_os("PYTHONPATH")).filter(|it| !it.is_empty());
        let path = Vec::from_iter(users.into_iter().chain(ours)).join(OsStr::new(":"));
        variables.push(("PYTHONPATH".into(), Some(path)));
    }
    variables
}

pub fn packages_of(site: &Site, python: &Path) -> Result<Vec<Installed>> {
    let listed = site.run(python, ["-I", "-B", "-c", LIST])?;
    let listed: Vec<(String, String, Vec<String>)> = serde_json::from_str(&listed)
        .map_err(|why| damaged("the list of installed packages", why))?;
    let read = |(name, version, pages): (String, String, Vec<String>)| {
        let is_source = |it: &&String| {
            ["source", "repository", "code"].iter().any(|word| it.to_lowercase().starts_with(word))
        };
        let is_forge = |it: &&String| it.contains("://github.com/") && !it.contains("/sponsors/");
        let page = pages.iter().find(is_source).or(pages.iter().find(is_forge));
        let upstream = page.and_then(|it| Upstream::new(it.rsplit(' ').next()?, None));
        Installed { name: normal(&name), version, upstream }
    };
    Ok(listed.into_iter().map(read).collect())
}

/// Whether the user has installed an extra or a group that brings these packages, or the test runs one.
pub fn is_in_use(site: &Site, names: &[String]) -> bool {
    names.iter().any(|it| site.home.words.contains(it))
        || !names.is_empty() && names.iter().all(|it| site.home.present.contains(it))
}

/// A manifest that needs nothing but `requirement`, with the user's `settings` of this `tool`.
pub fn manifest_for(
    site: &Site,
    requirement: String,
    pythons: &str,
    (tool, settings): (&str, &dyn Fn(&str) -> bool),
) -> Result<DocumentMut> {
    let (users, mut alone) = (tables::parse(MANIFEST, &site.read(MANIFEST)?)?, DocumentMut::new());
    (alone["project"], alone["tool"]) = (table(), table());
    alone["tool"][tool] = table();
    for (key, text) in [("name", "firstbad-release"), ("version", "0")] {
        alone["project"][key] = value(text);
    }
    alone["project"]["requires-python"] =
        if pythons.is_empty() { Item::None } else { value(pythons) };
    alone["project"]["dependencies"] = value(toml_edit::Array::from_iter([requirement]));
    for (key, setting) in
        tables::members(tables::at(&users, &["tool", tool])).filter(|it| settings(it.0))
    {
        alone["tool"][tool][key] = setting.clone();
    }
    Ok(alone)
}

/// `name[extras]==version`
pub fn requirement(Pin { name, to, .. }: &Pin, extras: &[&str]) -> String {
    let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
    format!("{name}{extras}=={to}")
}

//! Git's settings, and what becomes of the user's in a private repository.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// The files beside `.git/config`. See [`PrivateSettings`].
pub const EARLIER_SETTINGS: &str = "firstbad-earlier-config";
pub const GLOBAL_SETTINGS: &str = "firstbad-global-config";

/// These win over the user's. They keep hooks off, LFS out of the user's store, and git's watch on
/// the files strict and in the index alone.
const OWN: [(&str, &str); 17] = [
    ("core.repositoryformatversion", "1"),
    ("core.bare", "false"),
    ("core.hookspath", ".git/hooks"),
    ("core.fsmonitor", ""),
    ("core.splitindex", "false"),
    ("core.untrackedcache", "false"),
    ("core.ignorestat", "false"),
    ("core.checkstat", "default"),
    ("core.trustctime", "true"),
    ("core.filemode", "true"),
    ("index.sparse", "false"),
    ("sparse.expectfilesoutsideofpatterns", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("submodule.recurse", "false"),
    ("lfs.storage", "lfs"),
    ("fetch.recursesubmodules", "false"),
];

/// The scope of a setting that is none of the user's.
const OURS: &str = "firstbad";

/// The local settings that reach a remote. They serve a submodule that the user has no copy of.
const TRANSPORT: [&str; 5] = ["credential.", "http.", "protocol.", "url.", "core.sshcommand"];

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// `system`, `global`, `local`, `worktree`, or `command` for the environment.
    scope: String,
    pub key: String,
    pub value: OsString,
}

impl Setting {
    fn new(key: impl Into<String>, value: impl Into<OsString>) -> Self {
        Self { scope: "local".into(), key: key.into(), value: value.into() }
    }

    /// `NAME`, if the key is `section.NAME.variable`.
    pub fn name_in(&self, section: &str, variable: &str) -> Option<&str> {
        let rest = self.key.strip_prefix(section)?.strip_prefix('.')?;
        rest.strip_suffix(variable)?.strip_suffix('.')
    }

    /// All carries over but hooks, includes (which are listed in full), and what describes the
    /// user's repository itself.
    fn carries_over(&self) -> bool {
        let key = self.key.as_str();
        match key.split('.').next().unwrap_or_default() {
            "hook" | "include" | "includeif" => false,
            "extensions" => matches!(key, "extensions.objectformat" | "extensions.partialclone"),
            "submodule" if key.ends_with(".gitdir") => false,
            _ => key != "core.worktree" && !OWN.iter().any(|(own, _)| key == *own),
        }
    }
}

/// In the order in which git reads them.
#[derive(Clone, Debug, Default)]
pub struct Settings(pub Vec<Setting>);

/// The user's settings, in the places from which a private repository gets them.
#[derive(Clone, Default)]
pub struct PrivateSettings {
    /// For `.git/config`.
    pub local: Vec<u8>,
    /// For a file that `.git/config` includes: all but the last value of each key. `git config`
    /// refuses to set a key that one file has twice.
    pub earlier: Vec<u8>,
    /// Stands in for the global and the system file when we check out.
    pub global: Vec<u8>,
    /// Changes to the environment, where that holds a setting which must not carry over.
    pub environment: Vec<(OsString, Option<OsString>)>,
}

impl Settings {
    pub const LIST: [&str; 4] = ["config", "--show-scope", "-z", "--list"];

    /// From the output of [`LIST`](Self::LIST).
    pub fn parse(listing: &[u8]) -> Self {
        let fields: Vec<&[u8]> = listing.split(|&byte| byte == 0).collect();
        let setting = |pair: &[&[u8]]| {
            let mut parts = pair[1].splitn(2, |&byte| byte == b'\n');
            let key = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
            let value = OsStr::from_bytes(parts.next().unwrap_or(b"true")).to_owned();
            Setting { scope: String::from_utf8_lossy(pair[0]).into_owned(), key, value }
        };
        Self(fields.chunks_exact(2).map(setting).collect())
    }

    /// The value that wins.
    pub fn get(&self, key: &str) -> Option<&OsStr> {
        self.0.iter().rfind(|setting| setting.key == key).map(|setting| &*setting.value)
    }

    pub fn set(&mut self, key: impl Into<String>, value: impl Into<OsString>) {
        self.0.push(Setting::new(key, value));
    }

    /// Sets one that wins even over those that every private repository has.
    pub fn insist(&mut self, key: &str, value: &str) {
        self.0.push(Setting { scope: OURS.into(), ..Setting::new(key, value) });
    }

    pub fn may_be_sparse(&self) -> bool {
        self.get("core.sparsecheckout").is_some_and(|value| value != "false")
    }

    pub fn is_partial_clone(&self) -> bool {
        let is_sign = |key: &str| key == "extensions.partialclone" || key.ends_with(".promisor");
        self.0.iter().any(|setting| is_sign(&setting.key))
    }

    /// A remote may be a path from the top of the user's repository.
    pub fn anchor_remotes(&mut self, home: &Path) {
        for remote in self.0.iter_mut().filter(|it| it.name_in("remote", "url").is_some()) {
            let path = home.join(&remote.value);
            if Path::new(&remote.value).is_relative() && !remote.value.is_empty() && path.exists() {
                remote.value = path.canonicalize().unwrap_or(path).into();
            }
        }
    }

    /// What a new clone of a submodule would have.
    pub fn for_new_clone(&self) -> Self {
        let serves = |setting: &&Setting| {
            !matches!(&*setting.scope, "local" | "worktree")
                || setting.key == "extensions.objectformat"
                || TRANSPORT.iter().any(|start| setting.key.starts_with(start))
        };
        Self(self.0.iter().filter(serves).cloned().collect())
    }

    /// `ambient` are the settings that git has outside any repository. A test's git reads those
    /// by itself, and must not get a header or a credential helper twice.
    pub fn made_private(&self, ambient: &Self) -> PrivateSettings {
        let (exported, filed): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|setting| setting.scope == "command");
        let filed: Vec<_> = filed.into_iter().filter(|it| it.carries_over()).collect();
        let outside = values_by_key(ambient.0.iter().filter(|it| it.scope != "command"));
        let mut inherited = HashMap::new();
        for (key, values) in values_by_key(filed.iter().copied()) {
            let start = outside.get(key).filter(|start| values.starts_with(start));
            inherited.insert(key, start.map_or(0, Vec::len));
        }
        let (global, local): (Vec<_>, Vec<_>) = filed.into_iter().partition(|setting| {
            inherited.get_mut(&*setting.key).filter(|left| **left > 0).map(|it| *it -= 1).is_some()
        });

        let last: HashMap<&str, &Setting> = local.iter().map(|it| (&*it.key, *it)).collect();
        let (local, earlier): (Vec<_>, Vec<_>) =
            local.into_iter().partition(|it| std::ptr::eq(last[&*it.key], *it));
        let include = Setting::new("include.path", EARLIER_SETTINGS);

        let hooks = self.0.iter().chain(&ambient.0).filter_map(|it| it.name_in("hook", "command"));
        let hooks = hooks.map(|name| Setting::new(format!("hook.{name}.enabled"), "false"));
        let own = hooks.chain(OWN.map(|(key, value)| Setting::new(key, value)));
        let own = Vec::from_iter(own.chain(self.0.iter().filter(|it| it.scope == OURS).cloned()));
        PrivateSettings {
            local: file_of([&include].into_iter().chain(local).chain(&own)),
            earlier: file_of(earlier),
            global: file_of(global),
            environment: environment_of(exported),
        }
    }
}

fn values_by_key<'a>(
    settings: impl Iterator<Item = &'a Setting>,
) -> HashMap<&'a str, Vec<&'a OsStr>> {
    let mut values: HashMap<_, Vec<_>> = HashMap::new();
    settings.for_each(|setting| values.entry(&*setting.key).or_default().push(&*setting.value));
    values
}

/// The text of a configuration file.
fn file_of<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Vec<u8> {
    let quoted = |text: &[u8]| {
        let escaped = text.iter().flat_map(|byte| match byte {
            b'\n' => b"\\n".to_vec(),
            b'\\' | b'"' => vec![b'\\', *byte],
            _ => vec![*byte],
        });
        [b'"'].into_iter().chain(escaped).chain([b'"']).collect::<Vec<u8>>()
    };
    let mut file = Vec::new();
    for Setting { key, value, .. } in settings {
        let Some((section, rest)) = key.split_once('.') else { continue };
        let (subsection, name) = match rest.rsplit_once('.') {
            Some((subsection, name)) => ([b" ", &*quoted(subsection.as_bytes())].concat(), name),
            None => (Vec::new(), rest),
        };
        let [section, name, value] = [section.as_bytes(), name.as_bytes(), value.as_bytes()];
        file.extend([b"[", section, &subsection, b"]\n"].concat());
        file.extend([name, b" = ", &quoted(value), b"\n"].concat());
    }
    file
}

/// The environment's settings outrank every file, so those that do not carry over must leave it.
fn environment_of(exported: Vec<&Setting>) -> Vec<(OsString, Option<OsString>)> {
    if exported.iter().all(|setting| setting.carries_over()) {
        return Vec::new();
    }
    let word = |setting: &Setting| {
        let pair = [setting.key.as_bytes(), setting.value.as_bytes()].join(&b'=');
        let inside = pair.split(|&byte| byte == b'\'').collect::<Vec<_>>().join(&b"'\\''"[..]);
        [b"'", &*inside, b"'"].concat()
    };
    let words: Vec<_> = exported.into_iter().filter(|it| it.carries_over()).map(word).collect();
    let kept = (!words.is_empty()).then(|| OsString::from_vec(words.join(&b' ')));
    vec![("GIT_CONFIG_COUNT".into(), None), ("GIT_CONFIG_PARAMETERS".into(), kept)]
}

//! What the managers of one language have in common: names, versions and ranges.

use std::cmp::Ordering;

use semver::{Version, VersionReq};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ecosystem {
    /// One version of a name is installed.
    Python,
    /// Each dependent may have its own.
    Node,
    /// There is one of each series.
    Rust,
}

/// In a version, what follows it names a source that is no registry.
pub const SOURCE_MARK: char = '#';

/// A new Python environment has these.
pub const SEEDS: [&str; 2] = ["pip", "setuptools"];

/// The version of a package that may have such a `source`.
pub fn with_source(version: &str, source: Option<&str>) -> String {
    source.map_or(version.into(), |source| format!("{version}{SOURCE_MARK}{source}"))
}

/// As the installed package gives it.
pub fn bare(version: &str) -> &str {
    version.split(SOURCE_MARK).next().unwrap_or(version)
}

impl Ecosystem {
    /// `None` unless both are releases.
    pub fn compare(self, one: &str, other: &str) -> Option<Ordering> {
        match self {
            Self::Python => Some(one.parse::<pep440_rs::Version>().ok()?.cmp(&other.parse().ok()?)),
            _ => Some(Version::parse(one).ok()?.cmp_precedence(&other.parse().ok()?)),
        }
    }

    /// A build for one kind of machine, as `2.1+cpu`, is the release `2.1`.
    pub fn is_same(self, locked: &str, installed: &str) -> bool {
        let [one, other] = [locked, installed].map(|it| bare(it).split('+').next().unwrap_or(it));
        one == other || self.compare(one, other) == Some(Ordering::Equal)
    }

    /// Whether it may be installed though no lock has it. Cargo adds what a feature needs.
    pub fn comes_unasked(self, name: &str) -> bool {
        self == Self::Rust || self == Self::Python && SEEDS.contains(&name)
    }

    fn is_preview(self, version: &str) -> bool {
        match self {
            Self::Python => version.parse().is_ok_and(|it: pep440_rs::Version| it.any_prerelease()),
            _ => Version::parse(version).is_ok_and(|it| !it.pre.is_empty()),
        }
    }

    /// Those of `releases` after `from` and before `to`, in that order, which may be downwards.
    /// Previews count only where an end is one.
    pub fn between(self, mut releases: Vec<String>, [from, to]: [&str; 2]) -> Vec<String> {
        let Some(way) = self.compare(from, to) else { return Vec::new() };
        let has_previews = self.is_preview(from) || self.is_preview(to);
        releases.retain(|it| {
            [self.compare(from, it), self.compare(it, to)] == [Some(way); 2]
                && (has_previews || !self.is_preview(it))
        });
        releases.sort_by(|a, b| self.compare(a, b).unwrap_or(Ordering::Equal));
        releases.dedup();
        if way == Ordering::Greater {
            releases.reverse();
        }
        releases
    }

    /// Whether `version` lies in a `range` of npm's or of Cargo's. False if that cannot be told.
    pub fn fits(self, range: &str, version: &str) -> bool {
        let Ok(version) = Version::parse(version) else { return false };
        let has = |range: &str| VersionReq::parse(range).is_ok_and(|it| it.matches(&version));
        match self {
            Self::Node => range.split("||").any(|it| has(&as_cargo_spells(it))),
            _ => has(range),
        }
    }
}

/// To npm, a bare version is exact, and a space joins two bounds.
fn as_cargo_spells(range: &str) -> String {
    let (mut bounds, mut operator) = (Vec::new(), "");
    for word in range.split_whitespace() {
        if word.chars().all(|c| "<>=~^".contains(c)) {
            operator = word;
        } else {
            let is_bare = operator.is_empty() && word.starts_with(|c: char| c.is_ascii_digit());
            bounds.push(format!("{}{word}", if is_bare { "=" } else { operator }));
            operator = "";
        }
    }
    bounds.join(", ")
}

/// The start of a version that compatible ones share: `2` of `2.1.0`, and `0.4` of `0.4.1`.
pub fn series(version: &str) -> &str {
    let rest = version.trim_start_matches("0.");
    &version[..version.len() - rest.len() + rest.find('.').unwrap_or(rest.len())]
}

#[cfg(test)]
mod tests {
    use super::Ecosystem::{Node, Python, Rust};
    use super::series;

    #[test]
    fn ranges_are_read_as_their_manager_does() {
        assert!(Node.fits(">= 2.1.2 < 3", "2.5.0") && Node.fits("^1.0.0 || 2.x", "2.3.0"));
        assert!(!Node.fits("6.13.0", "6.14.0") && Rust.fits("6.13.0", "6.14.0"));
        assert!(!Node.fits("latest", "1.0.0"));
        assert_eq!(["2.1.0", "0.4.1", "0.0.3"].map(series), ["2", "0.4", "0.0.3"]);
    }

    #[test]
    fn releases_come_in_the_order_of_the_upgrade() {
        let all = ["1.10", "1.2", "2.0rc1", "1.9", "2.0", "1.0"].map(String::from).to_vec();
        assert_eq!(Python.between(all.clone(), ["1.0", "2.0"]), ["1.2", "1.9", "1.10"]);
        assert_eq!(Python.between(all, ["2.0", "1.2"]), ["1.10", "1.9"]);
    }
}

//! The commits of `good..bad`, as a graph.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use firstbad_search::{Graph, Roots};
use firstbad_verdict::Result;

use super::Repository;
use crate::error::HistoryError;
use crate::options::MOST_BUILDS;

const MOST_ARGUMENTS: usize = 2000;

pub struct Ends {
    pub older: Vec<String>,
    pub newer: String,
    pub first_parent: bool,
    /// The older ones are then no ends, and only say where the history stops.
    pub looks_back: bool,
}

impl Ends {
    fn rev_list(&self, options: &[&str]) -> Vec<String> {
        let first_parent = self.first_parent.then_some("--first-parent");
        let words = ["rev-list"].into_iter().chain(options.iter().copied()).chain(first_parent);
        let excluded = self.older.iter().map(|id| format!("^{id}"));
        let words = words.chain([&*self.newer]).map(str::to_owned);
        words.chain(excluded).chain(["--".into()]).collect()
    }
}

/// What `rev-list --parents` prints: a commit and its parents on each line.
struct Listing<'a> {
    /// The commits of the range, then their parents outside it.
    ids: Vec<&'a str>,
    in_range: usize,
    places: HashMap<&'a str, usize>,
    starts: Vec<usize>,
    parents: Vec<usize>,
}

impl<'a> Listing<'a> {
    fn new(text: &'a str, id_length: usize, first_parent: bool) -> Self {
        let lines: Vec<_> = text.lines().filter_map(|l| l.split_at_checked(id_length)).collect();
        let mut ids: Vec<&str> = lines.iter().map(|&(id, _)| id).collect();
        let mut places: HashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let (mut starts, mut parents) = (vec![0], Vec::with_capacity(ids.len()));
        for (place, (_, listed)) in lines.iter().enumerate() {
            for parent in listed.split(' ').skip(1).take(if first_parent { 1 } else { usize::MAX })
            {
                // Most often the parent is the next line, which saves a hash.
                parents.push(if ids.get(place + 1) == Some(&parent) {
                    place + 1
                } else {
                    *places.entry(parent).or_insert_with(|| {
                        ids.push(parent);
                        ids.len() - 1
                    })
                });
            }
            starts.push(parents.len());
        }
        Self { ids, in_range: lines.len(), places, starts, parents }
    }

    fn parents(&self, place: usize) -> &[usize] {
        &self.parents[self.starts[place]..self.starts[place + 1]]
    }

    /// The range, parents first, with each branch's commits together just before their merge.
    fn oldest_first(&self, newest: usize) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.in_range);
        let mut entered = vec![false; self.in_range];
        let mut path = vec![(newest, self.parents(newest).iter())];
        while let Some((place, parents)) = path.last_mut() {
            match parents.find(|&&parent| entered.get(parent) == Some(&false)) {
                Some(&parent) => {
                    entered[parent] = true;
                    path.push((parent, self.parents(parent).iter()));
                }
                None => {
                    order.push(*place);
                    path.pop();
                }
            }
        }
        order
    }
}

/// The graph and each build's id; `None` if the newer end is an ancestor of an older one.
pub fn read(repository: &Repository, ends: &Ends) -> Result<Option<(Graph, Vec<String>)>> {
    let limit = format!("--max-count={}", MOST_BUILDS + 1);
    let mut text = repository.git.read(ends.rev_list(&["--parents", &limit]))?;
    let mut listing = Listing::new(&text, ends.newer.len(), ends.first_parent);
    if listing.in_range <= MOST_BUILDS && holds_old_commits(repository, ends, &listing)? {
        let older = ends.older.iter().map(String::as_str);
        let old = repository.git.read(["rev-list"].into_iter().chain(older).chain(["--"]))?;
        let old: HashSet<&str> = old.lines().collect();
        let is_new = |line: &&str| line.get(..ends.newer.len()).is_some_and(|id| !old.contains(id));
        text = text.split_inclusive('\n').filter(is_new).collect();
        listing = Listing::new(&text, ends.newer.len(), ends.first_parent);
    }
    let place_in_range =
        |id: &str| listing.places.get(id).copied().filter(|&p| p < listing.in_range);
    let Some(newest) = place_in_range(&ends.newer) else { return Ok(None) };
    if listing.in_range > MOST_BUILDS {
        return Err(HistoryError::TooManyCommits.into());
    }
    let is_in_the_way = |id: &&String| !ends.looks_back && place_in_range(id).is_some();
    if let Some(cut) = repository.shallow_commits().iter().find(is_in_the_way) {
        return Err(HistoryError::RangeCutOff(cut.clone()).into());
    }

    let (mut graph, mut names) = roots(repository, ends, &listing.ids[listing.in_range..])?;
    let mut numbers = vec![0; listing.ids.len()];
    for (number, id) in names.iter().enumerate() {
        if let Some(&place) = listing.places.get(id.as_str()) {
            numbers[place] = number;
        }
    }
    for place in listing.oldest_first(newest) {
        numbers[place] = names.len();
        names.push(listing.ids[place].to_owned());
        graph.push(listing.parents(place).iter().map(|&parent| numbers[parent]));
    }
    Ok(Some((graph, names)))
}

/// Whether ancestors of an older end have slipped into the range. Git goes by dates to cut its
/// walk short, and a wrong clock defeats that.
fn holds_old_commits(repository: &Repository, ends: &Ends, listing: &Listing) -> Result<bool> {
    let is_outside = |&place: &usize| place >= listing.in_range;
    let oldest =
        (0..listing.in_range).filter(|&place| listing.parents(place).iter().all(is_outside));
    let oldest: Vec<usize> = oldest.collect();
    for end in &ends.older {
        let follows_end =
            |place: usize| listing.parents(place).iter().any(|&p| listing.ids[p] == end);
        let doubtful = oldest.iter().filter(|&&place| !follows_end(place));
        let doubtful: Vec<&str> = doubtful.map(|&place| listing.ids[place]).collect();
        for commits in doubtful.chunks(MOST_ARGUMENTS) {
            let shared = repository.git.ask(["merge-base", "--all", end].iter().chain(commits))?;
            if shared.is_some_and(|shared| shared.lines().any(|id| commits.contains(&id))) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The start of the graph: what lies on the older side of the range, of which `boundary` are the
/// parents of commits in it.
fn roots(repository: &Repository, ends: &Ends, boundary: &[&str]) -> Result<(Graph, Vec<String>)> {
    if ends.looks_back {
        let mut graph = Graph::new(Roots { outside: boundary.len(), ..Roots::default() });
        boundary.iter().for_each(|_| graph.push([]));
        return Ok((graph, boundary.iter().map(|&id| id.to_owned()).collect()));
    }
    let is_end = |id: &str| ends.older.iter().any(|end| end == id);
    let mut bases = Vec::new();
    if !ends.older.iter().all(|end| boundary.contains(&end.as_str())) {
        let asked = ["merge-base", "--all", &ends.newer].into_iter();
        let found = repository.git.ask(asked.chain(ends.older.iter().map(String::as_str)))?;
        let found = found.ok_or(HistoryError::UnrelatedEnds)?;
        bases.extend(found.lines().filter(|id| !is_end(id)).map(str::to_owned));
    }
    let outside = boundary.iter().filter(|&id| !is_end(id) && !bases.iter().any(|base| base == id));
    let mut names: Vec<String> = outside.map(|&id| id.to_owned()).collect();
    let roots = Roots { outside: names.len(), bases: bases.len(), good: ends.older.len() };
    let mut graph = Graph::new(roots);
    names.iter().for_each(|_| graph.push([]));
    for base in &bases {
        let unrelated = not_ancestors(repository, &names, base)?;
        graph.push((0..names.len()).filter(|&root| !unrelated.contains(&names[root])));
    }
    names.append(&mut bases);

    let all = [&names[..], &ends.older].concat();
    let mut with_ancestors = Vec::new();
    for end in &ends.older {
        let unrelated =
            if ends.older.len() > 1 { not_ancestors(repository, &all, end)? } else { Vec::new() };
        let ancestors = all.iter().filter(|&id| id != end && !unrelated.contains(id));
        with_ancestors.push((end, ancestors.collect::<HashSet<_>>()));
    }
    // An end that is an ancestor of another has fewer ancestors, and so comes first.
    with_ancestors.sort_by_key(|(_, ancestors)| ancestors.len());
    for (end, ancestors) in with_ancestors {
        graph.push((0..names.len()).filter(|&root| ancestors.contains(&names[root])));
        names.push(end.clone());
    }
    Ok((graph, names))
}

/// Those of `commits` that `end` does not reach.
fn not_ancestors(repository: &Repository, commits: &[String], end: &str) -> Result<Vec<String>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let input = format!("{}\n^{end}\n", commits.join("\n"));
    let listed = repository.git.fed(["rev-list", "--stdin"], input.as_bytes())?;
    let listed: HashSet<&[u8]> = listed.split(|&byte| byte == b'\n').collect();
    Ok(commits.iter().filter(|id| listed.contains(id.as_bytes())).cloned().collect())
}

/// For each of `names`, whether that commit changes one of `paths`.
pub fn touching(
    repository: &Repository,
    ends: &Ends,
    paths: &[PathBuf],
    names: &[String],
) -> Result<Vec<bool>> {
    // A merge only repeats what its branch changed, unless the branches are not searched.
    let merges: &[&str] = if ends.first_parent { &[] } else { &["--no-merges", "--full-history"] };
    let words = ends.rev_list(merges);
    let words = words.iter().map(Path::new).chain(paths.iter().map(PathBuf::as_path));
    let listed = repository.git.read(words).map_err(|error| {
        match repository.template.settings.is_partial_clone() {
            true => error.explained(HistoryError::PathInPartialClone),
            false => error,
        }
    })?;
    let touching: HashSet<&str> = listed.lines().collect();
    Ok(names.iter().map(|id| touching.contains(id.as_str())).collect())
}

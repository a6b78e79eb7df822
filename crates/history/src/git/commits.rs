//! What a result says about commits.

use std::collections::BTreeMap;
use std::path::Path;

use firstbad_process::Chores;
use firstbad_results::Commit;
use firstbad_verdict::Result;

use super::deadline::read_within;
use super::{Checkout, Files, Repository, diff, generated, remote, tags};

const MESSAGE_BYTES: usize = 16 << 10;

impl Repository {
    /// The subject of each of `ids`.
    pub fn subjects(&self, ids: &[&str]) -> Result<BTreeMap<String, String>> {
        self.describe(ids, "%s")
    }

    /// All about one commit. Its files are those that differ from its first parent's. Its
    /// message, link, tag and diff are each left out if git cannot give them.
    pub fn details(&self, id: &str, scratch: &Path) -> Result<Commit> {
        let described = self.describe(&[id], "%P%x00%aI%x00%an <%ae>%x00%s")?;
        let mut fields = described.values().next().map_or("", String::as_str).splitn(4, '\0');
        let mut next = || fields.next().unwrap_or_default().to_owned();
        let parents: Vec<String> = next().split_whitespace().map(str::to_owned).collect();
        let (date, author, subject) = (next(), next(), next());

        // In a private repository, where a partial clone's missing trees may be fetched.
        let mut private = Checkout::new(self, scratch);
        let chores = Chores::default();
        private.check_out(id, Files::None, &chores)?;
        let listing = ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", "--root"];
        let commits: Vec<_> = parents.first().map(String::as_str).into_iter().chain([id]).collect();
        let git = private.git(&chores);
        let files = git.read(listing.iter().chain(&commits))?;
        let files: Vec<_> = files.split_terminator('\0').map(str::to_owned).collect();
        let objects = git.for_objects(&private.root().join(".git"));
        Ok(Commit {
            only_generated: generated::are_all(&objects, id, &files),
            id: id.to_owned(),
            message: self.message(id),
            url: remote::page_of(&self.git, id),
            tag: tags::first_holding(&self.git, id),
            diff: diff::of(&objects, &commits),
            subject,
            author,
            date,
            parents,
            files,
        })
    }

    fn message(&self, id: &str) -> Option<String> {
        let question = ["rev-list", "--no-walk", "--encoding=UTF-8", "--format=%B", id, "--"];
        let output = read_within(&self.git, question, MESSAGE_BYTES)?;
        let message = output.split_once('\n')?.1.trim_end();
        let cut = if output.len() >= MESSAGE_BYTES { "…" } else { "" };
        (!message.is_empty()).then(|| format!("{message}{cut}"))
    }

    /// Each commit's id with `format`, which must make one line.
    fn describe(&self, ids: &[&str], format: &str) -> Result<BTreeMap<String, String>> {
        let format = format!("--format=>{format}");
        let args = ["rev-list", "--no-walk", "--encoding=UTF-8", &format, "--stdin"];
        let output = self.git.fed(args, (ids.join("\n") + "\n").as_bytes())?;
        let output = String::from_utf8_lossy(&output);
        let lines: Vec<&str> = output.split_terminator('\n').collect();
        let pair = |lines: &[&str]| {
            let (id, text) = (lines[0].strip_prefix("commit ")?, lines[1].strip_prefix('>')?);
            Some((id.to_owned(), text.to_owned()))
        };
        Ok(lines.chunks_exact(2).filter_map(pair).collect())
    }
}

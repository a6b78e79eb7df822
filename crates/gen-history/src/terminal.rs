//! The command: what was written, how to search it, and the total on stdout.

use firstbad_cli::{Request, console};
use firstbad_process::print;
use firstbad_verdict::text::{count, shell_line};
use firstbad_verdict::{Exit, Result};

use crate::flags::{Wanted, options};
use crate::{folder, git, lab};

pub fn run(request: &Request) -> Result<Exit> {
    let (path, wanted) = options(request)?;
    let dir = path.display();
    let (total, lab) = match wanted {
        Wanted::Folders { lab, force } => (folder::write(&path, &lab, force)?, lab),
        Wanted::Git(first_bad) => {
            git::write(&path, first_bad)?;
            console::note(format!("Wrote a bare repository in {dir}, with c0 to c8 on main."));
            return Ok(Exit::Yes);
        }
    };
    let [hist, input, rows, loader] = [lab::HIST, lab::REF, lab::ROWS, lab::LOADER]
        .map(|name| path.join(name).display().to_string());
    let [(bisect_run, builds), (row_bisect, file)] = match request.is_subcommand() {
        true => [("firstbad", "build"), ("firstbad", "row")],
        false => [("bisect-run", "--hist"), ("row-bisect", "--csv")],
    };
    let [bisect_run, row_bisect] = [bisect_run, row_bisect].map(|tool| request.sibling(tool));
    let expect = total.to_string();
    console::note(format!(
        "Wrote {} and {} in {dir}. To find the first bad build, and the bad row:\n  {}\n  {}",
        count(lab.builds.len(), "build"),
        count(lab.rows, "row"),
        shell_line([&bisect_run, builds, &hist, "--input", &input, "--expect", &expect]),
        shell_line([&row_bisect, file, &rows, "--loader", &loader]),
    ));
    print(&format!("expect={total}\n")).map(|()| Exit::Yes)
}

//! The command: what was written, how to search it, and the total on stdout.

use firstbad_cli::{Request, console};
use firstbad_process::print;
use firstbad_verdict::text::{count, shell_line};
use firstbad_verdict::{Exit, Result};

use crate::{Options, lab};

pub fn run(options: &Options, request: &Request) -> Result<Exit> {
    let dir = options.dir.display();
    let Some(total) = crate::run(options)? else {
        console::note(format!("Wrote a bare repository in {dir}, with c0 to c8 on main."));
        return Ok(Exit::Yes);
    };
    let [hist, input, rows, loader] = [lab::HIST, lab::REF, lab::ROWS, lab::LOADER]
        .map(|name| options.dir.join(name).display().to_string());
    let [(bisect_run, builds), (row_bisect, file)] = match request.is_subcommand() {
        true => [("firstbad", "build"), ("firstbad", "row")],
        false => [("bisect-run", "--hist"), ("row-bisect", "--csv")],
    };
    let [bisect_run, row_bisect] = [bisect_run, row_bisect].map(|tool| request.sibling(tool));
    let (size, expect) = (options.puzzle.size(), total.to_string());
    console::note(format!(
        "Wrote {} and {} in {dir}. To find the first bad build, and the bad row:\n  {}\n  {}",
        count(size.0, "build"),
        count(size.1, "row"),
        shell_line([&bisect_run, builds, &hist, "--input", &input, "--expect", &expect]),
        shell_line([&row_bisect, file, &rows, "--loader", &loader]),
    ));
    print(&format!("expect={total}\n")).map(|()| Exit::Yes)
}

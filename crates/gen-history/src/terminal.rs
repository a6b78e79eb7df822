//! The command: what was written, how to search it, and the total on stdout.

use firstbad_cli::text::{count, shell_line};
use firstbad_cli::{CommandLine, Result, console, print};
use firstbad_verdict::Exit;

use crate::{Options, lab};

pub fn run(options: &Options, line: &CommandLine) -> Result<Exit> {
    let dir = options.dir.display();
    let Some(total) = crate::run(options)? else {
        console::note(format!("Wrote a bare repository in {dir}, with c0 to c8 on main."));
        return Ok(Exit::Yes);
    };
    let [hist, input, rows, loader] = [lab::HIST, lab::REF, lab::ROWS, lab::LOADER]
        .map(|name| options.dir.join(name).display().to_string());
    let [(bisect_run, builds), (row_bisect, file)] = match line.is_subcommand() {
        true => [("firstbad", "build"), ("firstbad", "row")],
        false => [("bisect-run", "--hist"), ("row-bisect", "--csv")],
    };
    let [bisect_run, row_bisect] = [bisect_run, row_bisect].map(|tool| line.sibling(tool));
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

//! The command line of `firstbad deps`.

use firstbad_cli::flags::sets::CONFIRM;
use firstbad_cli::flags::upgrades::*;
use firstbad_cli::{Misuse, Request};
use firstbad_engine::Test;
use firstbad_verdict::{IoContext, Result};

use crate::{Options, Source};

/// `ends` are those of the range that was typed.
pub fn options(request: &Request, [older, newer]: [Option<String>; 2]) -> Result<Options> {
    let source = match request.date(&SINCE)? {
        None => {
            request.forbid(&[UNTIL], "needs --since").map(|()| Source::Commits { older, newer })?
        }
        Some(_) if older.is_some() || newer.is_some() => {
            return Err(Misuse::Unfit("name a commit or --since, and not both").into());
        }
        Some(since) => match request.date(&UNTIL)? {
            Some(until) if until <= since => {
                return Err(Misuse::Unfit("--until must be later than --since").into());
            }
            until => Source::Times { since, until },
        },
    };
    let split =
        |text: &str| text.split_once('=').map(|(name, it)| (name.to_owned(), it.to_owned()));
    let tried = request.read(&TRY, "a package and a folder, as qs=../qs", split)?;
    let found = |(name, it): (_, String)| {
        std::fs::canonicalize(&it).cannot("find", it).map(|it| (name, it))
    };
    let judge =
        firstbad_engine::flags::judge(request, Some(Test::Command(request.command.clone())))?;
    judge.require_verdicts()?;
    Ok(Options {
        source,
        lock: request.path(&LOCK),
        git: firstbad_engine::flags::git(request)?.unwrap_or_default(),
        judge,
        probes: firstbad_engine::flags::probes(request)?,
        confirm: request.has(&CONFIRM),
        repro: request.path(&REPRO),
        tried: tried.map(found).transpose()?,
    })
}

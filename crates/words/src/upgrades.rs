//! What the search of upgrades found.

use firstbad_results::{Case, SetCulprit, SetResult, Status, Upgrade};
use firstbad_verdict::text::count;

use crate::{Answer, Text, code, text};

const MOST_NAMED: usize = 4;

/// Its name and its first bad release, as stdout has them.
pub fn release(culprit: &SetCulprit) -> String {
    let version = culprit.upgrade.as_ref().and_then(|it| it.first_bad.as_deref());
    format!("{} {}", culprit.name, version.unwrap_or("removed"))
}

fn names(names: &[String]) -> Text {
    Text::list(names.iter().map(|it| code(it)), MOST_NAMED)
}

/// What a report's table says too, and what it does not.
fn sentences(culprit: &SetCulprit, upgrade: &Upgrade) -> [Text; 2] {
    let (name, bad) = (code(&culprit.name), code(&release(culprit)));
    let step =
        match (upgrade.last_good.as_deref().map(code), upgrade.first_bad.as_deref().map(code)) {
            (None, _) => text!("Adding {bad} breaks it."),
            (Some(good), None) => text!("Removing {name} {good} breaks it."),
            (Some(good), _) if upgrade.is_exact() => text!("{bad} breaks it; {good} is good."),
            (Some(good), Some(bad)) => {
                let between = upgrade
                    .between
                    .as_ref()
                    .map(|it| text!(" Between them, {} could not be judged.", names(it)));
                text!("The test passes with {name} {good} and fails with {bad}.{}", between)
            }
        };
    let way = Text::joined(upgrade.through.iter().map(|it| code(it)), " → ");
    let through = text!("It comes through {way}.").when(!way.is_empty());
    let brings = text!("It brings {}.", names(&upgrade.brings)).when(!upgrade.brings.is_empty());
    [Text::sentences([step, through]), brings]
}

pub(crate) fn answer(case: &Case, result: &SetResult) -> Answer {
    let each = result.culprits.iter().filter_map(|it| Some(sentences(it, it.upgrade.as_ref()?)));
    let is_found = case.status == Status::Found;
    let open = text!("The first bad release is not known.").when(!is_found);
    let line = Text::sentences(each.clone().flatten().chain([open]));
    let value = if is_found {
        Vec::from_iter(result.culprits.iter().map(release))
    } else {
        case.suspects.clone()
    };
    let label = format!(
        "Culprit {}{}",
        if is_found { "release" } else { "upgrade" },
        if value.len() > 1 { "s" } else { "" }
    );
    let (lead, mut detail) =
        match Vec::from_iter(each).pop().filter(|_| is_found && value.len() == 1) {
            Some([step, brings]) => (step, brings),
            None => (Text::default(), line.clone()),
        };
    detail.add(text!("The two locks differ in {}.", count(result.items, "upgrade")));
    Answer { label, value: names(&value), lead, detail, line, ..Answer::default() }
}

//! What the search asks about the file, and about the loader's output.

use firstbad_cli::Result;
use firstbad_search::rows::pieces::piece_of;
use firstbad_search::rows::{Answer, Fragment, Question};

use crate::runs::Runs;
use crate::{cells, clues, kinds};

pub fn to(question: Question, runs: &Runs) -> Result<Answer> {
    let loader = runs.loader;
    Ok(match question {
        Question::HasBlankBefore(row) => loader.table.has_blank_before(row)?.into(),
        Question::Quotes(failed, row) => quotes_row(runs, &failed, row)?.into(),
        Question::HasCell(row, values) => {
            let cells = cells::values(loader, row)?;
            let mut words = cells.iter().flat_map(|cell| cell.split(|c| "\" {}[],:".contains(c)));
            words.any(|word| values.iter().any(|value| value == word)).into()
        }
        Question::IsMisshapen(row) => cells::is_misshapen(loader, row)?.into(),
        Question::EndOfPart(row) => Answer::Numbers(Vec::from_iter(loader.table.end_of_part(row))),
        Question::Leads(failed) => {
            Answer::Numbers(clues::leads(loader, &failed, runs.error_of(&failed))?)
        }
        Question::Kind(failed, rows) => Answer::Words(kinds::of(runs, &failed, &rows)?),
        Question::Differences(rows) => {
            Answer::Numbers(cells::differing(loader, rows)?.iter().map(|it| it.column).collect())
        }
        Question::NamedCells(failed, rows) => {
            Answer::Numbers(cells::named(loader, rows, runs.error_of(&failed))?)
        }
    })
}

fn quotes_row(runs: &Runs, failed: &Fragment, row: usize) -> Result<bool> {
    let said = runs.error_of(failed).lines().last().unwrap_or_default();
    let (text, cells) = (runs.loader.table.text(piece_of(row))?, cells::values(runs.loader, row)?);
    // Something short, such as a number, may be in the error by chance.
    let is_telling = |text: &str| text.len() >= 3 && text.contains(char::is_alphabetic);
    let is_quoted =
        |cell: &str| ['\'', '"'].iter().any(|q| said.contains(&format!("{q}{cell}{q}")));
    Ok(is_telling(&text) && cells.len() > 1 && said.contains(&text)
        || cells.iter().any(|cell| is_telling(cell) && is_quoted(cell)))
}

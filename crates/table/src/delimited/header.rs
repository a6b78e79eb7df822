//! Signs that another line is the header than the one that the rules pick.

use super::sample::{LONGEST_TITLE, Sample, Shape};
use crate::warning::TableWarning;

/// How far down a blank line may end the title of a single column.
const LONGEST_PLAIN_TITLE: usize = 4;

/// A warning that names `--header-rows`. `at` is the record that was taken for the header.
pub(crate) fn doubt(head: &str, sample: &Sample, at: usize) -> Option<TableWarning> {
    doubt_about_separator_line(head, at)
        .or_else(|| doubt_about_title(sample, at))
        .or_else(|| doubt_about_header(sample, at))
        .or_else(|| doubt_about_one_column(sample, at))
}

fn doubt_about_separator_line(head: &str, at: usize) -> Option<TableWarning> {
    let first = head.split(['\r', '\n']).next()?.trim_matches('"');
    let names_it = at == 0 && first.get(..4)?.eq_ignore_ascii_case("sep=") && first.len() == 5;
    names_it.then_some(TableWarning::SeparatorLine)
}

/// A header of one cell passes for a title, and so do the rows of one cell that follow it.
fn doubt_about_title(sample: &Sample, at: usize) -> Option<TableWarning> {
    let (header, title) = (sample.shapes.get(at)?, &sample.shapes[..at]);
    let first = title.iter().position(|shape| shape.used() > 0)?;
    let is_set_apart = title[at - 1].used() == 0
        || !header.has_capital && sample.most_from(at + 1, |row| row.has_capital);
    let is_like_rows = sample.most_from(at + 1, |row| row.cells == header.cells);
    let is_like_row = header.has_figure() || is_like_rows && !is_set_apart;
    let is_like_data = title.iter().filter(|shape| shape.has_figure()).count() > 1;
    (is_like_row || is_like_data).then_some(TableWarning::FalseTitle {
        title: at,
        first: first + 1,
        is_like_row,
    })
}

/// The rules know no title above a single column.
fn doubt_about_one_column(sample: &Sample, at: usize) -> Option<TableWarning> {
    let shapes = &sample.shapes;
    let gap = (at + 1..shapes.len()).take(LONGEST_PLAIN_TITLE).find(|&n| shapes[n].used() == 0)?;
    let place = (gap..shapes.len()).find(|&n| shapes[n].used() > 0)?;
    let name = &shapes[place];
    let stands_out = sample.most_from(place + 1, |row| row.has_data_mark)
        && !shapes[at + 1..gap].iter().any(|line| line.has_data_mark && !line.has_capital);
    // In a double-spaced file, a blank line sets nothing apart.
    let is_followed = shapes.get(place + 1).is_some_and(|row| row.used() > 0);
    let is_name = name.used() == 1 && !name.has_data_mark && (gap == at + 1 || stands_out);
    (!sample.has_columns() && is_followed && is_name)
        .then_some(TableWarning::TitleOfOneColumn(place + 1))
}

fn doubt_about_header(sample: &Sample, at: usize) -> Option<TableWarning> {
    let header = sample.shapes.get(at)?;
    let below = at + 1;
    let (width, _) = sample.usual_from(below, |shape| shape.cells.len());
    let (used, _) = sample.usual_from(below, Shape::used);
    let has_figures = sample.most_from(below, Shape::has_figure);
    let may_be_header = |shape: &Shape| shape.used() >= used && shape.cells.len() >= width;
    let mut lower = sample.shapes.iter().enumerate().skip(below).take(2 * LONGEST_TITLE);
    let is_like_header = |shape: &Shape| may_be_header(shape) && !shape.has_figure();

    if !may_be_header(header) {
        let wide = lower
            .clone()
            .find(|(place, shape)| may_be_header(shape) && sample.shapes[place - 1].used() == 0);
        let better =
            lower.find(|(_, shape)| is_like_header(shape)).or(wide).map(|(place, _)| place + 1);
        let usual = if header.used() < used { used } else { width };
        return Some(TableWarning::NarrowHeader { cells: header.used(), usual, better });
    }
    let follows_gap = |place: usize| sample.shapes[place - 1].used() == 0;
    if has_figures
        && let Some((place, shape)) = lower.find(|(at, shape)| follows_gap(*at) && shape.used() > 0)
        && is_like_header(shape)
        && sample.shapes[below..place].iter().all(|above| above.used() <= 2)
        && header.used() <= 2
    {
        return Some(TableWarning::LaterHeader(place + 1));
    }
    let is_wordy = |shape: &Shape| shape.filled() > 0 && !shape.has_figure();
    if sample.shapes.get(below).is_some_and(is_wordy)
        && sample.filled_from(below + 1).all(Shape::has_figure)
        && has_figures
    {
        return Some(TableWarning::LongerHeader(below + 1));
    }
    let is_like_row = sample.is_like_the_rows(at) || sample.has_the_numbers_of_a_row(at);
    is_like_row.then_some(TableWarning::NoHeader(at))
}

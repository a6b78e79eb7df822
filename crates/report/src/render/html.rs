//! The document as one page that runs no script and loads nothing.

use firstbad_words::{Span, Text};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::{Block, Column, Document, Quote, QuoteKind};
use crate::svg;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub fn html(document: &Document) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                // Without an icon of its own, a browser asks the server for one.
                link rel="icon" href="data:,";
                title { (document.headline) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (svg::patterns())
                main {
                    h1 { (inline(&document.title)) }
                    @for section in &document.sections {
                        section {
                            @if let Some(korean) = section.korean {
                                h2 { span lang="ko" { (korean) } " " small { (section.english) } }
                            } @else if !section.english.is_empty() {
                                h2 { (section.english) }
                            }
                            @for each in &section.blocks { (block(each)) "\n" }
                        }
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            _ if block.is_empty() => {},
            Block::Answers(answers) => div.answers {
                @for answer in answers {
                    div.answer.found[answer.is_found] {
                        p.label { (answer.label) }
                        p.value.long[answer.value.plain().len() > 24] { (inline(&answer.value)) }
                        p { (inline(&answer.detail)) }
                    }
                }
            },
            Block::Heading(heading) => h3 { (heading) },
            Block::Paragraph(text) => p { (inline(text)) },
            Block::Points(points) => dl { @for (label, text) in points { dt { (label) } dd { (inline(text)) } } },
            Block::Link(link) => p { a href=(link) rel="noreferrer" { (link) } },
            Block::Table(columns, rows) => (table(columns, rows)),
            Block::Quotes(quotes) => div.quotes {
                @for quote in quotes {
                    figure {
                        figcaption { (inline(&quote.caption)) }
                        pre { (lines(quote)) }
                    }
                }
            },
            Block::Picture(figure) => (figure),
            Block::Folded(summary, blocks) => details {
                summary { (summary) }
                @for each in blocks { (self::block(each)) "\n" }
            },
        }
    }
}

fn lines(quote: &Quote) -> Markup {
    if quote.kind != QuoteKind::Diff {
        return html! { (quote.lines.join("\n")) };
    }
    // In a hunk, `--- a` is a line that was removed.
    let mut is_in_header = false;
    let classes = quote.lines.iter().map(|line| {
        let opens_file = line.starts_with("diff --git ");
        is_in_header = opens_file || is_in_header && !line.starts_with('@');
        match line.bytes().next() {
            _ if opens_file => "file",
            _ if is_in_header => "note",
            Some(b'+') => "added",
            Some(b'-') => "removed",
            Some(b' ') | None => "kept",
            _ => "note",
        }
    });
    html! { @for (class, line) in classes.zip(&quote.lines) { span class=(class) { (line) "\n" } } }
}

fn table(columns: &[Column], rows: &[Vec<Text>]) -> Markup {
    let class = |column: &Column| match column {
        Column::Number(_) => "number",
        Column::Short(_) => "short",
        Column::Prose(_) => "prose",
    };
    // On a narrow screen, the rows of a table with prose become cards.
    let has_prose = columns.iter().any(|column| matches!(column, Column::Prose(_)));
    html! {
        table.cards[has_prose] {
            thead { tr { @for column in columns { th class=(class(column)) { (column.title()) } } } }
            tbody {
                @for row in rows {
                    tr {
                        @for (column, cell) in columns.iter().zip(row) {
                            @let is_number = matches!(column, Column::Number(_));
                            @let label = (has_prose && is_number).then(|| column.title());
                            td class=(class(column)) data-label=[label] { (inline(cell)) }
                        }
                    }
                }
            }
        }
    }
}

fn inline(text: &Text) -> Markup {
    html! {
        @for span in text.spans() {
            @match span {
                Span::Words(words) => (words),
                Span::Code(code) => code { (code) },
                Span::Verdict(verdict) => b class=(verdict) { (verdict) },
            }
        }
    }
}

//! What differs from a file that loads.

use firstbad_results::{Aspect, Difference, RowResult};

use super::fields::quoted;
use crate::{Text, code, text};

/// What a mix takes from the good file, such as `values of price`.
pub fn aspect(Difference { name, aspect, .. }: &Difference) -> String {
    match aspect {
        Aspect::Name => format!("name for {name}"),
        Aspect::Place => format!("place for {name}"),
        Aspect::Missing => format!("column {name}"),
        Aspect::Added => format!("lack of {name}"),
        Aspect::Values => format!("values of {name}"),
        Aspect::Fields => "number of fields".into(),
        _ => name.clone(),
    }
}

/// A sentence for each.
pub fn sentences(result: &RowResult) -> Vec<Text> {
    let file = result.good.as_deref().map_or(text!("the good file"), code);
    let sentence = |Difference { name, aspect, here, good }: &Difference| {
        let (column, file) = (text!("The column {}", quoted(name)), file.clone());
        let (subject, [here, good]) = match aspect {
            Aspect::Missing => {
                return text!(
                    "{column} is missing, which breaks the load: it is column {} of {file}.",
                    good.clone()
                );
            }
            Aspect::Added if good.is_empty() => {
                return text!("{column} breaks the load: {file} does not have it.");
            }
            Aspect::Added => {
                return text!("{column} breaks the load by coming twice: {file} has it once.");
            }
            Aspect::Fields => {
                let [here, columns] = [here, good].map(String::clone);
                return text!(
                    "The number of fields breaks the load: rows have {}, for {} columns.",
                    here,
                    columns
                );
            }
            Aspect::Name => {
                return text!(
                    "{column} breaks the load by its name: it is {} in {file}.",
                    quoted(good)
                );
            }
            Aspect::Place => {
                (text!("{column} breaks"), [here, good].map(|it| text!("column {}", it.clone())))
            }
            Aspect::Values => (text!("{column} breaks"), [here, good].map(|it| quoted(it))),
            Aspect::Delimiter => (text!("The delimiter breaks"), [here, good].map(|it| quoted(it))),
            _ => {
                let breaks = if name.ends_with('s') { "break" } else { "breaks" };
                (
                    text!("The {} {}", name.clone(), breaks),
                    [here, good].map(|it| text!("{}", it.clone())),
                )
            }
        };
        text!("{subject} the load: {here} here, {good} in {file}.")
    };
    result.differences.iter().map(sentence).collect()
}

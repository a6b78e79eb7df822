//! One executable that holds several tools.

use crate::{Spec, Takes};

/// A tool under a name of its own, with its own help.
#[derive(Clone, Copy, Debug)]
pub struct Subcommand {
    pub(crate) spec: &'static Spec,
    pub(crate) tool: &'static Spec,
    pub(crate) operands: Takes,
}

impl Subcommand {
    /// `spec` is what the help shows, and is named as the command is typed, such as `firstbad row`.
    /// Every flag of `tool` is taken too. `operands` are the words that belong to no flag.
    pub const fn new(spec: &'static Spec, tool: &'static Spec, operands: Takes) -> Self {
        Self { spec, tool, operands }
    }

    /// The last word of its name.
    pub fn word(&self) -> &'static str {
        self.spec.name.rsplit(' ').next().unwrap_or_default()
    }
}

/// What a help, a man page or a shell's completions are about.
#[derive(Clone, Copy)]
pub(crate) struct Topic<'a> {
    pub spec: &'static Spec,
    pub operands: Takes,
    pub subcommands: &'a [Subcommand],
}

impl Topic<'_> {
    pub fn of_tool(spec: &'static Spec) -> Self {
        Self { spec, operands: Takes::Nothing, subcommands: &[] }
    }

    pub fn of_subcommand(subcommand: &Subcommand) -> Self {
        Self { operands: subcommand.operands, ..Self::of_tool(subcommand.spec) }
    }

    /// Its name as one word, as a file or a page has it.
    pub fn file_name(&self) -> String {
        self.spec.name.replace(' ', "-")
    }
}

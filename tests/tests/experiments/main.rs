//! The undo, the redo and the patches that make commits run, on real git repositories.

mod mixed;

//! The lines of other programs' loggers, which this crate reads but does not write.

mod columns;
mod console;
mod keyed;
mod pairs;
mod tracing_fmt;

use crate::format::parse::{Header, Hints, Tree};
use crate::format::read::{self, Found};

/// Fills `tree` and `header` from `text`, if that is a line of any format or dialect.
#[inline]
pub(super) fn line(
    text: &str,
    hints: Hints<'_>,
    tree: &mut Tree,
    header: &mut Header,
) -> Option<()> {
    match read::line(text, hints, tree) {
        Found::Line(found) => *header = found,
        Found::Pairs(syntax) => *header = keyed::header(syntax, tree, hints)?,
        Found::Nothing => *header = console::line(text, hints, tree)?,
    }
    if header.dialect.is_none() && hints.custom.is_none() {
        keyed::complete(header, tree, hints);
    }
    header.time = header.time.or(hints.collected);
    Some(())
}

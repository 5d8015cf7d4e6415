//! The lines of other programs' loggers, which this crate reads but does not write.

mod columns;
mod console;
mod keyed;
mod pairs;
mod tracing_fmt;

use crate::format::parse::{Header, Hints, Tree};
use crate::format::read::{self, Found};

/// Fills `tree` from `text`, and gives the header if that is a line of any format or dialect.
#[inline]
pub(super) fn line(text: &str, hints: Hints<'_>, tree: &mut Tree) -> Option<Header> {
    let header = match read::line(text, hints, tree) {
        Found::Line(header) if hints.custom.is_some() => header,
        Found::Line(header) => keyed::complete(header, tree, hints),
        Found::Pairs(syntax) => keyed::header(syntax, tree, hints)?,
        Found::Nothing => console::line(text, hints, tree)?,
    };
    Some(Header { time: header.time.or(hints.collected), ..header })
}

//! Tells which format a line has, and hands it to that format's reader.

pub(crate) use super::json::read::{document, value as json_value};
pub(crate) use super::klog::read::{continues_block, opens_block};

use super::parse::{Cursor, Header, Hints, Name, Tree};
use super::{json::read_header, klog::read as klog, logfmt::read as logfmt};

pub(crate) enum Found {
    Line(Header),
    /// Pairs in the syntax of this format, without the header of any format.
    Pairs(Name),
    Nothing,
}

/// Fills `tree` from `text`.
#[inline]
pub(crate) fn line(text: &str, hints: Hints<'_>, tree: &mut Tree) -> Found {
    let mut cursor = Cursor::new(text, tree);
    if text.trim_ascii_start().starts_with('{') {
        document(&mut cursor).map_or(Found::Nothing, |()| {
            read_header::take(tree, hints.custom).map_or(Found::Pairs(Name::Json), Found::Line)
        })
    } else if klog::has_header(text.as_bytes()) {
        klog::line(cursor, hints.collected).map_or(Found::Nothing, Found::Line)
    } else {
        logfmt::pairs(&mut cursor).map_or(Found::Nothing, |()| {
            logfmt::header(tree).map_or(Found::Pairs(Name::Logfmt), Found::Line)
        })
    }
}

/// Fills `tree` from a JSON object of any kind.
pub(crate) fn object(text: &str, tree: &mut Tree) -> Option<()> {
    document(&mut Cursor::new(text, tree))
}

//! Tells which format a line has, and hands it to that format's reader.

pub(crate) use super::klog::read::{continues_block, opens_block};

use super::parse::{Cursor, Header, Hints, Tree};
use super::{json::read as json, klog::read as klog, logfmt::read as logfmt};

/// Fills `tree` from `text`, and gives the header if that is a line of any format.
pub(crate) fn line(text: &str, hints: Hints<'_>, tree: &mut Tree) -> Option<Header> {
    let cursor = Cursor::new(text, tree);
    let header = if text.trim_ascii_start().starts_with('{') {
        json::line(cursor, hints.custom)
    } else if klog::has_header(text.as_bytes()) {
        klog::line(cursor, hints.collected)
    } else {
        logfmt::line(cursor)
    }?;
    Some(Header { time: header.time.or(hints.collected), ..header })
}

/// Fills `tree` from a JSON object of any kind.
pub(crate) fn object(text: &str, tree: &mut Tree) -> Option<()> {
    json::document(&mut Cursor::new(text, tree))
}

//! Makes a line around pairs that stay where they were written.

use super::draft::Draft;
use super::line::{Head, Header, Layout};
use crate::text::Buf;
use crate::text::scan;
use std::ops::Range;

/// The room that a draft leaves before its pairs.
pub(super) const HEADER_ROOM: usize = 512;

/// What comes before and after the pairs of a line.
pub(crate) struct Frame<'a> {
    pub(super) header: [&'a [u8]; 4],
    /// Whether the line is a JSON object, whose first comma becomes its brace.
    pub(super) is_object: bool,
}

impl Frame<'_> {
    /// Writes a whole line, whose pairs are `runs`.
    #[inline]
    pub(super) fn write(&self, out: &mut Buf, runs: &[&[u8]]) {
        self.header.iter().for_each(|part| scan::push_bytes(out, part));
        runs.iter().for_each(|run| out.push(run));
        if self.is_object {
            out.overwrite(0, b"{");
            out.byte(b'}');
        }
        out.byte(b'\n');
    }

    /// Makes the same line in the buffer that has the pairs, if the header fits before them.
    #[inline(always)]
    fn enclose(&self, pairs: &mut Buf) -> Option<Range<usize>> {
        let end = pairs.len();
        let (room, rest) = pairs.whole().split_first_chunk_mut::<HEADER_ROOM>()?;
        *rest.get_mut(end.wrapping_sub(HEADER_ROOM)..)?.first_chunk_mut()? =
            if self.is_object { *b"}\n" } else { *b"\n " };
        let [first, second, third, fourth] = self.header;
        let start = prepend(room, HEADER_ROOM, fourth)?;
        let start = prepend(room, start, third)?;
        let start = prepend(room, start, second)?;
        let start = prepend(room, start, first)?;
        if self.is_object {
            *room.get_mut(start)? = b'{';
        }
        Some(start..end + 1 + usize::from(self.is_object))
    }
}

/// Copies `part` to just before `end`, and gives where it starts.
#[inline(always)]
fn prepend(room: &mut [u8; HEADER_ROOM], end: usize, part: &[u8]) -> Option<usize> {
    let start = end.checked_sub(part.len())?;
    scan::copy_short(room.get_mut(start..end)?, part);
    Some(start)
}

/// Each layout gets its own copy, so that a line is one virtual call.
pub(crate) trait Framing {
    /// Says whether the line could be made in place, in no more than `limit` bytes.
    fn enclose(&self, draft: &mut Draft, header: &Header<'_>, limit: usize) -> bool;
}

impl<L: Layout> Framing for L {
    fn enclose(&self, draft: &mut Draft, header: &Header<'_>, limit: usize) -> bool {
        let head = Head { header, name: draft.name.shown(), message: &draft.message };
        let frame = self.frame(&mut draft.line.room, &head);
        let line = frame.and_then(
            #[inline(always)]
            |frame| frame.enclose(&mut draft.pen.pairs.bytes),
        );
        draft.in_place = line.filter(|line| line.end - line.start <= limit);
        draft.in_place.is_some()
    }
}

//! Makes a line around pairs that stay where they were written.

use super::draft::Draft;
use super::line::{Head, Header, HeaderScratch, Layout, MessageSource};
use crate::event::dispatch::Occurrence;
use crate::text::{Buf, scan};
use crate::value::pairs::Pairs;
use std::num::NonZero;
use std::time::SystemTime;

/// The room that a draft leaves before its pairs.
pub(super) const HEADER_ROOM: usize = 512;

/// What comes before and after the pairs of a line.
pub(crate) struct Frame<'a> {
    pub(super) header: [&'a [u8]; 4],
    /// What stands between the context's pairs and the event's.
    pub(super) between: &'a [u8],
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

    /// Makes the same line in the buffer that has the pairs, if the header fits before them and
    /// the whole is within `limit`. The notes are then of no more use.
    #[inline(always)]
    fn enclose(&self, pairs: &mut Pairs, inherited: usize, limit: usize) -> Option<Place> {
        let end = pairs.bytes.len() + self.between.len() + 1 + usize::from(self.is_object);
        let room = pairs.bytes.whole().first_chunk_mut()?;
        let [first, second, third, fourth] = self.header;
        let start = prepend(room, HEADER_ROOM, fourth)?;
        let start = prepend(room, start, third)?;
        let start = prepend(room, start, second)?;
        let start = prepend(room, start, first)?;
        if self.is_object {
            *room.get_mut(start)? = b'{';
        }
        let len = NonZero::new(end - start).filter(|len| len.get() <= limit)?;
        if !self.between.is_empty() {
            insert(pairs, inherited, self.between);
        }
        pairs.bytes.push(if self.is_object { b"}\n" } else { b"\n " });
        Some(Place { start, len })
    }
}

#[inline(never)]
fn insert(pairs: &mut Pairs, before: usize, bytes: &[u8]) {
    let at = pairs.start(before);
    pairs.bytes.insert(at, bytes);
}

/// Copies `part` to just before `end`, and gives where it starts.
#[inline(always)]
fn prepend(room: &mut [u8; HEADER_ROOM], end: usize, part: &[u8]) -> Option<usize> {
    let start = end.checked_sub(part.len())?;
    scan::copy_short(room.get_mut(start..end)?, part);
    Some(start)
}

/// Where a finished line is in the buffer of its pairs.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    start: usize,
    len: NonZero<usize>,
}

impl Place {
    #[inline(always)]
    pub(super) fn line(self, pairs: &mut Pairs) -> &[u8] {
        &pairs.bytes.whole()[self.start..][..self.len.get()]
    }
}

/// Each layout gets its own copy, so that a line is one virtual call. Both methods give `None` for
/// a line that cannot be made in place.
pub(crate) trait Framing {
    /// The number is how many of the pairs are the context's.
    fn enclose(
        &self,
        pairs: (&mut Pairs, usize),
        room: &mut HeaderScratch,
        head: &Head<'_>,
        limit: usize,
    ) -> Option<Place>;

    /// Writes the fields of `event`, and encloses them if its site has the header's constant part.
    fn write_and_enclose(
        &self,
        draft: &mut Draft,
        event: &Occurrence<'_>,
        time: &SystemTime,
        limit: usize,
    ) -> Option<Place>;
}

impl<L: Layout> Framing for L {
    #[inline(always)]
    fn enclose(
        &self,
        (pairs, inherited): (&mut Pairs, usize),
        room: &mut HeaderScratch,
        head: &Head<'_>,
        limit: usize,
    ) -> Option<Place> {
        self.frame(room, head)?.enclose(pairs, inherited, limit)
    }

    fn write_and_enclose(
        &self,
        draft: &mut Draft,
        event: &Occurrence<'_>,
        time: &SystemTime,
        limit: usize,
    ) -> Option<Place> {
        if !self.is_usual() {
            return frame_first(self, draft, event, time, limit);
        }
        self.put_record(event.fields, &mut draft.state);
        if draft.state.pairs.needs_care() {
            return None;
        }
        let Draft { state, message, context, name, line, .. } = draft;
        let header = &Header { rank: event.site.rank, time: *time, caller: None };
        let head = Head { header, name: &name.encoded, message };
        let frame = known_frame(self, &mut line.room, &head)?;
        frame.enclose(&mut state.pairs, context.pairs, limit)
    }
}

/// A time that has to be worked out is started before the fields, so that the two overlap.
#[inline(never)]
fn frame_first(
    layout: &impl Layout,
    Draft { state, message, context, name, line, .. }: &mut Draft,
    event: &Occurrence<'_>,
    time: &SystemTime,
    limit: usize,
) -> Option<Place> {
    let header = &Header { rank: event.site.rank, time: *time, caller: None };
    let frame = known_frame(layout, &mut line.room, &Head { header, name: &name.encoded, message });
    layout.put_record(event.fields, state);
    frame.filter(|_| !state.pairs.needs_care())?.enclose(&mut state.pairs, context.pairs, limit)
}

/// `None` unless the event's site has its caller and its message encoded.
#[inline(always)]
fn known_frame<'a>(
    layout: &'a impl Layout,
    room: &'a mut HeaderScratch,
    head: &Head<'a>,
) -> Option<Frame<'a>> {
    let MessageSource::Known(..) = head.message.source else { return None };
    layout.frame(room, head)
}

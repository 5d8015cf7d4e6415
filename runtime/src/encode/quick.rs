//! The common case in one pass: a typed event of plain values, with no key that the line has yet.
//!
//! Nothing here runs users' code, so it can give up at any point and leave the event to the
//! general path, which gives the same bytes.

use super::{Context, Encoder, Piece, Scratch, simple_key};
use crate::dispatch::Occurrence;
use crate::format::{Caller, Layout, Streamed};
use crate::rank::Rank;
use crate::site::FieldDef;
use crate::tape::Node;
use crate::text::Buf;
use crate::text::time::Timestamp;
use crate::value::Value;

pub(crate) struct Quick<'a> {
    pub(crate) encoder: &'a Encoder,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) event: &'a Occurrence<'a>,
    pub(crate) time: Timestamp,
    /// The most verbose field that is wanted. Asked only for a field with a level.
    pub(crate) detail: &'a dyn Fn() -> Rank,
}

impl Quick<'_> {
    /// Leaves the line in `scratch.line`, or gives `false`.
    #[inline(always)]
    pub(crate) fn run(self) -> bool {
        self.encoder.layout.quick(self)
    }

    #[inline(always)]
    pub(crate) fn write<L: Layout + Streamed>(self, layout: &L) -> bool {
        let Self { encoder, scratch, event, time, detail } = self;
        let Scratch { line: out, calendar, context, call_sites, draft, .. } = scratch;
        if !context.is_ordinary {
            return false;
        }
        out.clear();
        layout.start(out, calendar, event.site.rank, time);
        if !L::NAME_FOLLOWS_MESSAGE {
            out.push_short::<32>(&context.name.bytes);
        }
        call_sites.write(out, encoder, layout, event, &mut draft.message);
        if L::NAME_FOLLOWS_MESSAGE {
            out.push_short::<32>(&context.name.bytes);
        }
        out.push(context.pairs.as_bytes());
        layout.after_context(out, event.site.rank);

        for (def, value) in event.site.fields.iter().zip(event.values) {
            if !def.is_ordinary || context.taken.may_contain(def.hash) {
                match second_look(encoder, context, def, value, detail) {
                    Verdict::Write => {}
                    Verdict::Skip => continue,
                    Verdict::GiveUp => return false,
                }
            }
            match *value {
                Value::Str("") if !def.keep_empty => {}
                Value::Str(text) if text.len() <= encoder.limit => {
                    key::<L>(out, def);
                    layout.string(out, text);
                }
                Value::Absent => {}
                _ if other_value(out, encoder, layout, def, value) => {}
                _ => return false,
            }
        }
        layout.end(out);
        out.len() <= encoder.limit
    }
}

#[inline(always)]
fn key<L: Streamed>(out: &mut Buf, def: &FieldDef) {
    if L::KEYS_ARE_JSON {
        simple_key(out, def, b",\"", b"\":");
    } else {
        simple_key(out, def, b" ", b"=");
    }
}

/// Out of line, to keep the loop over strings tight.
#[inline(never)]
fn other_value<L: Streamed>(
    out: &mut Buf,
    encoder: &Encoder,
    layout: &L,
    def: &FieldDef,
    value: &Value<'_>,
) -> bool {
    key::<L>(out, def);
    match value.node() {
        None | Some(Node::Text(_)) => return false,
        Some(Node::Duration(duration)) => layout.duration(out, duration),
        Some(node) => layout.scalar(out, encoder.clipped(node)),
    }
    true
}

enum Verdict {
    Write,
    Skip,
    GiveUp,
}

#[cold]
fn second_look(
    encoder: &Encoder,
    context: &Context,
    def: &FieldDef,
    value: &Value<'_>,
    detail: &dyn Fn() -> Rank,
) -> Verdict {
    let key = def.key.as_bytes();
    let is_taken = || encoder.is_reserved(key) || context.pairs.position(def.hash, key).is_some();
    if matches!(value, Value::Absent) || (def.rank != Rank::OFF && def.rank > detail()) {
        Verdict::Skip
    } else if !def.is_simple || def.is_error || is_taken() {
        Verdict::GiveUp
    } else {
        Verdict::Write
    }
}

/// The encoded caller and message of the calls to `emit` that this thread made last.
pub(crate) struct CallSites([CallSite; 64]);

#[derive(Clone, Copy)]
struct CallSite {
    /// The encoder, and the addresses of the event's site and of its caller. Both are static.
    identity: (u64, usize, usize),
    len: usize,
    text: [u8; 128],
}

impl CallSites {
    pub(super) fn new() -> Self {
        Self([CallSite { identity: (0, 0, 0), len: 0, text: [0; 128] }; 64])
    }

    #[inline(always)]
    fn write<L: Layout + Streamed>(
        &mut self,
        out: &mut Buf,
        encoder: &Encoder,
        layout: &L,
        event: &Occurrence<'_>,
        spare: &mut Piece,
    ) {
        let (site, caller) = (std::ptr::from_ref(event.site), std::ptr::from_ref(event.caller));
        let identity = (encoder.id, site.addr(), caller.addr());
        let place = (identity.0 as usize + (identity.1 ^ identity.2) / 8) % self.0.len();
        let cached = &mut self.0[place];
        if cached.identity == identity {
            out.push_prefix(&cached.text, cached.len);
        } else if cached.fill(out, encoder, layout, event, spare) {
            cached.identity = identity;
        }
    }
}

impl CallSite {
    /// Writes the text to `out`, and keeps it if it fits.
    #[cold]
    fn fill<L: Layout + Streamed>(
        &mut self,
        out: &mut Buf,
        encoder: &Encoder,
        layout: &L,
        event: &Occurrence<'_>,
        message: &mut Piece,
    ) -> bool {
        let start = out.len();
        layout.caller(out, encoder.caller.then(|| Caller::from(event.caller)));
        encoder.message(message, event.site.message);
        out.push(message.bytes.as_bytes());
        let text = &out.as_bytes()[start..];
        let Some(kept) = self.text.get_mut(..text.len()) else { return false };
        kept.copy_from_slice(text);
        self.len = text.len();
        true
    }
}

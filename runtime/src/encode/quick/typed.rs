//! A typed event, straight into its line.

use super::cache::TypedSite;
use super::{Progress, Rest};
use crate::encode::clean;
use crate::encode::pairs::KeySet;
use crate::encode::{Encoder, Key, Piece, Scratch};
use crate::format::{Caller, Layout, Slot, Streamed};
use crate::model::dispatch::Occurrence;
use crate::model::site::FieldDef;
use crate::model::tape::{Recorded, Tape};
use crate::model::value::Value;
use crate::text::{Block, Buf};
use std::ptr;
use std::time::SystemTime;

#[inline(always)]
pub(super) fn start<L: Layout + Streamed>(
    layout: &L,
    encoder: &Encoder,
    scratch: &mut Scratch,
    event: &Occurrence<'_>,
    time: SystemTime,
) -> Progress {
    let Scratch { line: out, calendar, context, caches, draft, .. } = scratch;
    let site = event.site;
    let (Some(name), false) = (&context.name_block, context.pairs.has_error) else {
        return Progress::GaveUp;
    };
    let identity = (encoder.id, ptr::from_ref(site).addr(), ptr::from_ref(event.caller).addr());
    let cached = caches.typed.get(identity, || {
        out.clear();
        caller_and_message(out, layout, encoder, event, &mut draft.message);
        TypedSite { text: Block::new(out.as_bytes()), ..TypedSite::UNKNOWN }
    });
    if cached.keys_serial != context.keys_serial {
        cached.keys_serial = context.keys_serial;
        cached.simple = count_simple(site.fields, &context.taken);
    }

    out.clear();
    layout.start(out, calendar, site.rank, time);
    if !L::NAME_FOLLOWS_MESSAGE {
        name.write(out);
    }
    match &cached.text {
        Some(text) => text.write(out),
        None => caller_and_message(out, layout, encoder, event, &mut draft.message),
    }
    if L::NAME_FOLLOWS_MESSAGE {
        name.write(out);
    }
    out.push(context.pairs.as_bytes());
    layout.after_context(out, site.rank);

    let done = simple_fields(out, layout, &site.fields[..cached.simple], event.values);
    if done < site.fields.len() {
        return Progress::Stopped(done);
    }
    layout.end(out);
    if out.len() <= encoder.limit { Progress::Done } else { Progress::GaveUp }
}

#[inline(never)]
fn caller_and_message<L: Streamed>(
    out: &mut Buf,
    layout: &L,
    encoder: &Encoder,
    event: &Occurrence<'_>,
    message: &mut Piece,
) {
    layout.caller(out, encoder.caller.then(|| Caller::from(event.caller)));
    encoder.message(message, event.site.message);
    out.push(message.bytes.as_bytes());
}

/// How many fields, from the first, have no option to mind and a key that is surely free.
fn count_simple(defs: &[FieldDef], taken: &KeySet) -> usize {
    defs.iter().take_while(|def| def.is_ordinary && !taken.may_contain(def.hash)).count()
}

/// Writes fields until a value needs more care, and says how many it wrote.
#[inline(always)]
fn simple_fields<L: Streamed>(
    out: &mut Buf,
    layout: &L,
    defs: &[FieldDef],
    values: &[Value<'_>],
) -> usize {
    const PAGE: usize = 2048;

    // One check for room serves many fields, and the length stays in a register.
    let page = out.window::<PAGE>();
    let (mut len, mut done) = (0, 0);
    for (def, value) in defs.iter().zip(values) {
        if len > PAGE - clean::WINDOW {
            break;
        }
        let to = page[len..].first_chunk_mut().expect("a window is left");
        let at = clean::simple_key(to, L::SYNTAX, def);
        if let Value::Str(text) = *value
            && let Some(written) = clean::string(to, L::SYNTAX, at, text)
        {
            len += written;
        } else if let Some(written) = clean::other(to, layout, at, def, value) {
            len += written;
        } else {
            break;
        }
        done += 1;
    }
    out.advance(len);
    done
}

#[inline(always)]
pub(super) fn resume<L: Layout + Streamed>(
    layout: &L,
    encoder: &Encoder,
    scratch: &mut Scratch,
    Rest { event, from, recorded, detail }: Rest<'_>,
) -> bool {
    let Scratch { line: out, context, work, .. } = scratch;
    let mut recorded = recorded.map(Tape::fields);
    for (def, value) in event.site.fields.iter().zip(event.values).skip(from) {
        let node = match value.node() {
            Some(node) => encoder.clipped(node),
            None => match recorded.as_mut().and_then(Iterator::next) {
                Some(Recorded { key: None, node }) => node,
                _ => return false,
            },
        };
        if def.rank <= detail && !node.is_left_out(def.keep_empty) {
            if !def.is_simple || def.is_error || context.has_key(encoder, def.hash, def.key) {
                return false;
            }
            let key = encoder.key(out, Key::Simple(def));
            layout.value(Slot { out, key, limit: encoder.limit, work }, node);
        }
    }
    layout.end(out);
    out.len() <= encoder.limit
}

//! A plain `tracing` event, straight into its line.
//!
//! Its keys are static, so whether they are safe is settled before any value is read. Only a line
//! over the limit has its values read twice.

use super::cache::PlainSite;
use crate::encode::pairs::KeySet;
use crate::encode::{Context, Encoder, Key, Piece, Scratch, clean};
use crate::format::{Caller, Layout, Slot, Streamed, Workspace};
use crate::model::rank::Rank;
use crate::model::site::{self, KeyHash};
use crate::model::tape::{Node, Tape};
use crate::model::value::Value;
use crate::text::{Block, Buf, json};
use std::ptr;
use std::time::SystemTime;
use tracing::field::Field;
use tracing::{Event, Metadata};

#[inline(always)]
pub(super) fn write<L: Layout + Streamed>(
    layout: &L,
    encoder: &Encoder,
    scratch: &mut Scratch,
    event: &Event<'_>,
    time: SystemTime,
) -> bool {
    let Scratch { line: out, calendar, context, caches, draft, tape, work, text, .. } = scratch;
    let metadata = event.metadata();
    let identity = (encoder.id, ptr::from_ref(metadata).addr(), context.name_serial * 8);
    let site = caches.plain.get(identity, || {
        text.clone_from(&context.name_text);
        encoder.append_name(text, metadata.target());
        encoder.name(&mut draft.name, work, text);
        examine(layout, encoder, metadata, &draft.name, out)
    });
    let Some(site) = site else { return false };
    let is_taken = |key: &str| context.has_key(encoder, KeyHash::of(key.as_bytes()), key);
    if context.pairs.has_error
        || (site.keys.may_overlap(&context.taken) && keys(metadata).any(is_taken))
    {
        return false;
    }

    let rank = site::rank_of(metadata);
    out.clear();
    layout.start(out, calendar, rank, time);
    if !L::NAME_FOLLOWS_MESSAGE {
        site.name.write(out);
    }
    site.caller.write(out);
    let message = Some(&mut draft.message);
    let mut visitor = Visitor { layout, encoder, out, site, context, rank, message, tape, work };
    event.record(&mut visitor);
    visitor.up_to_fields(Value::Absent);
    layout.end(out);
    out.len() <= encoder.limit
}

/// The keys of an event, without a leading message.
fn keys(metadata: &Metadata<'_>) -> impl Iterator<Item = &'static str> {
    let fields = metadata.fields().iter();
    fields.filter(|field| field.index() > 0 || field.name() != "message").map(|field| field.name())
}

/// Gives `None` unless each key is written as it is, once, and has no meaning of its own.
fn examine<L: Streamed>(
    layout: &L,
    encoder: &Encoder,
    metadata: &Metadata<'_>,
    name: &Piece,
    spare: &mut Buf,
) -> Option<PlainSite> {
    let mut set = KeySet::default();
    for (index, key) in keys(metadata).enumerate() {
        clean::key(spare.window(), L::SYNTAX, key)?;
        if matches!(key, "message" | "error") || keys(metadata).take(index).any(|it| it == key) {
            return None;
        }
        set.insert(KeyHash::of(key.as_bytes()));
    }
    let caller = metadata.file().zip(metadata.line()).map(|(file, line)| Caller { file, line });
    spare.clear();
    layout.caller(spare, caller.filter(|_| encoder.caller));
    Some(PlainSite {
        keys: set,
        has_message: metadata.fields().field("message").is_some(),
        name: Block::new(name.bytes.as_bytes())?,
        caller: Block::new(spare.as_bytes())?,
    })
}

struct Visitor<'a, L> {
    layout: &'a L,
    encoder: &'a Encoder,
    out: &'a mut Buf,
    site: &'a PlainSite,
    context: &'a Context,
    rank: Rank,
    /// A buffer for the message, until that is written.
    message: Option<&'a mut Piece>,
    tape: &'a mut Tape,
    work: &'a mut Workspace,
}

impl<L: Layout + Streamed> Visitor<'_, L> {
    /// Writes the message and the context, unless that is done.
    #[inline(always)]
    fn up_to_fields(&mut self, message: Value<'_>) {
        if let Some(piece) = self.message.take() {
            self.message_and_context(piece, message);
        }
    }

    #[inline(never)]
    fn message_and_context(&mut self, piece: &mut Piece, message: Value<'_>) {
        match self.tape.resolve(message, self.encoder.limit, Rank::ALL) {
            Node::Text(text) => self.encoder.message(piece, text),
            Node::Null => self.encoder.message(piece, ""),
            other => json::with_unquoted(other, |text| self.encoder.message(piece, text)),
        }
        self.out.push_short::<64>(&piece.bytes);
        if L::NAME_FOLLOWS_MESSAGE {
            self.site.name.write(self.out);
        }
        self.out.push(self.context.pairs.as_bytes());
        self.layout.after_context(self.out, self.rank);
    }

    #[inline(always)]
    fn add_str(&mut self, field: &Field, text: &str) {
        if self.message.is_some() || !clean_pair::<L>(self.out, field, text) {
            self.add(field, Value::Str(text));
        }
    }

    #[inline(never)]
    fn add(&mut self, field: &Field, value: Value<'_>) {
        if self.site.has_message && field.index() == 0 {
            return self.up_to_fields(value);
        }
        self.up_to_fields(Value::Absent);
        let Self { layout, encoder, out, tape, work, .. } = self;
        // The general path will start over.
        if out.len() > encoder.limit {
            return;
        }
        match tape.resolve(value, encoder.limit, Rank::ALL) {
            Node::Text(text) if text.is_empty() || clean_pair::<L>(out, field, text) => {}
            node => {
                let key = encoder.key(out, Key::Text(field.name()));
                layout.value(Slot { out, key, limit: encoder.limit, work }, encoder.clipped(node));
            }
        }
    }
}

#[inline(always)]
fn clean_pair<L: Streamed>(out: &mut Buf, field: &Field, text: &str) -> bool {
    let to = out.window();
    let value = clean::key(to, L::SYNTAX, field.name());
    let end = value.and_then(|value| clean::string(to, L::SYNTAX, value, text));
    end.map(|end| out.advance(end)).is_some()
}

crate::encode::visit_as_values!(impl[L: Layout + Streamed] Visitor<'_, L>);

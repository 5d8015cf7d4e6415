//! The rules of a line, for every format: order, omissions, one use of a key, and the size limit.

mod collect;
mod context;
mod fit;
mod pairs;
pub(crate) mod quick;
mod scratch;
#[cfg(test)]
mod vectors;

pub(crate) use collect::Collector;
pub(crate) use context::{Context, SpanFields};
pub(crate) use pairs::{Pairs, Piece, Tag};
pub(crate) use scratch::{Draft, Scratch};

use crate::format::{Caller, Dialect, Keys, Layout, Line, Slot, Workspace};
use crate::rank::Rank;
use crate::site::{FieldDef, KeyHash, PADDED_KEY};
use crate::tape::Node;
use crate::text::time::{Calendar, Timestamp};
use crate::text::{Buf, escape};
use pairs::{Entry, KeySet};
use std::sync::atomic::{AtomicU64, Ordering};

/// The key that marks a line that was cut to fit.
const TRUNCATED: &str = "truncated";

/// A format and the settings that shape its lines.
pub(crate) struct Encoder {
    /// Tells this encoder's entries in a thread's caches from another's.
    id: u64,
    layout: Box<dyn Layout>,
    dialect: Dialect,
    /// The keys that a field cannot have.
    reserved: Vec<String>,
    reserved_set: KeySet,
    pub(crate) limit: usize,
    caller: bool,
}

/// The parts of a line that need no encoding beforehand.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) rank: Rank,
    pub(crate) time: Timestamp,
    pub(crate) caller: Option<Caller<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    /// Known at compile time, and the same in every format.
    Simple(&'a FieldDef),
    Text(&'a str),
    /// One that the line itself uses, so it is not moved aside.
    Reserved(&'a str),
}

pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Encoder {
    pub(crate) fn new(layout: Box<dyn Layout>, limit: usize, caller: bool) -> Self {
        let dialect = layout.dialect();
        let mut reserved = dialect.header_keys.clone();
        reserved.extend([&dialect.logger_key, &dialect.error_key, TRUNCATED].map(String::from));
        let mut reserved_set = KeySet::default();
        reserved.iter().for_each(|key| reserved_set.insert(KeyHash::of(key.as_bytes())));
        Self { id: unique_id(), layout, dialect, reserved, reserved_set, limit, caller }
    }

    pub(crate) fn error_key(&self) -> &str {
        &self.dialect.error_key
    }

    fn is_reserved(&self, key: &[u8]) -> bool {
        self.reserved.iter().any(|reserved| reserved.as_bytes() == key)
    }

    /// Writes a key and its punctuation, and gives the length of that on each side.
    #[inline(always)]
    fn key(&self, out: &mut Buf, key: Key<'_>) -> u8 {
        match (key, self.dialect.keys) {
            (Key::Simple(def), Keys::Json(_)) => simple_key(out, def, b",\"", b"\":"),
            (Key::Simple(def), Keys::Text) => simple_key(out, def, b" ", b"="),
            (Key::Text(key) | Key::Reserved(key), Keys::Json(quoting)) => {
                out.byte(b',');
                escape::quoted(out, self.clip(key), quoting);
                out.byte(b':');
            }
            (Key::Text(key) | Key::Reserved(key), Keys::Text) => {
                out.byte(b' ');
                escape::word(out, self.clip(key));
                out.byte(b'=');
            }
        }
        if self.dialect.keys == Keys::Text { 1 } else { 2 }
    }

    /// Adds a field. An earlier one with the same key gives way.
    fn push(
        &self,
        pairs: &mut Pairs,
        work: &mut Workspace,
        key: Key<'_>,
        node: Node<'_>,
        tag: Tag,
    ) {
        let out = &mut pairs.bytes;
        let start = out.len();
        let margin = self.key(out, key);
        let value = out.len();
        let written = start + usize::from(margin)..value - usize::from(margin);
        let hash = match key {
            Key::Simple(def) => def.hash,
            _ => KeyHash::of(&out.as_bytes()[written.clone()]),
        };
        let clashes = self.reserved_set.may_contain(hash)
            && !matches!(key, Key::Reserved(_))
            && self.is_reserved(&out.as_bytes()[written.clone()]);
        self.layout.value(Slot { out, key: written, limit: self.limit, work }, self.clipped(node));

        let mut entry = Entry { start, value, end: out.len(), hash, asides: 0, margin, tag };
        if clashes {
            pairs.move_aside(&mut entry);
        }
        pairs.commit(entry, self.dialect.keeps_identical);
    }

    /// Encodes the logger's name, which is nothing if it is empty.
    pub(crate) fn name(&self, piece: &mut Piece, work: &mut Workspace, name: &str) {
        let out = piece.start();
        if !name.is_empty() {
            let margin = usize::from(self.key(out, Key::Reserved(&self.dialect.logger_key)));
            let key = margin..out.len() - margin;
            let slot = Slot { out: piece.value(), key, limit: self.limit, work };
            self.layout.value(slot, Node::Text(self.clip(name)));
        }
    }

    pub(crate) fn message(&self, piece: &mut Piece, text: &str) {
        self.layout.message(piece, self.clip(text));
    }

    /// As much of `text` as could ever be written, and enough more to show that it does not fit.
    #[inline]
    fn clip<'a>(&self, text: &'a str) -> &'a str {
        if text.len() <= self.limit { text } else { &text[..text.ceil_char_boundary(self.limit)] }
    }

    #[inline]
    fn clipped<'a>(&self, node: Node<'a>) -> Node<'a> {
        match node {
            Node::Text(text) => Node::Text(self.clip(text)),
            Node::Ref(reference) => {
                let [namespace, _, name] = reference.parts().map(|part| self.clip(part));
                Node::Ref(crate::KRef::namespaced(namespace, name))
            }
            _ => node,
        }
    }

    /// Puts the line together in `out`, and says whether it had to be cut.
    pub(crate) fn finish(
        &self,
        out: &mut Buf,
        calendar: &mut Calendar,
        draft: &mut Draft,
        header: Header<'_>,
    ) -> bool {
        let header = Header { caller: header.caller.filter(|_| self.caller), ..header };
        self.assemble(out, calendar, draft, header);
        let is_cut = out.len() > self.limit || draft.is_incomplete;
        if is_cut {
            self.fit(out, calendar, draft, header);
        }
        is_cut
    }

    fn assemble(&self, out: &mut Buf, calendar: &mut Calendar, draft: &mut Draft, at: Header<'_>) {
        if self.dialect.sorts {
            draft.pairs.sort();
        }
        let Header { rank, time, caller } = at;
        let (name, message) = (draft.name.bytes.as_bytes(), draft.message.bytes.as_bytes());
        out.clear();
        let line = Line { rank, time, caller, name, message, pairs: &draft.pairs };
        self.layout.line(out, calendar, &line);
    }
}

#[inline(always)]
fn simple_key<const N: usize>(out: &mut Buf, def: &FieldDef, before: &[u8; N], after: &[u8; N]) {
    let len = def.key.len() % PADDED_KEY;
    let window = out.window::<{ PADDED_KEY + 4 }>();
    window[..N].copy_from_slice(before);
    window[N..N + PADDED_KEY].copy_from_slice(&def.padded);
    window[N + len..2 * N + len].copy_from_slice(after);
    out.advance(2 * N + len);
}

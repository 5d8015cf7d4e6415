//! The rules of a line, for every format: order, omissions, one use of a key, and the size limit.

mod clean;
mod collect;
mod context;
mod fit;
mod pairs;
pub(crate) mod quick;
mod scratch;
#[cfg(test)]
mod vectors;

pub(crate) use collect::Collector;
pub(crate) use context::{Context, NameParts, SpanFields};
pub(crate) use pairs::{Pairs, Piece, Tag};
pub(crate) use scratch::{Draft, Scratch};

use crate::format::{Caller, Dialect, Layout, Line, Slot, Syntax, Workspace};
use crate::model::rank::Rank;
use crate::model::site::{FieldDef, KeyHash};
use crate::model::tape::Node;
use crate::text::time::Calendar;
use crate::text::{Buf, escape};
use pairs::{Entry, KeySet};
use quick::Quick;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

/// The key that marks a line that was cut to fit.
const TRUNCATED: &str = "truncated";

/// A format and the settings that shape its lines.
pub(crate) struct Encoder {
    /// Tells this encoder's entries in a thread's caches from another's.
    id: u64,
    layout: Arc<dyn Layout>,
    pub(crate) quick: Option<Arc<dyn Quick>>,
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
    pub(crate) time: SystemTime,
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
    pub(crate) fn new(layout: Arc<dyn Layout>, limit: usize, caller: bool) -> Self {
        let dialect = layout.dialect();
        let mut reserved = dialect.header_keys.clone();
        reserved.extend([&dialect.logger_key, &dialect.error_key, TRUNCATED].map(String::from));
        let mut reserved_set = KeySet::default();
        reserved.iter().for_each(|key| reserved_set.insert(KeyHash::of(key.as_bytes())));
        let quick = Arc::clone(&layout).quick();
        Self { id: unique_id(), layout, quick, dialect, reserved, reserved_set, limit, caller }
    }

    pub(crate) fn error_key(&self) -> &str {
        &self.dialect.error_key
    }

    fn is_reserved(&self, key: &[u8]) -> bool {
        self.reserved.iter().any(|reserved| reserved.as_bytes() == key)
    }

    /// Writes a key and its punctuation, and says where the key is.
    #[inline(always)]
    fn key(&self, out: &mut Buf, key: Key<'_>) -> Range<usize> {
        let (start, syntax) = (out.len(), self.dialect.syntax);
        match key {
            Key::Simple(def) => {
                let len = clean::simple_key(out.window(), syntax, def);
                out.advance(len);
            }
            Key::Text(key) | Key::Reserved(key) if syntax == Syntax::Json => {
                out.byte(b',');
                escape::quoted(out, self.clip(key), self.dialect.quoting);
                out.byte(b':');
            }
            Key::Text(key) | Key::Reserved(key) => {
                out.byte(b' ');
                escape::word(out, self.clip(key));
                out.byte(b'=');
            }
        }
        start + usize::from(syntax.margin())..out.len() - usize::from(syntax.margin())
    }

    /// Adds a field. An earlier one with the same key gives way.
    #[inline(always)]
    fn push(
        &self,
        pairs: &mut Pairs,
        work: &mut Workspace,
        key: Key<'_>,
        node: Node<'_>,
        tag: Tag,
    ) {
        if !matches!(node, Node::Text(text) if self.push_clean(pairs, key, text, tag)) {
            self.push_any(pairs, work, key, node, tag);
        }
    }

    /// [`Encoder::push`], for a [`clean`] field whose key is surely not the header's.
    #[inline(always)]
    fn push_clean(&self, pairs: &mut Pairs, key: Key<'_>, text: &str, tag: Tag) -> bool {
        match self.dialect.syntax {
            Syntax::Json => self.push_clean_as(Syntax::Json, pairs, key, text, tag),
            Syntax::Quoted => self.push_clean_as(Syntax::Quoted, pairs, key, text, tag),
            Syntax::Bare => self.push_clean_as(Syntax::Bare, pairs, key, text, tag),
            Syntax::Other => None,
        }
        .is_some()
    }

    #[inline(always)]
    fn push_clean_as(
        &self,
        syntax: Syntax,
        pairs: &mut Pairs,
        key: Key<'_>,
        text: &str,
        tag: Tag,
    ) -> Option<()> {
        let start = pairs.bytes.len();
        let to = pairs.bytes.window();
        let (value, hash) = match key {
            Key::Simple(def) => (clean::simple_key(to, syntax, def), def.hash),
            Key::Text(key) => (clean::key(to, syntax, key)?, KeyHash::of(key.as_bytes())),
            Key::Reserved(_) => return None,
        };
        if self.reserved_set.may_contain(hash) {
            return None;
        }
        let len = clean::string(to, syntax, value, text)?;
        pairs.bytes.advance(len);
        let (value, end, margin) = (start + value, start + len, syntax.margin());
        let entry = Entry { start, value, end, hash, asides: 0, margin, tag };
        pairs.commit(entry, self.dialect.keeps_identical);
        Some(())
    }

    #[inline(never)]
    fn push_any(
        &self,
        pairs: &mut Pairs,
        work: &mut Workspace,
        key: Key<'_>,
        node: Node<'_>,
        tag: Tag,
    ) {
        let out = &mut pairs.bytes;
        let start = out.len();
        let written = self.key(out, key);
        let value = out.len();
        let hash = match key {
            Key::Simple(def) => def.hash,
            _ => KeyHash::of(&out.as_bytes()[written.clone()]),
        };
        let clashes = self.reserved_set.may_contain(hash)
            && !matches!(key, Key::Reserved(_))
            && self.is_reserved(&out.as_bytes()[written.clone()]);
        self.layout.value(Slot { out, key: written, limit: self.limit, work }, self.clipped(node));

        let margin = self.dialect.syntax.margin();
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
            let key = self.key(out, Key::Reserved(&self.dialect.logger_key));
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

/// Implements `Visit` for a type with the methods `add_str` and `add`, which takes a `Value`.
macro_rules! visit_as_values {
    (impl[$($generics:tt)*] $visitor:ty) => {
        impl<$($generics)*> tracing::field::Visit for $visitor {
            fn record_str(&mut self, field: &Field, text: &str) {
                self.add_str(field, text);
            }

            $crate::encode::visit_as_values! {
                record_bool(value: bool) => Value::Bool(value),
                record_i64(n: i64) => Value::I64(n),
                record_u64(n: u64) => Value::U64(n),
                record_i128(n: i128) => Value::Lazy(&n),
                record_u128(n: u128) => Value::Lazy(&n),
                record_f64(x: f64) => Value::Float(x),
                record_error(error: &(dyn std::error::Error + 'static)) => Value::Error(error),
                record_debug(value: &dyn std::fmt::Debug) => Value::Debug(value),
            }
        }
    };
    ($($method:ident($value:ident: $ty:ty) => $captured:expr,)*) => {$(
        fn $method(&mut self, field: &Field, $value: $ty) {
            self.add(field, $captured);
        }
    )*};
}

pub(crate) use visit_as_values;

//! Walks any `Serialize` value, in the shapes that serde_json gives it, and follows which of its
//! parts are a Secret's.

use super::json_text::JsonText;
use super::writer::{MOST_COUNTED, Opened};
use super::{Container, ValueWriter, Walk, WriteState, with_text_hiding};
use crate::text::number;
use crate::value::capture::Serialized;
use crate::value::secrets::redactions::Redacted;
use crate::value::secrets::{Object, Secrecy, Word};
use crate::value::{Rank, Scalar, Slot, recording};
use serde::ser::{self, Serialize};
use std::any::type_name;
use std::fmt::{self, Display};

impl ValueWriter<'_> {
    /// A value that fails leaves a placeholder, and what is around it goes on.
    pub(crate) fn serialized<T: Serialize + ?Sized>(self, secrecy: Secrecy, value: &T) {
        let (name, serialize) = (type_name::<T>(), &|to: Serializer<'_>| value.serialize(to));
        self.serialize_as(name, secrecy.of_path(name), serialize);
    }

    fn serialize_as(self, type_name: &str, secrecy: Secrecy, serialize: &DynSerialize<'_>) {
        let redacted = Redacted::of(type_name);
        let mark = match secrecy {
            _ if secrecy == Secrecy::Redacted || redacted.is_whole() => Container::Redacted,
            Secrecy::Value => Container::Secret,
            _ => return self.attempt(secrecy, redacted, serialize),
        };
        self.hidden(mark, |out| out.attempt(Secrecy::Public, redacted, serialize));
    }

    /// Starts again if the value turns out to be a Secret, which raises `secrecy` and so ends.
    fn attempt(mut self, mut secrecy: Secrecy, redacted: Redacted, serialize: &DynSerialize<'_>) {
        let mark = self.state.mark();
        loop {
            let outcome = serialize(Serializer { out: self.reborrow(), secrecy, redacted });
            match (self.state.revealed.take(), outcome) {
                (Some(revealed), _) if revealed > secrecy => secrecy = revealed,
                (_, Err(Stop::Failed(cause))) => {
                    self.state.undo(&mark);
                    return self.failed(&format!("[error: {cause}]"));
                }
                _ => return,
            }
            self.state.undo(&mark);
        }
    }
}

#[derive(Debug)]
enum Stop {
    /// A limit was reached, or a Secret was found out. What was written is whole.
    Limit,
    Failed(String),
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Limit => "the value is too large to log",
            Self::Failed(cause) => cause,
        })
    }
}

impl std::error::Error for Stop {}

impl ser::Error for Stop {
    fn custom<T: Display>(cause: T) -> Self {
        Self::Failed(cause.to_string())
    }
}

type Outcome = Result<(), Stop>;

type DynSerialize<'a> = dyn Fn(Serializer<'_>) -> Outcome + 'a;

struct Serializer<'a> {
    out: ValueWriter<'a>,
    secrecy: Secrecy,
    redacted: Redacted,
}

impl<'a> Serializer<'a> {
    fn open(self, container: Container) -> Result<Open<'a>, Stop> {
        let ValueWriter { state, syntax, slot } = self.out;
        let inner = Opened::new(state, syntax, slot, container).ok_or(Stop::Limit)?;
        Ok(Open::new(state, inner, [], self.secrecy, self.redacted))
    }

    /// Opens a container as the one entry of an object.
    fn open_variant(self, name: &str, container: Container) -> Result<Open<'a, 1>, Stop> {
        let ValueWriter { state, syntax, slot } = self.out;
        let outer = Opened::new(state, syntax, slot, Container::Object).ok_or(Stop::Limit)?;
        Walk { state, syntax: outer.inside }.entry_key(|out| out.text(name));
        let Some(inner) = Opened::new(state, outer.inside, &Slot::VALUE, container) else {
            outer.close(state);
            return Err(Stop::Limit);
        };
        let is_redacted = container == Container::List && self.redacted.has(name);
        let secrecy = if is_redacted { Secrecy::Redacted } else { self.secrecy };
        Ok(Open::new(state, inner, [outer], secrecy, self.redacted))
    }

    fn delegate<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.out.delegate(|out| out.serialized(self.secrecy, value));
        Ok(())
    }

    #[inline]
    fn leaf(self, write: impl FnOnce(ValueWriter<'_>)) -> Outcome {
        match self.secrecy {
            Secrecy::Hidden => self.out.hidden(Container::Secret, write),
            _ => write(self.out),
        }
        Ok(())
    }

    fn scalar(self, scalar: Scalar<'_>) -> Outcome {
        self.leaf(|out| out.scalar(scalar))
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty) => $scalar:expr,)*) => {$(
        #[inline]
        fn $method(self, value: $ty) -> Outcome {
            self.scalar($scalar(value.into()))
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Open<'a>;
    type SerializeTuple = Open<'a>;
    type SerializeTupleStruct = Open<'a>;
    type SerializeTupleVariant = Open<'a, 1>;
    type SerializeMap = Open<'a>;
    type SerializeStruct = Struct<'a>;
    type SerializeStructVariant = Open<'a, 1>;

    scalars! {
        serialize_bool(bool) => Scalar::Bool,
        serialize_i8(i8) => Scalar::I64,
        serialize_i16(i16) => Scalar::I64,
        serialize_i32(i32) => Scalar::I64,
        serialize_i64(i64) => Scalar::I64,
        serialize_i128(i128) => Scalar::I128,
        serialize_u8(u8) => Scalar::U64,
        serialize_u16(u16) => Scalar::U64,
        serialize_u32(u32) => Scalar::U64,
        serialize_u64(u64) => Scalar::U64,
        serialize_u128(u128) => Scalar::U128,
        serialize_f64(f64) => Scalar::Float,
    }

    fn serialize_f32(self, x: f32) -> Outcome {
        self.serialize_f64(number::widen(x))
    }

    fn serialize_char(self, c: char) -> Outcome {
        self.serialize_str(c.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Outcome {
        self.out.state.last_word = Word::of(text.as_bytes());
        self.leaf(|out| out.text(text))
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Outcome {
        self.leaf(|out| out.display(value))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        self.delegate(value)
    }

    fn serialize_unit(self) -> Outcome {
        self.out.scalar(Scalar::Null);
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        self.delegate(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Outcome {
        self.open(Container::Object)?.entry(variant, value)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Open<'a>, Stop> {
        let mut open = self.open(Container::List)?;
        open.len = len.unwrap_or(0);
        Ok(open)
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'a>, Stop> {
        self.open(Container::List)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Open<'a>, Stop> {
        self.open(Container::List)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Open<'a, 1>, Stop> {
        self.open_variant(variant, Container::List)
    }

    fn serialize_map(mut self, len: Option<usize>) -> Result<Open<'a>, Stop> {
        // That is how a struct starts if it flattens others.
        if len.is_none() {
            self.redacted = Redacted::of_any_type();
        }
        self.open(Container::Object)
    }

    fn serialize_struct(mut self, name: &str, _: usize) -> Result<Struct<'a>, Stop> {
        self.secrecy = self.secrecy.of_type(name.as_bytes());
        match JsonText::of_struct(name) {
            Some(kind) => Ok(Struct::JsonText(kind, self)),
            None => self.open(Container::Object).map(Struct::Fields),
        }
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Open<'a, 1>, Stop> {
        self.open_variant(variant, Container::Object)
    }
}

/// A list or an object being written. It closes on drop, so stopping early leaves a whole value.
struct Open<'a, const VARIANT: usize = 0> {
    state: &'a mut WriteState,
    inner: Opened<'a>,
    /// The object around an enum's variant. Any other value is quicker to move without room for it.
    outer: [Opened<'a>; VARIANT],
    /// How many items a list said that it has.
    len: usize,
    seen: usize,
    /// Whether a map's key is waiting for its value.
    has_key: bool,
    /// Whether the first item that `max` left out is text.
    is_text: bool,
    object: Object,
    redacted: Redacted,
    /// Whether the latest key is that of a `redact` field.
    is_redacted: bool,
}

impl<'a, const VARIANT: usize> Open<'a, VARIANT> {
    fn new(
        state: &'a mut WriteState,
        inner: Opened<'a>,
        outer: [Opened<'a>; VARIANT],
        secrecy: Secrecy,
        redacted: Redacted,
    ) -> Self {
        Self {
            state,
            inner,
            outer,
            len: 0,
            seen: 0,
            has_key: false,
            is_text: false,
            object: Object::new(secrecy),
            redacted,
            is_redacted: false,
        }
    }
}

impl<const VARIANT: usize> Open<'_, VARIANT> {
    #[inline]
    fn inside(&mut self) -> Walk<'_> {
        Walk { state: self.state, syntax: self.inner.inside }
    }

    #[inline]
    fn room(&mut self) -> Outcome {
        if !self.state.is_full() {
            return Ok(());
        }
        self.state.revealed = self.object.revealed_by_cut();
        Err(Stop::Limit)
    }

    /// Writes what is under the latest key.
    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        let secrecy = if self.is_redacted { Secrecy::Redacted } else { self.object.inside() };
        self.state.last_word = Word::Other;
        self.inside().fill(&Slot::VALUE, |out| out.serialized(secrecy, value));
        self.state.revealed = self.object.revealed_by(self.state.last_word);
        self.state.revealed.map_or(Ok(()), |_| Err(Stop::Limit))
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        self.room()?;
        let most = self.inner.slot.max_items;
        self.seen += 1;
        if self.seen <= most {
            let secrecy = self.object.inside();
            self.inside().fill(&Slot::ITEM, |out| out.serialized(secrecy, value));
        } else if self.seen - most == 1 {
            self.is_text = recording::is_text(&Serialized(&value));
        } else if self.seen - most >= MOST_COUNTED {
            self.seen = self.seen.max(self.len);
            return Err(Stop::Limit);
        }
        Ok(())
    }

    fn entry<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Outcome {
        self.room()?;
        self.key(key);
        self.value(value)
    }

    fn key(&mut self, key: &str) {
        self.inner.inside.key(self.state, &Slot { key, ..Slot::KEY });
        self.object.note_key(Word::of(key.as_bytes()));
        self.is_redacted = self.redacted.has(key);
    }

    #[inline]
    fn settle_key(&mut self) {
        if std::mem::take(&mut self.has_key) {
            self.inside().fill(&Slot::VALUE, |_| {});
        }
    }
}

impl<const VARIANT: usize> Drop for Open<'_, VARIANT> {
    fn drop(&mut self) {
        self.settle_key();
        let slot = self.inner.slot;
        if let Some(count @ 1..) = self.seen.checked_sub(slot.max_items) {
            let is_text = self.is_text;
            self.inside().others(slot, count, is_text);
        }
        self.inner.close(self.state);
        self.outer.iter().for_each(|outer| outer.close(self.state));
    }
}

macro_rules! containers {
    ($($name:ident::$method:ident($($key:ident)?) => $add:ident,)*) => {$(
        impl<const VARIANT: usize> ser::$name for Open<'_, VARIANT> {
            type Ok = ();
            type Error = Stop;

            fn $method<T>(&mut self, $($key: &'static str,)? value: &T) -> Outcome
            where
                T: Serialize + ?Sized,
            {
                self.$add($($key,)? value)
            }

            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

containers! {
    SerializeSeq::serialize_element() => item,
    SerializeTuple::serialize_element() => item,
    SerializeTupleStruct::serialize_field() => item,
    SerializeTupleVariant::serialize_field() => item,
    SerializeStructVariant::serialize_field(key) => entry,
}

enum Struct<'a> {
    Fields(Open<'a>),
    JsonText(JsonText, Serializer<'a>),
}

impl ser::SerializeStruct for Struct<'_> {
    type Ok = ();
    type Error = Stop;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Outcome {
        match self {
            Self::Fields(open) => return open.entry(key, value),
            Self::JsonText(kind, to) => kind.write(to.out.reborrow(), to.secrecy, value),
        }
        Ok(())
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}

impl ser::SerializeMap for Open<'_> {
    type Ok = ();
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        self.settle_key();
        self.room()?;
        if self.redacted.is_empty() {
            self.state.last_word = Word::Other;
            self.inside().entry_key(|out| out.serialized(Secrecy::Public, key));
            self.object.note_key(self.state.last_word);
        } else {
            let bounds = (self.state.limit, Rank::ALL);
            with_text_hiding(
                self.state.hides_secrets,
                &Slot::ITEM,
                &Serialized(&key),
                bounds,
                |key| self.key(key),
            );
        }
        self.has_key = true;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        if !std::mem::take(&mut self.has_key) {
            return Err(Stop::Failed("a map's value came before its key".to_owned()));
        }
        self.value(value)
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}

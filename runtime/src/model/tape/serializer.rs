//! Records any `Serialize` value, in the shapes that serde_json gives it.

use super::json_text::JsonText;
use super::{Container, Mark, Tape, Token};
use crate::text::number;
use serde::ser::{self, Serialize};
use std::fmt::{self, Display};

impl Tape {
    pub(crate) fn serialized<T: Serialize + ?Sized>(&mut self, value: &T, max_items: usize) {
        let mark = self.mark();
        if let Err(Stop::Failed(cause)) = value.serialize(Recorder { tape: self, max_items }) {
            self.replace(mark, format_args!("[error: {cause}]"));
        }
    }

    /// Adds a part of a value. A part that fails leaves a placeholder, and the rest goes on.
    pub(super) fn part<T: Serialize + ?Sized>(&mut self, value: &T) {
        let mark = self.mark();
        self.serialized(value, usize::MAX);
        if self.tokens.len() == mark.tokens {
            self.push(Token::Null);
        }
    }
}

#[derive(Debug)]
enum Stop {
    /// A limit was reached. What is on the tape is whole and stays.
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

struct Recorder<'a> {
    tape: &'a mut Tape,
    max_items: usize,
}

impl<'a> Recorder<'a> {
    /// Opens a container, inside an object of one entry if it is an enum's variant.
    fn open(self, variant: Option<&str>, container: Container) -> Result<Open<'a>, Stop> {
        let Self { tape, max_items } = self;
        let mut open = Open { tape, variant: None, inner: None, max_items, seen: 0, keyed: false };
        if let Some(variant) = variant {
            open.variant = Some(open.tape.open(Container::Object).ok_or(Stop::Limit)?);
            open.tape.key(variant);
            open.max_items = usize::MAX;
        }
        open.inner = Some(open.tape.open(container).ok_or(Stop::Limit)?);
        Ok(open)
    }

    fn delegate<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        let Self { tape, max_items } = self;
        tape.hop(|tape| value.serialize(Recorder { tape, max_items })).unwrap_or(Ok(()))
    }
}

macro_rules! tokens {
    ($($method:ident($ty:ty) => $token:expr,)*) => {$(
        fn $method(self, value: $ty) -> Outcome {
            self.tape.push($token(value.into()));
            Ok(())
        }
    )*};
}

impl<'a> ser::Serializer for Recorder<'a> {
    type Ok = ();
    type Error = Stop;
    type SerializeSeq = Open<'a>;
    type SerializeTuple = Open<'a>;
    type SerializeTupleStruct = Open<'a>;
    type SerializeTupleVariant = Open<'a>;
    type SerializeMap = Open<'a>;
    type SerializeStruct = Struct<'a>;
    type SerializeStructVariant = Open<'a>;

    tokens! {
        serialize_bool(bool) => Token::Bool,
        serialize_i8(i8) => Token::I64,
        serialize_i16(i16) => Token::I64,
        serialize_i32(i32) => Token::I64,
        serialize_i64(i64) => Token::I64,
        serialize_i128(i128) => Token::I128,
        serialize_u8(u8) => Token::U64,
        serialize_u16(u16) => Token::U64,
        serialize_u32(u32) => Token::U64,
        serialize_u64(u64) => Token::U64,
        serialize_u128(u128) => Token::U128,
        serialize_f64(f64) => Token::Float,
    }

    fn serialize_f32(self, x: f32) -> Outcome {
        self.serialize_f64(number::widen(x))
    }

    fn serialize_char(self, c: char) -> Outcome {
        self.serialize_str(c.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Outcome {
        self.tape.text(text);
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Outcome {
        self.tape.formatted(format_args!("{value}"));
        Ok(())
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
        self.tape.push(Token::Null);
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
        self.open(None, Container::Object)?.entry(variant, value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Open<'a>, Stop> {
        self.open(None, Container::List)
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'a>, Stop> {
        self.open(None, Container::List)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Open<'a>, Stop> {
        self.open(None, Container::List)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Open<'a>, Stop> {
        self.open(Some(variant), Container::List)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Open<'a>, Stop> {
        self.open(None, Container::Object)
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Struct<'a>, Stop> {
        match JsonText::of_struct(name) {
            Some(kind) => Ok(Struct::JsonText(kind, self)),
            None => self.open(None, Container::Object).map(Struct::Fields),
        }
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Open<'a>, Stop> {
        self.open(Some(variant), Container::Object)
    }
}

/// A list or an object being recorded. It closes on drop, so stopping early leaves a whole tree.
struct Open<'a> {
    tape: &'a mut Tape,
    variant: Option<Mark>,
    inner: Option<Mark>,
    max_items: usize,
    seen: usize,
    /// Whether a map's key is waiting for its value.
    keyed: bool,
}

impl Open<'_> {
    fn room(&self) -> Outcome {
        if self.tape.is_full() { Err(Stop::Limit) } else { Ok(()) }
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        self.room()?;
        self.seen += 1;
        if self.seen <= self.max_items {
            self.tape.part(value);
        }
        Ok(())
    }

    fn entry<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Outcome {
        self.room()?;
        self.tape.key(key);
        self.tape.part(value);
        Ok(())
    }

    fn settle_key(&mut self) {
        if std::mem::take(&mut self.keyed) {
            self.tape.push(Token::Null);
        }
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.settle_key();
        self.tape.others(self.seen.saturating_sub(self.max_items));
        [self.inner, self.variant].into_iter().flatten().for_each(|mark| self.tape.close(mark));
    }
}

macro_rules! containers {
    ($($name:ident::$method:ident($($key:ident)?) => $add:ident,)*) => {$(
        impl ser::$name for Open<'_> {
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
    JsonText(JsonText, Recorder<'a>),
}

impl ser::SerializeStruct for Struct<'_> {
    type Ok = ();
    type Error = Stop;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Outcome {
        match self {
            Self::Fields(open) => return open.entry(key, value),
            Self::JsonText(kind, to) => kind.record(to.tape, value, to.max_items),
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
        let mark = self.tape.mark();
        self.tape.part(key);
        self.tape.value_to_key(mark);
        self.keyed = true;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        if !std::mem::take(&mut self.keyed) {
            return Err(Stop::Failed("a map's value came before its key".to_owned()));
        }
        self.tape.part(value);
        Ok(())
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}

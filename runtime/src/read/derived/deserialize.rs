//! The way back from `#[log(serde)]`.
//!
//! Not through serde_json, because in logfmt and logrus only the wanted type can tell a string from
//! a number.

use crate::read::error::Cause;
use crate::read::{Error, FromValue, Kind, Value};
use serde::de::value::{Error as Misfit, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

pub struct Deserialized<T>(pub T);

impl<T: DeserializeOwned> FromValue<'_> for Deserialized<T> {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let misfit =
            |why| Cause::Key { key: value.path(), problem: format!("does not fit: {why}") };
        Ok(Self(T::deserialize(Input::Value(value)).map_err(misfit)?))
    }

    fn left_out() -> Option<Self> {
        T::deserialize(Input::LeftOut).ok().map(Self)
    }
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Value(Value<'a>),
    Key(&'a str),
    /// Whichever empty value is wanted.
    LeftOut,
}

impl<'a> Input<'a> {
    fn items(self) -> impl Iterator<Item = (Self, Self)> {
        let fields = if let Self::Value(value) = self { Some(value.fields()) } else { None };
        fields.into_iter().flatten().map(|(key, value)| (Self::Key(key), Self::Value(value)))
    }

    fn is(self, kind: Kind) -> bool {
        matches!(self, Self::Value(value) if value.kind() == kind)
    }
}

impl<'a> IntoDeserializer<'a, Misfit> for Input<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Reads the wanted type if the input can be one, and else has the visitor say what is wrong.
macro_rules! scalars {
    ($($method:ident $visit:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
            let scalar = match self {
                Self::Value(value) => value.read().ok(),
                Self::Key(key) => key.parse().ok(),
                Self::LeftOut => None,
            };
            match scalar {
                Some(scalar) => visitor.$visit(scalar),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

macro_rules! same_as {
    ($($method:ident($($ignored:ty),*) $other:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, Misfit> {
            self.$other(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Input<'a> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let value = match self {
            Self::Value(value) => value,
            Self::Key(key) => return visitor.visit_borrowed_str(key),
            Self::LeftOut => return visitor.visit_unit(),
        };
        let text = value.text();
        match value.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool => visitor.visit_bool(text == "true"),
            Kind::Number => match (text.parse(), text.parse()) {
                (Ok(unsigned), _) => visitor.visit_u64(unsigned),
                (_, Ok(signed)) => visitor.visit_i64(signed),
                _ => visitor.visit_f64(text.parse().map_err(serde::de::Error::custom)?),
            },
            Kind::Text => visitor.visit_borrowed_str(text),
            Kind::List => {
                SeqDeserializer::new(self.items().map(|it| it.1)).deserialize_any(visitor)
            }
            Kind::Object => MapDeserializer::new(self.items()).deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Self::Value(value) => match value.as_text() {
                Some(text) => visitor.visit_borrowed_str(text),
                None => self.deserialize_any(visitor),
            },
            Self::LeftOut => visitor.visit_str(""),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let is_none = matches!(self, Self::LeftOut) || self.is(Kind::Null);
        if is_none { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Self::LeftOut => {
                SeqDeserializer::new(std::iter::empty::<Self>()).deserialize_any(visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let is_map =
            matches!(self, Self::LeftOut) || matches!(self, Self::Value(it) if it.is_map());
        match is_map {
            true => MapDeserializer::new(self.items()).deserialize_any(visitor),
            false => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match self {
            _ if self.is(Kind::Object) => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(self.items())))
            }
            Self::Value(value) => visitor.visit_enum(value.text().into_deserializer()),
            Self::Key(key) => visitor.visit_enum(key.into_deserializer()),
            Self::LeftOut => self.deserialize_any(visitor),
        }
    }

    scalars! {
        deserialize_bool visit_bool,
        deserialize_i64 visit_i64,
        deserialize_i128 visit_i128,
        deserialize_u64 visit_u64,
        deserialize_u128 visit_u128,
        deserialize_f64 visit_f64,
    }

    same_as! {
        deserialize_i8() deserialize_i64,
        deserialize_i16() deserialize_i64,
        deserialize_i32() deserialize_i64,
        deserialize_u8() deserialize_u64,
        deserialize_u16() deserialize_u64,
        deserialize_u32() deserialize_u64,
        deserialize_f32() deserialize_f64,
        deserialize_char() deserialize_str,
        deserialize_string() deserialize_str,
        deserialize_identifier() deserialize_str,
        deserialize_bytes() deserialize_seq,
        deserialize_byte_buf() deserialize_seq,
        deserialize_struct(&'static str, &'static [&'static str]) deserialize_map,
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>> unit unit_struct tuple tuple_struct ignored_any
    }
}

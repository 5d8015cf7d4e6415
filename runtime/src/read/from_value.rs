//! Rust types that can be read from a value.

use super::{Error, Value};
use crate::KRef;
use crate::format::parse::{Kind, Name};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A type that can be read from a [`Value`]: the way back from [`LogValue`](trait@crate::LogValue).
///
/// ```
/// use logevent::read::{Error, FromValue, Line, Value};
///
/// struct Millicores(u32);
///
/// impl FromValue<'_> for Millicores {
///     fn from_value(value: Value<'_>) -> Result<Self, Error> {
///         let number = value.text().strip_suffix('m').and_then(|digits| digits.parse().ok());
///         number.map(Self).ok_or_else(|| value.mismatch("a number of millicores"))
///     }
/// }
///
/// let line = Line::parse("level=info msg=Scheduled cpu=250m")?;
/// assert_eq!(line.get("cpu").unwrap().read::<Millicores>()?.0, 250);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back from a log line",
    label = "this type has no `FromValue`",
    note = "derive `FromLine` for a struct or an enum of yours, or implement `FromValue`",
    note = "only text can be borrowed from a line: use `Vec<T>` for `&[T]`, and `T` for `&T`",
    note = "an error comes back as `Box<dyn Error>`, or as a `String` under `error, display`",
    note = "a `Keyed` has no key to be found by: leave it out of a second type, and use `Line::get`"
)]
pub trait FromValue<'a>: Sized {
    /// Reads a value that is on a line.
    ///
    /// # Errors
    ///
    /// [`Value::mismatch`], if it is no value of this type.
    fn from_value(value: Value<'a>) -> Result<Self, Error>;

    /// The empty value, which a line leaves out. A type that has none needs its key.
    fn left_out() -> Option<Self> {
        None
    }
}

impl<'a: 'b, 'b> FromValue<'a> for &'b str {
    #[inline]
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        value.as_text().ok_or_else(|| value.mismatch("a string"))
    }

    fn left_out() -> Option<Self> {
        Some("")
    }
}

/// Implements the trait for a type that is made from another.
macro_rules! through {
    ($([$($parameter:ident)?] $from:ty => $ty:ty: $convert:expr;)*) => {$(
        impl<'a, $($parameter: FromValue<'a>)?> FromValue<'a> for $ty {
            fn from_value(value: Value<'a>) -> Result<Self, Error> {
                value.read::<$from>().map($convert)
            }

            fn left_out() -> Option<Self> {
                <$from>::left_out().map($convert)
            }
        }
    )*};
}

through! {
    [] &str => String: Self::from;
    [] &str => Box<str>: Self::from;
    [] &str => Rc<str>: Self::from;
    [] &str => Arc<str>: Self::from;
    [] &str => PathBuf: Self::from;
    [T] T => Box<T>: Self::new;
    [T] T => Rc<T>: Self::new;
    [T] T => Arc<T>: Self::new;
    [T] Vec<T> => Box<[T]>: Self::from;
    [T] Vec<T> => Rc<[T]>: Self::from;
    [T] Vec<T> => Arc<[T]>: Self::from;
    [T] Vec<T> => VecDeque<T>: Self::from;
    [T] Vec<T> => LinkedList<T>: Self::from_iter;
}

impl<'a: 'b, 'b> FromValue<'a> for &'b Path {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        value.read::<&str>().map(Path::new)
    }

    fn left_out() -> Option<Self> {
        Some(Path::new(""))
    }
}

/// An error comes back as one that has the text of its whole chain.
macro_rules! errors {
    ($($ty:ty),*) => {$(
        impl FromValue<'_> for $ty {
            fn from_value(value: Value<'_>) -> Result<Self, Error> {
                value.read::<&str>().map(Self::from)
            }
        }
    )*};
}

errors!(Box<dyn std::error::Error>, Box<dyn std::error::Error + Send + Sync>);

impl<'a, T: ToOwned<Owned: FromValue<'a>> + ?Sized> FromValue<'a> for Cow<'_, T> {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        value.read().map(Cow::Owned)
    }

    fn left_out() -> Option<Self> {
        T::Owned::left_out().map(Cow::Owned)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        if value.kind() == Kind::Null { Ok(None) } else { value.read().map(Some) }
    }

    fn left_out() -> Option<Self> {
        Some(None)
    }
}

macro_rules! from_str {
    ($kind:ident, $expected:literal: $($ty:ty),*) => {$(
        impl FromValue<'_> for $ty {
            fn from_value(value: Value<'_>) -> Result<Self, Error> {
                let expected = concat!($expected, " (`", stringify!($ty), "`)");
                value.parsed(Kind::$kind).ok_or_else(|| value.mismatch(expected))
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {
        from_str!(Number, "an integer in range": $($ty, NonZero<$ty>),*);
    };
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
from_str!(Bool, "true or false": bool);
from_str!(Text, "one character": char);
from_str!(Text, "an address": IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6);

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl FromValue<'_> for $ty {
            fn from_value(value: Value<'_>) -> Result<Self, Error> {
                value.as_float().ok_or_else(|| value.mismatch("a number"))
            }
        }
    )*};
}

floats!(f32, f64);

impl FromValue<'_> for Duration {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let length = value.as_duration().filter(|it| !it.is_negative).map(|it| it.length);
        length.ok_or_else(|| value.mismatch("a duration"))
    }
}

impl FromValue<'_> for SystemTime {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        value.as_time().ok_or_else(|| value.mismatch("a time"))
    }
}

impl<'a: 'b, 'b> FromValue<'a> for KRef<'b> {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        value.as_reference().ok_or_else(|| value.mismatch("a reference to an object"))
    }
}

fn list<'a, T: FromValue<'a>, C: FromIterator<T>>(value: Value<'a>) -> Result<C, Error> {
    match value.kind() {
        Kind::List => value.items().map(Value::read).collect(),
        // Go's nil slice.
        Kind::Null => Ok(C::from_iter([])),
        _ => Err(value.mismatch("a list")),
    }
}

fn map<'a, K: FromStr, V: FromValue<'a>, C>(value: Value<'a>) -> Result<C, Error>
where
    C: FromIterator<(K, V)>,
{
    if !value.is_map() && value.kind() != Kind::Null {
        return Err(value.mismatch("a map"));
    }
    let mut found = Vec::new();
    entries(value, "", &mut found)?;
    let key =
        |key: String| key.parse().map_err(|_| value.mismatch(format!("a map that has {key:?}")));
    found.into_iter().map(|(text, value)| Ok((key(text)?, value))).collect()
}

/// logfmt's dots also split a key such as `app.kubernetes.io/name`. Where a value does not fit and
/// has keys of its own, those are the rest of its key.
fn entries<'a, V: FromValue<'a>>(
    map: Value<'a>,
    prefix: &str,
    found: &mut Vec<(String, V)>,
) -> Result<(), Error> {
    for (key, value) in map.fields() {
        let is_split = map.line.header.format == Name::Logfmt && value.fields().next().is_some();
        match value.read() {
            Ok(value) => found.push((format!("{prefix}{key}"), value)),
            Err(_) if is_split => entries(value, &format!("{prefix}{key}."), found)?,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

macro_rules! collections {
    ($($read:ident: [$($generics:tt)*] $ty:ty;)*) => {$(
        impl<'a, $($generics)*> FromValue<'a> for $ty {
            fn from_value(value: Value<'a>) -> Result<Self, Error> {
                $read(value)
            }

            fn left_out() -> Option<Self> {
                Some(Self::default())
            }
        }
    )*};
}

collections! {
    list: [T: FromValue<'a>] Vec<T>;
    list: [T: FromValue<'a> + Ord] BTreeSet<T>;
    list: [T: FromValue<'a> + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>;
    map: [K: FromStr + Ord, V: FromValue<'a>] BTreeMap<K, V>;
    map: [K: FromStr + Eq + Hash, V: FromValue<'a>, S: BuildHasher + Default] HashMap<K, V, S>;
}

impl<'a, T: FromValue<'a>, const N: usize> FromValue<'a> for [T; N] {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        let items: Vec<T> = value.read()?;
        items.try_into().map_err(|_| value.mismatch(format_args!("a list of {N} items")))
    }

    fn left_out() -> Option<Self> {
        Vec::new().try_into().ok()
    }
}

//! [`Options`] in a configuration file.

use super::Options;
use super::names::{Takes, spellings};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use std::fmt;
use std::sync::LazyLock;

/// Under `#[serde(flatten)]`, serde hands over only these.
static KEYS: LazyLock<Vec<&str>> =
    LazyLock::new(|| spellings().iter().flat_map(|it| it.all()).collect());

/// The ones that an error suggests.
static LISTED_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    spellings().iter().filter_map(|it| it.setting.help.and(Some(it.setting.name))).collect()
});

impl<'de> Deserialize<'de> for Options {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_struct("Options", &KEYS, Settings)
    }
}

struct Settings;

impl<'de> Visitor<'de> for Settings {
    type Value = Options;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of logging settings")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Options, A::Error> {
        let mut options = Options::default();
        while let Some(key) = map.next_key::<String>()? {
            let found = spellings().iter().find(|it| it.all().contains(&key.as_str()));
            let setting = found.ok_or_else(|| Error::unknown_field(&key, &LISTED_KEYS))?.setting;
            let text = match setting.takes {
                Takes::Bool => map.next_value::<Option<bool>>()?.map(|value| value.to_string()),
                _ => map.next_value::<Lenient>()?.0,
            };
            match text {
                Some(text) if setting.takes == Takes::Verbosity => options.v = verbosity(&text)?,
                Some(text) => options.set(setting.name, text),
                None => {}
            }
        }
        Ok(options)
    }
}

/// A number, which templates often put in quotes.
fn verbosity<E: Error>(text: &str) -> Result<Option<u8>, E> {
    match text.trim() {
        "" => Ok(None),
        text => {
            text.parse().map(Some).map_err(|_| E::invalid_value(Unexpected::Str(text), &"0 to 255"))
        }
    }
}

/// Text, or what a configuration file would sooner have in its place: a number or a list.
struct Lenient(Option<String>);

impl<'de> Deserialize<'de> for Lenient {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Text).map(Self)
    }
}

struct Text;

impl<'de> Visitor<'de> for Text {
    type Value = Option<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, a number or a list of strings")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Some(text.to_owned()))
    }

    fn visit_u64<E: Error>(self, n: u64) -> Result<Self::Value, E> {
        Ok(Some(n.to_string()))
    }

    fn visit_i64<E: Error>(self, n: i64) -> Result<Self::Value, E> {
        Ok(Some(n.to_string()))
    }

    /// YAML reads a bare `off` as false.
    fn visit_bool<E: Error>(self, value: bool) -> Result<Self::Value, E> {
        match value {
            false => self.visit_str("off"),
            true => Err(E::invalid_type(Unexpected::Bool(true), &self)),
        }
    }

    fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_any(Text)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element::<String>().transpose());
        Ok(Some(items.collect::<Result<Vec<_>, _>>()?.join(",")))
    }
}

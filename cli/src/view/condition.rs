//! `--where KEY=VALUE`

use logevent::__private::tool;
use logevent::read::{Fields, Kind, Line, Value};

#[derive(Clone)]
pub struct Condition {
    key: String,
    wanted: String,
}

/// Whether the line has, for each key, one of the values that are asked for.
pub fn all_hold(conditions: &[Condition], line: &Line) -> bool {
    conditions.iter().all(|one| conditions.iter().any(|it| it.key == one.key && it.holds(line)))
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match text.split_once('=') {
            Some((key, _)) if key.ends_with('!') => Err("only `=` is supported, not `!=`"),
            Some((key, wanted)) if !key.is_empty() => {
                Ok(Self { key: key.to_owned(), wanted: wanted.to_owned() })
            }
            _ => Err("expected KEY=VALUE, as in `name=web`"),
        }
    }

    /// The header's parts answer to the keys that any format has for them.
    fn holds(&self, line: &Line) -> bool {
        let wanted = self.wanted.as_str();
        let in_header = match self.key.as_str() {
            "msg" | "message" => line.message() == wanted,
            "level" => line.level().as_str().eq_ignore_ascii_case(wanted),
            "logger" => line.logger() == Some(wanted),
            "caller" => line.caller() == Some(wanted),
            "err" | "error" => line.error().is_some_and(|error| self.is(error)),
            _ => false,
        };
        in_header
            || self.is_among(line.fields(), &self.key)
            || self.is_among(line.fields(), &tool::spelling(&self.key))
    }

    /// A dot in `path` may be a part of a key, or lead into its value.
    fn is_among(&self, mut fields: Fields<'_>, path: &str) -> bool {
        fields.any(|(key, value)| match path.strip_prefix(key) {
            Some("") => self.is(value),
            Some(rest) => rest.strip_prefix('.').is_some_and(|rest| self.is_inside(value, rest)),
            None => false,
        })
    }

    fn is_inside(&self, value: Value<'_>, path: &str) -> bool {
        match value.kind() {
            Kind::List => value.items().any(|item| self.is_inside(item, path)),
            _ => self.is_among(value.fields(), path),
        }
    }

    fn is(&self, value: Value<'_>) -> bool {
        match value.kind() {
            Kind::List => value.items().any(|item| self.is(item)),
            Kind::Object => tool::reference(value).is_some_and(|it| it.to_string() == self.wanted),
            _ => value.text() == self.wanted,
        }
    }
}

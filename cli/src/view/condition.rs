//! `--where KEY=VALUE` and `--where KEY!=VALUE`

use logevent::__private::tool;
use logevent::read::{Fields, Kind, Line, Value};

#[derive(Clone)]
pub struct Condition {
    /// As a text format spells it, so that `a b` and `a_b` are one key.
    key: String,
    wanted: String,
    is_negated: bool,
}

/// Whether the line has, for each key, one of the values that are asked for and none that is not.
pub fn all_hold(conditions: &[Condition], line: &Line) -> bool {
    let is_met =
        |key| conditions.iter().any(|it| !it.is_negated && it.key == key && it.is_on(line));
    conditions.iter().all(|it| if it.is_negated { !it.is_on(line) } else { is_met(&*it.key) })
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (key, wanted) = text.split_once('=').unwrap_or_default();
        let (key, is_negated) = key.strip_suffix('!').map_or((key, false), |key| (key, true));
        let wanted = match key {
            "" => return Err("expected KEY=VALUE or KEY!=VALUE, as in `name=web`".into()),
            "level" => tool::level_name(wanted).ok_or_else(|| {
                format!(
                    "{wanted:?} is not a level; expected fatal, error, warn, info, debug or trace"
                )
            })?,
            _ => wanted,
        };
        Ok(Self { key: tool::spelling(key).into(), wanted: wanted.into(), is_negated })
    }

    pub fn is_negated(&self) -> bool {
        self.is_negated
    }

    /// The header's parts answer to the keys that any format has for them.
    fn is_on(&self, line: &Line) -> bool {
        let wanted = self.wanted.as_str();
        let in_header = match self.key.as_str() {
            "msg" | "message" => line.message() == wanted,
            // Whoever asks for the errors does not want to miss the fatal one.
            "level" if wanted == "error" => return line.level() == tracing::Level::ERROR,
            "level" => return line.level_name() == Some(wanted),
            "logger" => line.logger() == Some(wanted),
            // `pretty` shows only the end of a long path.
            "caller" => line
                .caller()
                .and_then(|it| it.strip_suffix(wanted))
                .is_some_and(|start| start.is_empty() || start.ends_with('/')),
            "err" | "error" => tool::error(line).is_some_and(|error| self.is(error)),
            _ => false,
        };
        in_header
            || self.is_among(line.fields(), &self.key)
            || self.own_key().is_some_and(|key| self.is_among(line.fields(), key))
    }

    /// The key of a field that is shown as `fields.msg`, or as `name#1` beside another `name`.
    fn own_key(&self) -> Option<&str> {
        let numbered = self.key.rsplit_once('#').filter(|it| it.1.parse::<u32>().is_ok());
        numbered.map(|it| it.0).or(self.key.strip_prefix("fields."))
    }

    /// A dot in `path` may be a part of a key, or lead into its value.
    fn is_among(&self, mut fields: Fields<'_>, path: &str) -> bool {
        let may_be_respelled = path.contains('_');
        fields.any(|(key, value)| {
            let respelled =
                || may_be_respelled.then(|| path.strip_prefix(&*tool::spelling(key)))?;
            match path.strip_prefix(key).or_else(respelled) {
                Some("") => self.is(value),
                Some(rest) => rest.strip_prefix('.').is_some_and(|it| self.is_inside(value, it)),
                None => false,
            }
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

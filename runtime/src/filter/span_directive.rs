//! A directive that raises the threshold inside some spans: `target[name{key=value}]=level`.

use super::syntax::{Path, split, threshold};
use crate::value::Rank;
use tracing::Metadata;

const SPELLING: &str = "a span directive is spelt [name]=debug, [{key=value,key=value}]=debug or \
                        target[name{key=value}]=debug";

/// A field that a directive asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    /// A dot may lead into a list or an object.
    pub(crate) key: String,
    /// `None` if any value will do.
    pub(crate) value: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SpanDirective {
    target: Option<Path>,
    name: Option<String>,
    pub(super) fields: Vec<Field>,
    pub(super) threshold: Rank,
}

impl SpanDirective {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let (target, rest) = text.split_once('[').ok_or(SPELLING)?;
        let (span, level) = rest.rsplit_once(']').ok_or(SPELLING)?;
        let threshold = match level.trim() {
            "" => Rank::ALL,
            level => {
                let level = level.strip_prefix('=').ok_or(SPELLING)?;
                threshold(level).unwrap_or(Err("that is not a level"))?
            }
        };
        let (name, fields) = match span.trim().split_once('{') {
            Some((name, fields)) => (name.trim(), fields.strip_suffix('}').ok_or(SPELLING)?),
            None => (span.trim(), ""),
        };
        let fields = split(fields).map(field).collect::<Result<Vec<_>, _>>()?;
        if name.contains(['=', ',', '[', ']', '}']) || (name.is_empty() && fields.is_empty()) {
            return Err(SPELLING);
        }
        let target =
            Some(target.trim()).filter(|it| !it.is_empty()).map(Path::parse).transpose()?;
        Ok(Self { target, name: (!name.is_empty()).then(|| name.to_owned()), fields, threshold })
    }

    pub(super) fn selects_the_same_as(&self, other: &Self) -> bool {
        (&self.target, &self.name, &self.fields) == (&other.target, &other.name, &other.fields)
    }

    /// The target and the keys by which it also selects events, if it asks for nothing else.
    pub(super) fn for_events(&self) -> Option<(Path, Vec<String>)> {
        let only_keys = self.name.is_none() && self.fields.iter().all(|it| it.value.is_none());
        let keys = self.fields.iter().map(|it| it.key.clone()).collect();
        only_keys.then(|| (self.target.clone().unwrap_or(Path::ANY), keys))
    }

    /// Whether the span has the name and the target that it asks for, if it asks for any.
    pub(super) fn is_for(&self, span: Option<&Metadata<'_>>) -> bool {
        self.name.as_ref().is_none_or(|name| span.is_some_and(|span| name == span.name()))
            && self
                .target
                .as_ref()
                .is_none_or(|it| span.is_some_and(|span| it.covers(span.target())))
    }
}

fn field(text: &str) -> Result<Field, &'static str> {
    let (key, value) =
        text.split_once('=').map_or((text, None), |(k, v)| (k.trim(), Some(v.trim())));
    let quoted = value.and_then(|value| value.strip_prefix('"')?.strip_suffix('"'));
    let is_odd = |text: &str| text.contains(['{', '}', '[', ']', '"', '=']);
    if key.is_empty() || is_odd(key) || key.contains([' ', ':']) {
        return Err(SPELLING);
    }
    if quoted.is_none() && value.is_some_and(is_odd) {
        return Err(SPELLING);
    }
    Ok(Field { key: key.to_owned(), value: quoted.or(value).map(str::to_owned) })
}

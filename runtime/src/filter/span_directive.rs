//! A directive that raises the threshold inside some spans: `target[name{key=value}]=level`.

use super::directives::{Path, threshold};
use crate::format::Encoder;
use crate::value::pairs::Pairs;
use crate::value::walk::WriteState;
use crate::value::{Fields, Rank, Scalar, Slot};
use crate::{KRef, span};
use std::fmt::Debug;
use std::str::FromStr;
use tracing::Metadata;

const SPELLING: &str = "a span directive is spelt [name]=debug, [{key=value,key=value}]=debug or \
                        target[name{key=value}]=debug";

/// A key, and its value unless any will do.
pub(super) type Wanted = (String, Option<String>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SpanDirective {
    target: Option<Path>,
    name: Option<String>,
    fields: Vec<Wanted>,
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

    /// The fields that it asks for, unless it asks for a name or a target too.
    #[cfg(feature = "read")]
    pub(super) fn only_fields(&self) -> Option<&[Wanted]> {
        (self.name.is_none() && self.target.is_none()).then_some(&self.fields)
    }

    fn names(&self, span: &Metadata<'_>) -> bool {
        self.name.as_ref().is_none_or(|name| name == span.name())
            && self.target.as_ref().is_none_or(|path| path.covers(span.target()))
    }

    /// Whether the right values would make a plain span match.
    pub(super) fn may_match(&self, span: &Metadata<'_>) -> bool {
        self.names(span) && self.fields.iter().all(|(key, _)| span.fields().field(key).is_some())
    }
}

fn split(fields: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let is_separator = move |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    fields.split(is_separator).map(str::trim).filter(|field| !field.is_empty())
}

fn field(text: &str) -> Result<Wanted, &'static str> {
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
    Ok((key.to_owned(), quoted.or(value).map(str::to_owned)))
}

/// The value that is written as `text`. `007` is a name, and must not match `7`.
fn spelt<T: FromStr + Debug>(text: &str) -> Option<T> {
    text.parse().ok().filter(|value| format!("{value:?}") == text)
}

/// A directive with its fields in one logger's format. A span keeps only its encoded fields, and
/// matching those lets a new filter apply to the spans that are open already.
pub(super) struct Matcher {
    pub(super) directive: SpanDirective,
    /// For each field, the pairs that it stands for: its text may be a number's, for example.
    spellings: Vec<Pairs>,
}

impl Matcher {
    pub(super) fn new(directive: &SpanDirective, encoder: &Encoder) -> Self {
        let spell = |(key, value): &Wanted| {
            let (mut state, text) =
                (WriteState::new(0, Rank::ALL), value.as_deref().unwrap_or_default());
            let (out, slot) =
                (&mut encoder.fields(&mut state, Rank::ALL), Slot::named(key).keep_empty());
            out.text(&slot, text);
            // As `?name` records it.
            out.text(&slot, &format!("{text:?}"));
            let (namespace, name) = text.split_once('/').unwrap_or(("", text));
            let scalars = [
                Some(Scalar::Ref(KRef::namespaced(namespace, name))),
                spelt(text).map(Scalar::Bool),
                spelt(text).map(Scalar::I128),
                spelt(text).map(Scalar::U128),
                spelt(text).map(Scalar::Float),
            ];
            scalars.into_iter().flatten().for_each(|scalar| out.scalar(&slot, scalar));
            state.pairs
        };
        Self {
            directive: directive.clone(),
            spellings: directive.fields.iter().map(spell).collect(),
        }
    }

    pub(super) fn matches(&self, span: &span::Span) -> bool {
        let has = |((_, value), spellings): (&(_, Option<String>), &Pairs)| {
            span.fields.pairs.iter().any(|pair| match value {
                Some(_) => spellings.iter().any(|spelling| spelling.bytes == pair.bytes),
                None => spellings.get(0).key() == pair.key(),
            })
        };
        span.metadata.is_some_and(|metadata| self.directive.names(metadata))
            && self.directive.fields.iter().zip(&self.spellings).all(has)
    }
}

//! The static description of an event or a context, as the derives write it.

use crate::value::{FieldDef, Rank, secrets};
use std::sync::atomic::AtomicU64;
use tracing::Metadata;
use tracing::field::FieldSet;
use tracing::metadata::Kind;
use tracing_core::callsite::DefaultCallsite;
use tracing_core::identify_callsite;
#[cfg(feature = "logger")]
use {crate::text::HeaderPart, std::panic::Location, std::sync::OnceLock};

/// Everything about an event or a context that is fixed at compile time.
pub struct Definition {
    /// The type's name. For an event with `v = N`, ` v=N` follows, which is the only way for a
    /// filter to learn the verbosity from tracing's metadata.
    pub name: &'static str,
    /// The full path of the type, or of the variant.
    pub path: &'static str,
    pub target: &'static str,
    /// `None` for a context.
    pub message: Option<&'static str>,
    pub rank: Rank,
    pub doc: &'static str,
    pub fields: &'static [FieldDef],
    /// The fields as tracing names them, after `message` for an event.
    pub names: &'static [&'static str],
    pub source: (&'static str, &'static str, u32),
}

/// A metric that an event records.
pub struct MetricDef {
    pub kind: MetricKind,
    pub name: &'static str,
    /// A doc comment.
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MetricKind {
    Counter,
    Histogram,
    Gauge,
}

/// Where the parts of an event's Kubernetes Event come from: a constant, and the keys of fields.
pub struct AnnouncementDef {
    pub reason: Option<&'static str>,
    pub reason_key: Option<&'static str>,
    pub note_key: Option<&'static str>,
    pub related_key: Option<&'static str>,
}

/// A [`Definition`] and its tracing callsite.
pub struct Site {
    pub(crate) callsite: DefaultCallsite,
    pub(crate) metadata: Metadata<'static>,
    pub(crate) path: &'static str,
    pub(crate) message: &'static str,
    pub(crate) rank: Rank,
    pub(crate) doc: &'static str,
    pub(crate) fields: &'static [FieldDef],
    /// Whether it is a context that holds lines.
    pub(crate) holds: bool,
    /// Whether it is one of five, among which a field chooses by level.
    pub(crate) has_severity: bool,
    pub(crate) metrics: &'static [MetricDef],
    /// The names of the labels that all of its metrics have.
    pub(crate) labels: &'static [&'static str],
    pub(crate) announcement: Option<&'static AnnouncementDef>,
    /// For a filter to keep its threshold for this target in.
    pub(crate) threshold: AtomicU64,
    /// Whether it is an inline call, which has no type.
    pub(crate) is_inline: bool,
    /// Whether `message` has to be searched for Secrets.
    pub(crate) may_quote_secret: bool,
    #[cfg(feature = "logger")]
    pub(crate) encoded: OnceLock<EncodedOrigin>,
}

/// The caller and the message of a site's lines, as one encoder wrote them for one `location`.
#[cfg(feature = "logger")]
pub(crate) struct EncodedOrigin {
    pub(crate) encoder: usize,
    pub(crate) location: &'static Location<'static>,
    pub(crate) caller: HeaderPart,
    pub(crate) message: HeaderPart,
}

impl Site {
    /// `this` is the static being initialised: a callsite and its metadata point at each other.
    pub const fn new(this: &'static Self, definition: Definition) -> Self {
        let Definition { name, path, target, message, rank, doc, fields, names, source } =
            definition;
        let (module, file, line) = source;
        let (kind, message) = match message {
            Some(message) => (Kind::EVENT, message),
            None => (Kind::SPAN, ""),
        };
        let names = FieldSet::new(names, identify_callsite!(&this.callsite));
        let (file, line, module) = (Some(file), Some(line), Some(module));
        Self {
            callsite: DefaultCallsite::new(&this.metadata),
            metadata: Metadata::new(name, target, rank.level(), file, line, module, names, kind),
            path,
            message,
            rank,
            doc,
            fields,
            holds: false,
            has_severity: false,
            metrics: &[],
            labels: &[],
            announcement: None,
            threshold: AtomicU64::new(0),
            is_inline: false,
            may_quote_secret: secrets::may_be_in_constant(message),
            #[cfg(feature = "logger")]
            encoded: OnceLock::new(),
        }
    }

    pub const fn inline(mut self) -> Self {
        self.is_inline = true;
        self
    }

    pub const fn holding(mut self) -> Self {
        self.holds = true;
        self
    }

    pub const fn with_metrics(
        mut self,
        metrics: &'static [MetricDef],
        labels: &'static [&'static str],
    ) -> Self {
        (self.metrics, self.labels) = (metrics, labels);
        self
    }

    pub const fn announced(mut self, announcement: &'static AnnouncementDef) -> Self {
        self.announcement = Some(announcement);
        self
    }

    pub const fn with_severity(mut self) -> Self {
        self.has_severity = true;
        self
    }
}

/// The rank of any event or span, typed or not.
#[inline]
pub(crate) fn rank_of(metadata: &Metadata<'_>) -> Rank {
    match Rank::of(*metadata.level()) {
        plain if plain < Rank::DEBUG => plain,
        plain => split_verbosity(metadata.name()).map_or(plain, |(_, it)| Rank::v(it)),
    }
}

/// The two parts of a callsite's name that ends with ` v=N`.
#[inline]
pub(crate) fn split_verbosity(name: &str) -> Option<(&str, u8)> {
    name.bytes().next_back().filter(u8::is_ascii_digit)?;
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (stem, digits) = name.split_at(name.len() - digits);
    Some((stem.strip_suffix(" v=")?, digits.parse().ok()?))
}

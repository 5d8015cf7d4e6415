//! The options of `#[log(..)]`, and where each may stand.

use crate::errors::suggest;

macro_rules! names {
    ($($name:ident = $text:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Name {
            $($name,)*
        }

        impl Name {
            const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

names! {
    Counter = "counter",
    Crate = "crate",
    Debug = "debug",
    Display = "display",
    Error = "error",
    Flatten = "flatten",
    Gauge = "gauge",
    Hex = "hex",
    Histogram = "histogram",
    Hold = "hold",
    KeepEmpty = "keep_empty",
    Label = "label",
    Level = "level",
    Logger = "logger",
    Max = "max",
    Message = "message",
    Note = "note",
    Others = "others",
    Prefix = "prefix",
    Reason = "reason",
    Redact = "redact",
    Related = "related",
    Rename = "rename",
    RenameAll = "rename_all",
    Serde = "serde",
    Severity = "severity",
    Skip = "skip",
    Target = "target",
    Transparent = "transparent",
    V = "v",
    With = "with",
}

/// Where an attribute stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Event,
    EventVariant,
    Context,
    Object,
    Newtype,
    Enum,
    EnumVariant,
    Field,
    EventField,
    ContextField,
    NewtypeField,
}

/// The first seven are for an event alone, and the last is for a context alone.
pub const FIELD_OPTIONS: &[Name] = {
    use Name::*;
    &[
        Severity, Label, Histogram, Gauge, Reason, Note, Related, Rename, Skip, KeepEmpty, Display,
        Debug, Serde, Hex, Error, With, Flatten, Prefix, Level, Redact, Max, Others, Logger,
    ]
};

impl Place {
    fn options(self) -> &'static [Name] {
        use Name::*;
        match self {
            Self::Event => &[
                Level,
                V,
                Message,
                Target,
                Counter,
                Reason,
                RenameAll,
                KeepEmpty,
                Transparent,
                Crate,
            ],
            Self::EventVariant => {
                &[Level, V, Message, Target, Counter, Reason, RenameAll, KeepEmpty, Transparent]
            }
            Self::Context => &[Target, RenameAll, KeepEmpty, Hold, Crate],
            Self::Object => &[RenameAll, KeepEmpty, Crate],
            Self::Newtype => &[Crate],
            Self::Enum => &[RenameAll, KeepEmpty, Crate],
            Self::EnumVariant => &[Rename, RenameAll, KeepEmpty],
            Self::Field => &FIELD_OPTIONS[7..FIELD_OPTIONS.len() - 1],
            Self::EventField => &FIELD_OPTIONS[..FIELD_OPTIONS.len() - 1],
            Self::ContextField => &FIELD_OPTIONS[7..],
            Self::NewtypeField => &[Display, Debug, Serde, Hex, With, Redact],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Event => "an event",
            Self::EventVariant => "a variant",
            Self::Context => "a context",
            Self::Object => "a `LogValue` struct",
            Self::Newtype => "a newtype",
            Self::Enum => "a `LogValue` enum",
            Self::EnumVariant => "a variant of a `LogValue` enum",
            Self::Field | Self::EventField | Self::ContextField => "this field",
            Self::NewtypeField => "the field of a newtype",
        }
    }

    /// The option that `text` names here, or else why it is a mistake.
    pub fn option(self, text: &str) -> Result<Name, String> {
        let Some(&name) = Name::ALL.iter().find(|name| name.text() == text) else {
            // The nearest option is `skip`, which would lose the field altogether.
            return Err(if text.starts_with("skip_") || text.starts_with("omit") {
                format!("unknown option `{text}`; empty fields are left out without it")
            } else {
                format!("unknown option `{text}`; {}", self.suggestion(text))
            });
        };
        let home = match name {
            _ if self.options().contains(&name) => return Ok(name),
            Name::Crate => "the type itself",
            Name::RenameAll => "a type with named fields or variants",
            Name::KeepEmpty => "a named field, or the type that has it",
            Name::Level => "an event, or a named field",
            Name::Target => "an event or a context",
            Name::Reason => "a type or variant with `#[derive(LogEvent)]`, or a field of one",
            Name::V | Name::Message | Name::Counter | Name::Transparent => {
                "a type or variant with `#[derive(LogEvent)]`"
            }
            Name::Hold => "a type with `#[derive(LogContext)]`",
            Name::Severity
            | Name::Label
            | Name::Histogram
            | Name::Gauge
            | Name::Note
            | Name::Related => "a field of a `LogEvent`",
            Name::Logger => "a field of a `LogContext`",
            _ if self == Self::NewtypeField => "a named field",
            _ => "a field",
        };
        Err(format!("`{text}` does not apply to {}; it goes on {home}", self.description()))
    }

    pub fn suggestion(self, text: &str) -> String {
        suggest(text, &Vec::from_iter(self.options().iter().map(|name| name.text())), '`')
    }
}

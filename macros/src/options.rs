//! Parses `#[log(..)]`.

use crate::case::Case;
use crate::errors::{Errors, suggest};
use crate::message;
use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, ExprPath, Ident, LitInt, LitStr, Meta, Path, Token};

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
    ContextField,
    NewtypeField,
}

const FIELD_OPTIONS: [&str; 13] = [
    "rename",
    "skip",
    "keep_empty",
    "display",
    "debug",
    "serde",
    "error",
    "with",
    "flatten",
    "level",
    "redact",
    "max",
    "logger",
];

impl Place {
    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Event => {
                &["level", "v", "message", "target", "rename_all", "keep_empty", "crate"]
            }
            Self::EventVariant => &["level", "v", "message", "target", "rename_all", "keep_empty"],
            Self::Context => &["target", "rename_all", "keep_empty", "crate"],
            Self::Object => &["rename_all", "keep_empty", "crate"],
            Self::Newtype => &["crate"],
            Self::Enum => &["rename_all", "crate"],
            Self::EnumVariant => &["rename"],
            Self::Field => &FIELD_OPTIONS[..FIELD_OPTIONS.len() - 1],
            Self::ContextField => &FIELD_OPTIONS,
            Self::NewtypeField => &["display", "debug", "serde", "with", "redact"],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Event => "an event",
            Self::EventVariant => "a variant",
            Self::Context => "a context",
            Self::Object | Self::Newtype | Self::Enum => "this `LogValue` type",
            Self::EnumVariant => "a variant of a `LogValue` enum",
            Self::Field | Self::ContextField => "this field",
            Self::NewtypeField => "the field of a newtype",
        }
    }

    /// Where `option` belongs, if anywhere.
    fn home_of(option: &str) -> Option<&'static str> {
        let homes = [
            (Self::Object, "the struct itself"),
            (Self::Event, "an event"),
            (Self::Field, "a named field"),
            (Self::ContextField, "a field of a `LogContext`"),
        ];
        homes.into_iter().find(|(place, _)| place.options().contains(&option)).map(|(_, home)| home)
    }
}

/// A level or a verbosity. The order is from severe to verbose.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

impl Level {
    const ALL: [(&str, Self); 5] = [
        ("trace", Self::Trace),
        ("debug", Self::Debug),
        ("info", Self::Info),
        ("warn", Self::Warn),
        ("error", Self::Error),
    ];

    pub fn of_verbosity(v: u8) -> Self {
        match v {
            0 => Self::Info,
            1..=4 => Self::Debug,
            5.. => Self::Trace,
        }
    }
}

/// One option as it was written.
pub struct Written {
    pub name: Ident,
    /// Which of the item's `#[log]` attributes it is in.
    pub attribute: usize,
}

#[derive(Default)]
pub struct Options {
    pub written: Vec<Written>,
    /// Whether a mistake was reported, so that what was meant is not known.
    pub is_broken: bool,
    pub level: Option<Level>,
    pub v: Option<u8>,
    pub message: Option<String>,
    pub target: Option<String>,
    pub rename_all: Option<Case>,
    pub krate: Option<Path>,
    pub rename: Option<LitStr>,
    pub with: Option<ExprPath>,
    pub max: Option<usize>,
}

impl Options {
    pub fn parse(attrs: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let (mut options, before) = (Self::default(), errors.count());
        for (index, attr) in attrs.iter().filter(|attr| attr.path().is_ident("log")).enumerate() {
            let Meta::List(list) = &attr.meta else {
                errors.add(&attr.meta, "options go in parentheses: `#[log(...)]`");
                continue;
            };
            // `one` reports its own mistakes, and whatever it leaves is skipped.
            _ = list.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    let mistakes = errors.count();
                    options.one(input, index, place, errors);
                    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                        let stray: TokenTree = input.parse()?;
                        if errors.count() == mistakes {
                            errors.add(stray, "expected `,` between options");
                        }
                    }
                }
                Ok(())
            });
        }
        options.is_broken = errors.count() > before;
        options
    }

    pub fn find(&self, name: &str) -> Option<&Written> {
        self.written.iter().find(|written| written.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn one(&mut self, input: ParseStream<'_>, attribute: usize, place: Place, errors: &mut Errors) {
        let next = input.cursor().token_tree().map(|(token, _)| token);
        let Ok(name) = Ident::parse_any(input) else {
            return errors
                .add(next, format!("not an option; {}", suggest("", place.options(), '`')));
        };
        let text = name.to_string();
        if !place.options().contains(&text.as_str()) {
            let message = match Place::home_of(&text) {
                Some(home) => {
                    format!("`{text}` does not apply to {}; it goes on {home}", place.description())
                }
                None => {
                    format!("unknown option `{text}`; {}", suggest(&text, place.options(), '`'))
                }
            };
            return errors.add(name, message);
        }
        if self.has(&text) {
            return errors.add(name, format!("`{text}` is given twice; remove one"));
        }

        let mut value = Value { name: &name, input, errors };
        match text.as_str() {
            "level" => self.level = value.choice("level", &Level::ALL, "\"debug\""),
            "v" => self.v = value.number("2", "`v` is a number from 0 to 255"),
            "message" => self.message = value.message(),
            "target" => {
                self.target = value.parse("\"my_crate::Event\"").map(|it: LitStr| it.value())
            }
            "rename_all" => self.rename_all = value.choice("case", &Case::ALL, "\"kebab-case\""),
            "crate" => self.krate = value.quoted_path(),
            "rename" => self.rename = value.parse("\"key\""),
            "with" => self.with = value.parse("path::to::function"),
            "max" => self.max = value.number("5", "`max` is a number of items"),
            _ if input.peek(Token![=]) => {
                errors.add(&name, format!("`{text}` takes no value; write `{text}` alone"))
            }
            _ => {}
        }
        self.written.push(Written { name, attribute });
    }
}

/// What follows an option's name.
struct Value<'a> {
    name: &'a Ident,
    input: ParseStream<'a>,
    errors: &'a mut Errors,
}

impl Value<'_> {
    fn parse<T: Parse>(&mut self, example: &str) -> Option<T> {
        let mut at = TokenTree::from(self.name.clone());
        if self.input.parse::<Token![=]>().is_ok() {
            if self.input.fork().parse::<T>().is_ok() {
                return self.input.parse().ok();
            }
            at = self.input.cursor().token_tree().map_or(at, |(token, _)| token);
        }
        self.errors.add(at, format!("expected `{} = {example}`", self.name));
        None
    }

    fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)], example: &str) -> Option<T> {
        let literal: LitStr = self.parse(example)?;
        let text = literal.value();
        let found = choices.iter().find(|(name, _)| *name == text);
        if found.is_none() {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            self.errors
                .add(literal, format!("unknown {what} {text:?}; {}", suggest(&text, &names, '"')));
        }
        found.map(|(_, value)| *value)
    }

    fn number<T: std::str::FromStr>(&mut self, example: &str, range: &str) -> Option<T> {
        let literal: LitInt = self.parse(example)?;
        literal.base10_digits().parse().map_err(|_| self.errors.add(literal, range)).ok()
    }

    fn quoted_path(&mut self) -> Option<Path> {
        let literal: LitStr = self.parse("\"path::to::logevent\"")?;
        literal.parse().map_err(|_| self.errors.add(literal, "expected the path of a crate")).ok()
    }

    fn message(&mut self) -> Option<String> {
        let literal: LitStr = self.parse("\"constant text\"")?;
        let report = |placeholder: &str| {
            let doubled = placeholder.replace('{', "{{").replace('}', "}}").replace('%', "%%");
            let message = format!(
                "a message is constant, so `{placeholder}` would not be filled in; put the value in \
                 a field, or write `{doubled}` for the text itself"
            );
            self.errors.add(&literal, message);
        };
        message::unescape(&literal.value()).map_err(report).ok()
    }
}

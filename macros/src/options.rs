//! Parses `#[log(..)]`.

use crate::case::Case;
use crate::errors::{Errors, suggest};
use crate::message;
use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, ExprPath, Ident, LitInt, LitStr, Meta, Path, Token, token};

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

/// `logger` is last, since only a context takes it.
pub const FIELD_OPTIONS: &[&str] = &[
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
            Self::ContextField => FIELD_OPTIONS,
            Self::NewtypeField => &["display", "debug", "serde", "with", "redact"],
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
            Self::Field | Self::ContextField => "this field",
            Self::NewtypeField => "the field of a newtype",
        }
    }

    /// Why `option`, which this place does not take, is a mistake.
    fn refusal(self, option: &str) -> String {
        let home = match option {
            "crate" => "the type itself",
            "rename_all" => "a type with named fields or variants",
            "keep_empty" => "a named field, or the type that has it",
            "level" => "an event, or a named field",
            "target" => "an event or a context",
            "v" | "message" => "a type or variant with `#[derive(LogEvent)]`",
            "logger" => "a field of a `LogContext`",
            _ if FIELD_OPTIONS.contains(&option) => "a named field",
            // The nearest option is `skip`, which would lose the field altogether.
            _ if option.starts_with("skip_") || option.starts_with("omit") => {
                return format!("unknown option `{option}`; empty fields are left out without it");
            }
            _ => {
                let suggestion = suggest(option, self.options(), '`');
                return format!("unknown option `{option}`; {suggestion}");
            }
        };
        format!("`{option}` does not apply to {}; it goes on {home}", self.description())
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
            // Mistakes go to `errors`, so the result says nothing more.
            _ = list.parse_args_with(|input: ParseStream<'_>| {
                while !input.is_empty() {
                    let mistakes = errors.count();
                    options.one(input, index, place, errors);
                    let stray = skip_past_comma(input);
                    if stray.is_some() && errors.count() == mistakes {
                        errors.add(stray, "expected `,` between options");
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
        let next = next_token(input);
        let Ok(name) = Ident::parse_any(input) else {
            let suggestion = suggest("", place.options(), '`');
            return errors.add(next, format!("not an option; {suggestion}"));
        };
        let text = name.to_string();
        if !place.options().contains(&text.as_str()) {
            return errors.add(name, place.refusal(&text));
        }
        if self.has(&text) {
            return errors.add(name, format!("`{text}` is given twice; remove one"));
        }

        let mut value = Value { name: &name, input, errors };
        match text.as_str() {
            "level" => self.level = value.choice("level", &Level::ALL, "\"debug\""),
            "v" => self.v = value.number("2", "`v` is a number from 0 to 255"),
            "message" => self.message = value.message(),
            "target" => self.target = value.target(),
            "rename_all" => self.rename_all = value.choice("case", &Case::ALL, "\"kebab-case\""),
            "crate" => self.krate = value.crate_path(),
            "rename" => self.rename = value.parse("\"key\""),
            "with" => self.with = value.parse("path::to::function"),
            "max" => self.max = value.number("5", "`max` is a number of items"),
            _ if input.peek(Token![=]) || input.peek(token::Paren) => {
                errors.add(&name, format!("`{text}` takes no value; write `{text}` alone"));
            }
            _ => {}
        }
        self.written.push(Written { name, attribute });
    }
}

fn next_token(input: ParseStream<'_>) -> Option<TokenTree> {
    input.cursor().token_tree().map(|(token, _)| token)
}

/// Moves to the next option, and gives the first token that was in the way.
fn skip_past_comma(input: ParseStream<'_>) -> Option<TokenTree> {
    let mut first = None;
    while input.parse::<Token![,]>().is_err()
        && let Ok(stray) = input.parse()
    {
        first.get_or_insert(stray);
    }
    first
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
            at = next_token(self.input).unwrap_or(at);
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
            let suggestion = suggest(&text, &names, '"');
            self.errors.add(literal, format!("unknown {what} {text:?}; {suggestion}"));
        }
        found.map(|(_, value)| *value)
    }

    fn number<T: std::str::FromStr>(&mut self, example: &str, range: &str) -> Option<T> {
        let literal: LitInt = self.parse(example)?;
        literal.base10_digits().parse().map_err(|_| self.errors.add(literal, range)).ok()
    }

    /// Quoted, or bare so that a `macro_rules!` can write `$crate`.
    fn crate_path(&mut self) -> Option<Path> {
        const EXAMPLE: &str = "\"path::to::logevent\"";
        if !self.input.peek2(LitStr) {
            return self.parse(EXAMPLE);
        }
        let literal: LitStr = self.parse(EXAMPLE)?;
        let path = literal.parse_with(Path::parse_mod_style).ok();
        if path.is_none() {
            self.errors.add(literal, format!("expected `crate = {EXAMPLE}`"));
        }
        path
    }

    fn target(&mut self) -> Option<String> {
        let literal: LitStr = self.parse("\"my_crate::Event\"")?;
        if literal.value().is_empty() {
            self.errors.add(literal, "no filter can name an empty target; give it a name");
            return None;
        }
        let is_allowed = |c: &char| c.is_alphanumeric() || "_:-./#".contains(*c);
        if let Some(c) = literal.value().chars().find(|c| !is_allowed(c)) {
            let mistake =
                format!("no filter can name a target with {c:?}; use letters, digits and `_:-./#`");
            self.errors.add(literal, mistake);
            return None;
        }
        Some(literal.value())
    }

    fn message(&mut self) -> Option<String> {
        let literal: LitStr = self.parse("\"constant text\"")?;
        let report = |placeholder: &str| {
            let doubled = placeholder.replace('{', "{{").replace('}', "}}").replace('%', "%%");
            let mistake = format!(
                "a message is constant, so `{placeholder}` would not be filled in; put the value \
                 in a field, or write `{doubled}` for the text itself"
            );
            self.errors.add(&literal, mistake);
        };
        message::unescape(&literal.value()).map_err(report).ok()
    }
}

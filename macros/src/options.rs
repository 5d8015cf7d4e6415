//! Parses `#[log(..)]`.

use crate::case::Case;
use crate::errors::{Errors, suggest};
use crate::message;
use crate::names::{Name, Place};
use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, ExprPath, Ident, LitInt, LitStr, Meta, Path, Token, token};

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
    pub name: Name,
    pub ident: Ident,
    /// Which of the item's `#[log]` attributes it is in.
    pub attribute: usize,
}

/// An option that takes no value: its name as written, if it was given.
pub type Flag = Option<Ident>;

/// A slot for each option.
#[derive(Default)]
pub struct Options {
    /// In order, for finding conflicts.
    pub written: Vec<Written>,
    /// Whether a mistake was reported, so that what was meant is not known.
    pub is_broken: bool,
    pub level: Option<Level>,
    pub v: Option<u8>,
    pub message: Option<String>,
    pub target: Option<String>,
    pub counter: Option<LitStr>,
    pub histogram: Option<LitStr>,
    pub gauge: Option<LitStr>,
    pub reason: Option<LitStr>,
    pub rename_all: Option<Case>,
    pub krate: Option<Path>,
    pub rename: Option<LitStr>,
    pub with: Option<ExprPath>,
    pub max: Option<(Ident, usize)>,
    pub others: Option<LitStr>,
    pub prefix: Option<LitStr>,
    pub transparent: Flag,
    pub hold: Flag,
    pub skip: Flag,
    pub keep_empty: Flag,
    pub display: Flag,
    pub debug: Flag,
    pub serde: Flag,
    pub hex: Flag,
    pub severity: Flag,
    pub label: Flag,
    pub error: Flag,
    pub flatten: Flag,
    pub redact: Flag,
    pub logger: Flag,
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

    pub fn has_any(&self, names: &[Name]) -> bool {
        self.written.iter().any(|it| names.contains(&it.name))
    }

    /// Where the option is written, if it is.
    pub fn find(&self, name: Name) -> Option<&Ident> {
        self.written.iter().find(|it| it.name == name).map(|it| &it.ident)
    }

    fn one(&mut self, input: ParseStream<'_>, attribute: usize, place: Place, errors: &mut Errors) {
        let next = next_token(input);
        let Ok(ident) = Ident::parse_any(input) else {
            return errors.add(next, format!("not an option; {}", place.suggestion("")));
        };
        let name = match place.option(&ident.to_string()) {
            Ok(name) => name,
            Err(mistake) => return errors.add(ident, mistake),
        };
        if self.written.iter().any(|earlier| earlier.name == name) {
            return errors.add(&ident, format!("`{ident}` is given twice; remove one"));
        }

        let mut value = Value { name: &ident, input, errors };
        match name {
            Name::Level => self.level = value.choice("level", &Level::ALL, "\"debug\""),
            Name::V => self.v = value.number("2", "`v` is a number from 0 to 255"),
            Name::Message => self.message = value.message(),
            Name::Target => self.target = value.target(),
            Name::Counter => self.counter = value.metric("\"lookups_total\""),
            Name::Histogram => self.histogram = value.metric("\"drain_seconds\""),
            Name::Gauge => self.gauge = value.metric("\"pods_left\""),
            Name::Reason if place == Place::EventField => _ = value.none(),
            Name::Note | Name::Related => _ = value.none(),
            Name::Reason => self.reason = value.reason(),
            Name::Label => self.label = Some(value.none()),
            Name::RenameAll => self.rename_all = value.choice("case", &Case::ALL, "\"kebab-case\""),
            Name::Crate => self.krate = value.crate_path(),
            Name::Rename => self.rename = value.parse("\"key\""),
            Name::With => self.with = value.parse("path::to::function"),
            Name::Max => {
                let max = value.number("5", "`max` is a number of items");
                self.max = max.map(|max| (ident.clone(), max));
            }
            Name::Others => self.others = value.parse("\"key\""),
            Name::Prefix => self.prefix = value.parse("\"from_\""),
            Name::Transparent => self.transparent = Some(value.none()),
            Name::Hold => self.hold = Some(value.none()),
            Name::Skip => self.skip = Some(value.none()),
            Name::KeepEmpty => self.keep_empty = Some(value.none()),
            Name::Display => self.display = Some(value.none()),
            Name::Debug => self.debug = Some(value.none()),
            Name::Serde => self.serde = Some(value.none()),
            Name::Hex => self.hex = Some(value.none()),
            Name::Severity => self.severity = Some(value.none()),
            Name::Error => self.error = Some(value.none()),
            Name::Flatten => self.flatten = Some(value.none()),
            Name::Redact => self.redact = Some(value.none()),
            Name::Logger => self.logger = Some(value.none()),
        }
        self.written.push(Written { name, ident, attribute });
    }
}

/// Whether every metrics system takes `text` as a name.
pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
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
    fn none(&mut self) -> Ident {
        let name = self.name;
        if self.input.peek(Token![=]) || self.input.peek(token::Paren) {
            self.errors.add(name, format!("`{name}` takes no value; write `{name}` alone"));
        }
        name.clone()
    }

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

    fn metric(&mut self, example: &str) -> Option<LitStr> {
        let mistake = "a metric's name is ASCII letters, digits and `_`, and starts with a letter";
        self.word(example, usize::MAX, mistake)
    }

    fn reason(&mut self) -> Option<LitStr> {
        let mistake = "a reason is one word such as `NoBackend`: up to 128 ASCII letters, digits \
                       and `_`, of which the first is a letter";
        self.word("\"NoBackend\"", 128, mistake)
    }

    fn word(&mut self, example: &str, longest: usize, mistake: &str) -> Option<LitStr> {
        let literal: LitStr = self.parse(example)?;
        if !is_word(&literal.value()) || literal.value().len() > longest {
            self.errors.add(literal, mistake);
            return None;
        }
        Some(literal)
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

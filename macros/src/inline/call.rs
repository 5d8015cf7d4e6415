//! Parses the arguments of an inline call, which are those of tracing's macros.

use super::written::{self, Written};
use crate::errors::suggest;
use proc_macro2::{Punct, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, LitStr, Macro, Result, Token, braced, token};

const SETTINGS: [&str; 3] = ["name", "target", "parent"];

#[derive(Default)]
pub struct Call {
    pub name: Option<Written<Expr>>,
    pub target: Option<Written<Expr>>,
    pub parent: Option<Written<Expr>>,
    pub fields: Vec<Field>,
    pub message: Option<Message>,
}

pub struct Field {
    pub key: Key,
    /// `%` or `?`
    pub sigil: Option<Punct>,
    pub value: Written<Expr>,
}

pub enum Key {
    /// `pod` or `pod.name`
    Dotted(Punctuated<Ident, Token![.]>),
    Quoted(LitStr),
    /// `{ KEY }`
    Constant(Written<Expr>),
}

impl Key {
    /// `None` for a constant, whose value a macro cannot know.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Dotted(names) => {
                Some(Vec::from_iter(names.iter().map(|it| it.unraw().to_string())).join("."))
            }
            Self::Quoted(text) => Some(text.value()),
            Self::Constant(_) => None,
        }
    }
}

/// The arguments of `format_args!`.
pub struct Message {
    /// A string literal, or a macro that gives one.
    pub template: TokenStream,
    /// With the comma before them.
    pub arguments: TokenStream,
}

impl Parse for Call {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut call = Self::default();
        while is_setting(input) {
            call.setting(input)?;
        }
        if input.is_empty() {
            return Err(Error::new(input.span(), "a line needs a message or a field"));
        }
        if input.peek(token::Brace) && !input.peek2(Token![=]) {
            let inside;
            braced!(inside in input);
            call.fields_and_message(&inside)?;
            separator(input)?;
        }
        call.fields_and_message(input)?;
        Ok(call)
    }
}

impl Call {
    fn setting(&mut self, input: ParseStream<'_>) -> Result<()> {
        let name = Ident::parse_any(input)?;
        let slot = match name.to_string().as_str() {
            "name" => &mut self.name,
            "target" => &mut self.target,
            "parent" => &mut self.parent,
            _ => return Err(misplaced_colon(&name)),
        };
        input.parse::<Token![:]>()?;
        if slot.replace(input.parse()?).is_some() {
            return Err(Error::new_spanned(&name, format!("`{name}:` is given twice; remove one")));
        }
        separator(input)
    }

    fn fields_and_message(&mut self, input: ParseStream<'_>) -> Result<()> {
        while !input.is_empty() {
            if self.message.is_some() {
                return Err(input.error("this call has a message already, inside the braces"));
            } else if is_setting(input) {
                return Err(misplaced_colon(&Ident::parse_any(input)?));
            } else if is_message(input) {
                self.message = Some(input.parse()?);
            } else {
                self.fields.push(input.parse()?);
                separator(input)?;
            }
        }
        Ok(())
    }
}

fn is_setting(input: ParseStream<'_>) -> bool {
    input.peek(Ident::peek_any) && input.peek2(Token![:]) && !input.peek2(Token![::])
}

fn is_message(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    template(&ahead).is_ok() && !ahead.peek(Token![=]) && !ahead.peek(Token![.])
}

fn template(input: ParseStream<'_>) -> Result<TokenStream> {
    if input.peek(LitStr) {
        input.parse().map(LitStr::into_token_stream)
    } else {
        input.parse().map(Written::<Macro>::into_token_stream)
    }
}

fn separator(input: ParseStream<'_>) -> Result<()> {
    if !input.is_empty() && !input.peek(Token![,]) {
        return Err(input.error("expected `,` before this"));
    }
    while input.parse::<Token![,]>().is_ok() {}
    Ok(())
}

fn misplaced_colon(name: &Ident) -> Error {
    let (text, field) = (name.to_string(), format!("for a field, write `{name} = value`"));
    let mistake = if SETTINGS.contains(&text.as_str()) {
        format!("`{name}:` goes before the fields; {field}")
    } else {
        format!("{field}; for a setting, {}", suggest(&text, &SETTINGS, '`'))
    };
    Error::new_spanned(name, mistake)
}

impl Parse for Field {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let ahead = input.fork();
        if ahead.parse::<Key>().is_ok() && ahead.peek(Token![=]) && !ahead.peek(Token![==]) {
            let (key, equals) = (input.parse()?, input.parse::<Token![=]>()?);
            let sigil = sigil(input)?;
            if input.is_empty() || input.peek(Token![,]) {
                return Err(Error::new_spanned(equals, "expected a value after `=`"));
            }
            return Ok(Self { key, sigil, value: input.parse()? });
        }

        let sigil = sigil(input)?;
        if let Some(key) = before_equals(input) {
            return Err(bad_key(key, sigil));
        }
        let (key, value) = (input.fork().parse(), input.parse::<Written<Expr>>()?);
        let shown = sigil.as_ref().map(ToString::to_string).unwrap_or_default();
        match (key, &value.parsed) {
            (Ok(key @ Key::Dotted(_)), name) if is_dotted_name(name) => {
                Ok(Self { key, sigil, value })
            }
            _ => Err(Error::new_spanned(
                value,
                format!(
                    "each value needs a key, as in `key = {shown}value`, and a message is a \
                     string literal"
                ),
            )),
        }
    }
}

/// The tokens of this argument that come before its `=`, if it has one.
fn before_equals(input: ParseStream<'_>) -> Option<TokenStream> {
    let (mut tokens, mut cursor, mut is_in_operator) = (TokenStream::new(), input.cursor(), false);
    loop {
        let (token, next) = cursor.token_tree()?;
        let mark = if let TokenTree::Punct(mark) = &token { Some(mark) } else { None };
        match mark.map(Punct::as_char) {
            Some(',') => return None,
            Some('=')
                if !is_in_operator && next.punct().is_none_or(|(it, _)| it.as_char() != '=') =>
            {
                return (!tokens.is_empty()).then_some(tokens);
            }
            _ => is_in_operator = mark.is_some_and(|it| it.spacing() == Spacing::Joint),
        }
        tokens.extend([token]);
        cursor = next;
    }
}

fn bad_key(key: TokenStream, sigil: Option<Punct>) -> Error {
    let text = key.to_string().replace(' ', "");
    match sigil {
        Some(it) => {
            Error::new_spanned(&it, format!("`{it}` goes before the value: `{text} = {it}value`"))
        }
        None => Error::new_spanned(
            key,
            format!("a key is a name, or names with dots between; write any other as {text:?}"),
        ),
    }
}

fn sigil(input: ParseStream<'_>) -> Result<Option<Punct>> {
    (input.peek(Token![%]) || input.peek(Token![?])).then(|| input.parse()).transpose()
}

fn is_dotted_name(value: &Expr) -> bool {
    match value {
        Expr::Path(name) => name.qself.is_none() && name.path.get_ident().is_some(),
        Expr::Field(field) => {
            matches!(field.member, syn::Member::Named(_)) && is_dotted_name(&field.base)
        }
        Expr::Group(group) => is_dotted_name(&group.expr),
        _ => false,
    }
}

impl Parse for Key {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek(LitStr) {
            input.parse().map(Self::Quoted)
        } else if input.peek(token::Brace) {
            let inside;
            braced!(inside in input);
            inside.parse().map(Self::Constant)
        } else {
            Punctuated::parse_separated_nonempty_with(input, Ident::parse_any).map(Self::Dotted)
        }
    }
}

impl Parse for Message {
    /// Takes all that is left. The compiler reports what is wrong with it, apart from the one slip
    /// that it would describe as something else.
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let takes_none = input.fork().parse::<LitStr>().is_ok_and(|it| !it.value().contains('{'));
        let template = template(input)?;
        let ahead = input.fork();
        while ahead.parse::<Token![,]>().is_ok() && !ahead.is_empty() {
            if ahead.fork().parse::<Field>().is_ok_and(|it| takes_none || it.sigil.is_some()) {
                return Err(ahead.error("fields go before the message; move this one there"));
            }
            _ = ahead.parse::<Expr>();
        }
        Ok(Self { template, arguments: written::rest(input)? })
    }
}

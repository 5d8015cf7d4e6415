//! How one field comes back.

use crate::errors::Errors;
use crate::expand::at;
use crate::model::{Capture, Field, Item};
use crate::names::Name;
use crate::types;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Type, WherePredicate, parse_quote};

/// Reports a field that cannot come back.
pub fn check(field: &Field<'_>, errors: &mut Errors) {
    if let Some((tokens, mistake)) = refusal(field) {
        errors.add(tokens, mistake);
    }
}

fn refusal(field: &Field<'_>) -> Option<(TokenStream, String)> {
    if matches!(field.capture(), Capture::Skip | Capture::Count) {
        return None;
    }
    let options = &field.options;
    let with = options.written.iter().find(|it| it.name == Name::With).map(|it| &it.ident);
    let one_way = [
        (options.redact.as_ref(), "the line has only `[redacted]`"),
        (options.debug.as_ref(), "`Debug` text cannot be parsed (`display` and `serde` can)"),
        (with, "the line has only what the function made of it"),
        (
            options.logger.as_ref(),
            "it is joined into the logger's name, which `Line::logger` gives",
        ),
    ];
    let one_way = one_way.into_iter().find_map(|(option, why)| Some((option?, why)));
    if let Some((option, why)) = one_way {
        let mistake = format!(
            "a field with `{option}` cannot be read back: {why}; derive `FromLine` on a second type, \
             which leaves this field out or holds it as a `String`"
        );
        return Some((option.to_token_stream(), mistake));
    }
    let ty = types::inside_option(field.ty).unwrap_or(field.ty);
    let is_static = matches!(ty, Type::Reference(it)
        if it.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static"));
    let mistake = "a `'static` reference cannot borrow from a line; use `String`, \
                   `Cow<'static, str>`, or a lifetime of the type's own";
    is_static.then(|| (field.ty.to_token_stream(), mistake.to_owned()))
}

pub enum Reading<'a> {
    /// An error was reported.
    Refused,
    Default(&'a Type),
    /// With an expression for where its keys are.
    Flattened(&'a Type, TokenStream),
    Level(&'a Type),
    /// From a value, as `ty`. What follows that in `unwrap` gives the field's own type.
    Value {
        field: &'a Field<'a>,
        ty: TokenStream,
        unwrap: TokenStream,
    },
}

impl<'a> Reading<'a> {
    pub fn of(field: &'a Field<'a>) -> Self {
        let (own, here) = (field.ty, at(field.ty));
        // Borrowed text and a boxed error are made from text, though not through `FromStr`.
        let is_text = types::mentions(own, &|name| name == "str" || name == "dyn");
        let wrapped = |wrapper: TokenStream, inside_option: Option<&Type>| match inside_option {
            Some(inner) => (
                quote_spanned!(here=> __log::Option<__read::#wrapper<#inner>>),
                quote!(.map(|__wrapper| __wrapper.0)),
            ),
            None => (quote_spanned!(here=> __read::#wrapper<#own>), quote!(.0)),
        };
        let (ty, unwrap) = match (field.capture(), types::inside_option(own)) {
            _ if field.options.is_broken || refusal(field).is_some() => return Self::Refused,
            _ if field.options.severity.is_some() => return Self::Level(own),
            (Capture::Skip, _) => return Self::Default(own),
            (Capture::Flatten, _) => {
                let source = match &field.options.prefix {
                    Some(prefix) => quote!(&__source.prefixed(#prefix)),
                    None => quote!(__source),
                };
                return Self::Flattened(own, source);
            }
            (Capture::Display, inner) if !is_text => wrapped(quote_spanned!(here=> Parsed), inner),
            (Capture::Hex, inner) => wrapped(quote_spanned!(here=> Unhexed), inner),
            (Capture::Serde, _) => (quote_spanned!(here=> __read::Deserialized<#own>), quote!(.0)),
            _ => (own.to_token_stream(), quote!()),
        };
        match field.options.max {
            None => Self::Value { field, ty, unwrap },
            Some(_) => {
                let ty = quote_spanned!(here=> __read::Shortened<#ty>);
                Self::Value { field, ty, unwrap: quote!(.0 #unwrap) }
            }
        }
    }

    /// An expression of the field's type, from `__source`.
    pub fn value(&self) -> TokenStream {
        match self {
            Self::Refused => quote!(__read::refused()),
            Self::Default(ty) => quote!(<#ty as __read::Default>::default()),
            Self::Level(ty) => quote!(__source.level::<#ty>()?),
            Self::Flattened(ty, source) => {
                quote!(<#ty as __read::FromFields<'__line>>::from_fields(#source)?)
            }
            Self::Value { field, ty, unwrap } => {
                let method =
                    if field.options.level.is_some() { quote!(detail) } else { quote!(field) };
                let key = key(field);
                quote!(__source.#method::<#ty>(#key)? #unwrap)
            }
        }
    }

    /// An expression that says whether the field is in `__source`.
    pub fn presence(&self) -> Option<TokenStream> {
        match self {
            Self::Refused | Self::Default(_) | Self::Level(_) => None,
            Self::Flattened(ty, source) => {
                Some(quote!(<#ty as __read::FromFields<'__line>>::is_in(#source)))
            }
            Self::Value { field, .. } => Some(key(field)).map(|key| quote!(__source.has(#key))),
        }
    }

    /// What an impl for a generic type has to ask of its parameters.
    pub fn bounds(&self, item: &Item<'_>) -> Vec<WherePredicate> {
        let is_generic = |ty: &Type| types::mentions_parameter(ty, item.generics);
        match self {
            Self::Default(ty) if is_generic(ty) => vec![parse_quote!(#ty: __read::Default)],
            Self::Value { field, ty, .. } if is_generic(field.ty) => {
                let bound = |ty: &dyn ToTokens| parse_quote!(#ty: __read::FromValue<'__line>);
                // A bound on a type that contains itself would depend on this very impl.
                match types::mentions(ty, &|name| name == "Self" || name == item.ident) {
                    true => item.generics.type_params().map(|it| bound(&it.ident)).collect(),
                    false => vec![bound(ty)],
                }
            }
            _ => Vec::new(),
        }
    }
}

fn key(field: &Field<'_>) -> TokenStream {
    let key = &field.key;
    match (field.is_error, field.options.rename.is_some()) {
        (true, _) => quote!(__read::Key::Error),
        (_, true) => quote!(__read::Key::Renamed(#key)),
        _ => quote!(__read::Key::Named(#key)),
    }
}

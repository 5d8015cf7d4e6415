//! Questions about a field's type. They work on tokens, so they see into macro calls too.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, Generics, PathArguments, Type};

pub fn mentions(tokens: &impl ToTokens, is_wanted: &impl Fn(&Ident) -> bool) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_wanted(&ident),
        TokenTree::Group(group) => mentions(&group.stream(), is_wanted),
        _ => false,
    })
}

pub fn is_generic(generics: &Generics) -> bool {
    generics.type_params().next().is_some() || generics.const_params().next().is_some()
}

/// Whether the tokens depend on a type or const parameter, so that a static cannot name them.
pub fn mentions_parameter(tokens: &impl ToTokens, generics: &Generics) -> bool {
    is_generic(generics)
        && mentions(tokens, &|ident| {
            ident == "Self"
                || generics.type_params().any(|param| param.ident == *ident)
                || generics.const_params().any(|param| param.ident == *ident)
        })
}

/// The tokens as they can be written outside the impl: with `'_` for each of its lifetimes, and
/// `this` for `Self`.
pub fn detached(tokens: &impl ToTokens, generics: &Generics, this: Option<&Ident>) -> TokenStream {
    let mut is_lifetime = false;
    let detach = |token: TokenTree| {
        let follows_tick = std::mem::replace(
            &mut is_lifetime,
            matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\''),
        );
        match (&token, this) {
            (TokenTree::Ident(ident), _)
                if follows_tick && generics.lifetimes().any(|it| it.lifetime.ident == *ident) =>
            {
                Ident::new("_", ident.span()).into()
            }
            (TokenTree::Ident(ident), Some(this)) if ident == "Self" => this.clone().into(),
            (TokenTree::Group(group), _) => {
                let mut new =
                    Group::new(group.delimiter(), detached(&group.stream(), generics, this));
                new.set_span(group.span());
                new.into()
            }
            _ => token,
        }
    };
    tokens.to_token_stream().into_iter().map(detach).collect()
}

/// The type behind any references.
pub fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(reference) => referent(&reference.elem),
        Type::Group(group) => referent(&group.elem),
        Type::Paren(paren) => referent(&paren.elem),
        _ => ty,
    }
}

/// The type behind any references and one `Option`. Only bounds go by spelling like this.
pub fn peeled(ty: &Type) -> &Type {
    let ty = referent(ty);
    if let Type::Path(path) = ty
        && let Some(last) = path.path.segments.last().filter(|last| last.ident == "Option")
        && let PathArguments::AngleBracketed(arguments) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = arguments.args.first()
    {
        return referent(inner);
    }
    ty
}

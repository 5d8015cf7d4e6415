//! Questions about a field's type. They work on tokens, so they see into macro calls too.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, Generics, PathArguments, Type};

pub fn mentions(tokens: &impl ToTokens, is_wanted: &impl Fn(&Ident) -> bool) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_wanted(&ident),
        TokenTree::Group(group) => mentions(&group.stream(), is_wanted),
        _ => false,
    })
}

fn is_generic(generics: &Generics) -> bool {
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

/// The tokens as they can be written outside the impl for `this`: with `'_` for each of its
/// lifetimes, and with `Self` spelled out unless that needs a type or const parameter.
pub fn detached(tokens: &impl ToTokens, this: &Ident, generics: &Generics) -> TokenStream {
    let lifetimes: Vec<_> = generics.lifetimes().map(|param| &param.lifetime).collect();
    let spelled = replace_idents(tokens.to_token_stream(), &|ident, _| {
        let is_wanted = ident == "Self" && !is_generic(generics);
        is_wanted.then(|| quote!(#this::<#(#lifetimes),*>))
    });
    with_lifetimes(&spelled, &|name| lifetimes.iter().any(|own| own.ident == *name), "_")
}

/// The tokens with each wanted lifetime renamed to `name`.
pub fn with_lifetimes(
    tokens: &impl ToTokens,
    is_wanted: &impl Fn(&Ident) -> bool,
    name: &str,
) -> TokenStream {
    replace_idents(tokens.to_token_stream(), &|ident, is_lifetime| {
        (is_lifetime && is_wanted(ident)).then(|| Ident::new(name, ident.span()).to_token_stream())
    })
}

/// `replacement` gets each identifier, and whether it is the name of a lifetime.
fn replace_idents(
    tokens: TokenStream,
    replacement: &impl Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let (mut replaced, mut follows_tick) = (TokenStream::new(), false);
    for token in tokens {
        let new = match &token {
            TokenTree::Ident(ident) => replacement(ident, follows_tick),
            TokenTree::Group(old) => {
                let stream = replace_idents(old.stream(), replacement);
                let mut group = Group::new(old.delimiter(), stream);
                group.set_span(old.span());
                Some(group.into_token_stream())
            }
            _ => None,
        };
        follows_tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        replaced.extend(new.unwrap_or_else(|| token.into()));
    }
    replaced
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
    inside_option(ty).map_or(ty, referent)
}

/// The `T` of a type that is spelled `Option<T>`.
pub fn inside_option(ty: &Type) -> Option<&Type> {
    let path = match ty {
        Type::Group(group) => return inside_option(&group.elem),
        Type::Path(path) => &path.path,
        _ => return None,
    };
    let last = path.segments.last().filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    if let GenericArgument::Type(inner) = arguments.args.first()? { Some(inner) } else { None }
}

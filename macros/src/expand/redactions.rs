//! Tells the runtime which fields of a type are `redact`, for when it meets the type through serde.

use crate::model::{Body, Item};
use crate::types;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, LitStr};

/// With these, serde may write a field's value with no key of its own.
const KEYLESS: [&str; 5] = ["transparent", "untagged", "content", "flatten", "into"];

pub fn register(item: &Item<'_>, input: &DeriveInput) -> Option<TokenStream> {
    item.fields().iter().find(|field| field.options.redact.is_some())?;
    let records = match &input.data {
        Data::Struct(data) => vec![(None, &data.fields)],
        Data::Enum(data) => data.variants.iter().map(|it| (Some(it), &it.fields)).collect(),
        Data::Union(_) => Vec::new(),
    };
    let (mut keys, mut is_whole) = (Vec::new(), matches!(item.body, Body::Newtype(_)));
    for (variant, fields) in records {
        for field in fields.iter().filter(|field| has_word(&field.attrs, "log", "redact")) {
            let (name, attrs) = match (&field.ident, variant) {
                (Some(name), _) => (name, &field.attrs),
                (None, Some(variant)) => (&variant.ident, &variant.attrs),
                (None, None) => {
                    is_whole = true;
                    continue;
                }
            };
            keys.push(name.unraw().to_string());
            // Any of these may be its name.
            options(attrs, "serde").for_each(|tokens| literals(tokens, &mut keys));
            let is_keyless = |word: &&str| {
                has_word(attrs, "serde", word) || has_word(&input.attrs, "serde", word)
            };
            is_whole |= KEYLESS.iter().any(is_keyless);
        }
    }
    let (krate, name) = (&item.krate, item.ident.unraw().to_string());
    Some(quote! {
        #krate::__private::register_redactions!(#krate::__private::Redactions {
            module: #krate::__private::module_path!(),
            name: #name,
            keys: &[#(#keys),*],
            is_whole: #is_whole,
        });
    })
}

fn options(attrs: &[Attribute], name: &str) -> impl Iterator<Item = TokenStream> {
    attrs
        .iter()
        .filter(move |attr| attr.path().is_ident(name))
        .map(|attr| attr.meta.to_token_stream())
}

fn has_word(attrs: &[Attribute], attribute: &str, word: &str) -> bool {
    options(attrs, attribute).any(|tokens| types::mentions(&tokens, &|ident| ident == word))
}

fn literals(tokens: TokenStream, found: &mut Vec<String>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => literals(group.stream(), found),
            token => found.extend(syn::parse2::<LitStr>(token.into()).map(|it| it.value())),
        }
    }
}

//! `info!` and its kin.
//!
//! A call becomes a typed event with no name, and a description for the catalog.

mod call;
mod event;
mod shape;
mod written;

use call::{Call, Field, Key};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use shape::Shape;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprLit, Ident, Lit};

/// `$crate LEVEL arguments`
pub struct Input {
    krate: TokenTree,
    level: Ident,
    call: Call,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self { krate: input.parse()?, level: input.parse()?, call: input.parse()? })
    }
}

pub fn expand(Input { krate, level, call }: &Input) -> TokenStream {
    let log = quote!(#krate::__private);
    let target =
        call.target.as_ref().map_or(quote!(#log::module_path!()), ToTokens::to_token_stream);
    let event = event::expand(krate, level, call, &target);
    let (template, described) = description(call, &log);
    quote! {{
        #log::register_call!(#log::Call {
            module: #log::module_path!(),
            target: #target,
            level: #log::Level::#level,
            template: #template,
            fields: &[#(#described),*],
            file: #log::file!(),
            line: #log::line!(),
        });
        #event
    }}
}

/// The message's format string if there is one, and each key with its shape.
fn description(call: &Call, log: &TokenStream) -> (TokenStream, Vec<TokenStream>) {
    let mut template = call.message.as_ref().map(|message| message.template.clone());
    let mut fields = Vec::new();
    for Field { key, sigil, value } in &call.fields {
        let text = key.text().unwrap_or_default();
        if let Expr::Lit(ExprLit { lit: Lit::Str(message), .. }) = &value.parsed
            && text == "message"
            && sigil.is_none()
            && template.is_none()
        {
            let escaped = message.value().replace('{', "{{").replace('}', "}}");
            template = Some(quote!(#escaped));
            continue;
        }
        let key = if let Key::Constant(constant) = key { quote!(#constant) } else { quote!(#text) };
        let shape = if sigil.is_some() { Some(Shape::String) } else { Shape::of(&value.parsed) };
        let shape = Shape::function(shape, log);
        fields.push(quote!((#key, #shape)));
    }
    (template.map_or(quote!(#log::None), |template| quote!(#log::Some(#template))), fields)
}

//! `info!` and its kin.
//!
//! A call becomes tracing's own `event!`, so that no subscriber can tell the two apart, and a
//! description for the catalog.

mod call;
mod shape;
mod written;

use call::{Call, Field, Key, Message};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use shape::Shape;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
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
    let name = call.name.iter();
    let parent = call.parent.iter();
    let message = call
        .message
        .iter()
        .map(|Message { template, arguments }| quote!(#log::format_args!(#template #arguments)));
    let fields = call.fields.iter().map(|field| argument(field, krate));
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
        #log::event!(
            #(name: #name,)* target: #target, #(parent: #parent,)* #log::Level::#level,
            { #(message = #message,)* #(#fields,)* }
        )
    }}
}

/// The field as tracing takes it.
fn argument(Field { key, sigil, value }: &Field, krate: &TokenTree) -> TokenStream {
    let key = match key {
        Key::Dotted(names) => quote!(#names),
        Key::Quoted(text) => quote!(#text),
        Key::Constant(constant) => quote!({ #constant }),
    };
    // Errors point at the value, while lints still know the code as generated.
    let (here, mut krate) = (Span::call_site().located_at(value.span()), krate.clone());
    krate.set_span(krate.span().located_at(here));
    let pick = quote_spanned!(here=> #krate::__private::Pick::new(&(#value)));
    match sigil {
        None => quote_spanned!(here=> #key = *#pick.__as_value()),
        Some(it) if it.as_char() == '%' => quote_spanned!(here=> #key = #pick.__as_display()),
        Some(_) => quote_spanned!(here=> #key = #pick.__as_debug()),
    }
}

/// The message's format string if there is one, and each key with its shape.
fn description(call: &Call, log: &TokenStream) -> (TokenStream, Vec<TokenStream>) {
    let mut template = call.message.as_ref().map(|message| message.template.clone());
    let mut fields = Vec::new();
    for Field { key, sigil, value } in &call.fields {
        let text = match key {
            Key::Dotted(names) => {
                names.iter().map(|name| name.unraw().to_string()).collect::<Vec<_>>().join(".")
            }
            Key::Quoted(text) => text.value(),
            Key::Constant(_) => String::new(),
        };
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

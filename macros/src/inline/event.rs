//! The site of an inline call, and the code that emits it.

use super::call::{Call, Field, Key, Message};
use crate::expand::fragment;
use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, LitStr};

pub fn expand(krate: &TokenTree, level: &Ident, call: &Call, target: &TokenStream) -> TokenStream {
    let log = quote!(#krate::__private);
    let constant = call.message.as_ref().and_then(constant);
    let formatted = call.message.as_ref().filter(|_| constant.is_none());

    let keys = call.fields.iter().map(|field| match &field.key {
        Key::Constant(constant) => (None, quote!(#constant)),
        key => (key.text(), key.text().to_token_stream()),
    });
    let message_key = formatted.map(|_| (Some("message".to_owned()), quote!("message")));
    let (texts, keys): (Vec<_>, Vec<_>) = message_key.into_iter().chain(keys).unzip();
    let definitions =
        (0..keys.len()).map(|at| definition(&texts, at, &keys[at], constant.is_some(), &log));
    let message_name = constant.iter().map(|_| "message");
    let message = constant.as_deref().unwrap_or_default();
    // As tracing names the events of its own macros.
    let usual_name = || quote!(#log::concat!("event ", #log::file!(), ":", #log::line!()));
    let name = call.name.as_ref().map_or_else(usual_name, ToTokens::to_token_stream);
    let emit = emit(krate, call, formatted);
    quote! {
        static __LOGEVENT_SITE: #log::Site = #log::Site::new(&__LOGEVENT_SITE, #log::Definition {
            name: #name,
            path: #log::module_path!(),
            target: #target,
            message: #log::Some(#message),
            rank: #log::Rank::#level,
            doc: "",
            fields: &[#(#definitions),*],
            names: &[#(#message_name,)* #(#keys),*],
            source: (#log::module_path!(), #log::file!(), #log::line!()),
        })
        .inline();
        if #log::is_wanted(#log::Level::#level, &__LOGEVENT_SITE) {
            #emit
        }
    }
}

/// The message, if it has nothing to fill in.
fn constant(Message { template, arguments }: &Message) -> Option<String> {
    let text = syn::parse2::<LitStr>(template.clone()).ok()?.value();
    let has_arguments = arguments.clone().into_iter().nth(1).is_some();
    (!text.is_empty() && !text.contains(['{', '}']) && !has_arguments).then_some(text)
}

/// An expression of type `FieldDef`. `keys` lacks those that are in constants.
fn definition(
    keys: &[Option<String>],
    at: usize,
    key: &TokenStream,
    has_message: bool,
    log: &TokenStream,
) -> TokenStream {
    let is_repeat = keys[..at].iter().any(|earlier| *earlier == keys[at] || earlier.is_none());
    let fragment = fragment(keys[at].as_deref().unwrap_or(" "), is_repeat);
    let is = |key: &Option<String>, text: &str| key.as_deref() == Some(text);
    let role = if is(&keys[at], "message") && !has_message && !keys[..at].contains(&keys[at]) {
        Some(quote!(.message()))
    } else if is(&keys[at], "error") {
        Some(quote!(.error()))
    } else {
        (!keys.iter().any(|key| is(key, "error"))).then(|| quote!(.maybe_error()))
    };
    let index = Literal::usize_unsuffixed(at);
    quote!(#log::FieldDef::new(#index, #key, #fragment, #log::shape::any) #role)
}

/// Evaluates the parent, the message and the fields, in that order, as tracing does.
fn emit(krate: &TokenTree, call: &Call, message: Option<&Message>) -> TokenStream {
    let log = quote!(#krate::__private);
    let parent = match &call.parent {
        Some(parent) => quote!(#log::Parent::explicit(#parent)),
        None => quote!(#log::Parent::Current),
    };
    let message = message.iter().map(|Message { template, arguments }| {
        quote!(#log::Argument::Foreign(&#log::format_args!(#template #arguments)))
    });
    let values = Vec::from_iter(call.fields.iter().map(|Field { value, .. }| {
        quote_spanned!(Span::call_site().located_at(value.span())=> &(#value))
    }));
    // A message or an `Argument` that is held across an `.await` would make the future not `Send`.
    let awaits = values.iter().any(|value| has_await(value.clone()));
    let bindings = Vec::from_iter(
        (0..values.len())
            .map(|at| Ident::new(&format!("value{at}"), Span::mixed_site()).into_token_stream()),
    );
    let references = if awaits { &bindings } else { &values };
    let arguments =
        call.fields.iter().zip(references).map(|(field, it)| argument(krate, field, it));
    let emit =
        quote!(#log::emit_inline(&__LOGEVENT_SITE, #parent, &[#(#message,)* #(#arguments),*]););
    match awaits {
        true => quote!(match (#(#values,)*) { (#(#bindings,)*) => { #emit } }),
        false => emit,
    }
}

fn argument(
    krate: &TokenTree,
    Field { sigil, value, .. }: &Field,
    reference: &TokenStream,
) -> TokenStream {
    // Errors point at the value, while lints still know the code as generated.
    let (here, mut krate) = (Span::call_site().located_at(value.span()), krate.clone());
    krate.set_span(krate.span().located_at(here));
    let method = match sigil {
        None => "__found",
        Some(it) if it.as_char() == '%' => "__as_display",
        Some(_) => "__as_debug",
    };
    let method = Ident::new(method, here);
    quote_spanned! {here=>
        #krate::__private::AsArgument::as_argument(&#krate::__private::Pick::new(#reference).#method())
    }
}

fn has_await(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == "await",
        TokenTree::Group(group) => has_await(group.stream()),
        _ => false,
    })
}

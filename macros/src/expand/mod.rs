//! Writes the impls: a static description, and an emitter that makes one typed call a field.
//!
//! Generated code names nothing but the user's own tokens and `__log`, the runtime's hidden module.
//! So no name in the user's scope can shadow it, and the user needs no other dependency.

mod bounds;
mod field;
mod line;
mod metrics;
mod record;
pub mod redactions;
mod transparent;
mod union;
mod value;

pub use field::{at, fragment};

use crate::model::{Body, Capture, Derive, Item};
use crate::names::Name;
use crate::options::Level;
use proc_macro2::TokenStream;
use quote::quote;

pub fn item(item: &Item<'_>) -> TokenStream {
    let body = match (&item.body, item.derive) {
        (Body::Records(records), Derive::Event) => line::event(item, records),
        (Body::Records(records), Derive::Context) => line::context(item, records),
        (Body::Records(records), Derive::Value) => value::object(item, &records[0]),
        (Body::Newtype(field), _) => value::newtype(item, field),
        (Body::Union(variants), _) => union::value(item, variants),
        (Body::Names(names), _) => value::names(item, names),
    };
    scoped(item, body)
}

/// Puts impls where they can name `__log`.
pub fn scoped(item: &Item<'_>, mut body: TokenStream) -> TokenStream {
    let serialized = item.fields().into_iter().filter(|it| matches!(it.capture(), Capture::Serde));
    let mut options =
        serialized.flat_map(|it| [Name::Serde, Name::Related].map(|name| it.options.find(name)));
    if let Some(serde) = options.find_map(|option| option) {
        let missing = format!("`#[log({serde})]` needs logevent's `serde` feature");
        let error = syn::Error::new(serde.span(), missing).into_compile_error();
        body.extend(quote!(__log::without_serde! { #error }));
    }
    // Only where it is needed, since an `allow` is an error under the user's `forbid`.
    let allow = item.mentions_deprecated.then(|| quote!(#[allow(deprecated)]));
    let krate = &item.krate;
    quote! {
        #allow
        const _: () = {
            use #krate::__private as __log;
            #body
        };
    }
}

fn impl_header(item: &Item<'_>, implemented: &TokenStream) -> TokenStream {
    let (ident, generics) = (item.ident, bounds::generics(item));
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters __log::#implemented for #ident #arguments #where_clause
    }
}

/// The name of the constant, in both `tracing::Level` and `Rank`.
pub fn level_name(level: Level) -> TokenStream {
    match level {
        Level::Error => quote!(ERROR),
        Level::Warn => quote!(WARN),
        Level::Info => quote!(INFO),
        Level::Debug => quote!(DEBUG),
        Level::Trace => quote!(TRACE),
    }
}

//! `LogEvent` and `LogContext`: the types that have a tracing callsite.

use super::field::Expander;
use super::record::{self, Expanded};
use super::{impl_header, level_name};
use crate::model::{Derive, Item, Record};
use crate::options::Level;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;

pub fn event(item: &Item<'_>, records: &[Record<'_>]) -> TokenStream {
    let (sites, emitter) = sites(item, records);
    let most_severe = records.iter().map(|record| record.level).min().unwrap_or(Level::Trace);
    let level = level_name(most_severe);
    let patterns = records.iter().filter_map(|record| record.variant);
    let index = 0..records.len();
    let site = (records.len() > 1).then(|| {
        quote! {
            #[inline]
            fn __site(&self) -> &'static __log::Site {
                match *self { #(Self::#patterns { .. } => &__SITES[#index],)* }
            }
        }
    });
    let header = impl_header(item, &quote!(LogEvent));
    quote! {
        #sites
        #header {
            const __LEVEL: __log::Level = __log::Level::#level;

            #[inline]
            fn __sites() -> &'static [__log::Site] {
                &__SITES
            }

            #site

            #[inline]
            fn __write<'__v>(&'__v self, __out: &mut dyn __log::Fields<'__v>) {
                #emitter
            }
        }
    }
}

pub fn context(item: &Item<'_>, records: &[Record<'_>]) -> TokenStream {
    let (sites, emitter) = sites(item, records);
    let header = impl_header(item, &quote!(LogContext));
    quote! {
        #sites
        #header {
            #[inline]
            fn __context_site() -> &'static __log::Site {
                &__SITES[0]
            }

            #[inline]
            fn __write_context<'__v>(&'__v self, __out: &mut dyn __log::Fields<'__v>) {
                #emitter
            }
        }
    }
}

/// The static `__SITES`, and the body of the emitter.
fn sites(item: &Item<'_>, records: &[Record<'_>]) -> (TokenStream, TokenStream) {
    let (mut items, mut sites, mut arms) = (TokenStream::new(), Vec::new(), Vec::new());
    for (index, record) in records.iter().enumerate() {
        let name = format_ident!("__FIELDS_{index}");
        let Expanded { support, fields, arm } =
            record::expand(&Expander::outside(item), record, index, &name);
        items.extend(quote!(#support const #name: &[__log::FieldDef] = #fields;));
        let definition = definition(item, record, &name);
        let holding = item.options.hold.is_some().then(|| quote!(.holding()));
        sites.push(quote!(__log::Site::new(&__SITES[#index], #definition) #holding));
        arms.push(arm);
    }
    let count = sites.len();
    items.extend(quote! {
        static __SITES: [__log::Site; #count] = [#(#sites),*];
        __log::register!(&__SITES);
    });
    (items, quote!(match *self { #(#arms)* }))
}

fn definition(item: &Item<'_>, record: &Record<'_>, fields: &Ident) -> TokenStream {
    let mut name = item.ident.unraw().to_string();
    if let Some(variant) = record.variant {
        name = format!("{name}::{}", variant.unraw());
    }
    let suffix = format!("::{name}");
    let path = quote!(__log::concat!(__log::module_path!(), #suffix));
    let target = record.target.as_ref().map_or(path.clone(), |target| quote!(#target));
    let doc = record.doc.clone().unwrap_or(quote!(""));

    let (message, level) = (&record.message, level_name(record.level));
    let (message, rank, extra_names) = match (item.derive, record.v) {
        (Derive::Event, None) => (quote!(Some(#message)), quote!(#level), 1_usize),
        (Derive::Event, Some(v)) => (quote!(Some(#message)), quote!(v(#v)), 1),
        _ => (quote!(None), quote!(ERROR), 0),
    };
    if let Some(v @ 1..) = record.v {
        name = format!("{name} v={v}");
    }
    quote! {
        __log::Definition {
            name: #name,
            path: #path,
            target: #target,
            message: __log::#message,
            rank: __log::Rank::#rank,
            doc: #doc,
            fields: #fields,
            names: &__log::names::<{ #fields.len() + #extra_names }>(#fields),
            source: (__log::module_path!(), __log::file!(), __log::line!()),
        }
    }
}

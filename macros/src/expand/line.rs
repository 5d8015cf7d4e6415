//! `LogEvent` and `LogContext`: the types that have a tracing callsite.

use super::field::Expander;
use super::record::{self, Expanded};
use super::transparent::{forwarded, inner_events};
use super::{impl_header, level_name, metrics};
use crate::model::{Derive, Item, Record};
use crate::names::Name;
use crate::options::Level;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;

pub fn event(item: &Item<'_>, records: &[Record<'_>]) -> TokenStream {
    let (sites, emitter) = sites(item, records);
    let inner = inner_events(item);
    let most_severe = level_name(records.iter().flat_map(levels).min().unwrap_or(Level::Trace));
    let level = inner.iter().fold(
        quote!(__log::Level::#most_severe),
        |level, inner| quote!(__log::more_severe(#level, #inner::__LEVEL)),
    );
    let mut count = 0;
    let arms = Vec::from_iter(records.iter().map(|record| {
        let first = count;
        count += levels(record).len();
        site_arm(item, record, first)
    }));
    let site = (count > 1 || !inner.is_empty()).then(|| {
        quote! {
            #[inline]
            fn __site(&self) -> &'static __log::Site {
                match *self { #(#arms)* }
            }
        }
    });
    let any_site = (!inner.is_empty()).then(|| {
        quote! {
            #[inline]
            fn __any_site(__test: &impl __log::Fn(&'static __log::Site) -> __log::bool) -> __log::bool {
                __log::any_site(&__SITES, __test) #(|| #inner::__any_site(__test))*
            }
        }
    });
    let has_reason = records.iter().any(Record::has_reason);
    let has_reason = (has_reason || !inner.is_empty())
        .then(|| quote!(const __HAS_REASON: __log::bool = #has_reason #(| #inner::__HAS_REASON)*;));
    let counting = metrics::items(item, records);
    let header = impl_header(item, &quote!(LogEvent));
    quote! {
        #sites
        #header {
            const __LEVEL: __log::Level = #level;

            #[inline]
            fn __sites() -> &'static [__log::Site] {
                &__SITES
            }

            #site
            #any_site
            #has_reason
            #counting

            #[inline]
            fn __write<'__v>(&'__v self, __out: &mut dyn __log::Fields<'__v>) {
                #emitter
            }
        }
    }
}

/// The level of each site that a record has. tracing fixes a callsite's level.
fn levels(record: &Record<'_>) -> Vec<Level> {
    match record.severity() {
        _ if record.is_transparent => Vec::new(),
        Some(_) => vec![Level::Error, Level::Warn, Level::Info, Level::Debug, Level::Trace],
        None => vec![record.level],
    }
}

/// The arm of a `match *self` that gives the site, among those of `record` from `first` on.
fn site_arm(item: &Item<'_>, record: &Record<'_>, first: usize) -> TokenStream {
    if let Some(arm) = forwarded(item, record, &quote!(__site(__inner))) {
        return arm;
    }
    let variant = record.variant.iter();
    let Some(field) = record.severity() else {
        return quote!(Self #(::#variant)* { .. } => &__SITES[#first],);
    };
    let (member, ty) = (&field.member, Expander::outside(item).ty(field));
    quote! {
        Self #(::#variant)* { #member: ref __level, .. } => {
            <#ty as __log::Severity>::site(__level, &__SITES, #first)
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
        if let Some(arm) = forwarded(item, record, &quote!(__write(__inner, __out))) {
            arms.push(arm);
            continue;
        }
        let name = format_ident!("__FIELDS_{index}");
        let Expanded { support, fields, pattern, body } =
            record::expand(&Expander::outside(item), record, index, &name);
        items.extend(quote!(#support const #name: &[__log::FieldDef] = #fields;));
        let holding = item.options.hold.is_some().then(|| quote!(.holding()));
        let severity = record.severity().map(|_| quote!(.with_severity()));
        let reason = record.has_reason().then(|| announcement(record));
        let metrics = metrics::site_option(record);
        let options = quote!(#holding #severity #reason #metrics);
        items.extend(metrics::state(item, record, index, sites.len()));
        for level in levels(record) {
            let (definition, at) = (definition(item, record, level, &name), sites.len());
            sites.push(quote!(__log::Site::new(&__SITES[#at], #definition) #options));
        }
        arms.push(quote!(#pattern => { #body }));
    }
    let count = sites.len();
    items.extend(quote! {
        static __SITES: [__log::Site; #count] = [#(#sites),*];
        __log::register!(&__SITES);
    });
    (items, quote!(match *self { #(#arms)* }))
}

/// The call that tells a `Site` how to make its Kubernetes Event.
fn announcement(record: &Record<'_>) -> TokenStream {
    let optional = |text: Option<String>| match text {
        Some(text) => quote!(__log::Some(#text)),
        None => quote!(__log::None),
    };
    let reason = optional(record.reason.as_ref().map(syn::LitStr::value));
    let [reason_key, note_key, related_key] = [Name::Reason, Name::Note, Name::Related]
        .map(|option| optional(record.field_with(option).map(|field| field.key.clone())));
    quote! {
        .announced(&__log::AnnouncementDef {
            reason: #reason,
            reason_key: #reason_key,
            note_key: #note_key,
            related_key: #related_key,
        })
    }
}

fn definition(item: &Item<'_>, record: &Record<'_>, level: Level, fields: &Ident) -> TokenStream {
    let mut name = item.ident.unraw().to_string();
    if let Some(variant) = record.variant {
        name = format!("{name}::{}", variant.unraw());
    }
    let suffix = format!("::{name}");
    let path = quote!(__log::concat!(__log::module_path!(), #suffix));
    let target = record.target.as_ref().map_or(path.clone(), |target| quote!(#target));
    let doc = record.doc.clone().unwrap_or(quote!(""));

    let (message, level) = (&record.message, level_name(level));
    let v = record.v.filter(|_| record.severity().is_none());
    let (message, rank, extra_names) = match (item.derive, v) {
        (Derive::Event, None) => (quote!(Some(#message)), quote!(#level), 1_usize),
        (Derive::Event, Some(v)) => (quote!(Some(#message)), quote!(v(#v)), 1),
        _ => (quote!(None), quote!(ERROR), 0),
    };
    if let Some(v @ 1..) = v {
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

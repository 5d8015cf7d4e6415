//! `counter`, `histogram` and `gauge`: the part of a `LogEvent` that records its metrics.

use super::field::{self, Expander};
use super::transparent::{forwarded, inner_events};
use crate::model::{Capture, Field, Item, Metric, Record};
use crate::names::Name;
use crate::types;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

/// The items of the impl, if any of the records may have a metric.
pub fn items(item: &Item<'_>, records: &[Record<'_>]) -> Option<TokenStream> {
    let (inner, own) = (inner_events(item), records.iter().flat_map(Record::metrics).next());
    if own.is_none() && inner.is_empty() {
        return None;
    }
    let arms = records.iter().enumerate().map(|(index, record)| {
        let forwarded = forwarded(item, record, &quote!(__count(__inner)));
        forwarded.unwrap_or_else(|| arm(item, record, index))
    });
    let mut body = quote!(match *self { #(#arms)* });
    if let Some(Metric { kind, name, .. }) = own {
        let missing = format!("`#[log({})]` needs logevent's `metrics` feature", kind.text());
        let missing = syn::Error::new(name.span(), missing).into_compile_error();
        body = quote!(__log::if_metrics!({ #body } else { #missing }););
    }
    let is_counted = own.is_some();
    Some(quote! {
        const __IS_COUNTED: __log::bool = #is_counted #(| #inner::__IS_COUNTED)*;

        #[inline]
        fn __count(&self) {
            #body
        }
    })
}

/// The call that tells a `Site` of the record's metrics, if it has any.
pub fn site_option(record: &Record<'_>) -> Option<TokenStream> {
    let definition = |Metric { kind, name, help, .. }: Metric<'_>| {
        let kind = match kind {
            Name::Histogram => quote!(Histogram),
            Name::Gauge => quote!(Gauge),
            _ => quote!(Counter),
        };
        let help = help.cloned().unwrap_or(quote!(""));
        quote!(__log::MetricDef { kind: __log::MetricKind::#kind, name: #name, help: #help })
    };
    let metrics = Vec::from_iter(record.metrics().into_iter().map(definition));
    let labels = record.labels().map(Field::label_name);
    (!metrics.is_empty()).then(|| quote!(.with_metrics(&[#(#metrics),*], &[#(#labels),*])))
}

/// The static that keeps the series of the record with this `index`, whose first site is `site`.
pub fn state(item: &Item<'_>, record: &Record<'_>, index: usize, site: usize) -> TokenStream {
    if record.metrics().is_empty() {
        return TokenStream::new();
    }
    let (name, expander) = (format_ident!("__METRICS_{index}"), Expander::outside(item));
    let labels = record.labels().map(|label| (&label.key, expander.shape(label)));
    let labels = labels.map(|(key, shape)| quote!(__log::label(#key, #shape)));
    quote! {
        __log::if_metrics!({
            static #name: __log::EventMetrics =
                __log::EventMetrics::new(&__SITES[#site], &[#(#labels),*]);
            __log::submit!(__log::Registered(&#name));
        } else {});
    }
}

fn arm(item: &Item<'_>, record: &Record<'_>, index: usize) -> TokenStream {
    let (variant, metrics) = (record.variant.iter(), record.metrics());
    if metrics.is_empty() {
        return quote!(Self #(::#variant)* { .. } => {});
    }
    let (state, expander) = (format_ident!("__METRICS_{index}"), Expander::outside(item));
    let binding = |field: &Field<'_>| {
        field::binding(record.fields.iter().take_while(|it| !std::ptr::eq(*it, field)).count())
    };
    let members = record.fields.iter().filter(|field| !field.is_count).map(|field| {
        let (member, binding) = (&field.member, binding(field));
        quote!(#member: ref #binding)
    });
    let labels = Vec::from_iter(record.labels().enumerate().map(|(at, label)| {
        let check = type_check(&expander, label);
        let write = expander.write(label, &binding(label), &quote!(#state.label_defs[#at]));
        quote!(#check let __out = __labels.at(#at); #write)
    }));
    let values = metrics.iter().map(|metric| match metric.field {
        Some(field) => expander.measure(field, &binding(field)),
        None => quote!(__log::Some(1.0)),
    });
    let count = labels.len();
    quote! {
        Self #(::#variant)* { #(#members,)* .. } => #state.record(
            &[#(#values),*],
            |__labels: &mut __log::Labels<'_, #count>| { #(#labels)* },
        ),
    }
}

/// A statement that fails to compile if the field's type is certainly nested or redacted.
fn type_check(expander: &Expander<'_>, label: &Field<'_>) -> Option<TokenStream> {
    let option =
        label.options.label.as_ref().filter(|_| matches!(label.capture(), Capture::Plain))?;
    let (ty, here) = (expander.ty(label), field::at(option));
    let check = quote_spanned!(here=> __log::check_label(<#ty as __log::LogValue>::__MAY_BE_LABEL));
    // An item is checked by `cargo check` too, but it cannot name a type's parameters.
    Some(match types::mentions_parameter(label.ty, expander.item.generics) {
        true => quote_spanned!(here=> const { #check };),
        false => quote_spanned!(here=> const _: () = #check;),
    })
}

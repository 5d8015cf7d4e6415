//! `counter`: the part of a `LogEvent` that counts it.

use super::field::{self, Expander};
use super::transparent::{forwarded, inner_events};
use crate::model::{Capture, Counter, Field, Item, Record};
use crate::types;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// The items of the impl, if any of the records is counted.
pub fn items(item: &Item<'_>, records: &[Record<'_>]) -> Option<TokenStream> {
    let inner = inner_events(item);
    let own = records.iter().filter(|it| !it.is_transparent).find_map(|it| it.counter.as_ref());
    if own.is_none() && inner.is_empty() {
        return None;
    }
    let arms = records.iter().map(|record| {
        forwarded(item, record, &quote!(__count(__inner))).unwrap_or_else(|| arm(item, record))
    });
    let mut body = quote!(match *self { #(#arms)* });
    if let Some(counter) = own {
        let missing = "`#[log(counter)]` needs logevent's `metrics` feature";
        let missing = syn::Error::new(counter.name.span(), missing).into_compile_error();
        body = quote!(__log::if_metrics!({ #body } else { #missing }));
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

/// The counter's name and its labels' names, as the arguments of a call.
pub fn names(record: &Record<'_>, counter: &Counter) -> TokenStream {
    let (name, labels) = (&counter.name, record.labels().map(Field::label_name));
    quote!(#name, &[#(#labels),*])
}

fn arm(item: &Item<'_>, record: &Record<'_>) -> TokenStream {
    let variant = record.variant.iter();
    let Some(counter) = &record.counter else { return quote!(Self #(::#variant)* { .. } => {}) };
    let (expander, mut members, mut body) = (Expander::outside(item), Vec::new(), Vec::new());
    for (at, label) in record.labels().enumerate() {
        let (member, binding) = (&label.member, field::binding(at));
        let check = type_check(&expander, label);
        let write = expander.write(label, &binding, &quote!(__log::LABEL));
        members.push(quote!(#member: ref #binding));
        body.push(quote!(#check let __out = __labels.at(#at); #write));
    }
    let (names, help) = (names(record, counter), counter.help.clone().unwrap_or(quote!("")));
    let count = body.len();
    quote! {
        Self #(::#variant)* { #(#members,)* .. } => {
            static __COUNTER: __log::Counter =
                __log::Counter::new(#names, #help, __log::module_path!());
            __COUNTER.add(|__labels: &mut __log::Labels<'_, #count>| { #(#body)* });
        }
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

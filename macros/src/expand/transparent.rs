//! `transparent`: each method of the outer event calls that of the inner one.

use super::field::Expander;
use crate::model::{Field, Item, Record};
use proc_macro2::TokenStream;
use quote::quote;

/// Each event that is forwarded to, as `<Type as LogEvent>`.
pub fn inner_events(item: &Item<'_>) -> Vec<TokenStream> {
    item.inner_events().into_iter().map(|field| as_event(item, field)).collect()
}

/// The arm of a `match *self` that makes `call` on `__inner`, if the record is transparent.
pub fn forwarded(item: &Item<'_>, record: &Record<'_>, call: &TokenStream) -> Option<TokenStream> {
    let (field, variant) = (record.inner_event()?, record.variant.iter());
    let (member, event) = (&field.member, as_event(item, field));
    Some(quote!(Self #(::#variant)* { #member: ref __inner } => #event::#call,))
}

fn as_event(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let ty = Expander::inside(item).ty(field);
    quote!(<#ty as __log::LogEvent>)
}

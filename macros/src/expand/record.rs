//! The fields of a struct or a variant, with the flattened ones joined in.

use super::field::{self, Expander};
use crate::model::{Capture, Derive, Field, Record};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

pub struct Expanded {
    /// Items that `fields` and `arm` need.
    pub support: TokenStream,
    /// An expression of type `&'static [FieldDef]`.
    pub fields: TokenStream,
    /// The arm of a `match *self` that gives the values to `__read`.
    pub arm: TokenStream,
}

type Bound<'a> = (&'a Field<'a>, Ident);

pub fn expand(expander: &Expander<'_>, record: &Record<'_>, index: usize) -> Expanded {
    let bound: Vec<Bound<'_>> = record.fields.iter().zip((0..).map(field::binding)).collect();
    // Skipped and redacted fields are bound too, so that they do not count as dead code.
    let (members, bindings) = (bound.iter().map(|it| &it.0.member), bound.iter().map(|it| &it.1));
    let pattern = match record.variant {
        Some(variant) => quote!(Self::#variant { #(#members: ref #bindings,)* .. }),
        None if bound.is_empty() => quote!(_),
        None => quote!(Self { #(#members: ref #bindings,)* }),
    };

    let written: Vec<_> =
        bound.iter().filter(|it| !matches!(it.0.capture(), Capture::Skip)).collect();
    let mut support: TokenStream =
        written.iter().filter_map(|it| expander.list_check(it.0)).collect();
    let Some(flattened) = written.iter().rfind(|it| is_flattened(it)) else {
        let (fields, values) = run(expander, &written);
        return Expanded { support, fields, arm: quote!(#pattern => __read(#values),) };
    };

    let (parts, count) = (format_ident!("__PARTS_{index}"), format_ident!("__COUNT_{index}"));
    let (mut part_list, mut runs, mut lenders) = (Vec::new(), Vec::new(), Vec::new());
    for group in written.chunk_by(|a, b| !is_flattened(a) && !is_flattened(b)) {
        if let [only @ (field, binding)] = group
            && is_flattened(only)
        {
            let (ty, options) = (expander.ty(field), field::inherited_options(field));
            let ty = quote!(<#ty as __log::Flatten>);
            part_list.push(quote!(__log::Part::new(#ty::FIELDS, #ty::OPTIONAL) #options));
            runs.push(quote!(#binding));
            lenders.push((ty, binding));
        } else {
            let (fields, values) = run(expander, group);
            part_list.push(quote!(__log::Part::new(#fields, false)));
            runs.push(values);
        }
    }

    let joined = format_ident!("__JOINED_{index}");
    let is_line = expander.item.derive != Derive::Value;
    let check = quote_spanned!(field::at(&flattened.0.member)=> const _: () = __log::check(#joined, #is_line););
    support.extend(quote! {
        const #parts: &[__log::Part] = &[#(#part_list),*];
        const #count: __log::usize = __log::count(#parts);
        const #joined: &[__log::FieldDef] = &__log::join::<#count>(#parts);
        #check
    });
    // Each flattened struct lends its values to a closure, in which the next one is asked.
    let read = quote!(__read(&__log::join_values::<#count>(#parts, &[#(#runs),*])));
    let body = lenders.iter().rfold(
        read,
        |inner, (ty, binding)| quote!(#ty::with_values(#binding, &mut |#binding| #inner)),
    );
    Expanded { support, fields: quote!(#joined), arm: quote!(#pattern => #body,) }
}

fn is_flattened((field, _): &Bound<'_>) -> bool {
    matches!(field.capture(), Capture::Flatten)
}

/// A slice of definitions, and a slice of values.
fn run(expander: &Expander<'_>, fields: &[&Bound<'_>]) -> (TokenStream, TokenStream) {
    let definitions = fields.iter().map(|(field, _)| expander.definition(field));
    let values = fields.iter().map(|(field, binding)| expander.value(field, binding));
    (quote!(&[#(#definitions),*]), quote!(&[#(#values),*]))
}

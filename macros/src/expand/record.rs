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

/// A field, and the local that refers to it.
struct Bound<'a> {
    field: &'a Field<'a>,
    binding: Ident,
}

impl Bound<'_> {
    fn is_flattened(&self) -> bool {
        matches!(self.field.capture(), Capture::Flatten)
    }
}

/// `index` tells the records of one enum apart.
pub fn expand(expander: &Expander<'_>, record: &Record<'_>, index: usize) -> Expanded {
    let fields = record.fields.iter().enumerate();
    let mut bound: Vec<_> =
        fields.map(|(at, field)| Bound { field, binding: field::binding(at) }).collect();
    // Skipped fields are in the pattern too, so that they do not count as dead code.
    let pattern = pattern(record, &bound);
    bound.retain(|it| !matches!(it.field.capture(), Capture::Skip));

    let mut support = bound.iter().filter_map(|it| expander.list_check(it.field)).collect();
    let (fields, body) = if bound.iter().any(Bound::is_flattened) {
        joined(expander, &bound, index, &mut support)
    } else {
        let (fields, values) = run(expander, &bound);
        (fields, quote!(__read(#values)))
    };
    Expanded { support, fields, arm: quote!(#pattern => #body,) }
}

fn pattern(record: &Record<'_>, bound: &[Bound<'_>]) -> TokenStream {
    let members = bound.iter().map(|Bound { field, binding }| {
        let member = &field.member;
        quote!(#member: ref #binding)
    });
    match record.variant {
        Some(variant) => quote!(Self::#variant { #(#members,)* .. }),
        None if bound.is_empty() => quote!(_),
        None => quote!(Self { #(#members),* }),
    }
}

/// A slice of definitions, and a slice of values.
fn run(expander: &Expander<'_>, fields: &[Bound<'_>]) -> (TokenStream, TokenStream) {
    let definitions = fields.iter().map(|it| expander.definition(it.field));
    let values = fields.iter().map(|it| expander.value(it.field, &it.binding));
    (quote!(&[#(#definitions),*]), quote!(&[#(#values),*]))
}

/// The definitions of a record that flattens, and the expression that lends its values.
///
/// It is cut into parts: each `flatten` field is one, and so is each run of fields between them.
fn joined(
    expander: &Expander<'_>,
    bound: &[Bound<'_>],
    index: usize,
    support: &mut TokenStream,
) -> (TokenStream, TokenStream) {
    let [parts, count, joined] =
        ["PARTS", "COUNT", "JOINED"].map(|name| format_ident!("__{name}_{index}"));
    let is_line = expander.item.derive != Derive::Value;

    let (mut part_list, mut runs, mut lenders) = (Vec::new(), Vec::new(), Vec::new());
    for (at, group) in bound.chunk_by(|a, b| !a.is_flattened() && !b.is_flattened()).enumerate() {
        if !group[0].is_flattened() {
            let (fields, values) = run(expander, group);
            part_list.push(quote!(__log::Part::own(#fields)));
            runs.push(values);
            continue;
        }
        let Bound { field, binding } = &group[0];
        let (ty, options) = (expander.ty(field), field::inherited_options(field));
        let ty = quote!(<#ty as __log::Flatten>);
        part_list.push(quote!(__log::Part::flattened(#ty::FIELDS, #ty::OPTIONAL) #options));
        runs.push(quote!(#binding));
        lenders.push((ty, binding));
        support.extend(quote_spanned! {field::at(&field.member)=>
            const _: () = __log::check_flattened(#parts, #at, #is_line);
        });
    }
    support.extend(quote! {
        const #parts: &[__log::Part] = &[#(#part_list),*];
        const #count: __log::usize = __log::count(#parts);
        const #joined: &[__log::FieldDef] = &__log::join::<#count>(#parts);
    });

    // Each flattened struct lends its values to a closure, in which the next one is asked.
    let mut body = quote!(__read(&__log::join_values::<#count>(#parts, &[#(#runs),*])));
    for (ty, binding) in lenders.iter().rev() {
        body = quote!(#ty::with_values(#binding, &mut |#binding| #body));
    }
    (quote!(#joined), body)
}

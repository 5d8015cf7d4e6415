//! The fields of a struct or a variant, with the flattened ones joined in.

use super::field::{self, Expander};
use crate::model::{Capture, Derive, Field, Record};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

pub struct Expanded {
    /// Items that `fields` and `body` need.
    pub support: TokenStream,
    /// An expression of type `&'static [FieldDef]`.
    pub fields: TokenStream,
    /// The pattern of a `match *self` that binds the fields.
    pub pattern: TokenStream,
    /// The statements that write them to `__out`.
    pub body: TokenStream,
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

/// `index` tells the records of one enum apart, and `defs` is what the body calls `fields`.
pub fn expand(
    expander: &Expander<'_>,
    record: &Record<'_>,
    index: usize,
    defs: &Ident,
) -> Expanded {
    let fields = record.fields.iter().enumerate();
    let mut bound: Vec<_> =
        fields.map(|(at, field)| Bound { field, binding: field::binding(at) }).collect();
    // Skipped fields are in the pattern too, so that they do not count as dead code.
    let pattern = pattern(record, &bound);
    bound.retain(|it| !matches!(it.field.capture(), Capture::Skip));

    let mut support = bound.iter().filter_map(|it| expander.list_check(it.field)).collect();
    let (fields, body) = if bound.iter().any(Bound::is_flattened) {
        joined(expander, &bound, index, defs, &mut support)
    } else {
        run(expander, &bound, |at| quote!(#defs[#at]))
    };
    Expanded { support, fields, pattern, body }
}

fn pattern(record: &Record<'_>, bound: &[Bound<'_>]) -> TokenStream {
    let members = bound.iter().filter(|it| !it.field.is_count).map(|Bound { field, binding }| {
        let member = &field.member;
        quote!(#member: ref #binding)
    });
    match record.variant {
        Some(variant) => quote!(Self::#variant { #(#members,)* .. }),
        None if bound.is_empty() => quote!(_),
        None => quote!(Self { #(#members),* }),
    }
}

/// A slice of definitions, and the statements that write them. `def` finds the one at an index.
fn run(
    expander: &Expander<'_>,
    fields: &[Bound<'_>],
    def: impl Fn(Literal) -> TokenStream,
) -> (TokenStream, TokenStream) {
    let definitions = fields.iter().enumerate().map(|(at, it)| {
        let is_repeat = fields[..at].iter().any(|earlier| earlier.field.key == it.field.key);
        expander.definition(it.field, at, is_repeat)
    });
    let write = |(at, it): (usize, &Bound<'_>)| {
        expander.write(it.field, &it.binding, &def(Literal::usize_unsuffixed(at)))
    };
    (quote!(&[#(#definitions),*]), fields.iter().enumerate().map(write).collect())
}

/// The definitions of a record that flattens, and the statements that write them.
///
/// It is cut into parts: each `flatten` field is one, and so is each run of fields between them.
fn joined(
    expander: &Expander<'_>,
    bound: &[Bound<'_>],
    index: usize,
    defs: &Ident,
    support: &mut TokenStream,
) -> (TokenStream, TokenStream) {
    let [parts, count, joined] =
        ["PARTS", "COUNT", "JOINED"].map(|name| format_ident!("__{name}_{index}"));
    let is_line = expander.item.derive != Derive::Value;

    let (mut part_list, mut body) = (Vec::new(), TokenStream::new());
    for (at, group) in bound.chunk_by(|a, b| !a.is_flattened() && !b.is_flattened()).enumerate() {
        let offset = quote!(const { __log::offset(#parts, #at) });
        if !group[0].is_flattened() {
            let (fields, calls) = run(expander, group, |at| quote!(#defs[#offset..][#at]));
            part_list.push(quote!(__log::Part::own(#fields)));
            body.extend(calls);
            continue;
        }
        let Bound { field, binding } = &group[0];
        let (ty, options) = (expander.ty(field), field::inherited_options(field));
        let ty = quote!(<#ty as __log::Flatten>);
        let fields = match &field.options.prefix {
            Some(prefix) => quote!(__log::prefixed!(#prefix, #ty::FIELDS)),
            None => quote!(#ty::FIELDS),
        };
        part_list.push(quote!(__log::Part::flattened(#fields, #ty::OPTIONAL) #options));
        let call = quote!(#ty::write_fields(#binding, &#defs[#offset..], __out));
        body.extend(field::if_wanted(field, &call));
        support.extend(quote_spanned! {field::at(&field.member)=>
            const _: () = __log::check_flattened(#parts, #at, #is_line);
        });
    }
    support.extend(quote! {
        const #parts: &[__log::Part] = &[#(#part_list),*];
        const #count: __log::usize = __log::count(#parts);
        const #joined: &[__log::FieldDef] = &__log::join::<#count>(#parts);
    });
    (quote!(#joined), body)
}

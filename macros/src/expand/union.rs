//! `LogValue` for an enum with data: an object with the variant's name, and a key for the data of
//! each variant.

use super::field::fragment;
use super::record::{self, Expanded};
use super::value::{expander, object_impls};
use crate::model::{Alternative, Capture, Item, TYPE_KEY};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn value(item: &Item<'_>, variants: &[Alternative<'_>]) -> TokenStream {
    let names = variants.iter().map(|variant| &variant.name);
    let mut keys = vec![definition(TYPE_KEY, &quote!(|| __log::Shape::one_of(&[#(#names),*])))];
    let (mut items, mut lists, mut arms) = (TokenStream::new(), Vec::new(), TokenStream::new());

    for (index, Alternative { name, key, is_newtype, record }) in variants.iter().enumerate() {
        let expander = expander(item, record);
        let Expanded { support, fields, pattern, body } =
            record::expand(&expander, record, index, &format_ident!("__own"));
        items.extend(support);
        let written = record.fields.iter().filter(|it| !matches!(it.capture(), Capture::Skip));
        let (written, at) = (Vec::from_iter(written), keys.len());

        let data = if written.is_empty() {
            TokenStream::new()
        } else if *is_newtype {
            let definitions = written.iter().map(|field| expander.definition(field, 0, false));
            keys.extend(definitions.map(|definition| quote!(#definition.of_variant())));
            quote!(let __own = &__defs[#at..]; #body)
        } else {
            let list = lists.len();
            let own = quote!(<Self as __log::Flatten>::VARIANTS[#list]);
            let definition = definition(key, &quote!(|| __log::shape::variant::<Self>(#own)));
            let doc = record.doc.iter();
            keys.push(quote!(#definition #(.doc(#doc))*.of_variant()));
            lists.push(fields);
            quote!(__log::write_variant(&|__out| { let __own = #own; #body }, &__defs[#at], __out);)
        };
        arms.extend(quote!(#pattern => { __out.text(&__defs[0], #name); #data }));
    }

    let constants = quote! {
        const FIELDS: &'static [__log::FieldDef] = &__log::numbered([#(#keys),*]);
        const VARIANTS: &'static [&'static [__log::FieldDef]] = &[#(#lists),*];
    };
    items.extend(object_impls(item, &constants, &arms, &TokenStream::new()));
    items
}

fn definition(key: &str, shape: &TokenStream) -> TokenStream {
    let fragment = fragment(key, false);
    quote!(__log::FieldDef::new(0, #key, #fragment, #shape))
}

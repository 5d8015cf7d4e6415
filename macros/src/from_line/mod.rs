//! `#[derive(FromLine)]`: the way back for whichever derive stands beside it.
//!
//! A derive cannot see the others. So the input is parsed as each of them would, and gets the impls
//! of every reading that makes sense.

mod field;

use crate::check;
use crate::errors::Errors;
use crate::expand::{self, level_name};
use crate::model::{Alternative, Body, Derive, Field, Item, Record, TYPE_KEY, is_newtype};
use crate::types;
use field::Reading;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Ident, parse_quote};

pub fn derive(input: &DeriveInput) -> TokenStream {
    // An enum or a newtype can be both an event and a value, with other impls for each. Any other
    // struct has the same impls for each reading.
    let (derives, has_several): (&[Derive], _) = match &input.data {
        Data::Enum(_) => (&[Derive::Event, Derive::Value], true),
        Data::Struct(data) if is_newtype(&data.fields) => (&[Derive::Value, Derive::Event], true),
        _ => (&[Derive::Event, Derive::Context, Derive::Value], false),
    };
    let parse = |&derive| {
        let mut errors = Errors::default();
        let mut item = Item::parse(derive, input, &mut errors);
        check::item(&mut item, &mut errors);
        (item, errors)
    };
    let mut readings: Vec<_> = derives.iter().map(parse).collect();
    readings.sort_by_key(|(_, errors)| errors.count());
    let clean = readings.iter().filter(|(_, errors)| errors.count() == 0).count();
    readings.truncate(if has_several { clean.max(1) } else { 1 });

    let expand = |(item, mut errors): (Item<'_>, Errors)| {
        item.fields().into_iter().for_each(|field| field::check(field, &mut errors));
        let (errors, krate, impls) = (errors.into_tokens(), &item.krate, impls(&item));
        let impls = expand::scoped(&item, quote!(use #krate::__private::read as __read; #impls));
        quote!(#errors #impls)
    };
    readings.into_iter().map(expand).collect()
}

fn impls(item: &Item<'_>) -> TokenStream {
    match &item.body {
        Body::Records(records) => match &records[..] {
            [record] if record.variant.is_none() && !is_wrapper(record) => any_struct(item, record),
            _ => variants(item, records),
        },
        Body::Newtype(field) => newtype(item, field),
        Body::Names(names) => enum_of_names(item, names),
        Body::Union(variants) => union(item, variants),
    }
}

/// Whether a struct is read only as a line here, since as a value it is a newtype.
fn is_wrapper(record: &Record<'_>) -> bool {
    let mut declared = record.fields.iter().filter(|field| !field.is_count);
    record.is_transparent || (declared.clone().count() == 1 && declared.all(|it| !it.is_named()))
}

/// Whatever the type borrows, it borrows from the line.
fn impl_header(item: &Item<'_>, implemented: &TokenStream) -> TokenStream {
    let (ident, (_, arguments, _)) = (item.ident, item.generics.split_for_impl());
    let lifetimes = item.generics.lifetimes().map(|it| &it.lifetime);
    let mut generics = item.generics.clone();
    generics.params.insert(0, parse_quote!('__line: #(#lifetimes)+*));
    let bounds = item.fields().into_iter().flat_map(|it| Reading::of(it).bounds(item));
    generics.make_where_clause().predicates.extend(bounds);
    for ty in item.inner_events().into_iter().map(|it| it.ty) {
        if types::mentions_parameter(ty, item.generics) {
            let bound = parse_quote!(#ty: __read::FromLine<'__line>);
            generics.make_where_clause().predicates.push(bound);
        }
    }
    let (parameters, _, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters __read::#implemented<'__line> for #ident #arguments #where_clause
    }
}

fn from_line(item: &Item<'_>, body: &TokenStream) -> TokenStream {
    let header = impl_header(item, &quote!(FromLine));
    quote! {
        #header {
            fn from_line(
                __line: &'__line __read::Line,
            ) -> __read::Result<__log::Option<Self>> {
                #body
            }
        }
    }
}

fn from_value(item: &Item<'_>, body: &TokenStream, left_out: &TokenStream) -> TokenStream {
    let header = impl_header(item, &quote!(FromValue));
    quote! {
        #header {
            fn from_value(__value: __read::Value<'__line>) -> __read::Result<Self> {
                #body
            }

            fn left_out() -> __log::Option<Self> {
                #left_out
            }
        }
    }
}

/// An expression of type `Event`.
fn event(record: &Record<'_>, read: &TokenStream) -> TokenStream {
    let (message, level) = (&record.message, level_name(record.level));
    let rank = record.v.map_or(quote!(__log::Rank::#level), |v| quote!(__log::Rank::v(#v)));
    let rank = record.severity().map_or(quote!(__log::Some(#rank)), |_| quote!(__log::None));
    quote!(__read::Event { message: #message, rank: #rank, read: #read })
}

/// An expression of type `Result<Self>`, from `__source`.
fn construct(record: &Record<'_>) -> TokenStream {
    let variant = record.variant.iter();
    let fields = record.fields.iter().filter(|field| !field.is_count);
    let members = fields.clone().map(|field| &field.member);
    let values = fields.map(|field| Reading::of(field).value());
    quote!(__read::Ok(Self #(::#variant)* { #(#members: #values),* }))
}

fn any_struct(item: &Item<'_>, record: &Record<'_>) -> TokenStream {
    let event = event(record, &quote!(<Self as __read::FromFields<'__line>>::from_fields));
    let from_line = from_line(item, &quote!(__read::Struct::<Self>::NEW.__read(__line, #event)));
    let tests = record.fields.iter().filter_map(|field| Reading::of(field).presence());
    let object = object(item, &construct(record), &quote!(#(#tests ||)* false));
    quote!(#from_line #object)
}

fn union(item: &Item<'_>, variants: &[Alternative<'_>]) -> TokenStream {
    let arms = variants.iter().map(|Alternative { name, key, is_newtype, record }| {
        let is_nested = !is_newtype && !record.fields.is_empty();
        let enter = is_nested.then(|| quote!(let __source = &__source.object(#key)?;));
        let construct = construct(record);
        quote!(#name => { #enter #construct })
    });
    let (names, key) = (variants.iter().map(|it| &it.name), quote!(__read::Key::Named(#TYPE_KEY)));
    let construct = quote! {
        let __name = __source.field::<__read::Name<'__line>>(#key)?.0;
        match __read::Value::text(&__name) {
            #(#arms)*
            _ => __read::unknown_name(__name, &[#(#names),*]),
        }
    };
    object(item, &construct, &quote!(__source.has(#key)))
}

/// The impls of a type that is read from keys.
fn object(item: &Item<'_>, construct: &TokenStream, is_in: &TokenStream) -> TokenStream {
    let from_value =
        from_value(item, &quote!(__read::object(__value)), &quote!(__read::left_out()));
    let header = impl_header(item, &quote!(FromFields));
    quote! {
        #from_value
        #header {
            fn from_fields(__source: &__read::Source<'__line>) -> __read::Result<Self> {
                #construct
            }

            fn is_in(__source: &__read::Source<'__line>) -> __log::bool {
                #is_in
            }
        }
    }
}

fn variants(item: &Item<'_>, records: &[Record<'_>]) -> TokenStream {
    let events = records.iter().filter(|record| !record.is_transparent).map(|record| {
        let construct = construct(record);
        event(record, &quote!(|__source| #construct))
    });
    let own = quote!(__read::event(__line, &[#(#events),*]));
    let or_inner = |earlier, record: &Record<'_>| {
        let Some(Field { member, ty, .. }) = record.inner_event() else { return earlier };
        let variant = record.variant.iter();
        let inner = quote!(<#ty as __read::FromLine<'__line>>::from_line(__line));
        quote!(__read::or_inner(#earlier, || #inner, |__inner| Self #(::#variant)* { #member: __inner }))
    };
    from_line(item, &records.iter().fold(own, or_inner))
}

fn newtype(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let Reading::Value { ty, unwrap, .. } = Reading::of(field) else {
        let refused = quote!(__read::refused());
        return from_value(item, &refused, &refused);
    };
    let (inner, wrap) =
        (quote!(<#ty as __read::FromValue<'__line>>), quote!(Self(__inner #unwrap)));
    from_value(
        item,
        &quote!(#inner::from_value(__value).map(|__inner| #wrap)),
        &quote!(#inner::left_out().map(|__inner| #wrap)),
    )
}

fn enum_of_names(item: &Item<'_>, names: &[(&Ident, String)]) -> TokenStream {
    let (variants, texts): (Vec<&Ident>, Vec<&String>) =
        names.iter().map(|it| (it.0, &it.1)).unzip();
    let empty = names.iter().find(|(_, text)| text.is_empty());
    from_value(
        item,
        &quote! {
            match __read::Value::text(&__value) {
                #(#texts => __read::Ok(Self::#variants),)*
                _ => __read::unknown_name(__value, &[#(#texts),*]),
            }
        },
        &empty.map_or(quote!(__log::None), |(variant, _)| quote!(__log::Some(Self::#variant))),
    )
}

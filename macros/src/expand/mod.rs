//! Writes the impls: a static description, and one short call a field.

mod field;
mod record;

use crate::model::{Body, Capture, Derive, Field, Item, Record};
use crate::options::Level;
use crate::types;
use field::Expander;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use record::Expanded;
use syn::ext::IdentExt;
use syn::{Generics, Ident, parse_quote};

pub fn item(item: &Item<'_>) -> TokenStream {
    let krate = &item.krate;
    let mut body = match (&item.body, item.derive) {
        (Body::Records(records), Derive::Event) => event(item, records),
        (Body::Records(records), Derive::Context) => context(item, records),
        (Body::Records(records), Derive::Value) => object(item, &records[0]),
        (Body::Newtype(field), _) => newtype(item, field),
        (Body::Names(names), _) => self::names(item, names),
    };
    if let Some(serde) = item.fields().iter().find_map(|field| field.options.find("serde")) {
        let missing = "`#[log(serde)]` needs logevent's `serde` feature";
        let error = syn::Error::new(serde.name.span(), missing).into_compile_error();
        body = quote!(__log::with_serde!({ #body } else { #error }););
    }
    quote! {
        #[allow(deprecated)]
        const _: () = {
            use #krate::__private as __log;
            #body
        };
    }
}

fn event(item: &Item<'_>, records: &[Record<'_>]) -> TokenStream {
    let krate = &item.krate;
    let (sites, with_values) = sites(item, records);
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
    let header = impl_header(item, &quote!(#krate::LogEvent));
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
            fn __with_values(&self, __read: &mut __log::Reader<'_>) {
                #with_values
            }
        }
    }
}

fn context(item: &Item<'_>, records: &[Record<'_>]) -> TokenStream {
    let krate = &item.krate;
    let (sites, with_values) = sites(item, records);
    let header = impl_header(item, &quote!(#krate::LogContext));
    quote! {
        #sites
        #header {
            #[inline]
            fn __context_site() -> &'static __log::Site {
                &__SITES[0]
            }

            #[inline]
            fn __with_context(&self, __read: &mut __log::Reader<'_>) {
                #with_values
            }
        }
    }
}

/// The static `__SITES`, and the body that lends the values of any of them.
fn sites(item: &Item<'_>, records: &[Record<'_>]) -> (TokenStream, TokenStream) {
    let (mut items, mut sites, mut arms) = (TokenStream::new(), Vec::new(), Vec::new());
    for (index, record) in records.iter().enumerate() {
        let Expanded { support, fields, arm } =
            record::expand(&Expander::outside(item), record, index);
        let name = format_ident!("__FIELDS_{index}");
        items.extend(quote!(#support const #name: &[__log::FieldDef] = #fields;));
        let definition = definition(item, record, &name);
        sites.push(quote!(__log::Site::new(&__SITES[#index], #definition)));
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

fn object(item: &Item<'_>, record: &Record<'_>) -> TokenStream {
    let krate = &item.krate;
    // Joining needs the number of fields as a constant, which only a free item can give.
    let flattens = record.fields.iter().any(|field| matches!(field.capture(), Capture::Flatten));
    let expander = if flattens { Expander::outside(item) } else { Expander::inside(item) };
    let Expanded { support, fields, arm } = record::expand(&expander, record, 0);
    let flatten = impl_header(item, &quote!(__log::Flatten));
    let value = impl_header(item, &quote!(#krate::LogValue));
    quote! {
        #support
        #flatten {
            const FIELDS: &'static [__log::FieldDef] = #fields;

            #[inline]
            fn with_values(&self, __read: &mut __log::Reader<'_>) {
                match *self { #arm }
            }
        }

        #value {
            const __MAY_BE_LIST: __log::bool = false;

            fn log_value(&self, __out: #krate::ValueWriter<'_>) {
                __log::write_object(self, __out);
            }

            fn log_shape() -> #krate::Shape {
                __log::shape::object::<Self>(<Self as __log::Flatten>::FIELDS)
            }
        }
    }
}

fn newtype(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let (krate, expander) = (&item.krate, Expander::inside(item));
    let binding = field::binding(0);
    let (value, shape, ty) =
        (expander.value(field, &binding), expander.shape(field), expander.ty(field));
    let plain = matches!(field.capture(), Capture::Plain).then(|| {
        quote! {
            #[inline]
            fn __plain(&self) -> __log::Option<__log::Value<'_>> {
                <#ty as #krate::LogValue>::__plain(&self.0)
            }
        }
    });
    let header = impl_header(item, &quote!(#krate::LogValue));
    quote! {
        #header {
            fn log_value(&self, __out: #krate::ValueWriter<'_>) {
                let #binding = &self.0;
                __log::Value::write(#value, __out);
            }

            fn log_shape() -> #krate::Shape {
                (#shape)()
            }

            #plain
        }
    }
}

fn names(item: &Item<'_>, names: &[(&Ident, String)]) -> TokenStream {
    let krate = &item.krate;
    let (variants, names): (Vec<&Ident>, Vec<&str>) =
        names.iter().map(|(it, name)| (*it, name.as_str())).unzip();
    let header = impl_header(item, &quote!(#krate::LogValue));
    quote! {
        #header {
            const __MAY_BE_LIST: __log::bool = false;

            fn log_value(&self, __out: #krate::ValueWriter<'_>) {
                __log::Value::write(#krate::LogValue::__capture(self), __out);
            }

            fn log_shape() -> #krate::Shape {
                #krate::Shape::one_of(&[#(#names),*])
            }

            #[inline]
            fn __plain(&self) -> __log::Option<__log::Value<'_>> {
                match *self { #(Self::#variants { .. } => __log::Some(__log::Value::Str(#names)),)* }
            }
        }
    }
}

fn impl_header(item: &Item<'_>, implemented: &TokenStream) -> TokenStream {
    let (ident, generics) = (item.ident, bounded(item));
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters #implemented for #ident #arguments #where_clause
    }
}

/// The item's generics, with a bound for each written field whose type has a parameter in it.
fn bounded(item: &Item<'_>) -> Generics {
    let (krate, mut generics) = (&item.krate, item.generics.clone());
    for field in item.fields() {
        // A bound on a type that contains this one would be circular.
        let is_recursive =
            types::mentions(field.ty, &|ident| ident == "Self" || ident == item.ident);
        if is_recursive || !types::mentions_parameter(field.ty, item.generics) {
            continue;
        }
        let (whole, peeled) = (types::referent(field.ty), types::peeled(field.ty));
        generics.make_where_clause().predicates.push(match field.capture() {
            Capture::Plain => parse_quote!(#whole: #krate::LogValue),
            Capture::Serde => parse_quote!(#whole: __log::Serialize),
            Capture::Display => parse_quote!(#peeled: __log::Display),
            Capture::Debug => parse_quote!(#peeled: __log::Debug),
            Capture::Error => parse_quote!(#peeled: __log::Error),
            Capture::Skip | Capture::Redact | Capture::Flatten | Capture::With(_) => continue,
        });
    }
    generics
}

/// The name of the constant, in both `tracing::Level` and `Rank`.
fn level_name(level: Level) -> TokenStream {
    match level {
        Level::Error => quote!(ERROR),
        Level::Warn => quote!(WARN),
        Level::Info => quote!(INFO),
        Level::Debug => quote!(DEBUG),
        Level::Trace => quote!(TRACE),
    }
}

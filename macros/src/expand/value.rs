//! `LogValue`, for a struct, a newtype and a fieldless enum.

use super::field::{self, Expander};
use super::impl_header;
use super::record::{self, Expanded};
use crate::model::{Capture, Field, Item, Record};
use crate::types;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

pub fn object(item: &Item<'_>, record: &Record<'_>) -> TokenStream {
    let expander = expander(item, record);
    let Expanded { support, fields, pattern, body } =
        record::expand(&expander, record, 0, &format_ident!("__defs"));
    let is_data = is_data(&expander, &record.fields);
    let items = quote!(const FIELDS: &'static [__log::FieldDef] = #fields;);
    let impls = object_impls(item, &items, &quote!(#pattern => { #body }), &quote!(#is_data));
    quote!(#support #impls)
}

/// Joining needs the number of fields as a constant, which only a free item can give.
pub fn expander<'a>(item: &'a Item<'a>, record: &Record<'_>) -> Expander<'a> {
    let flattens = record.fields.iter().any(|field| matches!(field.capture(), Capture::Flatten));
    if flattens { Expander::outside(item) } else { Expander::inside(item) }
}

/// The impls of a type that is written as an object. `arms` write its fields, which are `__defs`.
pub fn object_impls(
    item: &Item<'_>,
    constants: &TokenStream,
    arms: &TokenStream,
    is_data: &TokenStream,
) -> TokenStream {
    let flatten = impl_header(item, &quote!(Flatten));
    let value = impl_header(item, &quote!(LogValue));
    let as_field = as_field(&quote!(__log::write_nested(self, __slot, __out)));
    quote! {
        #flatten {
            #constants

            #[inline]
            fn write_fields<'__v>(
                &'__v self,
                __defs: &[__log::FieldDef],
                __out: &mut dyn __log::Fields<'__v>,
            ) {
                match *self { #arms }
            }
        }

        #value {
            const __MAY_BE_LIST: __log::bool = false;
            const __MAY_BE_LABEL: __log::bool = false;

            fn log_value(&self, __out: __log::ValueWriter<'_>) {
                __log::write_object(self, __out);
            }

            fn log_shape() -> __log::Shape {
                __log::shape::object::<Self>(<Self as __log::Flatten>::FIELDS)
            }

            #is_data
            #as_field
        }
    }
}

pub fn newtype(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let (expander, binding) = (Expander::inside(item), field::binding(0));
    let (value, shape) = (expander.value(field, &binding), expander.shape(field));
    let ty = expander.ty(field);
    let is_plain = matches!(field.capture(), Capture::Plain);
    let plain = is_plain.then(|| {
        as_field(&quote!(<#ty as __log::LogValue>::__write_field(&self.0, __slot, __out)))
    });
    let write = match is_plain {
        true => quote!(__log::write_inner(#value, <#ty as __log::LogValue>::log_value, __out)),
        false => quote!(__out.value(&#value)),
    };
    // If the type led back to this one, its constant would be a cycle.
    let may_lead_back = types::mentions(field.ty, &|name| {
        name == item.ident || ["Self", "Box", "Rc", "Arc"].iter().any(|it| name == it)
    });
    let may_be_label = match field.capture() {
        Capture::Plain if !may_lead_back => quote!(<#ty as __log::LogValue>::__MAY_BE_LABEL),
        Capture::Redact | Capture::Serde => quote!(false),
        _ => quote!(true),
    };
    let is_data = is_data(&expander, std::slice::from_ref(field));
    let header = impl_header(item, &quote!(LogValue));
    quote! {
        #header {
            const __MAY_BE_LABEL: __log::bool = #may_be_label;

            fn log_value(&self, __out: __log::ValueWriter<'_>) {
                let #binding = &self.0;
                #write;
            }

            fn log_shape() -> __log::Shape {
                (#shape)()
            }

            #is_data
            #plain
        }
    }
}

pub fn names(item: &Item<'_>, names: &[(&Ident, String)]) -> TokenStream {
    let arms = names.iter().map(|(variant, name)| quote!(Self::#variant { .. } => #name,));
    let name = quote!(match *self { #(#arms)* });
    let (write, as_field) = match names {
        [] => (name, None),
        _ => (quote!(__out.value(#name)), Some(as_field(&quote!(__out.text(__slot, #name))))),
    };
    let names = names.iter().map(|(_, name)| name);
    let is_data = is_data(&Expander::inside(item), &[]);
    let header = impl_header(item, &quote!(LogValue));
    quote! {
        #header {
            const __MAY_BE_LIST: __log::bool = false;

            fn log_value(&self, __out: __log::ValueWriter<'_>) {
                #write
            }

            fn log_shape() -> __log::Shape {
                __log::Shape::one_of(&[#(#names),*])
            }

            #is_data
            #as_field
        }
    }
}

/// Nothing, which means "no", if some field is captured through other code than its type's.
fn is_data(expander: &Expander<'_>, fields: &[Field<'_>]) -> Option<TokenStream> {
    let mut types = Vec::new();
    for field in fields {
        match field.capture() {
            Capture::Plain => types.push(expander.ty(field)),
            Capture::Skip | Capture::Redact | Capture::Count => {}
            _ => return None,
        }
    }
    Some(quote! {
        #[inline]
        fn __is_data(__depth: __log::u8) -> __log::bool {
            __depth > 0 #(&& <#types as __log::LogValue>::__is_data(__depth - 1))*
        }
    })
}

/// Lets a value that has no code of its own be written as directly as a string or a number.
fn as_field(write: &TokenStream) -> TokenStream {
    quote! {
        #[inline]
        fn __write_field<'__v>(
            &'__v self,
            __slot: &__log::Slot<'_>,
            __out: &mut dyn __log::Fields<'__v>,
        ) {
            #write;
        }
    }
}

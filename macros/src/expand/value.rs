//! `LogValue`, for a struct, a newtype and a fieldless enum.

use super::field::{self, Expander};
use super::impl_header;
use super::record::{self, Expanded};
use crate::model::{Capture, Field, Item, Record};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

pub fn object(item: &Item<'_>, record: &Record<'_>) -> TokenStream {
    // Joining needs the number of fields as a constant, which only a free item can give.
    let flattens = record.fields.iter().any(|field| matches!(field.capture(), Capture::Flatten));
    let expander = if flattens { Expander::outside(item) } else { Expander::inside(item) };
    let Expanded { support, fields, arm } = record::expand(&expander, record, 0);
    let flatten = impl_header(item, &quote!(Flatten));
    let value = impl_header(item, &quote!(LogValue));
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

            fn log_value(&self, __out: __log::ValueWriter<'_>) {
                __log::write_object(self, __out);
            }

            fn log_shape() -> __log::Shape {
                __log::shape::object::<Self>(<Self as __log::Flatten>::FIELDS)
            }
        }
    }
}

pub fn newtype(item: &Item<'_>, field: &Field<'_>) -> TokenStream {
    let (expander, binding) = (Expander::inside(item), field::binding(0));
    let (value, shape) = (expander.value(field, &binding), expander.shape(field));
    let ty = expander.ty(field);
    let plain = matches!(field.capture(), Capture::Plain).then(|| {
        quote! {
            #[inline]
            fn __plain(&self) -> __log::Option<__log::Value<'_>> {
                <#ty as __log::LogValue>::__plain(&self.0)
            }
        }
    });
    let header = impl_header(item, &quote!(LogValue));
    quote! {
        #header {
            fn log_value(&self, __out: __log::ValueWriter<'_>) {
                let #binding = &self.0;
                __log::Value::write(#value, __out);
            }

            fn log_shape() -> __log::Shape {
                (#shape)()
            }

            #plain
        }
    }
}

pub fn names(item: &Item<'_>, names: &[(&Ident, String)]) -> TokenStream {
    let arms = names.iter().map(
        |(variant, name)| quote!(Self::#variant { .. } => __log::Some(__log::Value::Str(#name)),),
    );
    let names = names.iter().map(|(_, name)| name);
    let header = impl_header(item, &quote!(LogValue));
    quote! {
        #header {
            const __MAY_BE_LIST: __log::bool = false;

            fn log_value(&self, __out: __log::ValueWriter<'_>) {
                __log::Value::write(__log::LogValue::__capture(self), __out);
            }

            fn log_shape() -> __log::Shape {
                __log::Shape::one_of(&[#(#names),*])
            }

            #[inline]
            fn __plain(&self) -> __log::Option<__log::Value<'_>> {
                match *self { #(#arms)* }
            }
        }
    }
}

//! The emitter's call and the description of one field.
//!
//! A field's type is always named as `<Type as Trait>::item`. If it lacks the trait, each use then
//! gives the very same error, which the compiler shows once.

use super::level_name;
use crate::model::{Capture, Field, Item};
use crate::types;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

pub struct Expander<'a> {
    pub item: &'a Item<'a>,
    /// Whether descriptions stand inside an impl, where its parameters can be named.
    sees_parameters: bool,
}

/// The local that holds a reference to a field.
pub fn binding(index: usize) -> Ident {
    format_ident!("__field{index}")
}

/// Has errors point at `tokens`, while lints still know the code as generated.
pub fn at(tokens: &impl ToTokens) -> Span {
    Span::call_site().located_at(tokens.span())
}

impl<'a> Expander<'a> {
    pub fn inside(item: &'a Item<'a>) -> Self {
        Self { item, sees_parameters: true }
    }

    pub fn outside(item: &'a Item<'a>) -> Self {
        Self { item, sees_parameters: false }
    }

    fn detached(&self, tokens: &impl ToTokens) -> TokenStream {
        types::detached(tokens, self.item.ident, self.item.generics)
    }

    pub fn ty(&self, field: &Field<'_>) -> TokenStream {
        self.detached(field.ty)
    }

    /// The statement that writes a field to `__out`. `def` is an expression for its `FieldDef`.
    pub fn write(&self, field: &Field<'_>, binding: &Ident, def: &TokenStream) -> TokenStream {
        let here = at(field.ty);
        let (ty, located) = (self.ty(field), Ident::new(&binding.to_string(), here));
        let call = match field.capture() {
            Capture::Plain => {
                quote!(<#ty as __log::LogValue>::__write_field(#located, &#def, __out))
            }
            Capture::Redact => quote!(__out.text(&#def, __log::REDACTED)),
            Capture::Count => quote!(__log::write_others(&#def, __out)),
            _ => {
                let value = self.value(field, binding);
                match field.is_failure() {
                    true => quote!(__log::write_error(#value, &#def, __out)),
                    false => quote!(__log::write_made(#value, &#def, __out)),
                }
            }
        };
        if_wanted(field, &call)
    }

    /// An expression for what a field is written as.
    pub fn value(&self, field: &Field<'_>, binding: &Ident) -> TokenStream {
        let here = at(field.ty);
        let binding = Ident::new(&binding.to_string(), here);
        let peeled = quote_spanned!(here=> __log::Peel::new(#binding).__peeled());
        match field.capture() {
            Capture::Skip | Capture::Flatten | Capture::Count => quote!(()),
            Capture::Redact => quote!(__log::REDACTED),
            Capture::Plain => quote!(#binding),
            Capture::Display if field.is_failure() => {
                quote_spanned!(here=> __log::error_text(#peeled))
            }
            Capture::Display => quote_spanned!(here=> __log::display(#peeled)),
            Capture::Debug => quote_spanned!(here=> __log::debug(#peeled)),
            Capture::Hex => quote_spanned!(here=> __log::hex(#peeled)),
            Capture::Serde => quote_spanned!(here=> __log::serde(&__log::Serialized(#binding))),
            Capture::Error => {
                quote_spanned!(here=> __log::error(&__log::FindError::new(#peeled).__found()))
            }
            Capture::With(path) => {
                let call = self.call(path, &binding);
                quote_spanned!(at(path)=> __log::deferred(|__out| __out.value(&#call)))
            }
        }
    }

    /// An expression of type `Option<f64>`, for a histogram or a gauge.
    pub fn measure(&self, field: &Field<'_>, binding: &Ident) -> TokenStream {
        let Some(path) = &field.options.with else {
            let ty = self.ty(field);
            return quote!(<#ty as __log::Measure>::measure(#binding));
        };
        let call = self.call(path, binding);
        quote_spanned!(at(path)=> __log::measure_with(|| __log::Measure::measure(&#call)))
    }

    fn call(&self, path: &impl ToTokens, argument: &Ident) -> TokenStream {
        let (function, here) = (self.detached(path), at(path));
        let argument = Ident::new(&argument.to_string(), here);
        quote_spanned!(here=> #function(#argument))
    }

    /// Whether a description can name what `field` is captured with.
    fn can_name(&self, field: &Field<'_>) -> bool {
        let generics = self.item.generics;
        self.sees_parameters
            || !(types::mentions_parameter(field.ty, generics)
                || types::mentions_parameter(&field.options.with, generics))
    }

    /// An expression of type `fn() -> Shape`.
    pub fn shape(&self, field: &Field<'_>) -> TokenStream {
        let ty = self.ty(field);
        match field.capture() {
            Capture::Redact => quote!(__log::shape::redacted),
            Capture::Count => quote!(<__log::Option<__log::usize> as __log::LogValue>::log_shape),
            Capture::Skip | Capture::Flatten | Capture::Serde => quote!(__log::shape::any),
            Capture::Display | Capture::Debug | Capture::Hex | Capture::Error
                if self.can_name(field) =>
            {
                quote!(|| __log::shape::text(__log::Peel::<#ty>::TYPE_ONLY.__is_optional()))
            }
            Capture::Display | Capture::Debug | Capture::Hex | Capture::Error => {
                let is_optional = !std::ptr::eq(types::peeled(field.ty), types::referent(field.ty));
                quote!(|| __log::shape::text(#is_optional))
            }
            _ if !self.can_name(field) => quote!(__log::shape::open),
            Capture::Plain => quote!(<#ty as __log::LogValue>::log_shape),
            Capture::With(path) => {
                let argument = binding(0);
                let call = self.call(path, &argument);
                quote!(|| __log::shape::returned_by::<#ty, _>(|#argument| #call).__shape())
            }
        }
    }

    /// An expression of type `FieldDef`.
    pub fn definition(&self, field: &Field<'_>, index: usize, is_repeat: bool) -> TokenStream {
        let (key, shape, options) = (&field.key, self.shape(field), &field.options);
        let (index, fragment) = (Literal::usize_unsuffixed(index), fragment(key, is_repeat));
        let is_formatted =
            matches!(field.capture(), Capture::Display | Capture::Debug | Capture::Error);
        let mut tokens = quote!(__log::FieldDef::new(#index, #key, #fragment, #shape));
        tokens.extend(options.rename.is_some().then(|| quote!(.renamed())));
        tokens.extend(field.is_error.then(|| quote!(.error())));
        tokens.extend(options.logger.is_some().then(|| quote!(.logger())));
        tokens.extend(is_formatted.then(|| quote!(.formatted())));
        tokens.extend(inherited_options(field));
        tokens.extend(options.max.as_ref().map(|(_, max)| quote!(.shortened(#max))));
        tokens.extend(options.others.is_some().then(|| quote!(.with_others())));
        tokens.extend(field.doc.as_ref().map(|doc| quote!(.doc(#doc))));
        tokens
    }

    /// An item that fails to compile if the field has `max` and is certainly no list.
    pub fn list_check(&self, field: &Field<'_>) -> Option<TokenStream> {
        let (option, _) = field.options.max.as_ref()?;
        let is_generic = types::mentions_parameter(field.ty, self.item.generics);
        if is_generic || !matches!(field.capture(), Capture::Plain) {
            return None;
        }
        let ty = self.ty(field);
        let may_be_list = quote!(<#ty as __log::LogValue>::__MAY_BE_LIST);
        Some(quote_spanned!(at(option)=> const _: () = __log::check_list(#may_be_list);))
    }
}

/// The key as JSON has it, padded to a block that the runtime copies in one go. It is blank if the
/// key is too long, if some format might write it differently, or if an inline call repeats it.
pub fn fragment(key: &str, is_repeat: bool) -> Literal {
    const SIZE: usize = 32;

    let is_word = !key.is_empty()
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    let text =
        Some(format!(r#","{key}":"#)).filter(|text| is_word && !is_repeat && text.len() < SIZE);
    Literal::byte_string(format!("{:SIZE$}", text.unwrap_or_default()).as_bytes())
}

/// The options that a `flatten` field hands down to the fields that it brings.
pub fn inherited_options(field: &Field<'_>) -> TokenStream {
    let keep_empty = field.keep_empty.then(|| quote!(.keep_empty()));
    let level = field.options.level.map(level_name).map(|name| quote!(.level(__log::Rank::#name)));
    quote!(#keep_empty #level)
}

/// `call` as a statement, under the test of the field's own `level` if it has one.
pub fn if_wanted(field: &Field<'_>, call: &TokenStream) -> TokenStream {
    match field.options.level.map(level_name) {
        Some(level) => quote!(if __log::wants(__out, __log::Rank::#level) { #call; }),
        None => quote!(#call;),
    }
}

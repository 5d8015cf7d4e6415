//! The bounds that an impl for a generic type needs.

use crate::model::{Capture, Derive, Field, Item};
use crate::names::Name;
use crate::types;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Generics, Ident, Type, WherePredicate, parse_quote};

/// The item's generics, with a bound for each written field whose type has a parameter in it.
pub fn generics(item: &Item<'_>) -> Generics {
    let mut needs = Vec::from_iter(item.fields().iter().filter_map(|it| Need::of(item, it)));
    let events = item.inner_events().into_iter().map(|it| types::referent(it.ty));
    let events = events.filter(|ty| types::mentions_parameter(ty, item.generics));
    needs.extend(events.map(|ty| Need { ty, trait_name: parse_quote!(LogEvent) }));
    let is_measured = |it: &&Field<'_>| it.options.has_any(&[Name::Histogram, Name::Gauge]);
    let measured = item.fields().into_iter().filter(is_measured);
    let measured = measured.filter(|it| it.options.with.is_none()).map(|it| it.ty);
    let measured = measured.filter(|ty| types::mentions_parameter(ty, item.generics));
    needs.extend(measured.map(|ty| Need { ty, trait_name: parse_quote!(Measure) }));
    let mut generics = item.generics.clone();
    for need in &needs {
        let (ty, name) = (need.ty, &need.trait_name);
        // The compiler cannot choose between two bounds that differ in lifetimes alone.
        let predicate = if needs.iter().any(|other| need.differs_in_lifetimes_from(other)) {
            let ty = need.for_any_lifetime();
            parse_quote!(for<'__any> #ty: __log::#name)
        } else {
            parse_quote!(#ty: __log::#name)
        };
        generics.make_where_clause().predicates.push(predicate);
    }
    generics
}

/// A type, and the trait that it is captured through.
struct Need<'a> {
    ty: &'a Type,
    trait_name: Ident,
}

impl<'a> Need<'a> {
    fn of(item: &Item<'_>, field: &Field<'a>) -> Option<Self> {
        if !types::mentions_parameter(field.ty, item.generics) {
            return None;
        }
        let whole = |trait_name| Some(Self { ty: types::referent(field.ty), trait_name });
        let trait_name: Ident = match field.capture() {
            Capture::Plain if may_be_circular(item, field.ty) => return None,
            Capture::Plain => return whole(parse_quote!(LogValue)),
            Capture::Serde => return whole(parse_quote!(Serialize)),
            Capture::Display => parse_quote!(Display),
            Capture::Debug => parse_quote!(Debug),
            Capture::Hex => parse_quote!(Bytes),
            Capture::Error => parse_quote!(Error),
            Capture::Skip | Capture::Redact | Capture::Flatten | Capture::Count => return None,
            Capture::With(_) => return None,
        };
        // Tokens do not tell an alias of `Option<T>` from a wrapper, and `Option<T>: Display` never
        // holds. So where the user has bound the parameters, that stands in place of a guess.
        let ty = types::peeled(field.ty);
        (!is_bound_already(ty, &trait_name, item.generics)).then_some(Self { ty, trait_name })
    }

    fn for_any_lifetime(&self) -> TokenStream {
        types::with_lifetimes(self.ty, &|_| true, "__any")
    }

    fn differs_in_lifetimes_from(&self, other: &Self) -> bool {
        let same = |a: TokenStream, b: TokenStream| a.to_string() == b.to_string();
        self.trait_name == other.trait_name
            && !same(self.ty.to_token_stream(), other.ty.to_token_stream())
            && same(self.for_any_lifetime(), other.for_any_lifetime())
    }
}

/// Whether `ty: LogValue` could depend on the very impl that it would bound. Tokens do not show a
/// cycle through another type, so there the user's own bound stands in place of ours.
fn may_be_circular(item: &Item<'_>, ty: &Type) -> bool {
    item.derive == Derive::Value
        && (types::mentions(&ty, &|name| name == "Self" || name == item.ident)
            || is_bound_already(types::referent(ty), &parse_quote!(LogValue), item.generics))
}

/// Whether `ty` is like `Alias<T>`, and the user has bound each such `T` by the trait.
fn is_bound_already(ty: &Type, trait_name: &Ident, generics: &Generics) -> bool {
    let is_trait = |name: &Ident| name == trait_name;
    let is_bound_in_where = |param: &Ident| {
        let mut predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        predicates.any(|predicate| {
            matches!(predicate, WherePredicate::Type(predicate)
                if *param == predicate.bounded_ty.to_token_stream().to_string()
                    && types::mentions(&predicate.bounds, &is_trait))
        })
    };
    let mut params = generics
        .type_params()
        .filter(|param| types::mentions(ty, &|name| *name == param.ident))
        .peekable();
    let is_projection = matches!(ty, Type::Path(path) if path.qself.is_some()
        || generics.type_params().any(|param| param.ident == path.path.segments[0].ident));
    !is_projection
        && params.peek().is_some()
        && params.all(|it| types::mentions(&it.bounds, &is_trait) || is_bound_in_where(&it.ident))
}

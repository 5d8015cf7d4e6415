//! The input of a derive, with its options resolved.

mod field;

pub use field::{Capture, Field};

use crate::case::{self, Case};
use crate::errors::Errors;
use crate::names::{Name, Place};
use crate::options::{Level, Options};
use crate::types;
use field::Parent;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Expr, ExprLit, Fields, Generics};
use syn::{Ident, Lit, LitStr, Meta, Path, Variant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derive {
    Event,
    Context,
    Value,
}

pub struct Item<'a> {
    pub derive: Derive,
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub krate: Path,
    /// Whether anything in the input is deprecated, or allows the use of what is.
    pub mentions_deprecated: bool,
    pub options: Options,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    /// A struct, or the variants of an enum of events.
    Records(Vec<Record<'a>>),
    Newtype(Box<Field<'a>>),
    /// The variants of a fieldless enum, with what each is written as.
    Names(Vec<(&'a Ident, String)>),
    /// The variants of an enum with data, as a value.
    Union(Vec<Alternative<'a>>),
}

/// A variant of an enum that is a value.
pub struct Alternative<'a> {
    /// What stands under [`TYPE_KEY`].
    pub name: String,
    /// The key of its data.
    pub key: String,
    /// Whether its one unnamed field is its data, with no object around it.
    pub is_newtype: bool,
    pub record: Record<'a>,
}

/// The key that tells which variant an enum with data is.
pub const TYPE_KEY: &str = "type";

/// A struct or a variant.
pub struct Record<'a> {
    pub variant: Option<&'a Ident>,
    pub options: Options,
    pub level: Level,
    pub v: Option<u8>,
    pub message: String,
    pub target: Option<String>,
    pub counter: Option<Counter>,
    pub reason: Option<LitStr>,
    pub doc: Option<TokenStream>,
    /// Whether its one field is an event, which is emitted in its place.
    pub is_transparent: bool,
    pub fields: Vec<Field<'a>>,
}

pub struct Counter {
    pub name: LitStr,
    /// The doc comment of the type or variant that names it.
    pub help: Option<TokenStream>,
}

/// A counter, or a histogram or a gauge with the field that it records.
pub struct Metric<'a> {
    /// The option that asks for it.
    pub kind: Name,
    pub name: &'a LitStr,
    pub help: Option<&'a TokenStream>,
    pub field: Option<&'a Field<'a>>,
}

impl<'a> Item<'a> {
    pub fn parse(derive: Derive, input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let place = match (derive, &input.data) {
            (Derive::Event, _) => Place::Event,
            (Derive::Context, _) => Place::Context,
            (_, Data::Enum(_)) => Place::Enum,
            (_, Data::Struct(data)) if is_newtype(&data.fields) => Place::Newtype,
            (Derive::Value, _) => Place::Object,
        };
        let mut options = Options::parse(&input.attrs, place, errors);
        let krate = options.krate.take().unwrap_or_else(|| syn::parse_quote!(::logevent));
        let parser = Parser { derive, input, options: &options };
        let body = parser.body(errors).unwrap_or_else(|(at, mistake)| {
            errors.add(at, mistake);
            Body::Records(vec![parser.record(None, &Fields::Unit, errors)])
        });
        let mentions_deprecated = types::mentions(input, &|ident| ident == "deprecated");
        let DeriveInput { ident, generics, .. } = input;
        Self { derive, ident, generics, krate, mentions_deprecated, options, body }
    }

    /// Every field but the events that `transparent` forwards to.
    pub fn fields(&self) -> Vec<&Field<'a>> {
        match &self.body {
            Body::Records(records) => {
                records.iter().filter(|it| !it.is_transparent).flat_map(|it| &it.fields).collect()
            }
            Body::Union(variants) => variants.iter().flat_map(|it| &it.record.fields).collect(),
            Body::Newtype(field) => vec![field],
            Body::Names(_) => Vec::new(),
        }
    }

    /// The events that `transparent` forwards to.
    pub fn inner_events(&self) -> Vec<&Field<'a>> {
        let Body::Records(records) = &self.body else { return Vec::new() };
        records.iter().filter_map(Record::inner_event).collect()
    }
}

struct Parser<'a, 'o> {
    derive: Derive,
    input: &'a DeriveInput,
    options: &'o Options,
}

impl<'a> Parser<'a, '_> {
    fn body(&self, errors: &mut Errors) -> Result<Body<'a>, (TokenStream, &'static str)> {
        if let Some(attr) = self.input.attrs.iter().find(|attr| is_packed(attr)) {
            let mistake = "the fields of a packed struct cannot be borrowed; copy them into a \
                           struct that is not packed, and log that";
            return Err((attr.meta.to_token_stream(), mistake));
        }
        match (&self.input.data, self.derive) {
            (Data::Union(data), _) => Err((
                data.union_token.to_token_stream(),
                "a union does not know which field it holds; use a struct or an enum",
            )),
            (Data::Enum(data), Derive::Context) => Err((
                data.enum_token.to_token_stream(),
                "a context has one set of keys; use a struct",
            )),
            (Data::Enum(data), Derive::Value) => Ok(self.value_enum(data, errors)),
            (Data::Enum(data), Derive::Event) => {
                let record = |it: &'a Variant| self.record(Some(it), &it.fields, errors);
                Ok(Body::Records(data.variants.iter().map(record).collect()))
            }
            (Data::Struct(data), Derive::Value) if is_newtype(&data.fields) => {
                let (place, attrs) = (Place::NewtypeField, &self.input.attrs);
                let parent = Parent { place, attrs, case: None, keep_empty: false };
                let field = field::parse(&data.fields, parent, errors).remove(0);
                Ok(Body::Newtype(Box::new(field)))
            }
            (Data::Struct(data), _) => {
                Ok(Body::Records(vec![self.record(None, &data.fields, errors)]))
            }
        }
    }

    /// A variant inherits each option that it does not set from its enum.
    fn record(
        &self,
        variant: Option<&'a Variant>,
        fields: &'a Fields,
        errors: &mut Errors,
    ) -> Record<'a> {
        let outer = self.options;
        let attrs = variant.map_or(&[][..], |variant| &variant.attrs);
        let is_value = self.derive == Derive::Value;
        let place = if is_value { Place::EnumVariant } else { Place::EventVariant };
        let options = Options::parse(attrs, place, errors);
        let name = variant.map_or(&self.input.ident, |variant| &variant.ident).unraw();

        let ranked = if options.level.is_some() || options.v.is_some() { &options } else { outer };
        let inherited_target = outer.target.as_ref().map(|target| match variant {
            Some(_) => format!("{target}::{name}"),
            None => target.clone(),
        });
        let message = options.message.as_ref().or(outer.message.as_ref());
        let outer_doc = doc(&self.input.attrs);
        let doc = doc(attrs).or(outer_doc.clone());
        let counter = match (options.counter.clone(), outer.counter.clone()) {
            (Some(name), _) => Some(Counter { name, help: doc.clone() }),
            (None, inherited) => inherited.map(|name| Counter { name, help: outer_doc }),
        };

        Record {
            variant: variant.map(|variant| &variant.ident),
            level: ranked.v.map(Level::of_verbosity).or(ranked.level).unwrap_or(Level::Info),
            v: ranked.v,
            message: message.cloned().unwrap_or_else(|| case::words(&name.to_string())),
            target: options.target.clone().or(inherited_target),
            counter,
            reason: options.reason.clone().or(outer.reason.clone()),
            doc,
            is_transparent: options.transparent.is_some() || outer.transparent.is_some(),
            fields: self.fields(variant, fields, &options, errors),
            options,
        }
    }

    fn fields(
        &self,
        variant: Option<&Variant>,
        fields: &'a Fields,
        own: &Options,
        errors: &mut Errors,
    ) -> Vec<Field<'a>> {
        let place = match self.derive {
            Derive::Event => Place::EventField,
            Derive::Context => Place::ContextField,
            Derive::Value => Place::Field,
        };
        // As in serde, the `rename_all` of an enum that is a value is for its variants alone.
        let is_alternative = variant.is_some() && self.derive == Derive::Value;
        let parent = Parent {
            place,
            attrs: variant.map_or(&self.input.attrs, |variant| &variant.attrs),
            case: own.rename_all.or(self.options.rename_all.filter(|_| !is_alternative)),
            keep_empty: own.keep_empty.is_some() || self.options.keep_empty.is_some(),
        };
        let mut fields = field::parse(fields, parent, errors);
        if let (Some(variant), true, [only]) = (variant, is_alternative, &mut fields[..])
            && only.is_anonymous()
        {
            (only.key, only.is_error) = (case::data_key(&self.name(variant, own)), false);
            only.doc = only.doc.take().or(doc(&variant.attrs));
            return field::with_counts(fields, self.options.rename_all.or(Some(Case::Camel)));
        }
        field::with_counts(fields, parent.case)
    }

    fn value_enum(&self, data: &'a DataEnum, errors: &mut Errors) -> Body<'a> {
        let alternative = |variant: &'a Variant| {
            let record = self.record(Some(variant), &variant.fields, errors);
            let name = self.name(variant, &record.options);
            let is_newtype = variant.fields.len() == 1 && record.fields[0].is_anonymous();
            let record = Record { doc: doc(&variant.attrs), ..record };
            Alternative { key: case::data_key(&name), name, is_newtype, record }
        };
        let variants = Vec::from_iter(data.variants.iter().map(alternative));
        if data.variants.iter().any(|variant| !variant.fields.is_empty()) {
            return Body::Union(variants);
        }
        Body::Names(data.variants.iter().zip(variants).map(|(v, it)| (&v.ident, it.name)).collect())
    }

    /// What a variant of a value is written as.
    fn name(&self, variant: &Variant, own: &Options) -> String {
        let name = variant.ident.unraw().to_string();
        let cased = self.options.rename_all.map_or(name.clone(), |case| case.variant(&name));
        own.rename.as_ref().map_or(cased, LitStr::value)
    }
}

impl<'a> Record<'a> {
    /// The field that `transparent` forwards to.
    pub fn inner_event(&self) -> Option<&Field<'a>> {
        self.fields.first().filter(|_| self.is_transparent)
    }

    pub fn metrics(&self) -> Vec<Metric<'_>> {
        let counter = self.counter.iter().filter(|_| !self.is_transparent);
        let mut metrics = Vec::from_iter(counter.map(|Counter { name, help }| Metric {
            kind: Name::Counter,
            name,
            help: help.as_ref(),
            field: None,
        }));
        for field in self.fields.iter().filter(|field| !field.options.is_broken) {
            let Options { histogram, gauge, .. } = &field.options;
            for (kind, name) in [(Name::Histogram, histogram), (Name::Gauge, gauge)] {
                let (help, field) = (field.doc.as_ref(), Some(field));
                metrics.extend(name.as_ref().map(|name| Metric { kind, name, help, field }));
            }
        }
        metrics
    }

    /// The fields whose values tell the series of its metrics apart.
    pub fn labels(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|it| it.options.label.is_some() && !it.options.is_broken)
    }

    /// The field that chooses the level.
    pub fn field_with(&self, option: Name) -> Option<&Field<'a>> {
        self.fields.iter().find(|it| it.options.has_any(&[option]) && !it.options.is_broken)
    }

    /// Whether it is also a Kubernetes Event.
    pub fn has_reason(&self) -> bool {
        !self.is_transparent && (self.reason.is_some() || self.field_with(Name::Reason).is_some())
    }

    pub fn severity(&self) -> Option<&Field<'a>> {
        self.fields.iter().find(|it| it.options.severity.is_some() && !it.options.is_broken)
    }
}

pub fn is_newtype(fields: &Fields) -> bool {
    matches!(fields, Fields::Unnamed(fields) if fields.unnamed.len() == 1)
}

fn is_packed(attr: &Attribute) -> bool {
    let Meta::List(list) = &attr.meta else { return false };
    list.path.is_ident("repr")
        && list.tokens.clone().into_iter().any(|it| it.to_string() == "packed")
}

/// The doc comments, as an expression of type `&'static str`.
fn doc(attrs: &[Attribute]) -> Option<TokenStream> {
    let values = attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::NameValue(meta) if meta.path.is_ident("doc") => Some(&meta.value),
        _ => None,
    });
    let lines = values.map(|value| match value {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => {
            let line = line.value();
            line.strip_prefix(' ').unwrap_or(&line).to_token_stream()
        }
        computed => computed.to_token_stream(),
    });
    match &lines.collect::<Vec<_>>()[..] {
        [] => None,
        [only] => Some(only.clone()),
        [first, rest @ ..] => Some(quote!(__log::concat!(#first #(, "\n", #rest)*))),
    }
}

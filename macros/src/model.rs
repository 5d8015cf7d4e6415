//! The input of a derive, with its options resolved.

use crate::case::{self, Case};
use crate::errors::Errors;
use crate::names::Place;
use crate::options::{Level, Options};
use crate::types;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Expr, ExprLit, ExprPath, Fields, Generics};
use syn::{Ident, Lit, LitStr, Member, Meta, Path, Type, Variant};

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
}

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
    pub fields: Vec<Field<'a>>,
}

pub struct Counter {
    pub name: LitStr,
    /// The doc comment of the type or variant that names it.
    pub help: Option<TokenStream>,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub key: String,
    pub keep_empty: bool,
    pub doc: Option<TokenStream>,
    pub options: Options,
    /// Whether this is no field of the type, but the count that the one before has `others` for.
    pub is_count: bool,
}

/// How a field's value is obtained.
pub enum Capture<'a> {
    Skip,
    Redact,
    Flatten,
    Display,
    Debug,
    Serde,
    Hex,
    Error,
    With(&'a ExprPath),
    Count,
    Plain,
}

impl<'a> Item<'a> {
    pub fn parse(derive: Derive, input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let place = match (derive, &input.data) {
            (Derive::Event, _) => Place::Event,
            (Derive::Context, _) => Place::Context,
            (_, Data::Enum(_)) => Place::Enum,
            (_, Data::Struct(data)) if matches!(data.fields, Fields::Unnamed(_)) => Place::Newtype,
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

    pub fn fields(&self) -> Vec<&Field<'a>> {
        match &self.body {
            Body::Records(records) => records.iter().flat_map(|record| &record.fields).collect(),
            Body::Newtype(field) => vec![field],
            Body::Names(_) => Vec::new(),
        }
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
            (Data::Enum(data), Derive::Value) => Ok(self.names(data, errors)),
            (Data::Enum(data), Derive::Event) => {
                let record = |it: &'a Variant| self.record(Some(it), &it.fields, errors);
                Ok(Body::Records(data.variants.iter().map(record).collect()))
            }
            (Data::Struct(data), derive) => match &data.fields {
                Fields::Unnamed(fields) if derive == Derive::Value && fields.unnamed.len() == 1 => {
                    let field = Field::parse(&fields.unnamed[0], Place::NewtypeField, None, errors);
                    Ok(Body::Newtype(Box::new(field)))
                }
                fields => Ok(Body::Records(vec![self.record(None, fields, errors)])),
            },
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
        let options = Options::parse(attrs, Place::EventVariant, errors);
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
            fields: self.fields(fields, &options, errors),
            options,
        }
    }

    fn fields(&self, fields: &'a Fields, own: &Options, errors: &mut Errors) -> Vec<Field<'a>> {
        if let Fields::Unnamed(unnamed) = fields {
            let mistake =
                "each value needs a key; give the fields names, as in `{ reason: String }`";
            errors.add(unnamed, mistake);
            return Vec::new();
        }
        let place = match self.derive {
            Derive::Event => Place::EventField,
            Derive::Context => Place::ContextField,
            Derive::Value => Place::Field,
        };
        let case = own.rename_all.or(self.options.rename_all);
        let keep_empty = own.keep_empty.is_some() || self.options.keep_empty.is_some();
        let parse = |field| {
            let field = Field::parse(field, place, case, errors);
            let count = field.count();
            [Some(Field { keep_empty: field.keep_empty || keep_empty, ..field }), count]
        };
        fields.iter().flat_map(parse).flatten().collect()
    }

    fn names(&self, data: &'a DataEnum, errors: &mut Errors) -> Body<'a> {
        let name = |variant: &'a Variant| {
            if !variant.fields.is_empty() {
                let mistake = "`LogValue` writes an enum as its variant's name, so these fields \
                               would be lost; implement it by hand, or use `#[log(serde)]` or \
                               `#[log(debug)]` on the field that holds the enum";
                errors.add(&variant.fields, mistake);
            }
            let renamed = Options::parse(&variant.attrs, Place::EnumVariant, errors).rename;
            let own = variant.ident.unraw().to_string();
            let cased = self.options.rename_all.map_or(own.clone(), |case| case.variant(&own));
            (&variant.ident, renamed.map_or(cased, |name| name.value()))
        };
        Body::Names(data.variants.iter().map(name).collect())
    }
}

impl<'a> Record<'a> {
    /// The fields whose values tell the series of its counter apart.
    pub fn labels(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|it| it.options.label.is_some() && !it.options.is_broken)
    }

    /// The field that chooses the level.
    pub fn severity(&self) -> Option<&Field<'a>> {
        self.fields.iter().find(|it| it.options.severity.is_some() && !it.options.is_broken)
    }
}

impl<'a> Field<'a> {
    fn parse(field: &'a syn::Field, place: Place, case: Option<Case>, errors: &mut Errors) -> Self {
        let options = Options::parse(&field.attrs, place, errors);
        let name = field.ident.as_ref().map(|ident| ident.unraw().to_string()).unwrap_or_default();
        let key = match (&options.rename, case) {
            _ if options.error.is_some() => "error".to_owned(),
            (Some(key), _) => key.value(),
            (None, Some(case)) => case.field(&name),
            (None, None) => name,
        };
        Self {
            member: field.ident.clone().map_or(Member::from(0), Member::Named),
            ty: &field.ty,
            key,
            keep_empty: options.keep_empty.is_some(),
            doc: doc(&field.attrs),
            options,
            is_count: false,
        }
    }

    fn count(&self) -> Option<Self> {
        let key = self.options.others.clone().filter(|_| self.options.skip.is_none())?;
        let doc = format!("How many items of `{}` are left out.", self.key);
        Some(Self {
            member: self.member.clone(),
            ty: self.ty,
            key: key.value(),
            keep_empty: false,
            doc: Some(doc.to_token_stream()),
            options: Options { rename: Some(key), level: self.options.level, ..Options::default() },
            is_count: true,
        })
    }

    /// Its key, as Prometheus's exporters would spell it.
    pub fn label_name(&self) -> String {
        self.key.replace(['-', '.', '/'], "_")
    }

    pub fn capture(&self) -> Capture<'_> {
        let options = &self.options;
        match &options.with {
            _ if options.is_broken || options.skip.is_some() => Capture::Skip,
            _ if options.severity.is_some() => Capture::Skip,
            _ if self.is_count => Capture::Count,
            _ if options.redact.is_some() => Capture::Redact,
            Some(path) => Capture::With(path),
            _ if options.flatten.is_some() => Capture::Flatten,
            _ if options.display.is_some() => Capture::Display,
            _ if options.debug.is_some() => Capture::Debug,
            _ if options.serde.is_some() => Capture::Serde,
            _ if options.hex.is_some() => Capture::Hex,
            _ if options.error.is_some() => Capture::Error,
            _ => Capture::Plain,
        }
    }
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

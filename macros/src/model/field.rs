//! One field, with its options resolved.

use super::doc;
use crate::case::Case;
use crate::errors::Errors;
use crate::names::{Name, Place};
use crate::options::Options;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, ExprPath, Fields, Index, Member, Meta, Type};

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub key: String,
    pub keep_empty: bool,
    pub doc: Option<TokenStream>,
    pub options: Options,
    /// Whether it goes under the format's error key.
    pub is_error: bool,
    /// Whether `thiserror` takes it for the source of the error that it is in.
    pub is_source: bool,
    /// Whether this is no field of the type, but the count of what `max` leaves out of the one before.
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

/// What a struct or a variant hands down to its fields.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    pub(super) place: Place,
    pub(super) attrs: &'a [Attribute],
    pub(super) case: Option<Case>,
    pub(super) keep_empty: bool,
}

/// The fields as they are declared. An unnamed one has its index for a key.
pub(super) fn parse<'a>(
    fields: &'a Fields,
    parent: Parent<'_>,
    errors: &mut Errors,
) -> Vec<Field<'a>> {
    let parse = |(index, field)| Field::parse(field, index, parent, errors);
    let mut parsed = Vec::from_iter(fields.iter().enumerate().map(parse));
    let has_error = parsed.iter().any(|field| field.is_error);
    if let Some(index) = source(fields, parent.attrs) {
        let field = &mut parsed[index];
        field.is_source = true;
        let has_key = field.options.rename.is_some()
            || (field.is_named() && !matches!(field.capture(), Capture::Error));
        let is_text =
            matches!(field.capture(), Capture::Error | Capture::Display | Capture::Redact);
        if is_text && !has_key && !has_error {
            (field.is_error, field.key) = (true, "error".to_owned());
        }
    }
    parsed
}

/// Puts the count of each shortened list after it.
pub(super) fn with_counts(fields: Vec<Field<'_>>, case: Option<Case>) -> Vec<Field<'_>> {
    let with_count = |field| {
        let count = Field::count(&field, case.unwrap_or(Case::Snake));
        [Some(field), count]
    };
    fields.into_iter().flat_map(with_count).flatten().collect()
}

/// The index of the field that `thiserror` gives as the source, or that it forwards to.
fn source(fields: &Fields, outer: &[Attribute]) -> Option<usize> {
    let is_marker = |attr: &Attribute| matches!(&attr.meta, Meta::Path(path) if path.is_ident("from") || path.is_ident("source"));
    fields.iter().position(|field| field.attrs.iter().any(is_marker)).or_else(|| {
        let display = outer.iter().find(|attr| attr.path().is_ident("error"))?;
        if display.meta.require_list().is_ok_and(|it| it.tokens.to_string() == "transparent") {
            return (fields.len() == 1).then_some(0);
        }
        fields.iter().position(|field| field.ident.as_ref().is_some_and(|name| name == "source"))
    })
}

impl<'a> Field<'a> {
    fn parse(field: &'a syn::Field, index: usize, parent: Parent<'_>, errors: &mut Errors) -> Self {
        let options = Options::parse(&field.attrs, parent.place, errors);
        let name = field.ident.as_ref().map_or(index.to_string(), |it| it.unraw().to_string());
        let key = match (&options.rename, parent.case) {
            _ if options.error.is_some() => "error".to_owned(),
            (Some(key), _) => key.value(),
            (None, Some(case)) => case.field(&name),
            (None, None) => name,
        };
        let unnamed = Member::Unnamed(Index { span: field.ty.span(), ..index.into() });
        Self {
            member: field.ident.clone().map_or(unnamed, Member::Named),
            ty: &field.ty,
            key,
            keep_empty: parent.keep_empty || options.keep_empty.is_some(),
            doc: doc(&field.attrs),
            is_error: options.error.is_some(),
            is_source: false,
            is_count: false,
            options,
        }
    }

    fn count(&self, case: Case) -> Option<Self> {
        let is_read = !matches!(self.capture(), Capture::Skip | Capture::Redact);
        let rename = self.options.others.clone().filter(|_| self.options.skip.is_none());
        let key = match &rename {
            Some(key) => key.value(),
            None if is_read && self.options.max.is_some() => {
                self.key.clone() + &case.field("x_others")[1..]
            }
            None => return None,
        };
        let doc = format!("How many items of `{}` are left out.", self.key);
        Some(Self {
            member: self.member.clone(),
            ty: self.ty,
            key,
            keep_empty: false,
            doc: Some(doc.to_token_stream()),
            options: Options { rename, level: self.options.level, ..Options::default() },
            is_error: false,
            is_source: false,
            is_count: true,
        })
    }

    pub fn is_named(&self) -> bool {
        matches!(self.member, Member::Named(_))
    }

    /// Whether it is unnamed, and no option gives it a key or keys.
    pub fn is_anonymous(&self) -> bool {
        !self.is_named() && !self.options.has_any(&[Name::Rename, Name::Flatten])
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
            _ if options.error.is_some() || self.is_source => Capture::Error,
            // Kubernetes' `ObjectReference` is `Serialize`, and cannot be a `LogValue`.
            _ if options.has_any(&[Name::Related]) => Capture::Serde,
            _ => Capture::Plain,
        }
    }

    /// Whether it is captured as an error is, be it under another key.
    pub fn is_failure(&self) -> bool {
        match self.capture() {
            Capture::Error => true,
            Capture::Display => self.is_error || self.options.error.is_some(),
            _ => false,
        }
    }
}

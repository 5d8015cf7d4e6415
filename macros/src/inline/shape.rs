//! What the tokens of a value say about its type. A catalog is made without running the call, so
//! they are all that there is to go by.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Expr, Lit, Path, Type, UnOp};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    String,
    Integer,
    Float,
    Bool,
    Duration,
    Reference,
}

impl Shape {
    pub fn of(value: &Expr) -> Option<Self> {
        match value {
            Expr::Group(inner) => Self::of(&inner.expr),
            Expr::Paren(inner) => Self::of(&inner.expr),
            Expr::Reference(inner) => Self::of(&inner.expr),
            Expr::Unary(inner) if !matches!(inner.op, UnOp::Deref(_)) => Self::of(&inner.expr),
            Expr::Lit(literal) => Self::of_literal(&literal.lit),
            Expr::Cast(cast) => Self::of_type(&cast.ty),
            Expr::Binary(binary) => is_test(binary.op).then_some(Self::Bool),
            Expr::MethodCall(call) => (call.method == "to_string").then_some(Self::String),
            Expr::Macro(call) => match names(&call.mac.path).last()?.as_str() {
                "format" | "format_args" | "concat" | "stringify" | "env" => Some(Self::String),
                "matches" => Some(Self::Bool),
                _ => None,
            },
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) => Self::returned_by(&function.path),
                _ => None,
            },
            _ => None,
        }
    }

    fn of_literal(literal: &Lit) -> Option<Self> {
        match literal {
            Lit::Str(_) | Lit::Char(_) => Some(Self::String),
            Lit::Int(number) if number.suffix().starts_with('f') => Some(Self::Float),
            Lit::Int(_) | Lit::Byte(_) => Some(Self::Integer),
            Lit::Float(_) => Some(Self::Float),
            Lit::Bool(_) => Some(Self::Bool),
            _ => None,
        }
    }

    fn of_type(ty: &Type) -> Option<Self> {
        let Type::Path(ty) = ty else { return None };
        match ty.path.get_ident()?.to_string().as_str() {
            "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => Some(Self::Integer),
            "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => Some(Self::Integer),
            "f32" | "f64" => Some(Self::Float),
            _ => None,
        }
    }

    fn returned_by(function: &Path) -> Option<Self> {
        let names = names(function);
        match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["display" | "debug"] | [.., "field", "display" | "debug"] => Some(Self::String),
            [.., "Duration", name] if name.starts_with("from_") => Some(Self::Duration),
            [.., "KRef", "new" | "namespaced"] => Some(Self::Reference),
            _ => None,
        }
    }

    /// An expression of type `fn() -> Shape`, by way of a type that has this shape.
    pub fn function(shape: Option<Self>, log: &TokenStream) -> TokenStream {
        let ty = match shape {
            Some(Self::String) => quote!(str),
            Some(Self::Integer) => quote!(usize),
            Some(Self::Float) => quote!(f64),
            Some(Self::Bool) => quote!(bool),
            Some(Self::Duration) => quote!(Duration),
            Some(Self::Reference) => quote!(KRef<'static>),
            None => return quote!(#log::shape::any),
        };
        quote!(<#log::#ty as #log::LogValue>::log_shape)
    }
}

fn names(path: &Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn is_test(operator: BinOp) -> bool {
    use BinOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
    matches!(operator, And(_) | Or(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

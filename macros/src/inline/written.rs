//! Keeps the user's tokens as they came.
//!
//! An `$expr` from the user's own macro is a group without delimiters. Once a procedural macro has
//! looked at such a group, the compiler ignores it, so that `$sum * 2` would multiply only a part.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Result};

/// A parsed `T` that prints as its own tokens. What is in brackets is handed on unopened.
pub struct Written<T> {
    pub parsed: T,
    tokens: TokenStream,
}

impl<T: Parse> Parse for Written<T> {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut cursor = input.cursor();
        let (parsed, mut tokens) = (input.parse()?, TokenStream::new());
        while cursor < input.cursor()
            && let Some((token, next)) = cursor.token_tree()
        {
            tokens.extend([kept_together(token)]);
            cursor = next;
        }
        Ok(Self { parsed, tokens })
    }
}

/// All that is left of `input`.
pub fn rest(input: ParseStream<'_>) -> Result<TokenStream> {
    Ok(input.parse::<TokenStream>()?.into_iter().map(kept_together).collect())
}

fn kept_together(token: TokenTree) -> TokenTree {
    use Expr::{Binary, Cast, Closure, Range, Reference, Unary};

    let TokenTree::Group(group) = &token else { return token };
    if group.delimiter() != Delimiter::None {
        return token;
    }
    let mut inner = syn::parse2(group.stream());
    while let Ok(Expr::Group(group)) = inner {
        inner = Ok(*group.expr);
    }
    match inner {
        Ok(Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_)) => {
            Group::new(Delimiter::Parenthesis, group.stream()).into()
        }
        _ => token,
    }
}

impl<T> ToTokens for Written<T> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

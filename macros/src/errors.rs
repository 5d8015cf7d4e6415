//! Collects every mistake in one input.

use proc_macro2::TokenStream;
use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn add(&mut self, at: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(at, message));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// What to say after "unknown": the nearest valid word if one is near, or else all of them.
pub fn suggest(found: &str, valid: &[&str], quote: char) -> String {
    let lower = found.to_lowercase();
    let distance = |word: &str| edit_distance(&lower, &word.to_lowercase());
    let is_typo = |word: &str| distance(word) <= word.len().div_ceil(3).min(word.len() - 1);
    let shares_stem = |word: &str| {
        word.len().min(found.len()) > 2 && (lower.starts_with(word) || word.starts_with(&lower))
    };
    let near = valid.iter().filter(|word| is_typo(word) || shares_stem(word));
    match near.min_by_key(|word| distance(word)) {
        Some(nearest) => format!("did you mean {quote}{nearest}{quote}?"),
        None => {
            let all: Vec<_> = valid.iter().map(|word| format!("{quote}{word}{quote}")).collect();
            format!("expected one of {}", all.join(", "))
        }
    }
}

/// By hand, to spare everyone who defines an event a dependency.
fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.chars().count()).collect();
    for (i, a) in a.chars().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, b) in b.chars().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[row.len() - 1]
}

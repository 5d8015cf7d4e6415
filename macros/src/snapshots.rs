//! What the derives expand to. Users compile this for every type, so it should stay short.

use crate::model::Derive;
use syn::{DeriveInput, parse_quote};

fn expansion(derive: Derive, input: &DeriveInput) -> String {
    prettyplease::unparse(&syn::parse2(crate::derive(derive, input)).unwrap())
}

#[test]
fn event() {
    let input = parse_quote! {
        #[log(level = "debug", rename_all = "kebab-case")]
        struct OfferingUnavailable<'a> {
            zone: &'a str,
            attempts: u32,
            fleet_id: Option<String>,
            #[log(level = "trace", debug)]
            request: &'a Request,
        }
    };
    insta::assert_snapshot!(expansion(Derive::Event, &input));
}

#[test]
fn context_that_flattens() {
    let input = parse_quote! {
        struct Reconcile<'a> {
            controller: &'a str,
            #[log(flatten)]
            object: Identity<'a>,
        }
    };
    insta::assert_snapshot!(expansion(Derive::Context, &input));
}

#[test]
fn generic_value() {
    let input = parse_quote! {
        struct Attempt<T, State> {
            #[log(display)]
            outcome: Option<T>,
            #[log(skip)]
            state: State,
        }
    };
    insta::assert_snapshot!(expansion(Derive::Value, &input));
}

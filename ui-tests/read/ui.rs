//! What the compiler says about `FromLine`. It is apart because that needs a feature.

#![deny(clippy::pedantic)]

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the expected wording is Rust 1.95's")]
fn fields_that_cannot_come_back_are_explained() {
    trybuild::TestCases::new().compile_fail("fail/*.rs");
}

/// Generated code names nothing that a user's module could lack or shadow.
#[no_implicit_prelude]
#[expect(dead_code)]
mod hygiene {
    struct Ok;
    struct Result;
    struct Default;

    #[derive(::logevent::FromLine)]
    struct Event<'a, T> {
        text: &'a str,
        #[log(display)]
        port: ::core::option::Option<T>,
        #[log(skip)]
        skipped: u8,
        #[log(flatten)]
        unit: Unit,
    }

    #[derive(::logevent::FromLine)]
    struct Unit;

    #[derive(::logevent::FromLine)]
    struct Newtype(#[log(display)] u8);

    #[derive(::logevent::FromLine)]
    enum Either {
        Left,
        Right,
    }
}

//! The mistakes that need a feature or a renamed dependency.

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the expected wording is Rust 1.95's")]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("fail/*.rs");
}

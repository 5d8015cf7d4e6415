//! The reference page.

use crate::{catalog_of, sample};

#[test]
fn sample_page() {
    insta::assert_snapshot!(sample::catalog().to_markdown());
}

mod odd {
    /// ```sh
    /// # a comment, and no heading
    /// ```
    #[derive(logevent::LogEvent)]
    #[log(message = "`a` <b>\n# c")]
    struct Odd {
        #[log(rename = "a|b`")]
        key: u8,
    }

    #[derive(logevent::LogEvent)]
    #[log(message = "")]
    struct Silent;
}

#[test]
fn messages_and_keys_stay_text() {
    insta::assert_snapshot!(catalog_of(concat!(module_path!(), "::odd")).to_markdown());
}

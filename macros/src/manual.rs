//! Turns a page of the manual into rustdoc, so that one copy serves the repository and docs.rs.

use std::path::Path;
use std::{env, fs, io};

/// The page for the module `name`, whose links lead to the other modules.
pub fn page(name: &str) -> io::Result<String> {
    let docs = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("docs");
    let text = fs::read_to_string(docs.join(name.replace('_', "-")).with_extension("md"))?;
    relinked(&text, |picture| fs::read(docs.join(picture)))
}

fn relinked(mut rest: &str, read: impl Fn(&str) -> io::Result<Vec<u8>>) -> io::Result<String> {
    let mut page = String::new();
    while let Some((before, after)) = rest.split_once("](")
        && let Some((start, label)) = before.rsplit_once('[')
        && let Some((target, after)) = after.split_once(')')
    {
        page += start;
        page += &match target.split_once(".md") {
            // The rest of the repository is not in the package.
            _ if target.starts_with("../") => label.to_owned(),
            Some((name, anchor)) if !name.contains('/') => {
                format!("[{label}](crate::manual::{}{anchor})", name.replace('-', "_"))
            }
            _ if target.ends_with(".svg") => {
                let encoded = read(target)?.into_iter().map(|byte| format!("%{byte:02X}"));
                format!("[{label}](data:image/svg+xml,{})", String::from_iter(encoded))
            }
            _ => format!("[{label}]({target})"),
        };
        rest = after;
    }
    Ok(page + rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_link_leads_somewhere_in_rustdoc() {
        let page =
            "[a](on-call.md#why), [b](#c), [`d`](../d.md), ![e](e.svg), [f](https://g/h.md).";
        assert_eq!(
            super::relinked(page, |_| Ok(b"<s".into())).unwrap(),
            "[a](crate::manual::on_call#why), [b](#c), `d`, ![e](data:image/svg+xml,%3C%73), \
             [f](https://g/h.md)."
        );
    }
}

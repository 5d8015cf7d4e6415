//! Each module of the runtime uses only those below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. Modules that share a row do not know each other.
const LAYERS: &[&[&str]] = &[
    &["sorting", "text"],
    &["value"],
    &["event"],
    &["error", "metric", "warnings"],
    &["format", "sink"],
    &["filter", "span"],
    &["logger"],
    &["changes", "testing"],
    &["read"],
    &["contract"],
    &["catalog", "manual", "private"],
];

fn height(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// A file's code, without its comments and its unit tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The first name of each path that starts with `crate::`, inside braces too.
fn named_from_root(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim_start().split(|c| !is_word(c)).next()).collect()
}

/// The module that `lib.rs` re-exports `name` from.
fn home<'a>(root: &'a str, name: &str) -> Option<&'a str> {
    let exports = root.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap());
    exports.into_iter().find_map(|export| {
        let before = export.split(|c| !is_word(c)).take_while(|word| *word != name);
        let is_there = export.split(|c| !is_word(c)).any(|word| word == name);
        before.filter(|word| is_there && height(word).is_some()).last()
    })
}

#[test]
fn modules_use_only_those_below_them() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src");
    let (root, mut faults, mut uses) = (code(&source.join("lib.rs")), Vec::new(), 0);
    for path in sources(&source).iter().filter(|path| !path.ends_with("lib.rs")) {
        let file = path.strip_prefix(&source).unwrap();
        let module = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = height(module).unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"));
        for name in named_from_root(&code(path)) {
            let used = home(&root, name).filter(|_| height(name).is_none()).unwrap_or(name);
            uses += usize::from(height(used).is_some());
            if used != module && height(used).is_some_and(|height| height >= own) {
                faults.push(format!("{} uses {name}, of `{used}`", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(uses > 200 && home(&root, "Format") == Some("format"), "the sources were not read");
}

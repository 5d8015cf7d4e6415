//! The text of a `message`.

/// Resolves `{{`, `}}` and `%%`, or gives the first placeholder.
pub fn unescape(written: &str) -> Result<String, &str> {
    let mut text = String::new();
    let mut rest = written;
    while let Some(c) = rest.chars().next() {
        if matches!(c, '{' | '}' | '%') && rest[1..].starts_with(c) {
            rest = &rest[1..];
        } else if let Some(len) = rust_placeholder(rest).or_else(|| go_verb(rest)) {
            return Err(&rest[..len]);
        }
        text.push(c);
        rest = &rest[c.len_utf8()..];
    }
    Ok(text)
}

/// `{}`, `{name}`, `{0}` or `{:?}`
fn rust_placeholder(text: &str) -> Option<usize> {
    let (inside, _) = text.strip_prefix('{')?.split_once('}')?;
    let (name, spec) = inside.split_once(':').unwrap_or((inside, ""));
    let is_name = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    (is_name && !spec.contains(' ')).then_some(inside.len() + 2)
}

/// `%s`, `%v`, `%d`, `%q`, `%w`, `%+v` or `%#v`
fn go_verb(text: &str) -> Option<usize> {
    let verbs = ["%s", "%v", "%d", "%q", "%w", "%+v", "%#v"];
    verbs.into_iter().find(|verb| text.starts_with(verb)).map(str::len)
}

#[cfg(test)]
mod tests {
    use super::unescape;

    #[test]
    fn placeholders_are_found() {
        for placeholder in "{} {name} {0} {:?} {pod.name:>5} %s %v %d %+v".split(' ') {
            assert_eq!(unescape(&format!("é {placeholder} b")), Err(placeholder));
        }
    }

    #[test]
    fn other_braces_and_percent_signs_are_text() {
        assert_eq!(unescape("{{}} {{name}} %%s 100%%").as_deref(), Ok("{} {name} %s 100%"));
        for text in ["", "50% done", "a { b", r#"{"a": 1}"#, "{a b}", "%", "}"] {
            assert_eq!(unescape(text).as_deref(), Ok(text));
        }
    }
}

//! Takes an object's data out of the texts that kube and serde make.
//!
//! These functions keep what they know to be harmless and drop the rest, so a text that they have
//! never seen loses detail and not secrets.

use kube::core::Status;

pub(crate) const REDACTED: &str = "[redacted]";

/// How serde starts to describe a value, before it quotes it.
const VALUE_KINDS: [&str; 12] = [
    "string",
    "integer",
    "floating point",
    "boolean",
    "character",
    "byte array",
    "sequence",
    "map",
    "null",
    "unit value",
    "Option value",
    "enum",
];

/// The starts of serde's messages that quote nothing of the input.
const HARMLESS: [&str; 13] = [
    "missing field `",
    "duplicate field `",
    "invalid length ",
    "data did not match any variant of ",
    "EOF while parsing ",
    "expected value",
    "expected ident",
    "expected `",
    "key must be a string",
    "trailing c",
    "invalid escape",
    "number out of range",
    "recursion limit exceeded",
];

/// Describes the `serde_json::Error` whose `Debug` form ends `text`.
pub(crate) fn decode_error_in(text: &str) -> Option<String> {
    // Quotes inside the message are escaped, so the last match is where the error starts.
    let (_, error) = text.rsplit_once("Error(\"")?;
    let (message, place) = error.rsplit_once("\", line: ")?;
    let (line, column) = place.trim_end_matches(')').split_once(", column: ")?;
    let message = decode_message(message);
    Some(match (line.parse::<u64>().ok()?, column.parse::<u64>().ok()?) {
        (0, _) => message,
        (line, column) => format!("{message} at line {line} column {column}"),
    })
}

/// One of serde's messages, without the value that it quotes.
pub(crate) fn decode_message(message: &str) -> String {
    if HARMLESS.iter().any(|start| message.starts_with(start)) {
        return message.to_owned();
    }
    if let Some((fault @ ("invalid type" | "invalid value"), rest)) = message.split_once(": ")
        && let Some((found, expected)) = rest.rsplit_once(", expected ")
    {
        let kind = VALUE_KINDS.into_iter().find(|kind| found.starts_with(kind));
        return format!("{fault}: {}, expected {expected}", kind.unwrap_or(REDACTED));
    }
    match ["unknown variant", "unknown field"].into_iter().find(|it| message.starts_with(it)) {
        Some(fault) => format!("{fault} {REDACTED}"),
        None => REDACTED.to_owned(),
    }
}

/// The code and the reason of the `Status` whose `Debug` form is in `text`.
pub(crate) fn status_in(text: &str) -> Option<String> {
    let (_, status) = text.split_once("Status { ")?;
    let code: u16 = status.split_once("code: ")?.1.split_once(',')?.0.parse().ok()?;
    // The message comes between them, but its quotes are escaped.
    let reason = status.split_once(", reason: \"")?.1.split_once('"')?.0;
    let is_word = reason.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    Some(format!("{code} {}", if is_word { reason } else { REDACTED }).trim_end().to_owned())
}

/// What the API server said, without the object that it may quote.
pub(crate) fn status_message(status: &Status) -> String {
    /// The server answers a patch whose result it cannot decode with all of that result.
    const ECHO: &str = "patch: Invalid value: ";
    match (status.message.split_once(ECHO), status.code) {
        (Some((before, echo)), _) => {
            format!("{before}{ECHO}{REDACTED}{}", after_quoted(echo).unwrap_or_default())
        }
        // kube takes a watch event that it cannot decode for a status with no fields.
        (None, 0) if status.message.is_empty() => "cannot decode the reply".to_owned(),
        (None, code) if status.message.is_empty() => format!("status {code}"),
        // Validation knows which values are secret, and gives its reason after the value.
        (None, 422) => status.message.clone(),
        (None, _) => without_go_value(&status.message),
    }
}

/// Ends `message` where Go starts to print a value, as it does for a patch that does not fit the
/// schema. Nothing marks the end of one.
fn without_go_value(message: &str) -> String {
    const STARTS: [&str; 4] = ["&value.", "&{", "map[", "[]interface {}"];
    match STARTS.into_iter().filter_map(|start| message.find(start)).min() {
        Some(at) => format!("{}{REDACTED}", &message[..at]),
        None => message.to_owned(),
    }
}

/// What follows the quoted string that starts `text`.
fn after_quoted(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('"')?.chars();
    loop {
        match rest.next()? {
            '"' => return Some(rest.as_str()),
            '\\' => _ = rest.next(),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde::de::{DeserializeOwned, Error};

    #[derive(Debug, serde::Deserialize)]
    enum Mode {
        Fast,
    }

    fn described<T: DeserializeOwned + std::fmt::Debug>(json: &str) -> String {
        let error = serde_json::from_str::<T>(json).unwrap_err();
        let text = decode_error_in(&format!("{json}, {error:?}")).unwrap();
        text.split(" at line ").next().unwrap().to_owned()
    }

    #[test]
    fn a_decode_error_keeps_its_sense_and_loses_the_value() {
        assert_eq!(described::<u8>(r#""k3y""#), "invalid type: string, expected u8");
        assert_eq!(described::<u8>("31337"), "invalid value: integer, expected u8");
        assert_eq!(described::<Mode>(r#""k3y""#), "unknown variant [redacted]");
        assert_eq!(described::<Vec<u8>>("[1"), "EOF while parsing a list");
    }

    #[test]
    fn a_value_cannot_pass_for_part_of_the_error() {
        for value in ["a, expected k3y", r#"Error("missing field `k3y`", line: 1, column: 1)"#] {
            let json = serde_json::to_string(value).unwrap();
            assert_eq!(described::<u8>(&json), "invalid type: string, expected u8");
        }
    }

    #[test]
    fn a_type_s_own_message_is_not_trusted() {
        let error = serde_json::Error::custom("k3y is not a duration");
        assert_eq!(decode_error_in(&format!("{error:?}")).unwrap(), REDACTED);
    }

    #[test]
    fn an_echoed_patch_is_left_out() {
        let message = r#"invalid: patch: Invalid value: "{\"data\":\"k3y\\\"}": bad base64"#;
        let short = status_message(&Status::failure(message, "Invalid"));
        assert_eq!(short, "invalid: patch: Invalid value: [redacted]: bad base64");
    }

    #[test]
    fn a_value_that_go_prints_is_left_out() {
        let short =
            |code, message: &str| status_message(&Status::failure(message, "").with_code(code));
        for value in
            ["&value.valueUnstructured{Value:1}", "&{k3y}", "map[a:k3y]", "[]interface {}{1}"]
        {
            assert_eq!(
                short(500, &format!("expected map, got {value}")),
                "expected map, got [redacted]"
            );
        }
        let invalid = r#"selector: Invalid value: map[string]string{"a":"b"}: field is immutable"#;
        assert_eq!(short(422, invalid), invalid);
    }
}

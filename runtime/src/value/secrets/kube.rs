//! kube's own lines, which quote whole replies of the API server.
//!
//! The forms are those of kube 1 to 5. What is known to be harmless stays and the rest goes, so a
//! form that a later version adds loses detail and not secrets.

use super::decoding::quoted_value;
use super::quotes::quoted;
use crate::value::fields::REDACTED;
use crate::value::foreign::Visited;

/// A module of kube that logs what it has read.
#[derive(Clone, Copy)]
pub(crate) enum Module {
    Client,
    Watcher,
}

impl Module {
    /// The modules within the client deal with connections, and never see a body.
    #[inline]
    pub(crate) fn of(target: &str) -> Option<Self> {
        match target {
            "kube_client::client" => Some(Self::Client),
            "kube_runtime::watcher" => Some(Self::Watcher),
            _ => None,
        }
    }

    /// What a field or a message may say in place of `value`. A number may stay.
    pub(crate) fn cleaned(self, key: &str, value: Visited<'_>) -> Option<String> {
        Some(match (self, key) {
            _ if matches!(value, Visited::Scalar(_)) => return None,
            (Self::Client, "message") => value.with_text(client),
            (Self::Watcher, "message") => value.with_text(watcher),
            _ => REDACTED.to_owned(),
        })
    }
}

fn client(message: &str) -> String {
    const HARMLESS: [&str; 3] = ["headers: ", "timeout in poll: ", "eof in poll: "];
    const BEFORE_BODY: [&str; 2] = ["Status from", "Unsuccessful data error parse:"];

    if let Some(start) = BEFORE_BODY.into_iter().find(|start| message.starts_with(start)) {
        format!("{start} {REDACTED}")
    } else if let Some(status) = message.strip_prefix("Unsuccessful: ").and_then(status_in) {
        format!("Unsuccessful: {status}")
    } else if let Some(error) = decode_error_in(message) {
        format!("cannot decode the reply: {error}")
    } else if HARMLESS.iter().any(|start| message.starts_with(start)) {
        message.to_owned()
    } else {
        REDACTED.to_owned()
    }
}

/// The watcher's messages are a few words and then the `Debug` form of an error, which can hold a
/// value, a status or the bytes of a whole body.
fn watcher(message: &str) -> String {
    const CONNECTION_ERRORS: [&str; 3] = ["Service(", "HyperError(", "ReadEvents("];

    let (words, error) = message.split_once(": ").unwrap_or((message, ""));
    if !words.chars().all(|c| c.is_ascii_alphanumeric() || " ,.".contains(c)) {
        REDACTED.to_owned()
    } else if error.is_empty() || CONNECTION_ERRORS.iter().any(|start| error.starts_with(start)) {
        message.to_owned()
    } else {
        let error = decode_error_in(error).or_else(|| status_in(error));
        format!("{words}: {}", error.as_deref().unwrap_or(REDACTED))
    }
}

/// Describes the `serde_json::Error` whose `Debug` form ends `text`.
fn decode_error_in(text: &str) -> Option<String> {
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
pub fn decode_message(message: &str) -> String {
    let mut clean = message.to_owned();
    if let Some(value) = quoted_value(message) {
        clean.replace_range(value, REDACTED);
    }
    clean
}

/// The code and the reason of the status whose `Debug` form is in `text`. Before version 3, kube
/// calls it an `ErrorResponse`.
fn status_in(text: &str) -> Option<String> {
    let (_, status) = text
        .split_once("Status { ")
        .filter(|it| !it.0.contains('"'))
        .or_else(|| text.split_once("ErrorResponse { "))?;
    let start = status.find("message: \"")? + "message: ".len();
    let string = quoted(status.as_bytes(), start)?;
    let (before, message) = (&status[..start], status.get(string.inside)?);
    let (reason, after) = status.get(string.end..)?.split_once("reason: \"")?.1.split_once('"')?;
    let (_, code) = before.split_once("code: ").or_else(|| after.split_once("code: "))?;
    let code: u16 = code.split([',', ' ']).next()?.parse().ok()?;

    let is_word = reason.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    let summary = format!("{code} {}", if is_word { reason } else { REDACTED });
    // This one says which permission is missing, and has nothing of any object but its name.
    let is_from_rbac = reason == "Forbidden" && message.contains(" is forbidden: User \\\"");
    Some(match is_from_rbac {
        true => format!("{summary}: {}", message.replace("\\\"", "\"")),
        false => summary.trim_end().to_owned(),
    })
}

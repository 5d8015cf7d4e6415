//! A logger under which kube logs no reply's body.

use crate::scrub::{self, REDACTED};
use logevent::{Builder, Error, Format, Guard, LoggedField, Logger, Rewrite};

const CLIENT: &str = "kube_client::client";
const WATCHER: &str = "kube_runtime::watcher";

/// Starts a [`Logger`] that keeps the bodies of replies out of kube's own lines.
///
/// When kube cannot decode a reply it logs all of it at warn level, a Secret's data included.
/// Under this logger the warning has only the decode error, without the value that it quotes.
///
/// ```
/// use logevent::Format;
///
/// let _guard = logevent_kube::logger(Format::zap()).filter("debug").init()?;
/// # Ok::<(), logevent::Error>(())
/// ```
pub fn logger(format: Format) -> Builder {
    without_bodies(Logger::builder(format))
}

/// Installs a [`logger`] that the environment describes, as [`logevent::init`] does.
///
/// ```
/// let _guard = logevent_kube::init()?;
/// # Ok::<(), logevent::Error>(())
/// ```
///
/// # Errors
///
/// If a variable has a bad value, or a global subscriber is already installed.
pub fn init() -> Result<Guard, Error> {
    without_bodies(Builder::default()).from_env().init()
}

/// Adds the rules of [`logger`] to a builder from elsewhere, such as one that picks its own format.
///
/// ```
/// let builder = logevent::Builder::default().name("operator");
/// let _guard = logevent_kube::without_bodies(builder).from_env().init()?;
/// # Ok::<(), logevent::Error>(())
/// ```
pub fn without_bodies(builder: Builder) -> Builder {
    builder.rewrite(CLIENT, client).rewrite(WATCHER, watcher)
}

fn client(field: &LoggedField<'_>) -> Rewrite {
    const HARMLESS: [&str; 3] = ["headers: ", "timeout in poll: ", "eof in poll: "];
    // The modules within it deal with connections, and never see a body.
    if field.target() != CLIENT {
        return Rewrite::Keep;
    }
    if field.key() != "message" {
        return Rewrite::Replace(REDACTED.to_owned());
    }
    let message = field.to_string();
    Rewrite::Replace(if let Some(error) = scrub::decode_error_in(&message) {
        format!("cannot decode the reply: {error}")
    } else if field.level() == tracing::Level::WARN && message.contains(", Error(\"") {
        format!("cannot decode the reply: {REDACTED}")
    } else if HARMLESS.iter().any(|start| message.starts_with(start)) {
        return Rewrite::Keep;
    } else if let Some(status) = message.strip_prefix("Unsuccessful: ").and_then(scrub::status_in) {
        format!("Unsuccessful: {status}")
    } else {
        let known = ["Status from", "Unsuccessful data error parse:"];
        match known.into_iter().find(|start| message.starts_with(start)) {
            Some(start) => format!("{start} {REDACTED}"),
            None => REDACTED.to_owned(),
        }
    })
}

/// The watcher's messages are a few words and then the `Debug` form of an error, which can hold a
/// value, a status or the bytes of a whole body.
fn watcher(field: &LoggedField<'_>) -> Rewrite {
    const CONNECTION_ERRORS: [&str; 3] = ["Service(", "HyperError(", "ReadEvents("];
    let text = field.to_string();
    let is_words =
        |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || " ,.".contains(c));
    let (words, error) = match (field.key(), text.split_once(": ")) {
        ("timeout_secs", _) => return Rewrite::Keep,
        ("message", None) if is_words(&text) => return Rewrite::Keep,
        ("message", Some((words, error))) if is_words(words) => (words, error),
        _ => return Rewrite::Replace(REDACTED.to_owned()),
    };
    if CONNECTION_ERRORS.iter().any(|start| error.starts_with(start)) {
        return Rewrite::Keep;
    }
    let error = scrub::decode_error_in(error).or_else(|| scrub::status_in(error));
    Rewrite::Replace(format!("{words}: {}", error.as_deref().unwrap_or(REDACTED)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use kube::core::Status;
    use logevent::testing;

    /// The message that comes out for one that kube logs.
    macro_rules! logged {
        ($target:expr, $($message:tt)*) => {{
            let builder = logger(Format::karpenter()).filter("trace");
            let line = testing::capture(builder, || tracing::warn!(target: $target, $($message)*));
            assert!(!line.contains("k3y"), "{line}");
            let line: serde_json::Value = serde_json::from_str(&line).unwrap();
            line["message"].as_str().unwrap().to_owned()
        }};
    }

    fn decode_error() -> serde_json::Error {
        serde_json::from_str::<u8>("\"k3y\"").unwrap_err()
    }

    fn status() -> Status {
        Status::failure("k3y, reason: \"k3y\"", "Invalid").with_code(422)
    }

    #[test]
    fn the_client_logs_no_body() {
        let (body, error, status) = ("k3y".repeat(1 << 20), decode_error(), status());
        assert_eq!(
            logged!(CLIENT, "{body}, {error:?}"),
            "cannot decode the reply: invalid type: string, expected u8 at line 1 column 5"
        );
        assert_eq!(logged!(CLIENT, "Unsuccessful: {status:?}"), "Unsuccessful: 422 Invalid");
        assert_eq!(logged!(CLIENT, "Status from k3y"), "Status from [redacted]");
        assert_eq!(
            logged!(CLIENT, "Unsuccessful data error parse: k3y"),
            "Unsuccessful data error parse: [redacted]"
        );
    }

    #[test]
    fn the_watcher_logs_no_body() {
        let decode = kube::Error::SerdeError(decode_error());
        assert_eq!(
            logged!(WATCHER, "watch list error: {decode:?}"),
            "watch list error: invalid type: string, expected u8 at line 1 column 5"
        );
        let api = kube::Error::Api(status().boxed());
        assert_eq!(
            logged!(WATCHER, "watcher error 403: {api:?}"),
            "watcher error 403: 422 Invalid"
        );
        let bytes = kube::Error::FromUtf8(String::from_utf8(b"k3y\xff".to_vec()).unwrap_err());
        assert_eq!(logged!(WATCHER, "watch list error: {bytes:?}"), "watch list error: [redacted]");
    }

    #[test]
    fn a_line_of_an_unknown_form_is_redacted() {
        assert_eq!(logged!(CLIENT, body = "k3y", "got k3y"), REDACTED);
        assert_eq!(logged!(WATCHER, body = "k3y", "got {{\"k3y\": 1}}"), REDACTED);
    }

    #[test]
    fn other_lines_stay_whole() {
        assert_eq!(logged!(CLIENT, "timeout in poll: late"), "timeout in poll: late");
        assert_eq!(logged!("kube_client::client::builder", "requesting"), "requesting");
        let refused = "watch list error: Service(ConnectError)";
        assert_eq!(logged!(WATCHER, "{refused}"), refused);
    }
}

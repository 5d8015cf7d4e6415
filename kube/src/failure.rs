//! kube's errors, made fit for a line.

use kube::core::Status;
use logevent::LogValue;
use std::error::Error;
use std::fmt;

/// As for any logged error. This is also what ends a cycle.
const MAX_CHAIN: usize = 32;

type Link<'a> = &'a (dyn Error + 'static);

fn chain(error: Link<'_>) -> impl Iterator<Item = Link<'_>> {
    std::iter::successors(Some(error), |&error| error.source()).take(MAX_CHAIN)
}

fn status(error: Link<'_>) -> Option<&Status> {
    chain(error).find_map(|link| {
        link.downcast_ref::<Box<Status>>().map(Box::as_ref).or_else(|| link.downcast_ref())
    })
}

/// What the API server answered, if that is anywhere in an error's chain.
#[derive(LogValue)]
pub(crate) struct Failure<'a> {
    /// The HTTP status.
    pub code: Option<u16>,
    /// Such as `NotFound` or `Conflict`.
    pub reason: Option<&'a str>,
}

/// An error's whole chain as one text, without kube's `Debug` dumps.
///
/// This is the form that `Reconciler error` has. It takes a `kube::Error`, or any error that has
/// one among its sources.
///
/// ```
/// use kube::core::Status;
/// use logevent::{Format, LogEvent, Logger, testing};
/// use logevent_kube::ShortError;
///
/// #[derive(LogEvent)]
/// #[log(level = "warn")]
/// struct CleanupFailed<'a> {
///     code: Option<u16>,
///     #[log(error)]
///     error: ShortError<'a>,
/// }
///
/// let error = kube::Error::Api(Status::failure("no such pod", "NotFound").with_code(404).boxed());
/// let line = testing::capture(Logger::builder(Format::logfmt()), || {
///     let error = ShortError::new(&error);
///     CleanupFailed { code: error.code(), error }.emit();
/// });
/// assert!(line.ends_with("code=404 error=\"no such pod\"\n"));
/// ```
#[derive(Clone, Copy)]
pub struct ShortError<'a>(pub(crate) Link<'a>);

impl<'a> ShortError<'a> {
    /// The short form of `error`. For an `anyhow::Error` or a box, pass `error.as_ref()`.
    pub fn new(error: &'a (dyn Error + 'static)) -> Self {
        Self(error)
    }

    /// The HTTP status, if the error or one of its sources is an answer of the API server.
    pub fn code(&self) -> Option<u16> {
        status(self.0).map(|status| status.code).filter(|&code| code != 0)
    }

    /// The reason in that answer, such as `NotFound` or `Conflict`.
    pub fn reason(&self) -> Option<&'a str> {
        status(self.0).map(|status| status.reason.as_str()).filter(|reason| !reason.is_empty())
    }

    pub(crate) fn failure(&self) -> Failure<'a> {
        Failure { code: self.code(), reason: self.reason() }
    }
}

/// The same as `Display`.
impl fmt::Debug for ShortError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for ShortError<'_> {}

impl fmt::Display for ShortError<'_> {
    // The links are displayed here, and no sooner, so that the logger finds their attached fields.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let originals = logevent::__private::kube::unprinted(chain(self.0));
        let mut links = originals.clone();
        if let Some(status) = status(self.0) {
            shorten_status(&mut links, status);
        }

        let mut whole = String::new();
        for (link, original) in links.iter().zip(&originals) {
            // Two long forms of one error have the same short form.
            let is_repeat = link != original && whole.contains(link);
            if !link.is_empty() && !is_repeat {
                whole.extend([if whole.is_empty() { "" } else { ": " }, link]);
            }
        }
        f.write_str(&whole)
    }
}

/// Errors tend to print their sources, so a long form is replaced wherever it turns up.
fn replace(links: &mut [String], long: &str, short: &str) {
    links.iter_mut().for_each(|link| *link = link.replace(long, short));
}

fn shorten_status(links: &mut [String], status: &Status) {
    let (wrapped, short) = (kube::Error::Api(status.clone().boxed()), message(status));
    // The longest forms come first, since they hold the shorter.
    for long in [wrapped.to_string(), format!("{wrapped:?}"), format!("{status:?}")] {
        replace(links, &long, &short);
    }
    // This form can be as little as ": ", so it counts only at the end of a text.
    let plain = status.to_string();
    for link in links {
        if let Some(start) = link.strip_suffix(&plain) {
            *link = format!("{start}{short}");
        }
    }
}

fn message(status: &Status) -> String {
    match status.code {
        _ if !status.message.is_empty() => status.message.clone(),
        // kube takes a watch event that it cannot decode for a status with no fields.
        0 => "cannot decode the reply".to_owned(),
        code => format!("status {code}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::WatchError;
    use kube::runtime::watcher;
    use logevent::{Format, LogEvent, Logger, WithFields, testing};

    #[derive(Debug, thiserror::Error)]
    enum Wrapper {
        #[error("cannot scale")]
        Silent(#[source] kube::Error),
        #[error("cannot scale: {0}")]
        Displaying(#[source] kube::Error),
        #[error("cannot scale: {0:?}")]
        Debugging(#[source] kube::Error),
        #[error(transparent)]
        Transparent(kube::Error),
    }

    fn not_found() -> kube::Error {
        kube::Error::Api(Status::failure("no such pod", "NotFound").with_code(404).boxed())
    }

    fn fields(error: Link<'_>) -> String {
        let line = testing::capture(Logger::builder(Format::logfmt()), || {
            let error = ShortError::new(error);
            WatchError { controller: "", kind: "", failure: error.failure(), error }.emit();
        });
        line.split_once("\"Watch error\" ").unwrap().1.trim_end().to_owned()
    }

    #[test]
    fn an_api_error_is_short_however_it_is_wrapped() {
        for wrap in [Wrapper::Silent, Wrapper::Displaying, Wrapper::Debugging] {
            let expected = r#"code=404 reason=NotFound error="cannot scale: no such pod""#;
            assert_eq!(fields(&wrap(not_found())), expected);
        }
        let expected = r#"code=404 reason=NotFound error="no such pod""#;
        assert_eq!(fields(&not_found()), expected);
        assert_eq!(fields(&Wrapper::Transparent(not_found())), expected);
    }

    #[test]
    fn a_source_that_is_only_mentioned_is_kept() {
        #[derive(Debug, thiserror::Error)]
        #[error("{0}")]
        struct Mentions(&'static str, #[source] std::io::Error);

        for outer in ["reading the timeout setting", "cannot set the timeout"] {
            let error = Mentions(outer, std::io::Error::other("timeout"));
            assert_eq!(ShortError::new(&error).to_string(), format!("{outer}: timeout"));
        }
    }

    #[test]
    fn one_that_is_printed_in_a_sentence_is_not_repeated() {
        #[derive(Debug, thiserror::Error)]
        #[error("got {0} twice")]
        struct Prints<E>(#[source] E);

        assert_eq!(fields(&Prints(std::io::Error::other("EOF"))), r#"error="got EOF twice""#);
        assert_eq!(ShortError::new(&Prints(not_found())).to_string(), "got no such pod twice");
    }

    #[test]
    fn attached_fields_survive() {
        let error = Err::<(), _>(not_found()).with_fields("eu-west-1b").unwrap_err();
        let expected = r#"code=404 reason=NotFound detail=eu-west-1b error="no such pod""#;
        assert_eq!(fields(&error), expected);
    }

    #[test]
    fn a_decode_error_quotes_no_value() {
        let decode = || kube::Error::SerdeError(serde_json::from_str::<u8>("\"k3y\"").unwrap_err());
        for wrap in [Wrapper::Silent, Wrapper::Displaying, Wrapper::Debugging] {
            let line = fields(&wrap(decode()));
            assert!(
                line.contains("invalid type: string [redacted], expected u8 at line 1 column 5"),
                "{line}"
            );
            assert!(!line.contains("k3y"), "{line}");
        }
    }

    #[test]
    fn nor_does_one_that_was_turned_into_text() {
        let error = kube::Error::SerdeError(serde_json::from_str::<u8>("\"k3y\"").unwrap_err());
        let line = fields(&std::io::Error::other(format!("cannot scale: {error}")));
        assert!(line.contains("response: invalid type: string [redacted], expected u8"), "{line}");
    }

    #[test]
    fn the_program_s_own_decode_error_stays_whole() {
        let line = fields(&serde_json::from_str::<u8>("1000").unwrap_err());
        assert_eq!(
            line,
            r#"error="invalid value: integer `1000`, expected u8 at line 1 column 4""#
        );
    }

    #[test]
    fn an_undecodable_watch_event_is_called_that() {
        let error = watcher::Error::WatchFailed(kube::Error::Api(Status::default().boxed()));
        assert_eq!(fields(&error), r#"error="watch stream failed: cannot decode the reply""#);
    }
}

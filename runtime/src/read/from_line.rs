//! Lines as the types that wrote them.

use super::{Error, Line};

/// An event that can be read from its line. [The derive](macro@crate::FromLine) implements it.
///
/// ```
/// use logevent::read::Line;
/// use logevent::{FromLine, LogEvent};
/// use std::time::Duration;
///
/// #[derive(LogEvent, FromLine)]
/// struct Launched {
///     zone: String,
///     took: Duration,
///     fleet_id: Option<String>,
/// }
///
/// let line = Line::parse(r#"{"level":"info","ts":1,"msg":"launched","zone":"a","took":1.5}"#)?;
/// let event = Launched::from_line(&line)?.unwrap();
/// assert_eq!((event.took, event.fleet_id), (Duration::from_millis(1500), None));
///
/// assert!(Launched::from_line(&Line::parse("level=info msg=drained")?)?.is_none());
/// # Ok::<(), logevent::read::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a log line",
    note = "add `#[derive(FromLine)]` to it"
)]
pub trait FromLine<'a>: Sized {
    /// Reads `line`, or gives `None` if it has another message or level.
    ///
    /// # Errors
    ///
    /// If a key is missing, if a value is not of its field's type, or if the line was cut to fit.
    /// The error names the key.
    fn from_line(line: &'a Line) -> Result<Option<Self>, Error>;
}

//! Settings from the environment.

use super::filter::Directives;
use super::{Builder, Cause, Error, Guard};
use std::env::{self, VarError};

/// Installs a logger that the environment describes.
///
/// | Variable | Holds | Default |
/// |---|---|---|
/// | `LOG_LEVEL`, or else `RUST_LOG` | a [filter](Builder::filter) | `info` |
/// | `LOG_FORMAT` | the name of a [format](crate::Format) | `pretty` on a terminal, else `json` |
/// | `LOG_OUTPUT_PATHS` | `stdout`, `stderr` or files, separated by commas | `stderr` |
///
/// ```
/// let _guard = logevent::init()?;
/// tracing::info!("started");
/// # Ok::<(), logevent::Error>(())
/// ```
///
/// # Errors
///
/// If a variable has a bad value, or a global subscriber is already installed.
pub fn init() -> Result<Guard, Error> {
    Builder::default().from_env().init()
}

impl Builder {
    /// Lays the variables that [`init`] reads over the settings so far. One that is unset or empty
    /// changes nothing.
    #[allow(clippy::wrong_self_convention, reason = "it reads as one more step of the chain")]
    pub fn from_env(self) -> Self {
        let filter = match variable("LOG_LEVEL", str::parse) {
            Ok(None) => variable("RUST_LOG", Directives::from_rust_log),
            found => found,
        };
        self.try_set(filter, |this, filter| match filter {
            Some(filter) => this.directives(filter),
            None => this,
        })
        .try_set(variable("LOG_FORMAT", str::parse), |this, format| match format {
            Some(format) => this.format(format),
            None => this,
        })
        .try_set(variable(PATHS, |list| Ok(list.to_owned())), |this, list| {
            this.listed_paths(PATHS, &list.unwrap_or_default())
        })
    }
}

const PATHS: &str = "LOG_OUTPUT_PATHS";

fn variable<T>(
    name: &'static str,
    parse: impl FnOnce(&str) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    match env::var(name) {
        Ok(value) if !value.trim().is_empty() => parse(value.trim()).map(Some),
        Ok(_) | Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => Err(Cause::NotUnicode.into()),
    }
    .map_err(|error| error.in_setting(name))
}

//! Settings from the environment.

use super::options::{Given, overflow, size, yes_or_no};
use super::{Builder, Cause, Error, Guard};
use std::env;

/// Installs a logger that the environment describes.
///
/// | Variable | Holds | Default |
/// |---|---|---|
/// | `LOG_LEVEL`, or else `RUST_LOG` | a [filter](Builder::filter) | `info` |
/// | `LOG_HOLD` | a filter for the lines to [hold](Builder::hold) | `off` |
/// | `LOG_FORMAT` | the name of a [format](crate::Format) | `pretty` on a terminal, else `json` |
/// | `LOG_OUTPUT_PATHS` | `stdout`, `stderr` or files, separated by commas | `stderr` |
/// | `LOG_MAX_LINE_BYTES` | the [longest line](Builder::max_line_bytes), such as `16Ki` | `1Mi` |
/// | `LOG_BUFFERED` | `off`, or `block` or `drop` for a [buffered](Builder::buffered) logger | `off` |
/// | `LOG_BUFFER_BYTES` | the [size of its buffers](Builder::buffer_bytes) | `1Mi` |
/// | `LOG_SHOW_TARGETS` | whether to [show each event's target](Builder::show_targets) | `false` |
///
/// ```
/// let _guard = logevent::init()?;
/// tracing::info!("started");
/// # Ok::<(), logevent::Error>(())
/// ```
///
/// # Errors
///
/// If a variable has a bad value, or a global subscriber is already installed. `RUST_LOG` is the
/// exception: a part of it that cannot be used is skipped, with a warning.
pub fn init() -> Result<Guard, Error> {
    Builder::default().from_env().init()
}

impl Builder {
    /// Lays the variables that [`init`] reads over the settings so far. One that is unset or empty
    /// changes nothing.
    #[allow(clippy::wrong_self_convention, reason = "it reads as one more step of the chain")]
    pub fn from_env(self) -> Self {
        self.rust_log()
            .variable("LOG_LEVEL", |this, it| this.apply(it, str::parse, Self::directives))
            .variable("LOG_HOLD", |this, it| this.apply(it, str::parse, Self::hold_directives))
            .variable("LOG_FORMAT", |this, it| this.apply(it, str::parse, Self::named_format))
            .variable("LOG_OUTPUT_PATHS", Self::listed_paths)
            .variable("LOG_MAX_LINE_BYTES", |this, it| this.apply(it, size, Self::max_line_bytes))
            .variable("LOG_BUFFERED", |this, it| this.apply(it, overflow, Self::overflow))
            .variable("LOG_BUFFER_BYTES", |this, it| this.apply(it, size, Self::buffer_bytes))
            .variable("LOG_SHOW_TARGETS", |this, it| this.apply(it, yes_or_no, Self::show_targets))
    }

    fn variable(self, name: &'static str, apply: fn(Self, Given<'_>) -> Self) -> Self {
        let text = env::var_os(name).unwrap_or_default().into_string();
        let text = text.map_err(|_| Error::from(Cause::NotUnicode).in_setting(name));
        self.try_set(text, |this, text| apply(this, Given::new(name, Some(&text))))
    }

    /// Other programs read this variable too, so nothing in it is an error.
    fn rust_log(mut self) -> Self {
        let text = env::var_os("RUST_LOG").unwrap_or_default();
        let text = text.to_string_lossy();
        if !text.trim().is_empty() {
            self.filter = self.filter.with_rust_log(&text);
        }
        self
    }
}

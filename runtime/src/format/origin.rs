//! The caller and the message of a line, which for a typed event are the same every time.

use super::encoder::Encoder;
use super::line::Caller;
use crate::event::dispatch::Occurrence;
use crate::event::site::EncodedOrigin;
use crate::text::HeaderPart;
use crate::text::escape::clip;
use std::ptr;

/// Where a line comes from. Its message counts unless one was written with the fields.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Typed(&'a Occurrence<'a>),
    Other { caller: Option<Caller<'a>>, message: &'a str },
}

impl<'a> Origin<'a> {
    pub(crate) fn caller(self) -> Option<Caller<'a>> {
        match self {
            Self::Typed(event) => {
                let (file, line) = event.caller();
                Some(Caller { file, line })
            }
            Self::Other { caller, .. } => caller,
        }
    }

    pub(crate) fn message(self) -> &'a str {
        match self {
            Self::Typed(event) => event.site.message,
            Self::Other { message, .. } => message,
        }
    }
}

impl Encoder {
    /// A site keeps what the first logger made of it at its first caller, and most sites have one of
    /// each. That saves an eighth of a line's instructions.
    #[inline(always)]
    pub(super) fn origin<'a>(
        &self,
        of: Origin<'_>,
        caller: &'a mut HeaderPart,
        message: &'a mut HeaderPart,
    ) -> (&'a HeaderPart, &'a HeaderPart) {
        if let Origin::Typed(event) = of
            && let Some(kept) = event.site.encoded.get()
            && kept.encoder == self.id
            && ptr::eq(kept.location, event.location)
        {
            return (&kept.caller, &kept.message);
        }
        self.encode_origin(of, caller, message);
        (caller, message)
    }

    #[inline(never)]
    fn encode_origin(&self, of: Origin<'_>, caller: &mut HeaderPart, message: &mut HeaderPart) {
        let known = of.caller().filter(|_| self.caller);
        caller.set(|part| known.map(|it| self.layout.caller(part.key(), it)));
        self.encode_message(message, of.message());
        if let Origin::Typed(event) = of
            && event.site.encoded.get().is_none()
            && caller.is_short()
            && message.is_short()
        {
            event.site.encoded.get_or_init(|| EncodedOrigin {
                encoder: self.id,
                location: event.location,
                caller: caller.short_copy(),
                message: message.short_copy(),
            });
        }
    }

    #[inline]
    pub(super) fn encode_message(&self, part: &mut HeaderPart, text: &str) {
        part.set(|part| self.layout.message(part, clip(text, self.limit)));
    }
}

//! Makes a line of a header, a context and an event's own fields.
//!
//! A walk writes each of the event's pairs once, behind the context in a [`Draft`].
//! [`Encoder::finish`] then puts the line together, and repairs what needs it: a repeated key, or a
//! line that is too long.

use super::draft::{Draft, Inherited, Name};
use super::line::{Header, Layout, Line};
use super::repeats::KeyRules;
use crate::text::Block;
use crate::text::escape::clip;
use crate::value::pairs::Pairs;
use crate::value::walk::{Walk, WriteState};
use crate::value::{Rank, Slot};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A format and the settings that shape its lines.
pub(crate) struct Encoder {
    /// No other encoder of this process has it, even once this one is gone.
    pub(super) id: usize,
    pub(super) layout: Box<dyn Layout>,
    rules: KeyRules,
    error_key: String,
    error_block: Block<48>,
    pub(super) limit: usize,
    pub(super) caller: bool,
    pub(crate) hides_secrets: bool,
}

impl Encoder {
    pub(super) fn new(
        layout: Box<dyn Layout>,
        rules: KeyRules,
        error_key: &str,
        limit: usize,
        caller: bool,
    ) -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);

        let error_block = Block::new(error_key.as_bytes()).unwrap_or(Block::EMPTY);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            rules,
            error_key: error_key.into(),
            error_block,
            layout,
            limit,
            caller,
            hides_secrets: true,
        }
    }

    pub(crate) fn error_key(&self) -> &str {
        &self.error_key
    }

    #[cfg(feature = "opentelemetry_0_33")]
    pub(crate) fn has_caller(&self) -> bool {
        self.caller
    }

    /// Starts the fields of a span, of which `threshold` is the most verbose.
    #[inline]
    pub(crate) fn fields<'a>(&'a self, state: &'a mut WriteState, threshold: Rank) -> Walk<'a> {
        state.start(self.limit, threshold);
        state.hides_secrets = self.hides_secrets;
        self.more_fields(state)
    }

    /// Goes on with the fields in `state`.
    #[inline]
    pub(crate) fn more_fields<'a>(&'a self, state: &'a mut WriteState) -> Walk<'a> {
        Walk { state, syntax: &*self.layout }
    }

    /// Gives the lines of `draft` a context, and the most verbose field that they get.
    #[inline]
    pub(crate) fn inherit(&self, draft: &mut Draft, context: &Inherited, threshold: Rank) {
        self.fields(&mut draft.state, threshold);
        draft.state.error_key = self.error_block;
        draft.inherit(context);
    }

    /// Takes the context's pair off this line, if it has the key of a field that wrote nothing.
    pub(crate) fn hide_inherited(&self, draft: &mut Draft, absent: &Slot<'_>) {
        let (state, inherited) = (&mut draft.state, draft.context.pairs);
        if inherited == 0 || (absent.is_simple() && !state.taken.has(absent.tag.hash)) {
            return;
        }
        // Only the format knows how it spells the key.
        let may_repeat = state.pairs.may_repeat;
        self.layout.key(state, absent);
        let pairs = &mut state.pairs;
        let Some(key) = pairs.notes.pop() else { return };
        let hidden = pairs.notes[..inherited].iter().position(|it| pairs.have_one_key(it, &key));
        pairs.bytes.truncate(key.start);
        pairs.may_repeat = may_repeat || hidden.is_some();
        draft.hidden.extend(hidden);
    }

    /// A context with nothing in it.
    pub(crate) fn context(&self) -> Inherited {
        Inherited { keys: self.rules.reserved_set, ..Inherited::new(false) }
    }

    /// Adds those of `inner` that `threshold` admits. They hide earlier pairs with their keys.
    #[inline]
    pub(crate) fn extend(&self, context: &mut Inherited, inner: &Pairs, threshold: Option<Rank>) {
        let first = context.pairs.len();
        match threshold {
            None => context.pairs.append(inner),
            Some(threshold) => {
                let shown = inner.iter().filter(|pair| pair.tag.is_shown_under(threshold));
                shown.for_each(|pair| context.pairs.push(pair));
                context.pairs.is_incomplete |= inner.is_incomplete;
            }
        }
        if let Some(clash) = self.rules.clash(&context.pairs, &mut context.keys, first) {
            self.rules.settle(&mut context.pairs, &mut context.keys, clash, first);
        }
    }

    /// Adds a part to the logger's dotted name.
    pub(crate) fn extend_name(&self, context: &mut Inherited, part: &str) {
        self.join_name(&mut context.name, part);
    }

    #[inline]
    fn join_name(&self, Name { text, encoded }: &mut Name, part: &str) {
        if !part.is_empty() && text.len() <= self.limit {
            if !text.is_empty() {
                text.push('.');
            }
            text.push_str(clip(part, self.limit));
            encoded.set(|it| self.layout.name(it, clip(text, self.limit)));
        }
    }

    /// Encodes `name` with `target` as its last part.
    #[inline(never)]
    fn name_with<'a>(&self, name: &'a Name, target: &str, both: &'a mut Name) -> &'a Name {
        if target.is_empty() || name.text.len() > self.limit {
            return name;
        }
        both.text.clear();
        both.text.push_str(&name.text);
        self.join_name(both, target);
        both
    }

    /// Makes the line of `header` and the fields in `draft`. Every line is finished here.
    /// Says whether something was left out to make it fit.
    #[inline(always)]
    pub(crate) fn finish(&self, draft: &mut Draft, header: &Header<'_>) -> bool {
        let Draft { state, caller, message, context, hidden, repaired, line: out, .. } = draft;
        let name = match header.target {
            None => &draft.name,
            Some(target) => self.name_with(&draft.name, target, &mut draft.name_and_target),
        };
        let (caller, mut message) = self.origin(header.origin, caller, message);
        if state.has_message {
            self.encode_message(&mut draft.formatted, state.message.as_str());
            message = &draft.formatted;
        }
        let (pairs, inherited) = match state.pairs.may_repeat {
            true => self.settle(state, context.pairs, hidden, repaired),
            false => (&state.pairs, context.pairs),
        };

        let (rank, time) = (header.rank, header.time);
        let line = Line { rank, time, caller, name: &name.encoded, message, pairs, inherited };
        out.bytes.clear();
        self.layout.line(out, &line);
        let is_cut = out.bytes.len() > self.limit || pairs.is_incomplete;
        if is_cut {
            self.fit(out, &line);
        }
        is_cut
    }

    /// The line's pairs with each key once and without those that are `hidden`, and how many of
    /// them are `inherited` then. A repair is made in `copy`, since the next line needs the context
    /// as it was.
    #[inline(never)]
    fn settle<'a>(
        &self,
        state: &'a WriteState,
        mut inherited: usize,
        hidden: &mut Vec<usize>,
        copy: &'a mut Pairs,
    ) -> (&'a Pairs, usize) {
        if hidden.is_empty()
            && self.rules.clash(&state.pairs, &mut { state.taken }, inherited).is_none()
        {
            return (&state.pairs, inherited);
        }
        copy.copy_from(&state.pairs);
        for index in (0..inherited).rev().filter(|index| hidden.contains(index)) {
            copy.remove(index);
            inherited -= 1;
        }
        hidden.clear();
        let seen = &mut { state.taken };
        if let Some(clash) = self.rules.clash(copy, seen, inherited) {
            inherited = self.rules.settle(copy, seen, clash, inherited);
        }
        (copy, inherited)
    }
}

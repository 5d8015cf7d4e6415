//! Spans that are entered, left and closed in any order and on any thread.

use crate::harness::{Object, Ping, built, elsewhere, lines, logfmt, timeless};
use logevent::{LogContext, LogEvent, testing};
use logevent_tests::seeded;
use proptest::prelude::*;
use std::sync::mpsc;
use std::thread;
use tracing::{Dispatch, Id, Span, dispatcher, field, info, info_span};
use tracing_subscriber::layer::SubscriberExt;

const THREADS: usize = 3;

/// A number picks from the handles that are alive, or for an id from all that there ever were.
#[derive(Clone, Copy, Debug)]
enum Step {
    Open { is_typed: bool, parent: Option<usize> },
    Clone(usize),
    Close(usize),
    Current,
    Enter(usize),
    ExitId(usize),
    Record(usize),
    Log,
    LogInId(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let pick = || 0..100_usize;
    prop_oneof![
        3 => (any::<bool>(), prop::option::of(pick())).prop_map(|(is_typed, parent)| Step::Open { is_typed, parent }),
        1 => pick().prop_map(Step::Clone),
        3 => pick().prop_map(Step::Close),
        1 => Just(Step::Current),
        3 => pick().prop_map(Step::Enter),
        4 => pick().prop_map(Step::ExitId),
        2 => pick().prop_map(Step::Record),
        3 => Just(Step::Log),
        2 => pick().prop_map(Step::LogInId),
    ]
}

#[derive(Default)]
struct Program {
    handles: Vec<Span>,
    ids: Vec<Id>,
    entered: [Vec<Id>; THREADS],
    count: usize,
}

impl Program {
    fn run(&mut self, thread: usize, step: Step) {
        self.count += 1;
        let n = self.count;
        let handle = |pick: usize| self.handles.get(pick.checked_rem(self.handles.len())?);
        let id = |pick: usize| self.ids.get(pick.checked_rem(self.ids.len())?).cloned();
        match step {
            Step::Open { is_typed, parent } => {
                let span = match (is_typed, parent.map(|it| handle(it).and_then(Span::id))) {
                    (true, None) => Object { name: &n.to_string() }.span(),
                    (true, Some(parent)) => {
                        Object { name: &n.to_string() }.span_with_parent(parent)
                    }
                    (false, None) => info_span!("plain", a = n, name = field::Empty),
                    (false, Some(parent)) => info_span!(parent: parent, "plain", b = n),
                };
                self.ids.extend(span.id());
                self.handles.push(span);
            }
            Step::Clone(pick) => self.handles.extend(handle(pick).cloned()),
            Step::Close(_) if self.handles.is_empty() => {}
            Step::Close(pick) => drop(self.handles.swap_remove(pick % self.handles.len())),
            Step::Current => self.handles.extend(Some(Span::current()).filter(|it| !it.is_none())),
            // The registry's own idea of the current span ignores one that is entered twice.
            Step::Enter(pick) => {
                let id =
                    handle(pick).and_then(Span::id).filter(|id| !self.entered[thread].contains(id));
                id.iter().for_each(|id| dispatcher::get_default(|current| current.enter(id)));
                self.entered[thread].extend(id);
            }
            Step::ExitId(pick) => {
                let Some(id) = id(pick) else { return };
                dispatcher::get_default(Dispatch::clone).exit(&id);
                self.entered[thread].retain(|entered| *entered != id);
            }
            Step::Record(pick) => _ = handle(pick).map(|span| span.record("name", n)),
            Step::Log => Ping.emit(),
            Step::LogInId(pick) => info!(parent: id(pick), n, "late"),
        }
    }
}

/// Runs each step on its thread, one after another, under this thread's subscriber.
fn run(steps: &[(usize, Step)]) {
    let dispatch = &dispatcher::get_default(Dispatch::clone);
    thread::scope(|scope| {
        let (done, results) = mpsc::channel();
        let threads: [_; THREADS] = std::array::from_fn(|thread| {
            let ((send, work), done) = (mpsc::channel::<(Program, Step)>(), done.clone());
            scope.spawn(move || {
                let _default = dispatcher::set_default(dispatch);
                for (mut program, step) in work {
                    let run = std::panic::AssertUnwindSafe(move || {
                        (program.run(thread, step), program).1
                    });
                    done.send(std::panic::catch_unwind(run).ok()).unwrap();
                }
            });
            send
        });
        steps.iter().fold(Program::default(), |program, &(thread, step)| {
            threads[thread].send((program, step)).unwrap();
            results.recv().unwrap().expect("a step panicked")
        });
    });
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn our_subscriber_and_a_layer_on_the_registry_write_the_same_lines(
        steps in prop::collection::vec((0..THREADS, step()), 0..120),
    ) {
        // It compares the two.
        let count = lines(|| run(&steps)).len();
        let logs = steps.iter().filter(|(_, step)| matches!(step, Step::Log | Step::LogInId(_)));
        prop_assert_eq!(count, logs.count());
    }
}

#[test]
fn a_stale_id_names_nothing() {
    let text = testing::capture(logfmt(), || {
        let alice = info_span!("request", user = "alice").id().unwrap();
        let bob = info_span!("request", user = "bob");
        let current = dispatcher::get_default(Dispatch::clone);
        current.enter(&alice);
        Ping.emit();
        current.exit(&alice);
        assert!(
            !current.try_close(current.clone_span(&alice)) && !current.try_close(alice.clone())
        );
        info_span!(parent: alice, "child", step = 1).in_scope(|| Ping.emit());
        bob.in_scope(|| Ping.emit());
    });
    let expected =
        ["level=info msg=ping", "level=info msg=ping step=1", "level=info msg=ping user=bob"];
    assert_eq!(timeless(&text), expected);
}

#[test]
fn a_guard_that_is_dropped_on_another_thread_lends_its_span_to_no_later_one() {
    let lines = lines(|| {
        elsewhere(|| {
            let _worker = info_span!("worker", n = 1).entered();
            let first = info_span!("request", user = "carol");
            let entered = first.enter();
            elsewhere(move || drop(entered));
            drop(first);
            let _dave = elsewhere(|| info_span!("request", user = "dave"));
            Ping.emit();
        });
    });
    assert_eq!(lines, ["level=info msg=ping n=1"]);
}

#[test]
fn a_very_deep_chain_neither_overflows_the_stack_nor_loses_its_root() {
    let builder = logfmt().filter("warn,[{name=root}]=info").span_names(true);
    let text = testing::capture(builder, || {
        let root = Object { name: "root" }.span();
        let leaf = (0..100_000).fold(root, |parent, n| info_span!(parent: &parent, "link", n));
        leaf.in_scope(|| Ping.emit());
    });
    assert!(text.contains(" name=root n=99999 span=link:link:") && text.len() < 2000, "{text}");
}

#[test]
fn a_layer_works_on_a_subscriber_that_has_no_filters_for_layers() {
    let (logger, out) = built(logfmt().filter("warn"));
    let fmt = tracing_subscriber::fmt().with_writer(std::io::sink).finish();
    crate::harness::under(fmt.with(logger.layer()), || {
        let _web = Object { name: "web" }.span().entered();
        Ping.emit();
        tracing::warn!(target: "app", "slow");
    });
    assert_eq!(timeless(&out.text()), ["level=warn logger=app msg=slow name=web"]);
}

#[test]
fn a_layer_can_be_swapped_in_through_reload() {
    let [(first, before), (second, after)] = [(); 2].map(|()| built(logfmt()));
    let (layer, handle) = tracing_subscriber::reload::Layer::new(first.layer());
    crate::harness::under(tracing_subscriber::registry().with(layer), || {
        Object { name: "a" }.span().in_scope(|| Ping.emit());
        handle.reload(second.layer()).unwrap();
        Object { name: "b" }.span().in_scope(|| Ping.emit());
        tracing::debug!("left out");
    });
    assert_eq!(timeless(&before.text()), ["level=info msg=ping name=a"]);
    assert_eq!(timeless(&after.text()), ["level=info msg=ping name=b"]);
}

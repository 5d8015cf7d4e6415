//! The settings of a controller's log.

use super::Controller;
use crate::{Outcome, pace};
use kube::Resource;
use kube::runtime::events::Recorder;
use std::fmt::Debug;
use std::hash::Hash;
use std::time::Duration;
use tracing::Level;

impl<K> Controller<K>
where
    K: Clone + Resource + Debug + 'static,
    K::DynamicType: Eq + Hash,
{
    /// Sets the value of the key `controller`. The default is the kind in lower case.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.settings.name = name.into();
        self
    }

    /// Sets the level of `Reconciled`, the line that says why a successful reconcile ran and how
    /// long it took. The default is debug.
    #[must_use]
    pub fn log_reconciles(mut self, level: Level) -> Self {
        self.settings.reconciled_level = level;
        self
    }

    /// Has `level` choose the level of each `Reconciler error`, which is otherwise error.
    ///
    /// ```no_run
    /// # use k8s_openapi::api::core::v1::Pod;
    /// # fn example(controller: logevent_kube::Controller<Pod>) {
    /// use tracing::Level;
    ///
    /// // A conflict is routine, unless it keeps happening.
    /// let controller = controller.error_level(|outcome| match outcome.code() {
    ///     Some(409) if outcome.failures() < 5 => Level::INFO,
    ///     _ => Level::ERROR,
    /// });
    /// # }
    /// ```
    #[must_use]
    pub fn error_level(mut self, level: impl Fn(&Outcome<'_>) -> Level + Send + 'static) -> Self {
        self.settings.error_level = Box::new(level);
        self
    }

    /// Calls `hook` at the end of each reconcile, failed or not, whatever the log's filter says.
    ///
    /// It runs in the reconcile's context, after its last line, on the task that polls the
    /// controller, so it should be quick. A cancelled reconcile calls none. Several hooks run in the order in which they were added.
    ///
    /// ```no_run
    /// # use k8s_openapi::api::core::v1::Pod;
    /// # fn record(_: f64, _: Option<u16>) {}
    /// # fn example(controller: logevent_kube::Controller<Pod>) {
    /// let controller = controller.on_reconciled(|outcome| {
    ///     record(outcome.duration().as_secs_f64(), outcome.code());
    /// });
    /// # }
    /// ```
    #[must_use]
    pub fn on_reconciled(mut self, hook: impl FnMut(&Outcome<'_>) + Send + 'static) -> Self {
        self.settings.hooks.push(Box::new(hook));
        self
    }

    /// Sets how long a reconcile runs before the warning `Reconcile is slow`, which comes again
    /// each time the duration has doubled. The default is a minute, and the least a millisecond.
    #[must_use]
    pub fn slow_after(mut self, duration: Duration) -> Self {
        self.settings.slow_after = duration.max(Duration::from_millis(1));
        self
    }

    /// Has the annotation `key` on an object turn up the log inside that object's reconciles.
    ///
    /// With the key `example.com/log-level`:
    ///
    /// ```sh
    /// kubectl annotate service web example.com/log-level=debug
    /// ```
    ///
    /// It goes no further than debug, and never hides a line. A value that is no level gets one
    /// warning.
    #[must_use]
    pub fn level_annotation(mut self, key: impl Into<String>) -> Self {
        self.settings.level_annotation = Some(key.into());
        self
    }

    /// Has each event with a `reason` that a reconcile emits also published as a Kubernetes Event
    /// on the reconciled object, whatever the log's filter says.
    ///
    /// `emit` never waits for the server. The program needs the right to `create` and `patch`
    /// `events` of the group `events.k8s.io`.
    ///
    /// An Event whose answer is lost on the way is sent again, and so may be there twice.
    ///
    /// kube's recorder names an Event after its object, which the server refuses for a name such as
    /// `system:node`, or one over 236 bytes. Such an Event is sent with the client of the controller's
    /// own watch, and its repeats are no series. A controller of the program's own stream has no
    /// client, so there the Event has the object's uid, and the nearest name that is allowed.
    ///
    /// ```no_run
    /// # use k8s_openapi::api::core::v1::Service;
    /// use kube::runtime::events::Recorder;
    /// use logevent::LogEvent;
    ///
    /// #[derive(LogEvent)]
    /// #[log(level = "warn", reason = "NoBackend")]
    /// struct NoBackend {
    ///     port: u16,
    /// }
    ///
    /// # fn example(controller: logevent_kube::Controller<Service>, client: kube::Client) {
    /// let controller = controller.publish_events(Recorder::new(client, "router".into()));
    /// // In its reconciler:
    /// NoBackend { port: 443 }.emit();
    /// # }
    /// ```
    #[must_use]
    pub fn publish_events(mut self, recorder: Recorder) -> Self {
        self.settings.recorder = Some(recorder);
        self
    }

    /// Sets how many reconciles of one object within `window` bring a warning. The default is 20
    /// in a minute, and the least is two.
    #[must_use]
    pub fn hot_loop_threshold(mut self, reconciles: usize, window: Duration) -> Self {
        self.settings.hot_loop = pace::limit(reconciles, window, self.settings.hot_loop.quiet);
        self
    }

    /// Sets how long a hot loop that goes on unchanged gets no further warning. The default is an
    /// hour.
    #[must_use]
    pub fn hot_loop_quiet_for(mut self, duration: Duration) -> Self {
        self.settings.hot_loop.quiet = duration;
        self
    }
}

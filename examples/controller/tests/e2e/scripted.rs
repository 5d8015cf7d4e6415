//! A controller whose reconciles last until the test ends them.

use crate::cluster::{Cluster, eventually};
use crate::log::Log;
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use kube::Resource;
use kube::runtime::controller::Action;
use logevent_kube::{Causes, Controller};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fmt::Debug;
use std::hash::Hash;
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinHandle;

pub const SOON: Action = Action::requeue(Duration::from_millis(10));

pub struct Scripted {
    pub log: Log,
    pub task: JoinHandle<()>,
    started: mpsc::UnboundedReceiver<Running>,
}

/// A reconcile that has started.
pub struct Running {
    /// As the reconciler read them.
    pub causes: Causes,
    outcome: oneshot::Sender<io::Result<Action>>,
}

impl Running {
    pub fn end(self, outcome: io::Result<Action>) {
        self.outcome.send(outcome).unwrap();
    }

    pub fn succeed(self) {
        self.end(Ok(Action::await_change()));
    }
}

impl Scripted {
    /// Runs `controller` under the name of the test's namespace. It retries an error [`SOON`].
    pub fn run<K>(cluster: &Cluster, controller: Controller<K>) -> Self
    where
        K: Resource + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
        K::DynamicType: Clone + Debug + Eq + Hash + Unpin,
    {
        let log = Log::of(&cluster.namespace);
        let (starts, started) = mpsc::unbounded();
        let reconcile = |_, starts: Arc<mpsc::UnboundedSender<Running>>| async move {
            let (outcome, ended) = oneshot::channel();
            _ = starts.unbounded_send(Running { causes: Causes::current().unwrap(), outcome });
            ended.await.unwrap_or(Ok(Action::await_change()))
        };
        let retry = |_, _: &_, _| {
            tracing::info!(has_causes = Causes::current().is_some(), "retrying");
            SOON
        };
        let results = controller.named(&cluster.namespace).run(reconcile, retry, Arc::new(starts));
        Self { log, task: tokio::spawn(results.for_each(|_| async {})), started }
    }

    /// Waits for the next reconcile, and gives it with the causes on its first line.
    pub async fn next(&mut self) -> (Running, Value) {
        let none = |_| format!("no reconcile after:\n{}", self.log.text());
        let running = eventually(async || self.started.try_recv().map_err(none)).await;
        (running, self.log.all("Reconciling").pop().unwrap()["causes"].take())
    }

    /// Ends every reconcile that [`next`](Self::next) has not given out, with a requeue.
    pub fn end_all(&mut self) {
        while let Ok(running) = self.started.try_recv() {
            running.end(Ok(SOON));
        }
    }
}

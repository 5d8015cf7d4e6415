//! The example operator's metrics, as a real Prometheus scrapes and queries them.

use crate::cluster::{Cluster, eventually};
use crate::meters::{free_port, get};
use crate::process::Process;
use serde_json::{Value, json};
use std::process::Command;
use tempfile::TempDir;

struct Prometheus {
    process: Process,
    port: u16,
    _folder: TempDir,
}

impl Prometheus {
    fn scraping(target: u16) -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/prometheus.sh");
        let found = Command::new(script).output().unwrap();
        assert!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr));

        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let targets = json!([{"targets": [format!("127.0.0.1:{target}")]}]);
        let job =
            json!({"job_name": "greeter", "scrape_interval": "1s", "static_configs": targets});
        let config = json!({"scrape_configs": [job]}).to_string();
        std::fs::write(folder.path().join("prometheus.yml"), config).unwrap();
        let mut command = Command::new(String::from_utf8(found.stdout).unwrap().trim_end());
        command.current_dir(&folder).arg(format!("--web.listen-address=127.0.0.1:{port}"));
        Self { process: Process::spawn(&mut command, &[]), port, _folder: folder }
    }

    /// Waits until the query's first sample is `wanted`.
    async fn answers(&self, query: &str, wanted: impl Fn(f64) -> bool) {
        let encoded = String::from_iter(query.bytes().map(|byte| format!("%{byte:02X}")));
        eventually(async || {
            let reply = get(self.port, &format!("/api/v1/query?query={encoded}"));
            let reply = reply.map_err(|error| format!("{error}:\n{}", self.process.log.text()))?;
            let answer: Value = serde_json::from_str(&reply).unwrap_or_default();
            let sample = answer["data"]["result"][0]["value"][1].as_str();
            match sample.and_then(|it| it.parse().ok()) {
                Some(sample) if wanted(sample) => Ok(()),
                _ => Err(format!("{query} gave {reply}")),
            }
        })
        .await;
    }
}

#[tokio::test]
#[ignore = "needs an API server and Prometheus"]
async fn an_error_rate_and_a_quantile_can_be_asked_for() {
    let (cluster, port) = (Cluster::shared().await, free_port());
    let operator = Process::operator(&cluster, &["--metrics-port", &port.to_string()]);
    operator.log.first("starting").await;
    let prometheus = Prometheus::scraping(port);
    prometheus.answers("controller_runtime_reconcile_errors_total", |it| it == 0.0).await;

    // It fails until its Secret is there.
    cluster.greeting("hello").await;
    let errors = r#"sum(rate(controller_runtime_reconcile_total{result="error"}[5m]))"#;
    let share = format!("{errors} / sum(rate(controller_runtime_reconcile_total[5m]))");
    prometheus.answers(&share, |it| it == 1.0).await;
    cluster.secret("signature", "swordfish").await;
    prometheus.answers(&share, |it| 0.0 < it && it < 1.0).await;

    let quantile = |buckets| format!("histogram_quantile(0.9, sum by (le) ({buckets}))");
    let reconciles = quantile("rate(controller_runtime_reconcile_time_seconds_bucket[5m])");
    prometheus.answers(&reconciles, |it| 0.0 < it && it <= 60.0).await;
    let own = quantile("greeter_write_seconds_bucket");
    prometheus.answers(&own, |it| 0.0 < it && it <= 60.0).await;
}

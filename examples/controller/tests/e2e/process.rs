//! A child process and its log.

use crate::cluster::{Cluster, eventually};
use crate::log::Log;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

pub struct Process {
    child: Child,
    reader: Option<JoinHandle<()>>,
    /// Its standard error.
    pub log: Log,
}

impl Process {
    /// Starts `command` with no environment but the variables that it was given.
    pub fn spawn(command: &mut Command, env: &[(&str, &str)]) -> Self {
        command.env_clear().envs(env.iter().copied());
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let (mut stderr, log) = (child.stderr.take().unwrap(), Log::default());
        let mut copy = log.clone();
        let reader = thread::spawn(move || _ = std::io::copy(&mut stderr, &mut copy));
        Self { child, reader: Some(reader), log }
    }

    pub fn operator(cluster: &Cluster, args: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_greeter"));
        command.arg("--kubeconfig").arg(cluster.kubeconfig());
        Self::spawn(command.args(["--namespace", &cluster.namespace]).args(args), &[])
    }

    /// Runs the test `name` of this program.
    pub fn test(name: &str, cluster: &Cluster, env: &[(&str, &str)]) -> Self {
        let kubeconfig = cluster.kubeconfig();
        let folder = kubeconfig.parent().unwrap().to_str().unwrap();
        let env = [env, &[("TEST_CLUSTER", folder), (CHILD, "1")]].concat();
        let mut command = Command::new(std::env::current_exe().unwrap());
        Self::spawn(command.args([name, "--exact", "--ignored", "--nocapture"]), &env)
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for it to exit with success, and for the last of its log.
    pub async fn finish(&mut self) {
        let running = || "the process is still running".to_owned();
        let status = eventually(async || self.child.try_wait().unwrap().ok_or_else(running)).await;
        self.reader.take().unwrap().join().unwrap();
        assert!(status.success(), "{status}:\n{}", self.log.text());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

const CHILD: &str = "E2E_CHILD";

/// Whether [`Process::test`] started this process.
pub fn is_child() -> bool {
    std::env::var_os(CHILD).is_some()
}

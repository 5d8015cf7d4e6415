//! logevent beside its peers, in one run.
//!
//! A process has one global `tracing` dispatcher, so each set-up gets a process of its own. They
//! take turns, one short round of each case after another, so that noise falls on all alike. A
//! figure is its best round. No benchmark crate takes turns across processes, hence this harness.
//!
//! ```text
//! cargo bench --bench speed                      every case
//! cargo bench --bench speed -- context           the cases whose names contain a word
//! cargo bench --bench speed -- --chart FILE      also draw the chart
//! cargo bench --bench speed -- --loop CASE N     one case N times, for a profiler
//! ```

mod cases;
mod reconcile;
mod report;
mod setup;
mod shapes;
mod workload;

use cases::Case;
use setup::Setup;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

const ROUNDS: usize = 300;

fn main() -> io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--serve", name] => serve(find(name).setup),
        ["--loop", name, count] => {
            let case = find(name);
            let nanos = (case.run)(&case.setup.install(), count.parse().expect("a count"));
            writeln!(io::stdout(), "{nanos:.1} ns")
        }
        ["--chart", path] => std::fs::write(path, report::chart(&compare("")?)),
        [] => compare("").map(drop),
        [word] => compare(word).map(drop),
        _ => Err(io::Error::other("expected a word, `--chart FILE` or `--loop CASE N`")),
    }
}

fn find(name: &str) -> &'static Case {
    cases::all().find(|case| case.name == name).unwrap_or_else(|| panic!("no case is {name:?}"))
}

/// Runs a round of each case that is named on standard input, and answers with its figure.
fn serve(setup: Setup) -> io::Result<()> {
    let installed = setup.install();
    for name in io::stdin().lines() {
        let case = find(&name?);
        writeln!(io::stdout(), "{}", (case.run)(&installed, case.round))?;
    }
    Ok(())
}

struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Server {
    fn start(case: &Case) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["--serve", case.name]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let answers = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { process, answers })
    }

    fn round(&mut self, case: &Case) -> io::Result<f64> {
        writeln!(self.process.stdin.as_ref().expect("it is piped"), "{}", case.name)?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        answer.trim().parse().map_err(io::Error::other)
    }
}

/// Nanoseconds, by the name of the case.
type Figures = BTreeMap<&'static str, f64>;

fn compare(word: &str) -> io::Result<Figures> {
    let cases: Vec<&Case> = cases::all().filter(|case| case.name.contains(word)).collect();
    let mut servers = BTreeMap::new();
    for case in &cases {
        if let std::collections::btree_map::Entry::Vacant(entry) = servers.entry(case.setup) {
            entry.insert(Server::start(case)?);
        }
    }
    let mut figures = Figures::new();
    for round in 0..ROUNDS {
        for case in cases.iter().filter(|case| round % case.every == 0) {
            let nanos = servers.get_mut(&case.setup).expect("it was started").round(case)?;
            let best = figures.entry(case.name).or_insert(nanos);
            *best = best.min(nanos);
        }
    }
    for mut server in servers.into_values() {
        server.process.wait()?;
    }
    report::print(&figures)?;
    Ok(figures)
}

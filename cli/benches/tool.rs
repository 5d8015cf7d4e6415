//! Times the tool beside `jq -c .` on a large log.
//!
//! ```sh
//! cargo bench -p logevent-cli -- [--megabytes 200] [--runs 3] [LOG..]
//! ```
//!
//! The large log is the given JSON logs again and again, with new reconcile ids each time.

use anyhow::{Context, ensure};
use clap::Parser;
use logevent::read::Line;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

const TOOL: &str = env!("CARGO_BIN_EXE_logevent");

#[derive(Parser)]
struct Args {
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/sample.log"))]
    logs: Vec<PathBuf>,
    #[arg(long, default_value_t = 200)]
    megabytes: usize,
    /// The commands take turns, and each one's best run counts
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    megabytes: f64,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let lines = write_log(&args, &folder.path().join("log"))?;
    let contract = Command::new(TOOL).arg("infer").args(&args.logs).output()?.stdout;
    fs::write(folder.path().join("contract"), contract)?;

    let commands = [
        ("jq", "-c ."),
        (TOOL, "view"),
        (TOOL, "view --color always"),
        (TOOL, "view --format klog"),
        (TOOL, "check --strict contract"),
        (TOOL, "reconciles"),
        (TOOL, "infer"),
        (TOOL, "summary"),
        ("jq", "-n reduce(inputs)as$it({};.[$it.level+($it.msg//$it.message)]+=1)"),
    ];
    let mut best = commands.map(|_| Cost { wall: f64::MAX, cpu: f64::MAX, megabytes: 0.0 });
    for _ in 0..args.runs {
        for ((program, words), best) in commands.iter().zip(&mut best) {
            let cost = measure(program, words, folder.path())?;
            (best.wall, best.cpu) = (best.wall.min(cost.wall), best.cpu.min(cost.cpu));
            best.megabytes = best.megabytes.max(cost.megabytes);
        }
    }

    println!("{} MB, {lines} lines\n", args.megabytes);
    println!("| Command | Wall, s | Times jq | CPU, s | Times jq | Peak memory, MB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for ((program, words), Cost { wall, cpu, megabytes }) in commands.iter().zip(best) {
        let name = if *program == TOOL { "logevent" } else { program };
        let (by_wall, by_cpu) = (best[0].wall / wall, best[0].cpu / cpu);
        println!(
            "| `{name} {words}` | {wall:.2} | {by_wall:.1} | {cpu:.2} | {by_cpu:.1} | {megabytes:.0} |"
        );
    }
    Ok(())
}

/// Gives the number of lines.
fn write_log(args: &Args, path: &Path) -> anyhow::Result<usize> {
    let read = |path: &PathBuf| fs::read_to_string(path).context(path.display().to_string());
    let seed = args.logs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let id_start = |text: &str| {
        let line = Line::parse(text).ok()?;
        text.find(line.get("reconcileID")?.text().get(..8)?)
    };
    let seed: Vec<_> = seed.iter().flat_map(|it| it.lines()).map(|it| (it, id_start(it))).collect();
    ensure!(!seed.is_empty(), "the logs are empty");

    let (mut out, mut bytes) = (BufWriter::new(File::create(path)?), 0);
    let mut lines = 0;
    while bytes < args.megabytes * 1_000_000 {
        let (round, (line, id)) = (lines / seed.len(), seed[lines % seed.len()]);
        match id {
            Some(at) => writeln!(out, "{}{round:08x}{}", &line[..at], &line[at + 8..]),
            None => writeln!(out, "{line}"),
        }?;
        (bytes, lines) = (bytes + line.len() + 1, lines + 1);
    }
    out.into_inner()?.sync_all()?;
    Ok(lines)
}

fn measure(program: &str, words: &str, folder: &Path) -> anyhow::Result<Cost> {
    let mut command = Command::new(program);
    command.args(words.split(' ')).arg("log").current_dir(folder);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let used = command.spawn().with_context(|| format!("cannot run {program}"))?.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    ensure!(used.status.success(), "{program} {words}: {}", used.status);
    let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Cost { wall, cpu, megabytes: used.rusage.maxrss as f64 / 1e6 })
}

//! What 200 events of six fields cost to build, beside 200 `tracing::info!` calls.
//!
//! Each program installs the same logger, and its dependencies are built beforehand. A third
//! program with no events shows what is left when both are taken away.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const EVENTS: usize = 200;
const PROGRAMS: [&str; 3] = ["empty", "plain", "typed"];

fn source(program: &str) -> Result<String, std::fmt::Error> {
    let (mut items, mut calls) = (String::new(), String::new());
    for n in 0..if program == "empty" { 0 } else { EVENTS } {
        let keys = format!("reason_{n}, zone, instance_type, attempt, ready, fleet_id");
        let fields = format!(
            "reason_{n}: &'a str, zone: &'a str, instance_type: &'a str, attempt: u32, \
             ready: bool, fleet_id: Option<&'a str>"
        );
        let log = if program == "typed" {
            writeln!(items, "#[derive(logevent::LogEvent)]\n#[log(message = \"event {n}\")]")?;
            writeln!(items, "struct Event{n}<'a> {{ {fields} }}")?;
            format!("logevent::LogEvent::emit(&Event{n} {{ {keys} }})")
        } else {
            format!("tracing::info!({keys}, \"event {n}\")")
        };
        writeln!(items, "#[inline(never)]\nfn log_{n}<'a>({fields}) {{ {log}; }}")?;
        writeln!(calls, "log_{n}(text, text, text, count, count > 1, text.get(1..));")?;
    }
    Ok(format!(
        "#![allow(unused)]\n{items}\nfn main() {{\nlet _guard = logevent::init();\n\
         let (text, count) = std::hint::black_box((\"text\", 3_u32));\n{calls}}}\n"
    ))
}

/// Builds `program` afresh, and gives the seconds that it took.
fn build(project: &Path, command: &[&str], program: &str) -> Result<f64, Box<dyn Error>> {
    fs::write(project.join(format!("src/bin/{program}.rs")), source(program)?)?;
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(command).args(["--quiet", "--bin", program]).current_dir(project);
    cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", project.join("target"));
    let start = Instant::now();
    if cargo.status()?.success() {
        Ok(start.elapsed().as_secs_f64())
    } else {
        Err("cargo failed".into())
    }
}

fn report(what: &str, [empty, plain, typed]: [f64; 3], unit: &str) {
    let (whole, added) = (typed / plain, (typed - empty) / (plain - empty));
    print!("{what:<14} no events {empty:>8.2} {unit}  tracing {plain:>8.2} {unit}  ");
    println!("logevent {typed:>8.2} {unit}  ratio {whole:.2}  of the added part {added:.2}");
}

fn main() -> Result<(), Box<dyn Error>> {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-cost");
    fs::create_dir_all(project.join("src/bin"))?;
    let manifest = format!(
        "[package]\nname = \"build-cost\"\nedition = \"2024\"\n[workspace]\n\
         [profile.release]\nstrip = true\n\
         [dependencies]\nlogevent = {{ path = {:?} }}\n\
         tracing = {{ version = \"0.1\", default-features = false }}\n",
        env!("CARGO_MANIFEST_DIR")
    );
    fs::write(project.join("Cargo.toml"), manifest)?;

    for (command, rounds) in [(&["check"][..], 9), (&["build", "--release"], 3)] {
        build(&project, command, "empty")?;
        let mut best = [f64::INFINITY; 3];
        for _ in 0..rounds {
            for (best, program) in best.iter_mut().zip(PROGRAMS) {
                *best = best.min(build(&project, command, program)?);
            }
        }
        report(&command.join(" "), best, "s ");
    }
    let mut sizes = [0.0; 3];
    for (size, program) in sizes.iter_mut().zip(PROGRAMS) {
        let binary = format!("target/release/{program}{}", env::consts::EXE_SUFFIX);
        *size = fs::metadata(project.join(binary))?.len() as f64 / 1000.0;
    }
    report("size", sizes, "kB");
    Ok(())
}

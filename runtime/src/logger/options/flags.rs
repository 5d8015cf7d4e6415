//! [`Options`] on a command line.

use super::Options;
use super::names::{Spellings, Takes, spellings};
use clap::builder::{BoolishValueParser, TypedValueParser};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use std::ffi::OsString;

impl Options {
    /// Lets the logger's flags have one dash, as Go's do: `-v=2` becomes `--v=2`.
    ///
    /// Every other argument stays as it is. That includes a `-v` with no number after it, which
    /// your program can use for something else.
    ///
    /// ```
    /// use clap::Parser;
    /// use logevent::Options;
    ///
    /// #[derive(Parser)]
    /// struct Flags {
    ///     #[command(flatten)]
    ///     log: Options,
    /// }
    ///
    /// let args = ["operator", "-v=2", "-logtostderr"]; // or `std::env::args_os()`
    /// assert_eq!(Flags::parse_from(Options::go_style_args(args)).log.v, Some(2));
    /// ```
    pub fn go_style_args(args: impl IntoIterator<Item = impl Into<OsString>>) -> Vec<OsString> {
        let mut args: Vec<OsString> = args.into_iter().map(Into::into).collect();
        let end = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
        for index in 1..end {
            let next = args.get(index + 1).and_then(|next| next.to_str());
            if let Some(flag) = args[index].to_str().and_then(|arg| with_two_dashes(arg, next)) {
                args[index] = flag.into();
            }
        }
        args
    }
}

fn with_two_dashes(arg: &str, next: Option<&str>) -> Option<String> {
    let flag = arg.strip_prefix('-')?;
    let name = flag.split_once('=').map_or(flag, |(name, _)| name);
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    match flag.strip_prefix('v') {
        Some("") => next.is_some_and(is_number).then(|| "--v".to_owned()),
        Some(number) if is_number(number) => Some(format!("--v={number}")),
        _ => {
            let is_ours = spellings().iter().any(|it| name == it.setting.name || name == it.snake);
            is_ours.then(|| format!("--{flag}"))
        }
    }
}

impl Args for Options {
    fn augment_args(command: Command) -> Command {
        let reserved = spellings().iter().filter(|it| !it.setting.gives_way);
        command.args(reserved.map(|it| arg(it).long(it.setting.name))).defer(add_free_flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

/// Runs once the program has declared all its flags, since clap refuses two of one name.
fn add_free_flags(mut command: Command) -> Command {
    for it in spellings().iter().filter(|it| it.setting.gives_way) {
        // klog writes its flags with underscores, and Kubernetes' components with dashes.
        let mut names = vec![it.setting.name, it.snake.as_str()];
        names.dedup();
        names.retain(|name| !has_flag(&command, name));
        if let [name, aliases @ ..] = &names[..] {
            command = command.arg(arg(it).long(name).aliases(aliases));
        }
    }
    command
}

fn has_flag(command: &Command, name: &str) -> bool {
    command.get_arguments().any(|arg| {
        arg.get_long() == Some(name) || arg.get_all_aliases().is_some_and(|it| it.contains(&name))
    })
}

fn id(it: &'static Spellings) -> &'static str {
    if it.setting.gives_way { &it.private } else { &it.snake }
}

fn arg(it: &'static Spellings) -> Arg {
    let arg = Arg::new(id(it)).overrides_with(id(it)).help_heading("Logging");
    let arg = match it.setting.help {
        Some(help) => arg.help(help),
        None => arg.hide(true),
    };
    match it.setting.takes {
        Takes::Text(name) => arg.value_name(name),
        Takes::Verbosity => arg.value_name("N").value_parser(clap::value_parser!(u8)),
        Takes::Bool => arg
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .hide_possible_values(true)
            .value_parser(BoolishValueParser::new().map(|value| value.to_string())),
    }
}

impl FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches).map(|()| options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for it in spellings() {
            if it.setting.takes == Takes::Verbosity {
                self.v = matches.get_one(id(it)).copied().or(self.v);
            } else if let Ok(Some(text)) = matches.try_get_one::<String>(id(it)) {
                self.set(it.setting.name, text.clone());
            }
        }
        Ok(())
    }
}

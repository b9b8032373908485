//! Reads `wavesmith.toml`. Each key is an option's name and is turned into command-line arguments, so
//! the file can say exactly what a command line can.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Command, ValueHint};
use regex::regex;
use toml::{Table, Value};
use wavesmith_toolchain::{CompilerSpec, Origin};

use super::setting_names;

const FILE: &str = "wavesmith.toml";
const FORMAT: &str = "1";
const MAX_FILE_SIZE: u64 = 1 << 20;

/// Which settings file is read.
#[derive(clap::Args)]
#[command(about = None)]
pub struct SettingsArgs {
    /// The settings file, which command-line options override [default: wavesmith.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Do not read a settings file
    #[arg(long, conflicts_with = "settings")]
    no_settings: bool,
}

/// Prepends to the arguments of `command` the options of the settings file that they do not override.
pub fn with_settings(command: &Command, args: Vec<OsString>) -> Result<Vec<OsString>> {
    let lenient = command.clone().no_binary_name(true).mut_args(|it| it.required(false));
    // If the arguments are wrong, the caller will report that when it parses them.
    let Ok(given) = lenient.clone().try_get_matches_from(&args) else { return Ok(args) };
    let Ok(named) = given.try_get_one::<PathBuf>("settings") else { return Ok(args) };
    let reads_settings = command.get_arguments().any(|it| it.get_id() == "settings")
        && !given.get_flag("no_settings");
    let path = named.map_or(Path::new(FILE), PathBuf::as_path);
    if !reads_settings || named.is_none() && !path.exists() {
        return Ok(args);
    }
    let is_unset =
        |arg: &Arg| given.value_source(arg.get_id().as_str()) != Some(ValueSource::CommandLine);
    let from_file =
        read(path, &lenient, is_unset).with_context(|| format!("cannot use {}", path.display()))?;
    Ok([from_file, args].concat())
}

/// The arguments for those settings in the file that `command` takes and for which `is_unset` holds.
fn read(path: &Path, command: &Command, is_unset: impl Fn(&Arg) -> bool) -> Result<Vec<OsString>> {
    let size = path.metadata()?.len();
    ensure!(size <= MAX_FILE_SIZE, "it is over the limit of {} MiB", MAX_FILE_SIZE >> 20);
    let mut table: Table = std::fs::read_to_string(path)?.parse()?;
    // Another format may have other keys, so a wrong format is reported first.
    if let Some(format) = table.remove("format").as_ref().map(text_of).transpose()? {
        ensure!(
            format == FORMAT,
            "it has format {format}, and this wavesmith reads format {FORMAT}"
        );
    }
    let (names, mut seen, mut args) = (setting_names(), BTreeSet::new(), Vec::new());
    for (key, value) in &table {
        let name = key.to_lowercase().replace('_', "-");
        if !names.contains(&name) {
            let nearest = names.iter().min_by_key(|it| strsim::damerau_levenshtein(it, &name));
            let nearest = nearest.map_or("", String::as_str);
            bail!("`{key}` is not a setting. The nearest is `{nearest}`.");
        }
        ensure!(seen.insert(name.clone()), "it sets `{name}` twice");
        let taken =
            command.get_arguments().find(|it| it.get_long() == Some(&name) && !it.is_hide_set());
        if let Some(arg) = taken.filter(|it| is_unset(it)) {
            let own = args_for(arg, &name, value, path.parent().unwrap_or(path));
            let own = own.and_then(|it| validate(command, it));
            args.extend(own.with_context(|| format!("`{key}` is wrong"))?);
        }
    }
    Ok(args)
}

fn args_for(arg: &Arg, name: &str, value: &Value, folder: &Path) -> Result<Vec<OsString>> {
    if matches!(arg.get_action(), ArgAction::SetTrue) {
        let is_set = value.as_bool().context("write true or false")?;
        return Ok(Vec::from_iter(is_set.then(|| format!("--{name}").into())));
    }
    let to_arg = |value: &Value| {
        Ok(format!("--{name}={}", resolve_value(arg, text_of(value)?, folder)?).into())
    };
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(to_arg).collect()
}

fn text_of(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        other => bail!("write a string or a number, not a {}", other.type_str()),
    }
}

/// Applies [`resolve_path`] to `text` if it is the value of an option that takes a path.
fn resolve_value(arg: &Arg, text: String, folder: &Path) -> Result<String> {
    Ok(match (arg.get_value_hint(), text.parse()) {
        (ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath, _) => {
            resolve_path(text.as_ref(), folder)?.display().to_string()
        }
        (ValueHint::ExecutablePath, Ok(CompilerSpec { name, origin: Origin::Program(path) }))
            if text.contains('/') =>
        {
            CompilerSpec { name, origin: Origin::Program(resolve_path(&path, folder)?) }.to_string()
        }
        _ => text,
    })
}

/// A path is relative to the file's own `folder`, or with `~` to the home folder. No shell reads the
/// file, so anything else that a shell would expand is refused instead of being used as a name.
fn resolve_path(path: &Path, folder: &Path) -> Result<PathBuf> {
    let text = path.to_string_lossy();
    ensure!(!text.is_empty(), "it is empty");
    ensure!(
        !regex!(r"^~[^/]|(^|/)\$[A-Za-z_]|\$\{").is_match(&text),
        "nothing but `~/` is expanded in `{text}`. Write the path out"
    );
    Ok(match path.strip_prefix("~") {
        Ok(rest) => std::env::home_dir().context("this user has no home folder")?.join(rest),
        Err(_) => folder.join(path),
    })
}

/// Returns `args` if `command` accepts them. Otherwise the error leaves out clap's advice on usage,
/// which would point the user to the command line instead of the file.
fn validate(command: &Command, args: Vec<OsString>) -> Result<Vec<OsString>> {
    command.clone().try_get_matches_from(&args).map(|_| args).map_err(|error| {
        let text = error.to_string();
        anyhow!("{}", text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
    })
}

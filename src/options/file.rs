//! `wavesmith.toml`. Each key is an option's name, and is read as that option would be, so the file
//! can say exactly what a command line can.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Args, Command, ValueHint};
use regex::regex;
use toml::{Table, Value};
use wavesmith_toolchain::{CompilerSpec, Origin};

use super::{CampaignArgs, HarnessArgs, SidesArgs};

const FILE: &str = "wavesmith.toml";
const FORMAT: &str = "1";
const LARGEST_FILE: u64 = 1 << 20;
/// The options that are about one start, and make no sense in a file.
const NO_SETTINGS: [&str; 3] = ["settings", "no-settings", "restart"];

/// Which settings file is read.
#[derive(clap::Args)]
#[command(about = None)]
pub struct SettingsArgs {
    /// The file of settings, which options override [default: wavesmith.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Read no such file
    #[arg(long, conflicts_with = "settings")]
    no_settings: bool,
}

/// The `words` after the name of `command`, preceded by the options that they leave to the settings file.
pub fn with_settings(command: &Command, words: Vec<OsString>) -> Result<Vec<OsString>> {
    let lenient = command.clone().no_binary_name(true).mut_args(|it| it.required(false));
    // Whoever parses them in earnest will say what is wrong.
    let Ok(given) = lenient.clone().try_get_matches_from(&words) else { return Ok(words) };
    let Ok(named) = given.try_get_one::<PathBuf>("settings") else { return Ok(words) };
    let reads_one = command.get_arguments().any(|it| it.get_id() == "settings")
        && !given.get_flag("no_settings");
    let path = named.map_or(Path::new(FILE), PathBuf::as_path);
    if !reads_one || named.is_none() && !path.exists() {
        return Ok(words);
    }
    let is_open =
        |arg: &Arg| given.value_source(arg.get_id().as_str()) != Some(ValueSource::CommandLine);
    let filed =
        read(path, &lenient, is_open).with_context(|| format!("cannot use {}", path.display()))?;
    Ok([filed, words].concat())
}

/// The words for the file's settings that `command` takes and that `is_open`.
fn read(path: &Path, command: &Command, is_open: impl Fn(&Arg) -> bool) -> Result<Vec<OsString>> {
    ensure!(
        path.metadata()?.len() <= LARGEST_FILE,
        "it is over the limit of {} MiB",
        LARGEST_FILE >> 20
    );
    let mut table: Table = std::fs::read_to_string(path)?.parse()?;
    // Another format may have other keys, so its number is the better complaint.
    if let Some(format) = table.remove("format").as_ref().map(text_of).transpose()? {
        ensure!(
            format == FORMAT,
            "it has format {format}, and this wavesmith reads format {FORMAT}"
        );
    }
    let (names, mut seen, mut words) = (all_names(), BTreeSet::new(), Vec::new());
    for (key, value) in &table {
        let name = key.to_lowercase().replace('_', "-");
        if !names.contains(&name) {
            let nearest = names.iter().min_by_key(|it| strsim::damerau_levenshtein(it, &name));
            bail!(
                "`{key}` is not a setting. The nearest is `{}`.",
                nearest.map_or("", String::as_str)
            );
        }
        ensure!(seen.insert(name.clone()), "it sets `{name}` twice");
        let taken =
            command.get_arguments().find(|it| it.get_long() == Some(&name) && !it.is_hide_set());
        if let Some(arg) = taken.filter(|it| is_open(it)) {
            let own = words_for(arg, &name, value, path.parent().unwrap_or(path));
            words.extend(
                own.and_then(|it| accepted(command, it))
                    .with_context(|| format!("`{key}` is wrong"))?,
            );
        }
    }
    Ok(words)
}

/// The settings of every command that reads the file. Each takes its own, and leaves the others.
fn all_names() -> BTreeSet<String> {
    let augmenters =
        [CampaignArgs::augment_args, SidesArgs::augment_args, HarnessArgs::augment_args];
    let commands = augmenters.map(|augment| augment(Command::new(FILE)));
    let names = commands.iter().flat_map(Command::get_arguments).filter_map(Arg::get_long);
    names.filter(|it| !NO_SETTINGS.contains(it)).map(String::from).collect()
}

fn words_for(arg: &Arg, name: &str, value: &Value, folder: &Path) -> Result<Vec<OsString>> {
    if matches!(arg.get_action(), ArgAction::SetTrue) {
        let is_set = value.as_bool().context("write true or false")?;
        return Ok(Vec::from_iter(is_set.then(|| format!("--{name}").into())));
    }
    let word =
        |value: &Value| Ok(format!("--{name}={}", anchored(arg, text_of(value)?, folder)?).into());
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(word).collect()
}

fn text_of(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        other => bail!("write a string or a number, not a {}", other.type_str()),
    }
}

/// `text`, with any path in it [`located`].
fn anchored(arg: &Arg, text: String, folder: &Path) -> Result<String> {
    Ok(match (arg.get_value_hint(), text.parse()) {
        (ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath, _) => {
            located(text.as_ref(), folder)?.display().to_string()
        }
        (ValueHint::ExecutablePath, Ok(CompilerSpec { name, origin: Origin::Program(path) }))
            if text.contains('/') =>
        {
            CompilerSpec { name, origin: Origin::Program(located(&path, folder)?) }.to_string()
        }
        _ => text,
    })
}

/// A path starts from the file's own `folder`, or with `~` from the home folder. No shell reads the
/// file, so whatever else a shell would expand is refused, and not taken for a folder's name.
fn located(path: &Path, folder: &Path) -> Result<PathBuf> {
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

/// `words`, if `command` takes them. A complaint about the command line would point the user elsewhere.
fn accepted(command: &Command, words: Vec<OsString>) -> Result<Vec<OsString>> {
    command.clone().try_get_matches_from(&words).map(|_| words).map_err(|error| {
        let text = error.to_string();
        anyhow!("{}", text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
    })
}

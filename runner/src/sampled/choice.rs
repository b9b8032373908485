//! The value of `--axis`, which is `NAME=WHEN`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{AXES, Axis, Setting};

/// Which batches have an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    Never,
    Sometimes,
    Always(&'static Setting),
}

/// Says whether one axis, or all of them, is off, sampled now and then, or always on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct AxisChoice {
    /// `None` for every axis that has no choice of its own.
    axis: Option<&'static Axis>,
    when: When,
}

impl AxisChoice {
    /// Turns off every axis.
    pub const ALL_OFF: Self = Self { axis: None, when: When::Never };

    /// The flags that it asks some batch to have.
    pub fn flags(&self) -> Vec<&'static str> {
        let axes = self.axis.map_or(&AXES[..], std::slice::from_ref);
        match self.when {
            When::Never => Vec::new(),
            When::Sometimes => {
                axes.iter().flat_map(|it| it.settings).flat_map(|it| it.flags).copied().collect()
            }
            When::Always(setting) => setting.flags.into(),
        }
    }

    /// Whether it decides the axis that `other` is about.
    pub fn covers_axis_of(&self, other: &Self) -> bool {
        self.axis.is_none() || self.axis == other.axis
    }

    /// Refuses two choices for one axis that differ.
    pub fn validate(choices: &[Self]) -> Result<()> {
        for one in choices {
            if let Some(other) = choices.iter().find(|it| it.axis == one.axis && *it != one) {
                bail!("--axis has both {one} and {other}. Leave one out.");
            }
        }
        Ok(())
    }

    /// What `choices` say about `axis` by name, or else about all axes, or else its default.
    pub(super) fn resolve(choices: &[Self], axis: &Axis) -> When {
        let about = |named| choices.iter().find(|it| it.axis == named).map(|it| it.when);
        let default = if axis.by_default { When::Sometimes } else { When::Never };
        about(Some(axis)).or(about(None)).unwrap_or(default)
    }
}

impl FromStr for AxisChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let (name, when) = text.split_once('=').unwrap_or((&text, "on"));
        let axis = AXES.iter().find(|it| it.name == name);
        let names = || Vec::from_iter(AXES.iter().map(|it| it.name)).join(", ");
        ensure!(
            axis.is_some() || name == "all",
            "`{name}` is not the name of a sampled flag. Use one of: {}, all.",
            names()
        );
        let settings = axis.map_or(&[][..], |it| it.settings);
        let when = match when {
            "off" => When::Never,
            "sometimes" => When::Sometimes,
            _ => {
                let setting = settings.iter().find(|it| it.name == when || when == "on");
                When::Always(setting.with_context(|| {
                    let known = settings.iter().map(|it| it.name).chain(["sometimes", "off"]);
                    let known = Vec::from_iter(known).join(", ");
                    format!("{name} cannot be `{when}`. Use one of: {known}.")
                })?)
            }
        };
        Ok(Self { axis, when })
    }
}

impl fmt::Display for AxisChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = match self.when {
            When::Never => "off",
            When::Sometimes => "sometimes",
            When::Always(setting) => setting.name,
        };
        write!(f, "{}={when}", self.axis.map_or("all", |it| it.name))
    }
}

impl From<AxisChoice> for String {
    fn from(choice: AxisChoice) -> Self {
        choice.to_string()
    }
}

impl TryFrom<String> for AxisChoice {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

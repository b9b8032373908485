//! How a user names a compiler: `[NAME=]C`, where `C` is a path, a name on PATH or a release.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::{Error, Release};

/// Where a compiler comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A path, or a bare name to look up on PATH.
    Program(PathBuf),
    /// A release in the [`Store`](crate::Store).
    Release(Release),
}

/// A compiler as the user named it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CompilerSpec {
    /// The label to use in results.
    pub name: Option<String>,
    /// Where to find it.
    pub origin: Origin,
}

impl From<Release> for CompilerSpec {
    fn from(release: Release) -> Self {
        Self { name: None, origin: Origin::Release(release) }
    }
}

impl FromStr for Release {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::all()
            .find(|release| release.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::UnknownRelease(text.into()))
    }
}

impl FromStr for CompilerSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // A slash marks a path, in which `=` and `@` are ordinary characters.
        let (name, compiler) = match text.split_once('=') {
            Some((name, compiler)) if !name.contains('/') => (Some(name), compiler),
            _ => (None, text),
        };
        if name == Some("") || compiler.is_empty() {
            return Err(Error::BadSpec(text.into()));
        }
        let origin = if compiler.contains('@') && !compiler.contains('/') {
            Origin::Release(compiler.parse()?)
        } else {
            Origin::Program(compiler.into())
        };
        Ok(Self { name: name.map(Into::into), origin })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(program) => program.display().fmt(f),
            Self::Release(release) => release.fmt(f),
        }
    }
}

impl fmt::Display for CompilerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.name {
            write!(f, "{name}=")?;
        }
        self.origin.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read_and_printed_back() {
        let program = |path: &str| Origin::Program(path.into());
        let dpcpp = Release::Dpcpp { version: "2025.1.0", clang: 20 };
        for (text, name, origin) in [
            ("clang@17", None, Origin::Release(Release::Clang(17))),
            ("old=clang@15", Some("old"), Origin::Release(Release::Clang(15))),
            ("dpcpp@2025.1.0", None, Origin::Release(dpcpp)),
            ("clang-19", None, program("clang-19")),
            ("new=build/bin/clang", Some("new"), program("build/bin/clang")),
            ("./asserts=on/llvm@20/clang", None, program("./asserts=on/llvm@20/clang")),
        ] {
            let spec: CompilerSpec = text.parse().unwrap();
            assert_eq!(spec, CompilerSpec { name: name.map(Into::into), origin });
            assert_eq!(spec.to_string(), text);
        }
    }

    #[test]
    fn malformed_specs_are_refused() {
        for text in ["", "=clang", "new="] {
            assert!(matches!(text.parse::<CompilerSpec>(), Err(Error::BadSpec(_))), "{text}");
        }
        for text in ["clang@14", "clang@99", "clang@", "clang@17.0", "gcc@15"] {
            let spec = text.parse::<CompilerSpec>();
            assert!(matches!(spec, Err(Error::UnknownRelease(_))), "{text}");
        }
    }
}

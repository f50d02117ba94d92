//! Source files, and what kind each is by its name.

use std::path::{Path, PathBuf};

use accc_source::{SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
    Assembly,
}

impl Language {
    /// The variable that chooses the host compiler, and the default.
    pub(crate) fn host_compiler(self) -> (&'static str, &'static str) {
        match self {
            Self::C | Self::Assembly => ("ACCC_CC", "gcc"),
            Self::Cxx => ("ACCC_CXX", "g++"),
            Self::Fortran => ("ACCC_FC", "gfortran"),
        }
    }

    pub(crate) fn has_directives(self, text: &[u8]) -> bool {
        match self {
            Self::C | Self::Cxx => accc_front_c::has_directives(text),
            Self::Fortran => accc_front_fortran::has_directives(text),
            Self::Assembly => false,
        }
    }

    /// Whether preprocessed text brings in OpenACC's header or module, or mentions it.
    pub(crate) fn may_use_api(self, text: &[u8]) -> bool {
        let names: &[&str] = match self {
            Self::Fortran => &["openacc", "accel_lib", "cudafor"],
            _ => &["/openacc.h\""],
        };
        let text = String::from_utf8_lossy(text).to_ascii_lowercase();
        names.iter().any(|name| text.contains(name))
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub language: Language,
    /// Whether it goes through the preprocessor.
    pub preprocessed: bool,
    /// Whether it is Fortran in fixed form.
    pub fixed_form: bool,
    /// Whether it is a header, which is precompiled and gives no object.
    pub is_header: bool,
}

impl Source {
    pub const STANDARD_INPUT: &str = "-";

    /// The languages of `-x`, each with an extension that means the same.
    pub const KINDS: [(&str, &str); 12] = [
        ("c", "c"),
        ("cpp-output", "i"),
        ("c-header", "h"),
        ("c++", "cc"),
        ("c++-header", "hh"),
        ("c++-cpp-output", "ii"),
        ("f77", "f"),
        ("f77-cpp-input", "F"),
        ("f95", "f90"),
        ("f95-cpp-input", "F90"),
        ("assembler", "s"),
        ("assembler-with-cpp", "S"),
    ];

    /// A source with no path yet, in the language's usual form.
    pub fn in_language(language: Language) -> Self {
        Self {
            path: PathBuf::new(),
            language,
            preprocessed: true,
            fixed_form: false,
            is_header: false,
        }
    }

    /// A source of the same kind.
    pub fn at(&self, path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..self.clone()
        }
    }

    /// Follows gcc's extensions. Any other file is for the linker.
    pub fn recognise(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        let is_header = matches!(
            extension,
            "h" | "hh" | "hp" | "hpp" | "hxx" | "h++" | "H" | "HPP" | "tcc"
        );
        let (language, preprocessed, fixed_form) = match extension {
            "c" | "i" | "h" => (Language::C, true, false),
            _ if is_header => (Language::Cxx, true, false),
            "cc" | "cp" | "cpp" | "cxx" | "c++" | "C" | "CPP" | "ii" => {
                (Language::Cxx, true, false)
            }
            "f" | "for" | "ftn" => (Language::Fortran, false, true),
            "F" | "FOR" | "FTN" | "fpp" | "FPP" => (Language::Fortran, true, true),
            "f90" | "f95" | "f03" | "f08" | "cuf" => (Language::Fortran, false, false),
            "F90" | "F95" | "F03" | "F08" | "CUF" => (Language::Fortran, true, false),
            "s" => (Language::Assembly, false, false),
            "S" | "sx" => (Language::Assembly, true, false),
            _ => return None,
        };
        Some(Self {
            path: path.to_owned(),
            language,
            preprocessed,
            fixed_form,
            is_header,
        })
    }

    /// The language as gcc's `-x` spells it.
    pub fn gcc_language(&self) -> &'static str {
        match (self.language, self.preprocessed) {
            (Language::C, _) if self.is_header => "c-header",
            (Language::Cxx, _) if self.is_header => "c++-header",
            (Language::C, _) => "c",
            (Language::Cxx, _) => "c++",
            (Language::Fortran, true) => "f95-cpp-input",
            (Language::Fortran, false) => "f95",
            (Language::Assembly, true) => "assembler-with-cpp",
            (Language::Assembly, false) => "assembler",
        }
    }

    pub fn folder(&self) -> &Path {
        let parent = self.path.parent().filter(|parent| *parent != Path::new(""));
        parent.unwrap_or(Path::new("."))
    }

    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new(Self::STANDARD_INPUT)
    }

    pub fn object_name(&self) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension("o")
    }
}

/// Each line of the text, with its span.
pub fn lines(map: &SourceMap) -> impl Iterator<Item = (&[u8], Span)> {
    let mut end = 0;
    map.text()
        .split_inclusive(|&byte| byte == b'\n')
        .map(move |line| {
            end += line.len();
            (line, Span::new(end - line.len()..end))
        })
}

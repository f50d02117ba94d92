//! The steps that only Fortran needs before its front end and gfortran can read it.

mod include;
mod modules;
mod one_run;
mod repair;
mod standard;
mod stdpar;

use std::ffi::OsStr;

use accc_front_fortran::Form;
use accc_front_fortran::dialect::{Conditional, ask_of_parts_in_place};
use accc_source::SourceMap;

use crate::compile::Job;
use crate::error::Result;
pub use include::{HEEDS_HEADING, heading};
pub use repair::StandIn;

const LINE_LENGTH: &str = "-ffixed-line-length-";

/// The text of a source with all that it includes, and its conditional lines settled.
pub struct Expanded {
    pub text: Vec<u8>,
    /// Whether it has code that gfortran would not see in the original, such as `!@acc` lines.
    pub has_hidden_code: bool,
}

impl Job<'_> {
    pub fn form(&self) -> Form {
        if !self.source.fixed_form {
            return Form::Free;
        }
        let flag = self.session.options.starting_with(&[LINE_LENGTH]).last();
        let written = flag.map(OsStr::to_string_lossy);
        let columns = match (&self.stand_in, written) {
            (Some(stand_in), _) if stand_in.has_long_lines => None,
            (_, Some(flag)) => flag[LINE_LENGTH.len()..].parse().ok(),
            (_, None) => return Form::FIXED,
        };
        Form::Fixed {
            columns: columns.filter(|&columns| columns != 0),
        }
    }

    pub fn expand_fortran(&self, text: Vec<u8>) -> Result<Expanded> {
        let (options, form) = (&self.session.options, self.form());
        let named = self.session.folders(&["-I"]);
        let folders: Vec<_> = [self.source.folder()].into_iter().chain(named).collect();
        let (mut has_hidden_code, mut bytes) = (false, 0);
        let mut text = include::expand(&self.source.path, text, &folders, &mut |text| {
            has_hidden_code |= options.targets() != 0 && Conditional::OpenAcc.enable(text, form);
            if options.switch("-fopenmp", "-fno-openmp") == Some(true) {
                Conditional::OpenMp.enable(text, form);
            }
            if options.has("-fd-lines-as-code") {
                Conditional::Debug.enable(text, form);
            }
            bytes += text.len() as u64;
            self.check_size(bytes)
        })?;
        if options.offloads_concurrent && options.targets() != 0 {
            let map = SourceMap::new(&self.source.path.to_string_lossy(), text);
            text = stdpar::with_directives(&map, form);
        }
        let is_strict = options.targets() != 0 && options.names_fortran_standard();
        let rewritten = is_strict
            .then(|| ask_of_parts_in_place(&self.source.path.to_string_lossy(), &text, form))
            .flatten();
        Ok(Expanded {
            has_hidden_code: has_hidden_code || rewritten.is_some(),
            text: rewritten.unwrap_or(text),
        })
    }
}

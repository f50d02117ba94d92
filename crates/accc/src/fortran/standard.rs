//! Keeps the intrinsics that `-std=` hides from taking the place of the program's own procedures.

use std::fs;

use accc_front_fortran::dialect;
use accc_source::SourceMap;

use crate::compile::Job;
use crate::error::{Context, Result};

impl Job<'_> {
    pub fn keep_own_procedures(&mut self, map: &mut SourceMap) -> Result<()> {
        if !self.session.options.names_fortran_standard() {
            return Ok(());
        }
        let names = Vec::from_iter(dialect::called_names(map.text(), self.form()));
        let hidden = self.hidden_intrinsics(names)?;
        if !hidden.is_empty()
            && let Some(text) = self.with_setting(|it| dialect::declare_external(map, it, &hidden))
        {
            self.substitute(&text, true)?;
            *map = SourceMap::new(map.path(), text);
        }
        Ok(())
    }

    /// Only gfortran knows its own, so it is asked to declare each name `intrinsic`.
    fn hidden_intrinsics(&self, names: Vec<String>) -> Result<Vec<String>> {
        let path = self.session.new_folder()?.join("probe");
        let lines = names.iter().map(|name| format!("      intrinsic {name}\n"));
        fs::write(&path, lines.collect::<String>() + "      end\n").cannot("write", &path)?;
        let mut command = self.host_compiler(&[]);
        command.args([
            "-fsyntax-only",
            "-fmax-errors=0",
            "-Wno-fatal-errors",
            "-ffree-form",
        ]);
        command.args([
            "-fno-diagnostics-show-caret",
            "-fdiagnostics-color=never",
            "-x",
            "f95",
        ]);
        let output = self.session.capture(command.arg(&path))?;
        let log = String::from_utf8_lossy(&output.stderr);
        let hidden = log.lines().filter_map(|message| {
            let (line, _) = message.split_once("probe:")?.1.split_once(':')?;
            let name = names.get(line.parse::<usize>().ok()?.checked_sub(1)?)?;
            message.contains("-fall-intrinsics").then(|| name.clone())
        });
        Ok(hidden.collect())
    }
}

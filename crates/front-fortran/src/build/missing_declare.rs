//! The warning `missing-declare`.

use accc_source::Diagnostic;

use super::Builder;

impl Builder<'_, '_> {
    /// For each module variable that a `routine` of this file names, and that accc passes along.
    pub fn check_declared(&mut self) {
        let outline = self.outline;
        for (&procedure, function) in &self.routines.built {
            let (Ok(function), true) = (function, outline.is_own(procedure)) else {
                continue;
            };
            let scope = &outline.scopes.all[procedure];
            let captured = self.captures.of(*function).iter();
            for (variable, _) in
                captured.filter(|_| outline.scopes.routine_level(procedure).is_some())
            {
                let Some(naming) = self.namings.get(variable) else {
                    continue;
                };
                let (symbol, name) = (naming.first.symbol, naming.written);
                let Some((module, own_name)) = symbol.origin else {
                    continue;
                };
                let mut texts = outline.statements[scope.statements.clone()]
                    .iter()
                    .map(|it| it.text);
                let mention = texts.find_map(|text| {
                    let mut names = text.name_ranges().map(|range| text.slice(range));
                    names.find(|it| it.code() == name)
                });
                if let Some(mention) =
                    mention.filter(|_| symbol.residence.is_none() && !symbol.is_parameter)
                {
                    let message = format!(
                        "the routine `{}` uses the module variable `{name}`, which is in no `declare`",
                        scope.name
                    );
                    let effect = match outline.scopes.is_public(naming.first.scope, naming.first.name) {
                        true => "accc passes it from each region that calls the routine; other compilers refuse".to_owned(),
                        false => format!("it is private, so only regions in `{module}` can call the routine; other compilers refuse"),
                    };
                    self.report.push(
                        Diagnostic::warning("missing-declare", mention.span(), message)
                            .with_note(effect)
                            .with_note(format!("put `!$acc declare create({own_name})` in `{module}`, and `update device` it when it changes")),
                    );
                }
            }
        }
    }
}

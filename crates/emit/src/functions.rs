//! Prints what kernels and CPU code both stand on: records, constant tables and routines.

use std::collections::BTreeSet;

use accc_ir::{
    Callee, Construct, ConstructKind, ExprKind, FunctionId, Module, Origin, Stmt, VarId, visit,
};

use accc_lower::Program;

use crate::Emitter;
use crate::names::{identifier, quoted};
use crate::printer::{Dialect, Printer};
use crate::types;

/// What the name of a constant table starts with. Its number follows.
pub const CONSTANT: &str = "accc_constant_";

/// Everything that regions and exported routines call, directly or not.
#[derive(Default)]
pub struct Callees {
    pub functions: BTreeSet<FunctionId>,
    pub library: BTreeSet<&'static str>,
    /// Without the exported routines, those of them that are called are private copies.
    has_exports: bool,
}

impl Callees {
    pub fn of<'m>(
        module: &Module,
        program: &Program,
        constructs: impl Iterator<Item = &'m Construct>,
        has_exports: bool,
    ) -> Self {
        let mut callees = Self {
            has_exports,
            ..Self::default()
        };
        let mut pending = Vec::new();
        if has_exports {
            let exported = module.functions.iter().filter(|(_, it)| it.exported);
            pending.extend(exported.map(|(id, _)| id));
        }
        for construct in constructs {
            if let ConstructKind::Compute(compute) = &construct.kind {
                callees.scan(&compute.body, &mut pending);
            }
        }
        while let Some(function) = pending.pop() {
            if callees.functions.insert(function) {
                pending.extend(program.twins.get(&function));
                callees.scan(
                    module.functions[function]
                        .body
                        .as_deref()
                        .unwrap_or_default(),
                    &mut pending,
                );
            }
        }
        // Lowering copies firstprivate arrays with it.
        callees.library.insert("memcpy");
        callees
    }

    fn scan(&mut self, block: &[Stmt], pending: &mut Vec<FunctionId>) {
        visit::expressions(block, &mut |expr| match expr.kind {
            ExprKind::Call {
                callee: Callee::Function(function),
                ..
            } => pending.push(function),
            ExprKind::Call {
                callee: Callee::Library(name),
                ..
            } => _ = self.library.insert(name),
            _ => {}
        });
    }
}

impl Emitter<'_> {
    /// A routine that other files share goes by its linker name; any other is this file's own.
    pub(crate) fn function_name(&self, id: FunctionId, dialect: Dialect) -> String {
        let function = &self.module.functions[id];
        match dialect {
            Dialect::Cuda if function.exported || function.body.is_none() => {
                format!("accc_routine_{}", symbol_part(&function.symbol))
            }
            _ => format!("accc_{}_{}", id.index(), identifier(&function.name)),
        }
    }

    /// What precedes each definition that exports the function.
    pub(crate) fn export_attribute(&self, id: FunctionId) -> &'static str {
        match (self.module.weak_symbols).contains(&self.module.functions[id].symbol) {
            true => "__attribute__((weak)) ",
            false => "",
        }
    }

    /// Other files' CPU code calls it too, and the host compiler has made no such function.
    fn is_shared_twin(&self, id: FunctionId) -> bool {
        self.module.functions[id].exported && self.program.twins.values().any(|twin| *twin == id)
    }

    /// Another file's routine needs no host version in a build that only debugging runs on the CPU.
    pub(crate) fn may_lack_host_version(&self, id: FunctionId) -> bool {
        !self.has_cpu_code()
            && (self.module.functions[id].body.is_none()
                || self.module.host_symbols.contains_key(&id))
    }

    /// Another file's routine is the host compiler's function, unless that file offers its own.
    fn cpu_names(&self, id: FunctionId, callees: &Callees) -> String {
        let (function, name) = (
            &self.module.functions[id],
            self.function_name(id, Dialect::C),
        );
        let declare = |symbol: &str, attribute: &str| {
            let symbol = quoted(symbol);
            format!(
                "extern __typeof__({name}) {name}_cpu __asm__({symbol}) __attribute__(({attribute}));\n"
            )
        };
        match (self.module.cpu_symbols.get(&id), &function.body) {
            (Some(symbol), _) if callees.has_exports => {
                self.export_attribute(id).to_owned()
                    + &declare(symbol, &format!("alias(\"{name}\")"))
            }
            (_, None) => {
                declare(&accc_ir::directory::cpu_symbol(&function.symbol), "weak")
                    + &format!("#define {name} ({name}_cpu ? {name}_cpu : {name})\n")
            }
            _ => String::new(),
        }
    }

    fn host_version(&self, id: FunctionId, dialect: Dialect) -> Option<&String> {
        (self.module.host_symbols.get(&id)).filter(|_| dialect == Dialect::C)
    }

    /// The records, and these constant tables.
    pub(crate) fn data_definitions(
        &self,
        dialect: Dialect,
        constants: impl Iterator<Item = VarId>,
    ) -> String {
        let mut text = types::record_definitions(self.module, &self.fields);
        let device = if dialect == Dialect::Cuda {
            "__device__ "
        } else {
            ""
        };
        for id in constants {
            let variable = &self.module.variables[id];
            if let Origin::Constant(bytes) = &variable.origin {
                let values: Vec<String> = bytes
                    .chunks(32)
                    .map(|row| row.iter().map(|byte| format!("{byte},")).collect())
                    .collect();
                text += &format!(
                    "\n// {}\nalignas(16) static {device}const unsigned char {CONSTANT}{}[{}] = {{\n    {}\n}};\n",
                    identifier(&variable.name),
                    id.index(),
                    bytes.len().max(1),
                    values.join("\n    ")
                );
            }
        }
        text
    }

    pub(crate) fn routines(&self, dialect: Dialect, callees: &Callees) -> String {
        let mut text = String::new();
        for &function in &callees.functions {
            let mut out = Printer::new(self, dialect);
            let signature = out.signature(function, callees, false);
            let is_external = self.module.functions[function].body.is_none();
            let has_team_form = self.program.team_routines.contains_key(&function)
                || (is_external
                    && self.module.functions[function]
                        .level
                        .is_some_and(|it| it != accc_ir::RoutineLevel::Seq));
            if dialect == Dialect::Cuda && has_team_form {
                text += &format!("\n{};", out.signature(function, callees, true));
            }
            if dialect == Dialect::Cuda && self.optional_imports.contains(&function) {
                let name = self.function_name(function, dialect);
                text += &format!("\n#ifndef __CUDACC__\n#pragma weak {name}\n#endif");
            }
            let is_shared_twin = self.is_shared_twin(function) && callees.has_exports;
            let weak = match dialect == Dialect::C && self.may_lack_host_version(function) {
                true => "__attribute__((weak)) ",
                false => "",
            };
            let bound = self.host_version(function, dialect);
            let other_names = (dialect == Dialect::C).then(|| self.cpu_names(function, callees));
            let function = &self.module.functions[function];
            let is_host_symbol =
                dialect == Dialect::C && (is_external || is_shared_twin || bound.is_some());
            text += &format!(
                "\n{weak}{signature}{};\n",
                if is_host_symbol {
                    format!(" __asm__({})", quoted(bound.unwrap_or(&function.symbol)))
                } else {
                    String::new()
                }
            );
            text += &other_names.unwrap_or_default();
        }
        for &function in &callees.functions {
            if let Some(body) = &self.module.functions[function].body
                && self.host_version(function, dialect).is_none()
            {
                let mut out = Printer::new(self, dialect);
                let signature = out.signature(function, callees, false);
                out.line("");
                out.line(self.heading(self.module.functions[function].span));
                out.move_to(self.module.functions[function].span);
                out.braces(signature, |out| out.block(body));
                text += &out.finish();
            }
            if let Some(routine) = self
                .program
                .team_routines
                .get(&function)
                .filter(|_| dialect == Dialect::Cuda)
            {
                let mut out = Printer::new(self, dialect);
                let signature = out.signature(function, callees, true);
                out.line("");
                out.move_to(self.module.functions[function].span);
                out.team_routine(signature, routine);
                text += &out.finish();
            }
        }
        text
    }
}

/// A linker name within an identifier. Unlike [`identifier`], this keeps different names apart.
pub fn symbol_part(symbol: &str) -> String {
    symbol
        .bytes()
        .map(|byte| {
            if byte.is_ascii_alphanumeric() || byte == b'_' {
                char::from(byte).to_string()
            } else {
                format!("_x{byte:02x}")
            }
        })
        .collect()
}

impl Printer<'_> {
    fn signature(&mut self, id: FunctionId, callees: &Callees, is_for_team: bool) -> String {
        let function = &self.module.functions[id];
        let linkage = match (self.dialect, function.body.is_none()) {
            (Dialect::C, true) => "extern",
            (Dialect::C, false) if self.unit.is_shared_twin(id) && callees.has_exports => "extern",
            (Dialect::C, false) if self.module.host_symbols.contains_key(&id) => "extern",
            (Dialect::C, false) => "static",
            (Dialect::Cuda, false) if !(function.exported && callees.has_exports) => {
                "static __device__"
            }
            (Dialect::Cuda, _) => "extern \"C\" __device__",
        };
        let parameters: Vec<String> = function
            .parameters
            .iter()
            .map(|&parameter| self.declaration(parameter))
            .chain(is_for_team.then(|| "accc_team_space accc_space".to_owned()))
            .collect();
        let name = types::named(
            &self.spell(&function.result),
            &match is_for_team {
                true => self.team_name(id),
                false => self.unit.function_name(id, self.dialect),
            },
        );
        let attribute = match (self.dialect, self.unit.export_attribute(id)) {
            (_, attribute) if attribute.is_empty() || !linkage.starts_with("extern") => "",
            (Dialect::Cuda, _) => "ACCC_WEAK ",
            (Dialect::C, attribute) => attribute,
        };
        format!(
            "{linkage} {attribute}{name}({})",
            if parameters.is_empty() {
                "void".to_owned()
            } else {
                parameters.join(", ")
            }
        )
    }
}

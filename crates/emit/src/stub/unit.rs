//! Prints the whole stub file: the tables that describe an object to the runtime, then the stubs.

use std::os::unix::ffi::OsStrExt;

use accc_abi::{TARGET_EMULATE, VERSION};
use accc_ir::library;

use crate::call_graph::{routine_marker, team_marker};
use crate::functions::Callees;
use crate::names::quoted;
use crate::printer::{Dialect, Printer};
use crate::{Emitter, Image};

impl Emitter<'_> {
    /// C for gcc, with OpenMP on. It embeds the images and the notes from their files.
    pub fn stub_source(&self, images: &[Image], notes: &str) -> String {
        let mut out = Printer::new(self, Dialect::C);
        out.line(format!(
            "// Host code that accc generated from {}.",
            quoted(self.map.path())
        ));
        out.line("#include \"accc_stub.h\"");
        if self.compares {
            out.line("#include \"accc_compare.h\"");
        }
        out.line(self.host_prelude(&self.callees));
        out.line(crate::members::tables(self.module, self.map));
        out.line(crate::layouts::definitions(self.module, self.program));
        out.line(format!(
            "ACCC_EMBED(accc_notes, {});",
            quoted(quoted(notes))
        ));
        self.unit_tables(&mut out, images);
        self.kernel_tables(&mut out);
        out.finish()
            + &self
                .stubs
                .iter()
                .map(|stub| stub.text.as_str())
                .collect::<String>()
    }

    /// The library functions, records, tables and routines that code for the CPU stands on.
    pub(super) fn host_prelude(&self, callees: &Callees) -> String {
        let mut text = String::new();
        for name in &callees.library {
            text += &format!("#ifndef accc_{name}\n#define accc_{name} __builtin_{name}\n#endif\n");
        }
        text + &self.data_definitions(Dialect::C, self.constants.values().copied())
            + &self.routines(Dialect::C, callees)
    }

    fn uses_queues(&self) -> bool {
        let mut constructs = self.module.constructs.iter();
        constructs.any(|construct| construct.queue.is_some())
    }

    /// Whether any device code of this file may print.
    fn may_print(&self) -> bool {
        let prints =
            |name| library::find(name).is_some_and(|(_, it)| it == library::Effect::Prints);
        let is_elsewhere = |&id| self.module.functions[id].body.is_none();
        self.trip_counts == crate::TripCounts::Warn
            || self.callees.library.iter().copied().any(prints)
            || self.callees.functions.iter().any(is_elsewhere)
    }

    /// Whether regions may run on the CPU for any other reason than debugging.
    pub fn has_cpu_code(&self) -> bool {
        self.targets & accc_abi::TARGET_MULTICORE != 0 || self.runs_plain_loops()
    }

    /// Whether regions may run on one core, in place of the program's own loops.
    pub fn runs_plain_loops(&self) -> bool {
        self.targets & accc_abi::TARGET_HOST != 0
            || (self.module.constructs.iter()).any(|construct| construct.condition.is_some())
    }

    fn unit_tables(&self, out: &mut Printer, images: &[Image]) {
        let mut listed = String::new();
        for (index, image) in images.iter().enumerate() {
            out.line(format!(
                "ACCC_EMBED(accc_image_{index}, {});",
                quoted(quoted(image.path.as_os_str().as_bytes()))
            ));
            listed += &format!(
                "{{accc_image_{index}, (unsigned long)accc_image_{index}_length, {}, {}}}, ",
                image.capability, image.piece
            );
        }
        out.line(format!(
            "static const accc_image accc_images[] = {{{listed}}};"
        ));

        // The name of each routine is itself a symbol, so that the host linker finds its object.
        let (mut exports, mut imports) = (String::new(), String::new());
        for &id in self.callees.functions.iter().filter(|_| self.has_device()) {
            let function = &self.module.functions[id];
            let (marker, attribute) = (routine_marker(function), self.export_attribute(id));
            if let Some(team) = team_marker(function) {
                if function.body.is_none() {
                    out.line(format!(
                        "extern const char {team}; __attribute__((used)) static const char *const {team}_user = &{team};"
                    ));
                } else if function.exported {
                    out.line(format!("{attribute}const char {team} = 0;"));
                }
            }
            if self.optional_imports.contains(&id) {
                imports += &format!("{}, ", quoted(self.function_name(id, Dialect::Cuda)));
            } else if function.body.is_none() {
                out.line(format!("extern const char {marker}[];"));
                imports += &format!("{marker}, ");
            } else if function.exported {
                out.line(format!(
                    "{attribute}const char {marker}[] = {};",
                    quoted(self.function_name(id, Dialect::Cuda))
                ));
                exports += &format!("{marker}, ");
            }
        }
        if let Some(graph) = self.call_graph().filter(|_| self.has_device()) {
            out.line(graph);
        }
        out.line(format!(
            "static const char *const accc_exports[] = {{{exports}0}};"
        ));
        out.line(format!(
            "static const char *const accc_imports[] = {{{imports}0}};"
        ));
        out.line(format!(
            "static accc_unit accc_this_unit = {{{VERSION}, {}, {}, accc_images, {}, {}, accc_exports, accc_imports, accc_notes, (unsigned long)accc_notes_length}};",
            self.targets,
            quoted(self.map.path()),
            images.len(), u8::from(self.uses_queues())));
        for name in &self.module.publishers {
            out.line(format!("void {name}(void);"));
            out.line(format!("__attribute__((constructor(102))) static void {name}_add(void) {{ accc_rt_add_publisher({name}); }}"));
        }
        // Before the program's own constructors, which may already use directives.
        out.line("__attribute__((constructor(101))) static void accc_register(void) { accc_rt_register(&accc_this_unit); }");
        out.line("__attribute__((constructor(102))) static void accc_start(void) { accc_rt_start(&accc_this_unit); }");
    }

    fn kernel_tables(&self, out: &mut Printer) {
        let may_print = self.may_print();
        for (number, kernel) in self.kernels.iter().enumerate() {
            let site = self.site(&kernel.construct.function, kernel.launch.span);
            let mut variants = String::new();
            for name in kernel.names() {
                let mut emulated = "0".to_owned();
                if self.targets & TARGET_EMULATE != 0 {
                    emulated = self.emulated_symbol(name);
                    out.line(format!("void {emulated}(const void *);"));
                }
                variants += &format!(
                    "\n    {{&accc_this_unit, {}, {site}, {emulated}, {}, {}, {}, {}, {}}},",
                    quoted(name),
                    u8::from(kernel.is_cooperative()),
                    u8::from(!kernel.launch.results.is_empty() && !may_print),
                    u8::from(kernel.launch.only_reduces),
                    u8::from(crate::kernel::may_reverse(kernel.launch)),
                    self.piece_of(number)
                );
            }
            out.line(format!(
                "static accc_kernel accc_kernel_{number}[] = {{{variants}\n}};"
            ));
        }
    }
}

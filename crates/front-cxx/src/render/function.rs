//! Functions: those of the host that hold directives, and those that device code calls.

use std::collections::HashSet;

use accc_ir::library;
use accc_source::Span;

use super::call::c_library_name;
use super::variable::is_pointer_on_host;
use super::{Body, Mode, Renderer};
use crate::clang::Cursor;
use crate::splice::Meaning;
use crate::wording::Words;
use crate::{Result, error};

/// A pointer to one object is written as an array parameter of this length, which tells how much to
/// copy. A literal `1` would not, since C programs write that for arrays of any length.
pub const ONE: &str = "__accc_one";

/// What a version of a function gets in parts: see [`super::loose`].
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Apart {
    pub captures: bool,
    /// By position.
    pub parameters: Vec<usize>,
}

/// A function whose body is still to be written.
pub struct Pending<'u> {
    definition: Cursor<'u>,
    name: String,
    call: (Span, String),
    apart: Apart,
}

fn wanted_name(function: Cursor) -> String {
    let name = function.name();
    match function.parent().filter(|_| function.is_method()) {
        _ if function.is_lambda() => "lambda".to_owned(),
        Some(class) => format!("{}_{name}", class.name()),
        // The C front end would take it for the library's.
        None if library::find(&name).is_some() && function.symbol() != name => name + "_",
        None => name,
    }
}

impl<'u> Body<'u> {
    fn on_device(function: Cursor<'u>, call: &(Span, String), apart: &Apart) -> Self {
        Self {
            function: Some(function),
            mode: Mode::Device,
            call: Some(call.clone()),
            is_loose: apart.captures,
            ..Self::default()
        }
    }
}

impl<'u> Renderer<'u> {
    fn this_parameter(&mut self, class: Option<Cursor<'u>>) -> Vec<String> {
        self.local_name("this", Meaning::Pointer("this".to_owned()));
        Vec::from_iter(class.map(|class| {
            format!(
                "{} *this",
                match class.ty().complex_part() {
                    Some(_) => super::types::arithmetic(class.ty()).unwrap_or_default(),
                    None => self.tag(class.ty()),
                }
            )
        }))
    }

    pub(super) fn host_function(&mut self, function: Cursor<'u>) -> Result<()> {
        let Some(body) = function.body() else {
            return Ok(());
        };
        self.body = Body {
            function: Some(function),
            ..Body::default()
        };
        let method = function
            .scopes()
            .find(|it| it.has_this() && !it.is_lambda());
        let mut parameters = self.this_parameter(None);
        self.local_name(ONE, Meaning::Pointer("1".to_owned()));
        parameters.push(format!("long {ONE}"));
        if let Some(class) = method.and_then(Cursor::parent) {
            parameters.push(self.declare(class.ty(), &format!("this[{ONE}]"), function)?);
            self.body.this = self.part_of_whole(("this", "this"), class.ty(), function)?;
        }
        for parameter in function.arguments() {
            let ty = parameter.ty();
            match self.introduce(parameter) {
                Ok((declaration, _)) if ty.is_reference() && !is_pointer_on_host(ty) => {
                    self.body.prologue += &format!("static {declaration}; ");
                }
                Ok((_, name)) if ty.is_reference() && ty.target().bytes().is_some() => {
                    parameters.push(self.declare(
                        ty.target(),
                        &format!("{name}[{ONE}]"),
                        parameter,
                    )?);
                }
                Ok((declaration, _)) => parameters.push(declaration),
                Err(_) => {}
            }
        }
        // Its statements share a scope with its parameters, as the C front end expects.
        let block = self.statement(body)?;
        let inside = block.split_once('{').map_or("}", |(_, inside)| inside);
        let inside = if body.kind() == "CompoundStmt" {
            inside.to_owned()
        } else {
            format!("{block} }}")
        };
        let inside = inside.strip_suffix('}').unwrap_or_default();
        let last = self.writes_of_callers(function);
        let name = self.unique_name(&wanted_name(function), None);
        self.show_as(&name, Words::Plain(function.display_name()));
        let marker = self.marker(self.span(function));
        parameters.append(&mut self.body.extra_parameters);
        let (parameters, prologue) = (parameters.join(", "), &self.body.prologue);
        self.definitions_text +=
            &format!("{marker}long {name}({parameters}) {{ {prologue}{inside}{last}}}\n");
        Ok(())
    }

    /// The sites of the `routine` directives that mark a function, or the template that it is from.
    pub(super) fn routine_sites(&self, function: Cursor<'u>) -> Vec<usize> {
        let origins =
            std::iter::successors(Some(function), |it| it.template().filter(|its| its != it));
        let origins: Vec<_> = origins.map(Cursor::canonical).collect();
        let marks = self.survey.routines.iter();
        marks
            .filter(|(marked, _)| origins.contains(marked))
            .map(|&(_, site)| site)
            .collect()
    }

    /// Device code in other files may call what `routine` marks.
    pub(super) fn request_routines(&mut self) -> Result<()> {
        let instances = self.exported_instances();
        (self.plan.exported_instances).extend(instances.iter().map(|it| it.symbol()));
        for function in instances {
            self.function(function, function)?;
        }
        for &(function, _) in &self.survey.routines {
            let is_template = function.scopes().any(Cursor::is_template);
            let is_replaced = self.bound(function).is_some();
            if !is_template
                && !is_replaced
                && function.definition().is_some_and(|it| !it.is_inline())
            {
                self.function(function, function)?;
            }
        }
        for (index, site) in self.shadow.sites.iter().enumerate() {
            if site.directive.kind != accc_directive::Kind::Routine
                || self.survey.routines.iter().any(|&(_, its)| its == index)
            {
                continue;
            }
            let Some(name) = site.directive.routine().name else {
                let message = "`routine` with no name must be followed by a function's definition or prototype";
                return Err(error("misplaced-directive", site.line, message));
            };
            let written = self.shadow.source.snippet(name.span);
            if library::find(written.trim_start_matches("std::")).is_none() {
                return Err(error(
                    "undeclared",
                    name.span,
                    format!("the function `{written}` is undeclared"),
                ));
            }
        }
        Ok(())
    }

    /// The head of a device function. Its parameters come into scope.
    fn head(&mut self, function: Cursor<'u>, name: &str, apart: &Apart) -> Result<String> {
        let class = function.parent().filter(|_| function.has_this());
        let mut parameters = self.this_parameter(class.filter(|_| !self.body.is_loose));
        if let Some(closure) = class.filter(|_| self.body.is_loose) {
            parameters = self.leaf_parameters((None, closure.ty()), function)?;
        }
        for (position, parameter) in function.arguments().into_iter().enumerate() {
            if apart.parameters.contains(&position) {
                let (written, ty) = (parameter.name(), parameter.ty().referred());
                parameters.extend(self.leaf_parameters((Some(&written), ty), parameter)?);
                continue;
            }
            self.check_lifetime(parameter.ty(), parameter)?;
            parameters.push(self.introduce(parameter)?.0);
        }
        let list = if parameters.is_empty() {
            "void".to_owned()
        } else {
            parameters.join(", ")
        };
        let head =
            self.declare_writable(function.result_type(), &format!("{name}({list})"), function)?;
        let is_shared = function.has_external_linkage()
            && !function.is_inline()
            && (function.template().is_none()
                || self.plan.exported_instances.contains(&function.symbol()))
            && apart.parameters.is_empty();
        let storage =
            if is_shared || function.definition().is_none() || self.has_host_version(function) {
                ""
            } else {
                "static "
            };
        Ok(format!(
            "{}{storage}{head}",
            self.marker(self.span(function))
        ))
    }

    /// Gives the C name of a function that device code calls, and sees to its definition.
    pub(super) fn function(&mut self, function: Cursor<'u>, call: Cursor) -> Result<String> {
        let bound = self
            .bound(function)
            .filter(|_| !self.has_host_version(function));
        self.request(bound.unwrap_or(function), call, Apart::default())
    }

    pub(super) fn request(
        &mut self,
        function: Cursor<'u>,
        call: Cursor,
        apart: Apart,
    ) -> Result<String> {
        let version = (function.canonical(), apart.clone());
        if let Some(known) = self.functions.get(&version) {
            return Ok(known.clone());
        }
        let (written, sites) = (function.name(), self.routine_sites(function));
        let has_host_version = self.has_host_version(function);
        let definition = function
            .definition()
            .or(Some(function).filter(|it| it.is_defaulted()))
            .filter(|_| !has_host_version);
        let is_library = function.is_in_system_header() || written.starts_with("acc_");
        let is_missing = definition.is_none() || c_library_name(function).is_some();
        if is_library && is_missing && sites.is_empty() {
            return Err(self.unsupported(
                call,
                match &*written {
                    "operator new" | "operator delete" | "__builtin_operator_new" => {
                        "allocation".to_owned()
                    }
                    _ if written.starts_with("__throw_") => "throwing an exception".to_owned(),
                    _ => format!("the library function `{written}`"),
                },
            ));
        }
        if let Some(closure) = function.parent().filter(|_| function.is_lambda()) {
            let mut names = HashSet::new();
            if !self
                .captures(closure.ty())
                .into_iter()
                .all(|it| names.insert(it.name))
            {
                return Err(self.unsupported(call, "a lambda that captures a parameter pack"));
            }
        }
        if function.is_variadic() {
            return Err(self.unsupported(
                call,
                format!("`{written}`, which takes a variable number of arguments,"),
            ));
        }
        self.check_lifetime(function.result_type(), call)?;
        let call = match &self.body.call {
            Some(outer) if call.is_in_system_header() => outer.clone(),
            _ => (self.span(call), written),
        };
        let name = self.unique_name(&wanted_name(function), None);
        self.show_as(&name, Words::Plain(function.display_name()));
        self.plan
            .callees
            .insert(name.clone(), function.display_name());
        let own = Body::on_device(definition.unwrap_or(function), &call, &apart);
        let outer = std::mem::replace(&mut self.body, own);
        let head = self.head(definition.unwrap_or(function), &name, &apart);
        self.body = outer;
        let head = head?;
        let label = match head.contains("\nstatic ") {
            true => String::new(),
            false if has_host_version => format!(" __asm__(\"{}\")", self.host_version(function)),
            false => format!(" __asm__(\"{}\")", function.symbol()),
        };
        self.declarations_text += &format!("{head}{label};\n");
        self.functions.insert(version, name.clone());
        for site in sites {
            let mut line = self.routine_line(site, &name);
            if has_host_version {
                line = self.rebound(line, site, function, function)?;
            }
            self.declarations_text += &line;
        }
        self.closures.extend(
            function
                .parent()
                .filter(|_| function.is_lambda())
                .map(Cursor::ty),
        );
        self.pending_functions
            .extend(definition.map(|definition| Pending {
                definition,
                name: name.clone(),
                call,
                apart,
            }));
        Ok(name)
    }

    pub(super) fn device_function(&mut self, pending: Pending<'u>) -> Result<()> {
        let function = pending.definition;
        self.body = Body::on_device(function, &pending.call, &pending.apart);
        let extent = function.extent().range();
        if let Some(fault) = self
            .faults
            .iter()
            .find(|it| extent.contains(&(it.offset as usize)))
        {
            return Err(self.unsupported(
                function,
                format!("code that clang rejects ({})", fault.message),
            ));
        }
        let head = self.head(function, &pending.name, &pending.apart)?;
        let is_constructor = function.kind() == "CXXConstructor";
        let start = if is_constructor {
            self.member_initializers(function)?
        } else {
            String::new()
        };
        let block = match function.body().filter(|_| !function.is_defaulted()) {
            Some(body) => self.statement(body)?,
            None if is_constructor && function.is_default_constructor() => "{}".to_owned(),
            None => return Err(self.unsupported(function, "a function that the compiler defines")),
        };
        let start = std::mem::take(&mut self.body.prologue) + &start;
        self.definitions_text += &match start.is_empty() {
            true => format!("{head} {block}\n"),
            false => format!("{head} {{ {start}{block} }}\n"),
        };
        Ok(())
    }
}

//! Keeps NVRTC from reading data that a kernel writes through the cache for read-only data.
//!
//! NVRTC joins two loads into one through a choice of addresses, as in `c ? out[i] : in[j]`. It then
//! marks that load `ld.global.nc` if *either* array is `__restrict__` and never written, so the load
//! may miss the kernel's own stores. It joins loads in too many ways to foresee, so the PTX is read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

const RESTRICT: &str = "__restrict__";

/// `text` without the `__restrict__`s that led to such loads in its `ptx`, if there are any.
pub fn mended(text: &str, ptx: &str) -> Option<String> {
    let heads: HashMap<&str, &str> = text.lines().filter_map(kernel_head).collect();
    let mut places: Vec<Range<usize>> = Vec::new();
    for entry in ptx
        .split(".entry ")
        .filter(|it| it.contains("ld.global.nc"))
    {
        let Some((name, body)) = entry.split_once('(') else {
            continue;
        };
        let formals = heads.get(name).map_or(Vec::new(), |it| split_formals(it));
        let body = body.split("\n.func").next().unwrap_or(body);
        for number in misleading(&Flow::of(body), name, &formals) {
            let word = formals[number].matches(RESTRICT).last()?;
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            places.push(start..start + word.len());
        }
    }
    let mut text = (!places.is_empty()).then(|| text.to_owned())?;
    for place in places {
        text.replace_range(place, &" ".repeat(RESTRICT.len()));
    }
    Some(text)
}

/// The name and the formal parameters, from a line `ACCC_KERNEL(bounds, name)(formals) {`.
fn kernel_head(line: &str) -> Option<(&str, &str)> {
    let (bounds_and_name, formals) = line.strip_prefix("ACCC_KERNEL(")?.split_once(")(")?;
    Some((bounds_and_name.rsplit_once(", ")?.1, formals))
}

fn split_formals(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |it: char| {
        depth += i32::from("(<".contains(it)) - i32::from(")>".contains(it));
        it == ',' && depth == 0
    };
    list.split(is_separator).collect()
}

/// How addresses move between the registers of one kernel, in any order of its instructions.
#[derive(Default)]
struct Flow<'a> {
    /// For a register or a parameter, the registers that may get an address within the same array.
    targets: HashMap<&'a str, Vec<&'a str>>,
    /// A register, and operands of which it takes one's array. There is none if it is loaded.
    choices: Vec<(&'a str, Vec<&'a str>)>,
    read_only_loads: Vec<&'a str>,
    /// What is stored through, stored or passed on.
    exposed: Vec<&'a str>,
}

impl<'a> Flow<'a> {
    fn of(body: &'a str) -> Self {
        let mut flow = Flow::default();
        for line in body.lines() {
            let mut words = line
                .split(|it: char| it.is_whitespace() || ",;[]{}+".contains(it))
                .filter(|word| !word.is_empty() && !word.starts_with('@'));
            let Some(opcode) = words.next() else { continue };
            let operands = Vec::from_iter(words.filter(|word| word.parse::<i64>().is_err()));
            flow.add(opcode, &operands);
        }
        flow
    }

    fn add(&mut self, opcode: &str, operands: &[&'a str]) {
        let Some((&result, sources)) = operands.split_first() else {
            return;
        };
        let family = opcode.split('.').next().unwrap_or(opcode);
        if opcode.starts_with("ld.global.nc") {
            self.read_only_loads.extend(sources.last());
        }
        match family {
            "st" | "atom" | "red" => self.exposed.extend(operands),
            _ if !result.starts_with("%rd") => {}
            "selp" | "mov" => (sources.iter())
                .filter(|it| !it.starts_with("%p"))
                .for_each(|&source| self.define(result, &[source])),
            "add" | "sub" | "and" | "or" | "cvta" | "mad" => self.define(result, sources),
            "ld" if opcode.starts_with("ld.param") => self.define(result, sources),
            "ld" => self.define(result, &[]),
            _ => {}
        }
    }

    fn define(&mut self, register: &'a str, sources: &[&'a str]) {
        for source in sources {
            self.targets.entry(source).or_default().push(register);
        }
        self.choices.push((register, sources.to_vec()));
    }

    fn reached_from(&self, starts: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let mut waiting = Vec::from_iter(starts);
        let mut reached = HashSet::new();
        while let Some(next) = waiting.pop() {
            if reached.insert(next) {
                waiting.extend(self.targets.get(next).into_iter().flatten());
            }
        }
        reached
    }
}

/// The numbers of the parameters that must lose their `__restrict__`.
fn misleading(flow: &Flow, kernel: &str, formals: &[&str]) -> BTreeSet<usize> {
    let pointers = (0..formals.len()).filter(|&number| formals[number].contains('*'));
    let within = Vec::from_iter(pointers.filter_map(|number| {
        let name = format!("{kernel}_param_{number}");
        let (&name, _) = flow.targets.get_key_value(name.as_str())?;
        Some((number, flow.reached_from([name])))
    }));
    let from_parameters: HashSet<&str> = within.iter().flat_map(|it| it.1.clone()).collect();
    let is_from_parameter = |register: &&str| from_parameters.contains(register);
    let from_elsewhere = flow.reached_from(
        (flow.choices.iter())
            .filter(|(to, from)| is_from_parameter(to) && !from.iter().any(is_from_parameter))
            .map(|choice| choice.0),
    );
    let is_exposed =
        |registers: &HashSet<&str>| flow.exposed.iter().any(|it| registers.contains(it));
    let is_restricted = |number: &usize| formals[*number].contains(RESTRICT);
    let read_only: HashSet<usize> = (within.iter())
        .filter(|(number, registers)| is_restricted(number) && !is_exposed(registers))
        .map(|it| it.0)
        .collect();

    let mut found = BTreeSet::new();
    for address in &flow.read_only_loads {
        let arrays = within.iter().filter(|it| it.1.contains(address));
        let (constant, changing): (Vec<usize>, Vec<usize>) =
            arrays.map(|it| it.0).partition(|it| read_only.contains(it));
        let changing_count = changing.len() + usize::from(from_elsewhere.contains(address));
        match (constant.len(), changing_count) {
            (_, 0) | (0, 1) => {}
            // NVRTC knows that a callee only reads one of them.
            (0, _) => found.extend(changing.into_iter().filter(is_restricted)),
            _ => found.extend(constant),
        }
    }
    found
}

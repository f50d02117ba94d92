//! Writes what a gfortran module file declares as a Fortran module, for the outline to read.
//!
//! The text uses a few attributes of accc's own. `origin(m, x)` names the module that first
//! declared a symbol, and `inherits(c)` the component that holds a type's parent.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::io::Read;

use flate2::read::GzDecoder;

use super::tree::Node;

/// Those of GCC 8 to 14, and of GCC 15 and 16.
const HEADINGS: [&str; 2] = [
    "GFORTRAN module version '15'",
    "GFORTRAN module version '16'",
];
const MAX_BYTES: u64 = 256 << 20;

/// In the order in which the file lists the procedures that extend them. `==` to `<=` come again for `.eq.` to `.le.`.
const OPERATORS: [&str; 25] = [
    "+", "-", "+", "-", "*", "/", "**", "//", ".and.", ".or.", ".eqv.", ".neqv.", "==", "/=", ">",
    ">=", "<", "<=", "==", "/=", ">", ">=", "<", "<=", ".not.",
];

const ATTRIBUTES: [(&str, &str); 9] = [
    ("PARAMETER", "parameter"),
    ("ALLOCATABLE", "allocatable"),
    ("POINTER", "pointer"),
    ("VOLATILE", "volatile"),
    ("PROC_POINTER", "pointer"),
    ("TARGET", "target"),
    ("CONTIGUOUS", "contiguous"),
    ("CODIMENSION", "codimension"),
    ("CRAY_POINTEE", "pointee"),
];

/// The file's text after its first line, which names the source and so varies for nothing.
pub fn contents(file: &[u8]) -> Option<String> {
    let mut text = String::new();
    GzDecoder::new(file)
        .take(MAX_BYTES)
        .read_to_string(&mut text)
        .ok()?;
    let (heading, rest) = text.split_once('\n')?;
    HEADINGS
        .iter()
        .any(|known| heading.starts_with(known))
        .then(|| rest.to_owned())
}

struct Symbol<'n, 't> {
    name: &'t str,
    module: &'t str,
    body: &'n Node<'t>,
    /// The names that `use` gives it. With none, only other symbols refer to it.
    public: Vec<&'t str>,
}

struct Writer<'n, 't> {
    symbols: HashMap<&'t str, Symbol<'n, 't>>,
    equivalenced: HashSet<&'t str>,
    out: String,
}

/// `declared` gives the `declare` clause that holds a variable of a module.
pub fn text(
    name: &str,
    contents: &str,
    declared: &mut dyn FnMut(&str, &str) -> Option<String>,
) -> Option<String> {
    let tree = Node::parse(contents)?;
    let [
        intrinsic_operators,
        operators,
        generics,
        _,
        equivalences,
        ..,
        table,
        names,
    ] = tree.items()
    else {
        return None;
    };
    let mut writer = Writer {
        symbols: HashMap::new(),
        equivalenced: HashSet::new(),
        out: format!("module {name}\nprivate\n"),
    };
    let (records, _) = table.items().as_chunks::<6>();
    for [number, name, module, _, _, body] in records {
        let symbol = Symbol {
            name: name.text(),
            module: module.text(),
            body,
            public: Vec::new(),
        };
        writer.symbols.insert(number.text(), symbol);
    }
    for [name, _, number] in names.items().as_chunks::<3>().0 {
        if name
            .text()
            .starts_with(|first: char| first.is_ascii_alphabetic())
        {
            writer
                .symbols
                .get_mut(number.text())?
                .public
                .push(name.text());
        }
    }
    let members = equivalences.items().iter().flat_map(Node::items);
    writer.equivalenced = members.map(|member| member.at(3).text()).collect();
    for [number, ..] in records {
        writer.symbol(number.text(), declared);
    }
    for (position, specifics) in intrinsic_operators.items().iter().enumerate() {
        let generic = OPERATORS
            .get(position)
            .map_or("assignment(=)".to_owned(), |operator| {
                format!("operator({operator})")
            });
        writer.generic(&generic, specifics.items());
    }
    for operator in operators.items() {
        writer.generic(
            &format!("operator(.{}.)", operator.at(0).text()),
            operator.items().get(2..)?,
        );
    }
    for generic in generics.items() {
        writer.generic(generic.at(0).text(), generic.items().get(2..)?);
    }
    Some(writer.out + "end module\n")
}

/// The name by which the text refers to a symbol, which no program can have taken.
fn private_name(number: &str) -> String {
    format!("symbol${number}")
}

/// gfortran's own components start with an underscore.
fn component_name(component: &Node) -> String {
    let name = component.at(1).text();
    if name.starts_with('_') {
        format!("hidden${name}")
    } else {
        name.to_owned()
    }
}

/// How the declaration of a procedure of this type starts.
fn procedure(ty: &Node) -> String {
    match ty.at(2).text() {
        "" | "0" => "procedure()".to_owned(),
        model => format!("procedure({})", private_name(model)),
    }
}

/// The attribute that tells which dummy gets the object.
fn passing(binding: &Node) -> String {
    match (binding.at(2).text(), binding.at(5).text()) {
        ("NOPASS", _) => ", nopass".to_owned(),
        (_, "") => String::new(),
        (_, dummy) => format!(", pass({dummy})"),
    }
}

fn binding(entry: &Node) -> String {
    let (name, binding) = (entry.at(0).text(), entry.at(1));
    if binding.at(3).text() == "GENERIC" {
        let specifics = binding.at(7).items().iter().skip(1).step_by(2);
        let specifics = Vec::from_iter(specifics.map(Node::text));
        return format!("generic :: {name} => {}\n", specifics.join(", "));
    }
    let procedure = private_name(binding.at(7).text());
    format!("procedure{} :: {name} => {procedure}\n", passing(binding))
}

impl Writer<'_, '_> {
    fn symbol(&mut self, number: &str, declared: &mut dyn FnMut(&str, &str) -> Option<String>) {
        let Symbol {
            name,
            module,
            body,
            public,
        } = &self.symbols[number];
        let attributes = body.list(0);
        if module.is_empty() || name.starts_with('_') {
            return;
        }
        let origin = format!("origin({module}, {})", name.to_ascii_lowercase());
        let public = public.iter().map(|name| ("public", (*name).to_owned()));
        let all = || public.clone().chain([("private", private_name(number))]);
        let mut text = String::new();
        match attributes.at(0).text() {
            "DERIVED" => {
                let components = body.list(1);
                let mut traits = match attributes.at(6).text() {
                    "0" => String::new(),
                    _ => format!(", inherits({})", component_name(components.at(0))),
                };
                if let [finalisers, bindings @ ..] = body.list(5).items() {
                    traits.extend((!finalisers.items().is_empty()).then_some(", final"));
                    traits.extend(
                        bindings
                            .iter()
                            .any(|list| !list.items().is_empty())
                            .then_some(", bound"),
                    );
                }
                let components: String = components
                    .items()
                    .iter()
                    .map(|it| self.component(it))
                    .collect();
                let bindings = body.list(5).at(1).items().iter().map(binding);
                let bindings: String = bindings.collect();
                for (access, name) in all() {
                    _ = write!(
                        text,
                        "type, {access}, {origin}{traits} :: {name}\n{components}contains\n{bindings}end type\n"
                    );
                }
            }
            "VARIABLE" | "PARAMETER" => {
                let is_parameter = attributes.has("PARAMETER");
                let mut head = self.declaration(
                    body.list(2),
                    attributes,
                    body.list(4 + usize::from(is_parameter)),
                );
                head.extend(declared(module, name).map(|clause| format!(", {clause}")));
                // A longer array may cover the next members of a common block.
                let may_be_covered = attributes.has("IN_COMMON") && !self.equivalenced.is_empty();
                if may_be_covered || self.equivalenced.contains(number) {
                    head += ", equivalence";
                }
                let value = self.value(body.list(4)).filter(|_| is_parameter);
                let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
                for (access, name) in public {
                    _ = writeln!(text, "{head}, {access}, {origin} :: {name}{value}");
                }
            }
            // A type's name is also listed as the generic that constructs it.
            "PROCEDURE" if attributes.has("GENERIC") && body.list(3).items().is_empty() => {}
            "PROCEDURE" => {
                let dummies = body.list(3).items().iter();
                let reallocates = dummies
                    .filter_map(|dummy| Some(self.symbols.get(dummy.text())?.body.list(0)))
                    .any(|dummy| dummy.has("ALLOCATABLE") && !dummy.has("IN"));
                let mut traits = self.dummies(body.list(3), attributes);
                traits.extend(reallocates.then_some(", reallocates"));
                let head = procedure(body.list(2));
                for (access, name) in all() {
                    _ = writeln!(text, "{head}, {access}, {origin}{traits} :: {name}");
                }
            }
            _ => {}
        }
        self.out += &text;
    }

    /// The attribute that describes a procedure's dummies, if it has any.
    fn dummies(&self, list: &Node, procedure: &Node) -> String {
        let described = Vec::from_iter(list.items().iter().map(|it| self.dummy(it, procedure)));
        match described.is_empty() {
            true => String::new(),
            false => format!(", dummies({})", described.join(", ")),
        }
    }

    fn dummy(&self, number: &Node, procedure: &Node) -> String {
        let Some(Symbol { name, body, .. }) = self.symbols.get(number.text()) else {
            return "label".to_owned();
        };
        let (attributes, ty) = (body.list(0), body.list(2));
        let wrapper = (self.symbols.get(ty.at(1).text())).filter(|_| ty.at(0).text() == "CLASS");
        let data = wrapper.map(|it| it.body.list(1).at(0));
        let shape = data.map_or(body.list(4), |it| it.at(3));
        let form = shape.at(2).text();
        let rank = match form {
            _ if procedure.has("ELEMENTAL") => "..",
            "ASSUMED_RANK" => "..",
            "" => "0",
            _ => shape.at(0).text(),
        };
        let ty = match (ty.at(0).text(), data) {
            (_, Some(data)) => format!("class({})", private_name(data.at(2).at(1).text())),
            ("DERIVED", _) => format!("type({})", private_name(ty.at(1).text())),
            (other, _) => other.to_ascii_lowercase(),
        };
        let is_shaped = matches!(form, "ASSUMED_SHAPE" | "DEFERRED" | "ASSUMED_RANK")
            && !(attributes.has("POINTER") || attributes.has("ALLOCATABLE"))
            && !procedure.has("PURE");
        let own = ["CONTIGUOUS", "OPTIONAL", "TARGET"].into_iter();
        let traits = [rank, &ty].into_iter().chain(is_shaped.then_some("shaped"));
        let traits = Vec::from_iter(traits.chain(own.filter(|it| attributes.has(it))));
        format!("{name}({})", traits.join(", ").to_ascii_lowercase())
    }

    fn component(&self, component: &Node) -> String {
        let head = self.declaration(component.at(2), component.at(6), component.at(3));
        // Unlike a type's source, the file lists the component that holds a deferred length.
        let head = head.replace("character(:)", "character(1)");
        let start = match component.at(8).at(0).text() {
            "" | "NULL" => String::new(),
            _ if component.at(6).has("PROC_POINTER") => String::new(),
            _ => format!(
                " = {}",
                self.shaped_value(component.at(8))
                    .unwrap_or(private_name("unknown"))
            ),
        };
        let head = match component.at(6).has("PROC_POINTER") {
            true => head + &passing(component.at(9)),
            false => head,
        };
        format!("{head} :: {}{start}\n", component_name(component))
    }

    /// For a component, which takes a value of its own rank.
    fn shaped_value(&self, node: &Node) -> Option<String> {
        let extents = Vec::from_iter(node.at(4).items().iter().map(Node::text));
        let value = self.value(node)?;
        Some(match node.at(0).text() == "ARRAY" && extents.len() > 1 {
            true => format!("reshape({value}, [{}])", extents.join(", ")),
            false => value,
        })
    }

    /// A constant of any type.
    fn value(&self, node: &Node) -> Option<String> {
        match node.at(0).text() {
            "STRUCTURE" => {}
            "ARRAY" if node.at(1).at(0).text() == "DERIVED" => {
                return constructor(node, |element| self.value(element));
            }
            _ => return constant(node),
        }
        let ty = node.at(1).at(1).text();
        let components = self.symbols.get(ty)?.body.list(1).items().iter();
        let values = node.at(3).items().iter().map(|value| value.at(0));
        let given = components
            .zip(values)
            .filter(|(_, value)| !matches!(value.at(0).text(), "" | "NULL"));
        let given = given.map(|(component, value)| {
            Some(format!(
                "{}={}",
                component_name(component),
                self.shaped_value(value)?
            ))
        });
        Some(format!(
            "{}({})",
            private_name(ty),
            given.collect::<Option<Vec<_>>>()?.join(", ")
        ))
    }

    /// A declaration's type and attributes.
    fn declaration(&self, ty: &Node, attributes: &Node, shape: &Node) -> String {
        let kind = ty.at(1).text();
        let mut text = match ty.at(0).text() {
            _ if attributes.has("PROC_POINTER") => procedure(ty),
            name @ ("INTEGER" | "REAL" | "COMPLEX" | "LOGICAL") => format!("{name}({kind})"),
            "CHARACTER" if kind == "1" => {
                let length = constant(ty.at(6).at(0));
                format!("character({})", length.as_deref().unwrap_or(":"))
            }
            "DERIVED" => format!("type({})", private_name(kind)),
            "CLASS" => return self.polymorphic(kind),
            other => format!("type({other})"),
        };
        for (_, attribute) in ATTRIBUTES.iter().filter(|(word, _)| attributes.has(word)) {
            _ = write!(text, ", {attribute}");
        }
        text + &dimensions(shape)
    }

    /// gfortran wraps such an object in a type, whose first component is the object itself.
    fn polymorphic(&self, wrapper: &str) -> String {
        let Some(wrapper) = self.symbols.get(wrapper).map(|symbol| symbol.body.list(1)) else {
            return "type(unknown)".to_owned();
        };
        let data = wrapper.at(0);
        let is_unlimited = wrapper.items().iter().any(|it| it.at(1).text() == "_len");
        let declared = if is_unlimited {
            "*".to_owned()
        } else {
            private_name(data.at(2).at(1).text())
        };
        let storage = if data.at(6).has("ALLOCATABLE") {
            "allocatable"
        } else {
            "pointer"
        };
        format!("class({declared}), {storage}{}", dimensions(data.at(3)))
    }

    fn generic(&mut self, name: &str, specifics: &[Node]) {
        let is_procedure = |number: &&str| {
            self.symbols
                .get(number)
                .is_some_and(|it| it.body.list(0).has("PROCEDURE"))
        };
        let names: Vec<_> = specifics
            .iter()
            .map(Node::text)
            .filter(is_procedure)
            .map(private_name)
            .collect();
        if !names.is_empty() {
            _ = write!(
                self.out,
                "public {name}\ninterface {name}\nprocedure {}\nend interface\n",
                names.join(", ")
            );
        }
    }
}

fn dimensions(shape: &Node) -> String {
    let bound = |node| constant(node).unwrap_or_default();
    let (bounds, _) = shape.items().get(3..).unwrap_or_default().as_chunks::<2>();
    let ranges: Vec<_> = bounds
        .iter()
        .map(|[lower, upper]| format!("{}:{}", bound(lower), bound(upper)))
        .collect();
    if ranges.is_empty() {
        String::new()
    } else {
        format!(", dimension({})", ranges.join(", "))
    }
}

/// An array is given as its elements in order, whatever its rank.
fn constant(node: &Node) -> Option<String> {
    let (kind, value) = (node.at(1).at(1).text(), node.at(3).text());
    // A literal past the range stands for infinity.
    let real = |text| match text {
        "@Inf@" => Some(format!("1e999_{kind}")),
        "-@Inf@" => Some(format!("-1e999_{kind}")),
        "@NaN@" => Some(format!("(1e999_{kind} * 0)")),
        _ => Some(format!("{:e}_{kind}", hexadecimal_real(text)?)),
    };
    Some(match (node.at(0).text(), node.at(1).at(0).text()) {
        ("ARRAY", ty @ ("INTEGER" | "LOGICAL" | "REAL" | "COMPLEX"))
            if node.at(3).items().is_empty() =>
        {
            format!("[{}({kind}) ::]", ty.to_lowercase())
        }
        ("ARRAY", _) => constructor(node, constant)?,
        ("CONSTANT", "INTEGER") => format!("{value}_{kind}"),
        ("CONSTANT", "LOGICAL") => format!(".{}._{kind}", value != "0"),
        ("CONSTANT", "REAL") => real(value)?,
        ("CONSTANT", "COMPLEX") => format!("({}, {})", real(value)?, real(node.at(4).text())?),
        ("CONSTANT", "CHARACTER") => characters(node.at(4).text())?,
        _ => return None,
    })
}

/// The file doubles a backslash, and gives what cannot be printed as `\U` and eight hexadecimal digits.
fn characters(written: &str) -> Option<String> {
    let (mut text, mut rest) = (String::from("'"), written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (code, length) = match escape.strip_prefix('U') {
            Some(digits) => (u8::from_str_radix(digits.get(..8)?, 16).ok()?, 9),
            None => (b'\\', 1),
        };
        _ = write!(text, "{plain}' // achar({code}) // '");
        rest = escape.get(length..)?;
    }
    Some(text + rest + "'").filter(|it| !it.contains('\n'))
}

fn constructor(array: &Node, value: impl Fn(&Node) -> Option<String>) -> Option<String> {
    let elements = array.at(3).items().iter().map(|it| value(it.at(0)));
    Some(format!(
        "[{}]",
        elements.collect::<Option<Vec<_>>>()?.join(", ")
    ))
}

/// `-0.34@1` is minus hexadecimal 0.34 times 16.
fn hexadecimal_real(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('@')?;
    let (sign, digits) = mantissa.split_once("0.")?;
    let exponent =
        exponent.parse::<i32>().ok()?.clamp(-5000, 5000) - i32::try_from(digits.len()).ok()?;
    let mut value = u128::from_str_radix(digits, 16).ok()? as f64;
    // A step at a time, since the whole power may be out of range where the product is not.
    for _ in 0..exponent.abs() {
        value *= if exponent < 0 { 0.0625 } else { 16.0 };
    }
    value
        .is_finite()
        .then_some(if sign == "-" { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reals_keep_every_bit() {
        for (text, value) in [
            ("-0.34000000000000@1", -3.25),
            ("0.1999999999999a@0", 0.1),
            ("0.fffffffffffff8@256", f64::MAX),
            ("0.40000000000000@-255", f64::MIN_POSITIVE),
            ("0.00000000000000@0", 0.0),
        ] {
            assert_eq!(hexadecimal_real(text), Some(value), "{text}");
        }
        assert_eq!(hexadecimal_real("@Inf@"), None);
    }

    #[test]
    fn a_damaged_file_is_not_read() {
        assert_eq!(contents(b"not compressed"), None);
        for damaged in [
            "",
            "(()",
            "())",
            "('open",
            &"(".repeat(100_000),
            "() () () () () () ('x' 0 9)",
        ] {
            assert_eq!(text("m", damaged, &mut |_, _| None), None);
        }
    }
}

//! The forms of executable statements.

use accc_directive::Directive;

use super::piece::Piece;

#[derive(Debug)]
pub enum Form<'a> {
    Directive(Box<Directive>),
    /// Anything that is not executed, from a procedure's first line to its `end`.
    Specification,
    Assignment {
        target: Piece<'a>,
        value: Piece<'a>,
    },
    /// The one-line `if`.
    Guarded {
        condition: Piece<'a>,
        action: Box<Form<'a>>,
    },
    If(Piece<'a>),
    /// With a condition, `else if`.
    Else(Option<Piece<'a>>),
    Do {
        last_label: Option<u32>,
        control: Control<'a>,
    },
    Select(Piece<'a>),
    /// With no values, `case default`.
    Case(Option<Piece<'a>>),
    /// `block`, `associate`, `select type` or `select rank`, with its associations.
    Scoped {
        keyword: &'static str,
        associations: Option<Piece<'a>>,
    },
    /// The end of any of the constructs above.
    End,
    Exit(Option<&'a str>),
    Cycle(Option<&'a str>),
    Continue,
    Return,
    /// Any other statement, with the labels to which it may jump.
    Other {
        keyword: &'a str,
        targets: Vec<u32>,
    },
}

#[derive(Debug)]
pub enum Control<'a> {
    Counted {
        index: Piece<'a>,
        start: Piece<'a>,
        bound: Piece<'a>,
        step: Option<Piece<'a>>,
    },
    While(Piece<'a>),
    Forever,
    Concurrent,
}

impl<'a> Form<'a> {
    /// What a one-line `if` does, or else the statement itself.
    pub fn action(&self) -> &Self {
        match self {
            Self::Guarded { action, .. } => action,
            other => other,
        }
    }

    pub fn other(mut text: Piece<'a>) -> Self {
        let keyword = text.name().map_or("", Piece::code);
        let arguments = match keyword {
            "call" => {
                while text.name().is_some() | text.eat("%") {}
                text.group()
            }
            _ => text.group(),
        };
        let targets = arguments
            .iter()
            .flat_map(|list| list.split(b','))
            .filter_map(label_argument);
        Self::Other {
            keyword,
            targets: targets.collect(),
        }
    }
}

/// The label in `err=10` or in an alternate return, `*10`.
fn label_argument(mut argument: Piece) -> Option<u32> {
    let is_label = match argument.name_and_equals() {
        Some(name) => matches!(name.code(), "err" | "end" | "eor"),
        None => argument.eat("*") || argument.eat("&"),
    };
    argument.number().filter(|_| is_label)
}

/// The `name:` before a construct.
pub fn construct_name<'a>(text: &mut Piece<'a>) -> Option<&'a str> {
    let mut rest = *text;
    let name = rest.name()?;
    (!rest.eat("::") && rest.eat(":")).then(|| {
        *text = rest;
        name.code()
    })
}

/// No keyword is reserved, so every statement must be tried as an assignment first.
pub fn assignment(text: Piece<'_>) -> Option<Form<'_>> {
    let mut rest = text;
    rest.name()?;
    while rest.group().or_else(|| rest.enclosed('[')).is_some()
        || (rest.eat("%") && rest.name().is_some())
    {}
    let target = text.slice(0..text.code().len() - rest.code().len());
    if rest.code().starts_with("=>") {
        return Some(Form::Other {
            keyword: "=>",
            targets: Vec::new(),
        });
    }
    rest.equals().then_some(Form::Assignment {
        target,
        value: rest,
    })
}

/// The form of an executable statement that is not an assignment.
pub fn executable(text: Piece<'_>) -> Form<'_> {
    construct(text).unwrap_or_else(|| action(text))
}

fn construct(mut text: Piece<'_>) -> Option<Form<'_>> {
    const KEYWORDS: &[&str] = &[
        "if",
        "else if",
        "else where",
        "else",
        "do",
        "select case",
        "case",
        "block",
        "associate",
        "select type",
        "select rank",
        "end if",
        "end do",
        "end select",
        "end block",
        "end associate",
    ];
    Some(match text.any_keyword(KEYWORDS)? {
        "if" => conditional(text.group()?, text),
        "else if" => Form::Else(Some(text.group()?)),
        "else where" => return None,
        "else" => Form::Else(None),
        "do" => Form::Do {
            last_label: text.number(),
            control: control(text),
        },
        "select case" => Form::Select(text.group()?),
        "case" => Form::Case(text.group()),
        keyword if keyword.starts_with("end") => Form::End,
        keyword => Form::Scoped {
            keyword,
            associations: text.group(),
        },
    })
}

fn conditional<'a>(condition: Piece<'a>, rest: Piece<'a>) -> Form<'a> {
    if rest.code() == "then" {
        return Form::If(condition);
    }
    let action = match labels(rest) {
        targets if targets.is_empty() => assignment(rest).unwrap_or_else(|| action(rest)),
        targets => Form::Other {
            keyword: "go to",
            targets,
        },
    };
    Form::Guarded {
        condition,
        action: Box::new(action),
    }
}

fn labels(list: Piece) -> Vec<u32> {
    list.split(b',')
        .into_iter()
        .map_while(|mut label| label.number())
        .collect()
}

fn control(mut text: Piece<'_>) -> Control<'_> {
    text.eat(",");
    if let Some(index) = text.name_and_equals()
        && let [start, bound, ref step @ ..] = text.split(b',')[..]
    {
        return Control::Counted {
            index,
            start,
            bound,
            step: step.first().copied(),
        };
    }
    match (text.keyword("while"), text.group()) {
        (true, Some(condition)) => Control::While(condition),
        _ if text.is_empty() => Control::Forever,
        _ => Control::Concurrent,
    }
}

/// The header of a `do concurrent` statement, and the locality after it.
pub fn concurrent_parts(mut text: Piece<'_>) -> Option<(Piece<'_>, Piece<'_>)> {
    text.eat("do");
    text.number();
    text.eat(",");
    text.keyword("concurrent").then_some(())?;
    Some((text.group()?, text))
}

fn action(text: Piece<'_>) -> Form<'_> {
    let mut rest = text;
    match rest.any_keyword(&["exit", "cycle", "continue", "return"]) {
        Some("exit") => Form::Exit(rest.name().map(Piece::code)),
        Some("cycle") => Form::Cycle(rest.name().map(Piece::code)),
        Some("continue") => Form::Continue,
        Some(_) => Form::Return,
        None if rest.eat("go") && rest.eat("to") => Form::Other {
            keyword: "go to",
            targets: labels(rest.group().unwrap_or(rest)),
        },
        None => Form::other(text),
    }
}

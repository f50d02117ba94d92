//! The nested lists in which gfortran writes a module file.

/// The deepest nesting that is read.
const MAX_DEPTH: usize = 200;

#[derive(Debug)]
pub enum Node<'t> {
    /// A number or a keyword.
    Word(&'t str),
    /// Without its outer quotes; an inner quote is still doubled.
    Text(&'t str),
    List(Vec<Node<'t>>),
}

/// What an index past a list's end gives, so that a file of another shape is merely not understood.
static NOTHING: Node = Node::List(Vec::new());

impl<'t> Node<'t> {
    pub fn parse(mut text: &'t str) -> Option<Self> {
        let mut open = vec![Vec::new()];
        loop {
            text = text.trim_ascii_start();
            let (node, length) = match text.bytes().next() {
                None => return (open.len() == 1).then(|| Self::List(open.remove(0))),
                Some(b'(') if open.len() > MAX_DEPTH => return None,
                Some(b'(') => {
                    open.push(Vec::new());
                    text = &text[1..];
                    continue;
                }
                Some(b')') => (Self::List(open.pop()?), 1),
                Some(b'\'') => {
                    let mut end = 0;
                    while text[end..].starts_with('\'') {
                        end += text[end + 1..].find('\'')? + 2;
                    }
                    (Self::Text(&text[1..end - 1]), end)
                }
                Some(_) => {
                    let ends_word =
                        |letter: char| letter.is_ascii_whitespace() || "()".contains(letter);
                    let end = text.find(ends_word).unwrap_or(text.len());
                    (Self::Word(&text[..end]), end)
                }
            };
            open.last_mut()?.push(node);
            text = &text[length..];
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn at(&self, index: usize) -> &Self {
        self.items().get(index).unwrap_or(&NOTHING)
    }

    /// The item at `index`, counting only lists.
    pub fn list(&self, index: usize) -> &Self {
        let mut lists = self
            .items()
            .iter()
            .filter(|item| matches!(item, Self::List(_)));
        lists.nth(index).unwrap_or(&NOTHING)
    }

    pub fn text(&self) -> &'t str {
        match self {
            Self::Word(text) | Self::Text(text) => text,
            Self::List(_) => "",
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.items().iter().any(|item| item.text() == word)
    }
}

// GNU C, one fragment at a time, after the front end has classified its tokens.
//
// C cannot be parsed without knowing which names are types, so the parser reads a shadow of the
// text (crates/front-c/src/syntax/shadow.rs). It has the same offsets, no attributes, and for each
// word or literal a sign of its class padded with underscores. That leaves no ambiguity.
//
// Regenerate src/ with `tree-sitter generate --abi 14`.

const BINARY_LEVELS = [
  ['||'], ['&&'], ['|'], ['^'], ['&'], ['==', '!='], ['<', '<=', '>', '>='], ['<<', '>>'],
  ['+', '-'], ['*', '/', '%'],
];
const ASSIGNMENTS = ['=', '+=', '-=', '*=', '/=', '%=', '&=', '|=', '^=', '<<=', '>>='];

const list = item => seq(item, repeat(seq(',', item)));
const parens = (...items) => seq('(', ...items, ')');
const maybe = (name, rule) => optional(field(name, rule));
const anyOf = rules => rules.length > 1 ? choice(...rules) : rules[0];

module.exports = grammar({
  name: 'accc_c',
  extras: _ => [' '],

  rules: {
    // The first letter says what kind of fragment follows.
    fragment: $ => choice(
      seq('E', choice($.declaration, $.definition, alias($._implicit_int, $.declaration))),
      seq('S', $._item),
      seq('X', choice($._expression, $.type_name)),
    ),

    name: _ => /\$_*/,
    type_word: _ => /@_*/,
    modifier: _ => /`_*/,
    number: _ => /0_*/,
    character: _ => /'_*/,
    string: _ => /"_*/,
    opaque: _ => /O_*/,
    standalone_directive: _ => /D_*/,
    leading_directive: _ => /L_*/,

    declaration: $ => seq($.specifiers, optional(list($.declared)), ';'),
    _implicit_int: $ => seq(list($.declared), ';'),
    definition: $ => seq(
      optional($.specifiers), field('declarator', $._declarator), repeat($.declaration), $.block,
    ),
    declared: $ => choice(
      seq(field('declarator', $._declarator), optional(seq('=', field('value', $._initializer)))),
      seq(maybe('declarator', $._declarator), ':', field('width', $._conditional)),
    ),

    specifiers: $ => prec.right(repeat1(
      choice($.type_word, $.modifier, $.record, $.enumeration, $.typeof, $.alignas),
    )),
    record: $ => prec.right(seq(
      choice('struct', 'union'),
      choice(field('tag', $.name), seq(maybe('tag', $.name), field('body', $.members))),
    )),
    members: $ => seq('{', repeat(choice($.declaration, ';')), '}'),
    enumeration: $ => prec.right(seq(
      'enum',
      choice(field('tag', $.name), seq(maybe('tag', $.name), field('body', $.enumerators))),
    )),
    enumerators: $ => seq('{', list($.enumerator), optional(','), '}'),
    enumerator: $ => seq($.name, optional(seq('=', $._conditional))),
    typeof: $ => seq(choice('typeof', '_Atomic'), parens(choice($._expression, $.type_name))),
    alignas: $ => seq('_Alignas', parens(choice($._expression, $.type_name))),
    type_name: $ => seq($.specifiers, optional($._declarator)),

    // One set of rules serves declarators with and without a name.
    _declarator: $ => choice($.pointer, $._direct),
    _direct: $ => choice($.name, $.nested, $.array, $.function),
    pointer: $ => prec.right(seq('*', repeat($.modifier), maybe('inner', $._declarator))),
    nested: $ => parens(field('inner', $._declarator)),
    array: $ => seq(
      maybe('inner', $._direct),
      '[', repeat($.modifier), optional(choice('*', field('length', $._assignment))), ']',
    ),
    function: $ => choice(
      seq(maybe('inner', $._direct), parens(maybe('parameters', $.parameters))),
      seq(field('inner', $._direct), parens(field('names', $.names))),
    ),
    parameters: $ => list(choice($.type_name, $.ellipsis)),
    ellipsis: _ => '...',
    names: $ => list($.name),

    _initializer: $ => choice($._assignment, $.braces),
    braces: $ => seq('{', optional(seq(list($.entry), optional(','))), '}'),
    entry: $ => seq(
      optional(choice(
        seq(repeat1(choice($.member_designator, $.index_designator)), '='),
        alias($._old_designator, $.member_designator),
        $.index_designator,
      )),
      field('value', $._initializer),
    ),
    member_designator: $ => seq('.', $.name),
    _old_designator: $ => seq($.name, ':'),
    index_designator: $ => seq('[', $._conditional, optional(seq('...', $._conditional)), ']'),

    _item: $ => choice($.declaration, $._statement),
    _statement: $ => choice(
      $.block, $.expression_statement, $.if, $.switch, $.while, $.do, $.for, $.goto, $.continue,
      $.break, $.return, $.label, $.case, $.standalone_directive, $.directed,
    ),
    block: $ => seq('{', repeat($._item), '}'),
    expression_statement: $ => seq(optional($._expression), ';'),
    if: $ => prec.right(
      seq('if', parens($._expression), $._statement, optional(seq('else', $._statement))),
    ),
    switch: $ => seq('switch', parens($._expression), $._statement),
    while: $ => seq('while', parens($._expression), $._statement),
    do: $ => seq('do', $._statement, 'while', parens($._expression), ';'),
    for: $ => seq(
      'for',
      parens(
        field('start', choice($.declaration, $.expression_statement)),
        maybe('condition', $._expression), ';', maybe('step', $._expression),
      ),
      field('body', $._statement),
    ),
    goto: $ => seq('goto', $.name, ';'),
    continue: _ => seq('continue', ';'),
    break: _ => seq('break', ';'),
    return: $ => seq('return', optional($._expression), ';'),
    label: $ => prec.right(seq($.name, ':', maybe('body', $._item))),
    case: $ => prec.right(seq(
      choice(
        'default',
        seq('case', field('low', $._conditional), optional(seq('...', field('high', $._conditional)))),
      ),
      ':', maybe('body', $._item),
    )),
    directed: $ => prec.right(seq($.leading_directive, optional($._item))),

    _expression: $ => choice($._assignment, $.comma),
    comma: $ => seq($._expression, ',', $._assignment),
    _assignment: $ => choice($._conditional, $.assignment),
    assignment: $ => seq($._unary, field('operator', choice(...ASSIGNMENTS)), $._assignment),
    _conditional: $ => choice($._binary, $.conditional),
    conditional: $ => seq($._binary, '?', optional($._expression), ':', $._conditional),
    _binary: $ => choice($._cast, $.binary),
    binary: $ => choice(...BINARY_LEVELS.map((operators, level) =>
      prec.left(level + 1, seq($._binary, field('operator', anyOf(operators)), $._binary)),
    )),
    _cast: $ => choice($._unary, $.cast),
    cast: $ => seq(parens($.type_name), $._cast),
    _unary: $ => choice($._postfix, $.unary, $.label_address),
    label_address: $ => seq('&&', $.name),
    unary: $ => choice(
      seq(field('operator', choice('&', '*', '+', '-', '~', '!', '__real', '__imag')), $._cast),
      seq(field('operator', choice('++', '--')), $._unary),
      seq(field('operator', choice('sizeof', '_Alignof')), choice($._unary, parens($.type_name))),
    ),
    _postfix: $ => choice(
      $.name, $.number, $.character, $.strings, $.opaque, $.parenthesized, $.statements, $.generic,
      $.index, $.call, $.member, $.postfix, $.literal,
    ),
    strings: $ => repeat1($.string),
    parenthesized: $ => parens($._expression),
    statements: $ => parens($.block),
    generic: $ => seq('_Generic', parens($._assignment, ',', list($.association))),
    association: $ => seq(choice('default', $.type_name), ':', $._assignment),
    index: $ => seq($._postfix, '[', $._expression, ']'),
    // Some of gcc's built-in functions take types.
    call: $ => seq($._postfix, parens(optional(list(choice($._assignment, $.type_name))))),
    member: $ => seq($._postfix, field('operator', choice('.', '->')), $.name),
    postfix: $ => seq($._postfix, field('operator', choice('++', '--'))),
    literal: $ => seq(parens($.type_name), $.braces),
  },
});

// What follows `#pragma acc` or `!$acc`, in every host language.
//
// A directive is a row of words, each perhaps with arguments. Tables outside the grammar say which
// words name the directive and which are clauses. Arguments are balanced text, which only the host
// language can read. Every input parses: a character out of place is a `stray` and a closing
// bracket is optional, so that a mistake is reported where it was made.

export default grammar({
  name: 'openacc',

  extras: _ => [/\s/, /\\\r?\n/],

  rules: {
    directive: $ => repeat(choice($.word, $.comma, $.stray)),

    word: $ => prec.right(seq(field('name', $.name), optional(field('arguments', $.arguments)))),

    arguments: $ => prec.right(seq(
      '(',
      optional($.argument),
      repeat(seq($.comma, optional($.argument))),
      optional(field('close', ')')),
    )),

    argument: $ => prec.right(choice(
      seq(field('label', $.label), optional(field('value', $.text))),
      field('value', $.text),
    )),

    // A modifier (`readonly:`) or a reduction operator (`+:`, `.and.:`).
    label: _ => /([A-Za-z_.]+|[-+*\/%&|^<>=!]+)\s*:/,

    text: $ => prec.right(repeat1($._piece)),

    _piece: $ => choice($._token, $._string, $.group),

    group: $ => prec.right(choice(
      ...['()', '[]', '{}'].map(([open, close]) =>
        seq(open, repeat(choice($._piece, $.comma)), optional(field('close', close)))),
    )),

    _token: _ => /[A-Za-z0-9_]+|[^\s,()\[\]{}]/,

    _string: _ => /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/,

    name: _ => /[A-Za-z_][A-Za-z0-9_]*/,

    comma: _ => ',',

    stray: _ => token(prec(-1, /\S/)),
  },
});

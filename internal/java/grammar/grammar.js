// What tree-sitter-java 0.21.0 lacks of Java 25. A rule here may only accept more:
// code that the original parses must keep its tree, which stored lessons depend on.
// The exception is a tree in which the original takes "final" or "interface" for a name, or "record" for a type.
const java = require('./upstream/grammar.js');

const separated = (rule, separator) => seq(rule, repeat(seq(separator, rule)));
const name = $ => choice($.identifier, $._reserved_identifier);
// Where the original has a reading too, as of "case a.B()", that one wins.
const lastResort = rule => prec.dynamic(-100, rule);

const digits = digit => `${digit}(_*${digit})*`;
const DECIMAL = digits('[0-9]');
const HEX = digits('[0-9a-fA-F]');
const EXPONENT = `[eE][-+]?${DECIMAL}`;
const orToken = pattern => (_, original) => token(choice(original, new RegExp(pattern)));

module.exports = grammar(java, {
  // Another name lets a program link the original too.
  name: 'ragrev_java',

  conflicts: ($, original) => [
    ...original,
    [$.dimensions],
    [$.type_pattern, $.annotated_type],
    [$.scoped_type_identifier, $._reserved_identifier],
    [$.modifiers],
  ],

  rules: {
    // Module imports, and statements before this(...) or super(...).
    declaration: ($, original) => prec(original.value, choice(original.content, $.module_import_declaration)),
    module_import_declaration: $ => seq('import', 'module', field('module', $._name), ';'),
    constructor_body: $ => seq('{', repeat($.statement), optional(seq($.explicit_constructor_invocation, repeat($.statement))), '}'),

    // Patterns: several in a case, qualified records, and modifiers.
    switch_label: ($, original) => choice(original, seq('case', $.pattern, ',', separated($.pattern, ','), optional($.guard))),
    record_pattern: ($, original) => choice(original, lastResort(seq($.scoped_type_identifier, $.record_pattern_body))),
    type_pattern: ($, original) => choice(
      seq(optional(alias($._variable_modifiers, $.modifiers)), original),
      seq(optional(alias($._variable_modifiers, $.modifiers)), $._unannotated_type, alias('when', $.identifier)),
    ),
    record_pattern_component: ($, original) => choice(original, seq(alias($._variable_modifiers, $.modifiers), $._unannotated_type, name($))),
    _variable_modifiers: $ => repeat1(choice($._annotation, 'final')),
    instanceof_expression: ($, original) => choice(original, prec(original.value, seq(
      field('left', $.expression), 'instanceof', repeat1($._annotation), 'final', field('right', $._type), field('name', name($)),
    ))),

    // Annotations before "..." and after "|", and the rarer forms of an annotation's declaration.
    spread_parameter: ($, original) => choice(original, seq(optional($.modifiers), $._unannotated_type, repeat1($._annotation), '...', $.variable_declarator)),
    dimensions: $ => repeat1(prec(1, seq(repeat($._annotation), '[', ']'))),
    array_type: (_, original) => prec.dynamic(-1, original), // so that "int[][]" stays one node
    catch_type: $ => seq($._unannotated_type, repeat(seq('|', choice($._unannotated_type, $.annotated_type)))),
    annotation_type_declaration: ($, original) => choice(original, seq(
      optional($.modifiers), alias(/@\s+interface\s/, '@interface'), field('name', $.identifier), field('body', $.annotation_type_body),
    )),
    annotation_type_body: ($, original) => seq('{', repeat(choice(original.members[1].content, $.record_declaration)), '}'),

    // A switch or a cast after "(A & B)", and a variable in parentheses before "=".
    cast_expression: ($, original) => prec(original.value, choice(original.content.members[0], seq(
      '(', separated(field('type', $._type), '&'), ')',
      field('value', choice($.primary_expression, $.lambda_expression, $.switch_expression, $.cast_expression)),
    ))),
    assignment_expression: ($, original) => choice(original, prec.right(original.value, seq(
      field('left', $.parenthesized_expression), ...original.content.members.slice(1),
    ))),

    // Words that are keywords only in some places, used as names.
    labeled_statement: $ => seq(name($), ':', $.statement),
    scoped_type_identifier: ($, original) => choice(original, lastResort(prec(-3, seq( // the precedence of _reserved_identifier
      alias(choice('open', 'module', 'record', 'with', 'sealed', 'yield'), $.type_identifier), ...original.members.slice(1),
    )))),
    // The original reads a lone "module = 1" as an assignment, so such a key makes a pair only where it cannot be one.
    annotation_argument_list: ($, original) => {
      const reservedPair = alias($._reserved_pair, $.element_value_pair);
      const pair = choice($.element_value_pair, reservedPair);
      return choice(
        original,
        seq('(', alias($._reserved_pair_of_no_expression, $.element_value_pair), ')'),
        seq('(', reservedPair, repeat1(seq(',', pair)), ')'),
        seq('(', separated($.element_value_pair, ','), ',', reservedPair, repeat(seq(',', pair)), ')'),
      );
    },
    _reserved_pair: $ => seq(field('key', $._reserved_identifier), '=', field('value', $._element_value)),
    _reserved_pair_of_no_expression: $ => seq(field('key', $._reserved_identifier), '=', field('value', choice($.element_value_array_initializer, $._annotation))),
    enum_constant: ($, original) => choice(original, seq(original.members[0], field('name', alias('sealed', $.identifier)), ...original.members.slice(2))),
    resource: ($, original) => choice(original, $._reserved_identifier),
    expression_statement: ($, original) => choice(original, seq(alias($._update_of_yield, $.update_expression), ';')),
    _update_of_yield: $ => seq(alias('yield', $.identifier), choice('++', '--')),
    requires_module_directive: ($, original) => choice(original, seq('requires', repeat(field('modifiers', $.requires_modifier)), field('module', alias('transitive', $.identifier)), ';')),

    // Runs of underscores and leading zeros in numbers, any currency sign in a name, and Unicode escapes.
    decimal_integer_literal: orToken(`[1-9](_*[0-9])*[lL]?`),
    hex_integer_literal: orToken(`0[xX]${HEX}[lL]?`),
    octal_integer_literal: orToken(`0(_*[0-7])+[lL]?`),
    binary_integer_literal: orToken(`0[bB]${digits('[01]')}[lL]?`),
    decimal_floating_point_literal: orToken(`(${DECIMAL}\\.(${DECIMAL})?|\\.${DECIMAL})(${EXPONENT})?[fFdD]?|${DECIMAL}(${EXPONENT}[fFdD]?|[fFdD])`),
    hex_floating_point_literal: orToken(`0[xX](${HEX}\\.?|(${HEX})?\\.${HEX})[pP][-+]?${DECIMAL}[fFdD]?`),
    escape_sequence: (_, original) => token.immediate(choice(original.content, /\\u+[0-9a-fA-F]{4}/)),
    identifier: _ => /([\p{XID_Start}\p{L}\p{Sc}\p{Pc}]|\\u+[0-9a-fA-F]{4})([\p{XID_Continue}\p{L}\p{Sc}\p{Pc}]|\\u+[0-9a-fA-F]{4})*/,
  },
});

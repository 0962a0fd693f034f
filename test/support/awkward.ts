/** Strings that some YAML reader, template or encoder takes for something else. */
// prettier-ignore
export const AWKWARD_STRINGS = [
  '', ' x ', 'no', 'on', 'y', 'N', 'Off', 'null', '~', '=', '<<', '012345678901', '012345670123', '1.10', '1e3', '0x1F',
  '0X1F', '0B1', '0o17', '0O17', '1_000', '12:30:45', '.inf', '.NaN', '2024-01-01', '*', '*.example.com', '-', '- a',
  'a: b', 'a:', 'a #b', '#', '? a', '[a]', '!tag', '&a', '|', 'say "hi"', "it's", 'C:\\new', 'l1\nl2\n', 'l1\nl2',
  'l1\n\n', ' l1\nl2', 'l1\n\tl2', 'a \nb', 'a\r\nb\t', 'a\n---\nkind: X', '{{ .x }}', '}}', '${aws:username}', '$&',
  '100%s', '<no value>', 'a&b<c>', '\u00e9', 'e\u0301', '\u{1f600}', 'a\u0085b', 'a\u2028b', '\u00a0', '\ufeff',
  '\x7f', '\0', '\x1b', '\b\f', '\uffff', 'app.kubernetes.io/name', '__proto__', 'constructor', '9', '10',
];

import { boxesWithNotes, type Card, labelLine, type Picture, TONES } from './picture';

/** Mermaid looks for maths and icons after it has decoded entities, so an invisible joiner must break them up. */
const MATHS_OR_ICON = /\$(?=\$)|:(?=fa-)/g;
const SPECIAL = /[^\p{L}\p{N} ,./-]|^[ -]|\.(?<=^\d+\.|www\.)/giu;

/** A label is read as HTML and Markdown, so all but the plainest characters become entities. */
function quoted(...lines: readonly string[]): string {
  const plain = (line: string): string =>
    labelLine(line)
      .replace(MATHS_OR_ICON, '$&\u2060')
      .replace(SPECIAL, (character) => `#${character.codePointAt(0)};`);
  return `"${lines.map(plain).join('<br>') || ' '}"`;
}

/** By default a name is broken at 200 pixels. */
const SETTINGS = ['---', 'config: { flowchart: { wrappingWidth: 700 } }', '---'];
const MOST_IN_A_ROW = 4;

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function subgraph(id: string, title: string, lines: readonly string[]): string[] {
  return [`subgraph ${id} [${quoted(title)}]`, ...indent(lines), 'end', `class ${id} frame`];
}

function body(picture: Picture, prefix: string, classes: Map<string, string[]>): string[] {
  const node = (id: string, { lines, tone, isDashed }: Card): string => {
    for (const name of isDashed ? [tone, 'dashed'] : [tone]) classes.get(name)?.push(id);
    return `${id}[${quoted(...lines)}]`;
  };
  const boxes = boxesWithNotes(picture).flatMap(({ title, cards }, index) => {
    const id = `${prefix}b${index}`;
    if (title === undefined) return cards.map((card) => node(id, card));
    const nodes = cards.map((card, number) => node(`${id}c${number}`, card));
    return subgraph(id, title, [`direction ${cards.length > MOST_IN_A_ROW ? 'LR' : 'TB'}`, ...nodes]);
  });
  const arrows = picture.arrows.map(
    ({ from, to, label, isDashed }) =>
      `${prefix}b${from} ${isDashed ? '-.->' : '-->'}${label && `|${quoted(label)}|`} ${prefix}b${to}`,
  );
  return [...boxes, ...arrows];
}

const STYLES = new Map([
  ...Object.entries(TONES).map(
    ([tone, { fill, stroke }]) => [tone, `fill:${fill},stroke:${stroke},color:#111`] as const,
  ),
  ['dashed', 'stroke-dasharray:5 4'],
]);

/** One flowchart. Several pictures each get a frame. */
export function toMermaid(pictures: readonly Picture[]): string {
  const classes = new Map(Array.from(STYLES.keys(), (name) => [name, [] as string[]]));
  const lines = pictures.flatMap((picture, index) =>
    pictures.length === 1
      ? body(picture, '', classes)
      : subgraph(`p${index}`, `${picture.title}, ${picture.subtitle}`, [
          `direction ${picture.direction}`,
          ...body(picture, `p${index}`, classes),
        ]),
  );
  const styles = [...classes].flatMap(([name, ids]) =>
    ids.length > 0 ? [`classDef ${name} ${STYLES.get(name)}`, `class ${ids.join(',')} ${name}`] : [],
  );
  // Frames that no arrow joins are laid out across the chart's direction, so LR stacks them.
  const direction = pictures.length === 1 ? pictures[0]?.direction : 'LR';
  return `${[...SETTINGS, `flowchart ${direction}`, ...indent([...lines, `classDef frame fill:none,stroke:${TONES.plain.stroke}`, ...styles])].join('\n')}\n`;
}

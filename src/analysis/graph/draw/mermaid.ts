import { boxesWithNotes, type Card, labelLine, type Picture, TONES } from './picture';

/** A label is read as HTML, Markdown, maths and icon names. So all but the plainest characters become entities. */
function quoted(...lines: readonly string[]): string {
  const plain = (line: string): string =>
    labelLine(line).replace(
      /[^\p{L}\p{N} ,./-]|^[ -]|(?<=^\d+|www)\./giu,
      (character) => `#${character.codePointAt(0)};`,
    );
  return `"${lines.map(plain).join('<br>') || ' '}"`;
}

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function subgraph(id: string, title: string, lines: readonly string[]): string[] {
  return [`subgraph ${id} [${quoted(title)}]`, ...indent(lines), 'end'];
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
    return subgraph(id, title, nodes);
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
  return `${[`flowchart ${direction}`, ...indent([...lines, ...styles])].join('\n')}\n`;
}

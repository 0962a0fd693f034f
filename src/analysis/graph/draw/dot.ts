import { boxesWithNotes, type Card, labelLine, type Picture, TONES } from './picture';

/** Graphviz expands escapes such as `\N`, and HTML's entities, even in a quoted string. */
function quoted(...lines: readonly string[]): string {
  return `"${lines.map((line) => labelLine(line).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')).join('\\n')}"`;
}

function node(id: string, { lines, tone, isDashed }: Card): string {
  const { fill, stroke } = TONES[tone];
  const style = isDashed ? ', style="rounded,filled,dashed"' : '';
  return `${id} [label=${quoted(...lines)}, fillcolor="${fill}", color="${stroke}"${style}];`;
}

function block(head: string, lines: readonly string[]): string[] {
  return [`${head} {`, ...lines.map((line) => `  ${line}`), '}'];
}

function body(picture: Picture, prefix: string): string[] {
  const boxes = boxesWithNotes(picture);
  const nodes = boxes.flatMap(({ title, cards }, index) => {
    const lines = cards.map((card, number) => node(`${prefix}b${index}c${number}`, card));
    return title === undefined
      ? lines
      : block(`subgraph cluster_${prefix}b${index}`, [`label=${quoted(title)};`, ...lines]);
  });
  // An edge needs a node at each end, and is then cut off at the frame around it.
  const end = (index: number): string => `${prefix}b${index}c${(boxes[index]?.cards.length ?? 0) >> 1}`;
  const clip = (side: string, index: number): string =>
    boxes[index]?.title === undefined ? '' : `, ${side}=cluster_${prefix}b${index}`;
  const edges = picture.arrows.map(({ from, to, label, isDashed }) => {
    const more = `${clip('ltail', from)}${clip('lhead', to)}${isDashed ? ', style=dashed' : ''}`;
    return `${end(from)} -> ${end(to)} [label=${quoted(` ${label}`)}${more}];`;
  });
  return [`label=${quoted(`${picture.title}, ${picture.subtitle}`)};`, ...nodes, ...edges];
}

export function toDot(pictures: readonly Picture[]): string {
  const lines = [
    'graph [compound=true, ranksep=0.8, fontname="Helvetica", fontsize=12, labeljust=l, style=rounded, color="#b8c0cc"];',
    'node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, margin="0.2,0.1"];',
    'edge [fontname="Helvetica", fontsize=10, color="#7c8798"];',
    ...pictures.flatMap((picture, index) => block(`subgraph cluster_p${index}`, body(picture, `p${index}`))),
  ];
  return `${block('digraph crosswave', lines).join('\n')}\n`;
}

import { escapeHtml } from './markup';
import { type Arrow, type Box, type Card, labelLine, type Picture } from './picture';

// The page sets a monospaced font of 12 pixels, so that text can be measured here.
const CHARACTER = 7.3;
const LINE = 17;
const PADDING = 10;
const TITLE = 26;
const MOST_COLUMNS = 3;
/** A wider picture would be unreadable at the width of the page, and scrolls instead. */
const WIDEST_TO_SHRINK = 1500;

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Size {
  readonly width: number;
  readonly height: number;
}

/** A box's cards, all of one size, in rows. */
interface Grid extends Size {
  readonly box: Box;
  readonly cell: Size;
  readonly columns: number;
}

const largest = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

/** East Asian scripts and emoji take two columns. */
function widthOf(line: string): number {
  return Math.ceil(labelLine(line).replace(/[\u{2e80}-\u{10ffff}]/gu, '..').length * CHARACTER);
}

function gridOf(box: Box): Grid {
  const { cards, title } = box;
  const cell = {
    width: largest([title ?? '', ...cards.flatMap(({ lines }) => lines)].map(widthOf)) + 2 * PADDING,
    height: largest(cards.map(({ lines }) => lines.length)) * LINE + 2 * PADDING,
  };
  if (title === undefined) return { box, cell, columns: 1, ...cell };
  const columns = Math.min(cards.length, MOST_COLUMNS);
  const width = columns * (cell.width + PADDING) + PADDING;
  return { box, cell, columns, width, height: Math.ceil(cards.length / columns) * (cell.height + PADDING) + TITLE };
}

const at = ({ x, y }: Point): string => `${Math.round(x)} ${Math.round(y)}`;
const rect = ({ width, height }: Size): string => `<rect width="${width}" height="${height}" rx="8"/>`;
const text = (line: string, attributes: string): string => `<text ${attributes}>${escapeHtml(labelLine(line))}</text>`;

function cardMarkup({ lines, tone, isDashed, details }: Card, corner: Point, size: Size): string {
  const texts = lines.map((line, index) => text(line, `x="${PADDING}" y="${PADDING + 13 + index * LINE}"`));
  const facts = details.map(
    ({ label, values }) =>
      `<dt>${escapeHtml(label)}</dt>${values.map((value) => `<dd>${escapeHtml(value)}</dd>`).join('')}`,
  );
  return (
    `<g class="card ${tone}${isDashed ? ' dashed' : ''}" transform="translate(${at(corner)})" tabindex="0" role="button" ` +
    `aria-label="${escapeHtml(lines[0])}">${rect(size)}${texts.join('')}` +
    `<desc><template><h2>${escapeHtml(lines[0])}</h2><dl>${facts.join('')}</dl></template></desc></g>`
  );
}

function boxMarkup(grid: Grid, centre: Point, index: number): string {
  const { box, cell, columns } = grid;
  const isFramed = box.title !== undefined;
  const cards = box.cards.map((card, number) => {
    const x = PADDING + (number % columns) * (cell.width + PADDING);
    const y = TITLE + Math.floor(number / columns) * (cell.height + PADDING);
    return cardMarkup(card, isFramed ? { x, y } : { x: 0, y: 0 }, cell);
  });
  const frame = isFramed ? rect(grid) + text(box.title, `x="${PADDING}" y="17"`) : '';
  const corner = { x: centre.x - grid.width / 2, y: centre.y - grid.height / 2 };
  return `<g class="box" data-box="${index}" transform="translate(${at(corner)})">${frame}${cards.join('')}</g>`;
}

/** Rounds each bend, by steering towards it and stopping half way to the next. */
function curveThrough(points: readonly Point[]): string {
  const steps = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return steps.join('');
}

function arrowMarkup({ from, to, label, isDashed }: Arrow, route: Point & { points: readonly Point[] }): string {
  const caption = label && text(label, `transform="translate(${at(route)})"`);
  const path = `<path d="${curveThrough(route.points)}"/>`;
  return `<g class="arrow${isDashed ? ' dashed' : ''}" data-ends="${from} ${to}">${path}${caption}</g>`;
}

interface DagreGraph {
  setGraph(options: object): this;
  setNode(id: string, size: Size): void;
  setEdge(from: string, to: string, label: object): void;
  graph(): Size;
  node(id: string): Point;
  edge(from: string, to: string): Point & { points: readonly Point[] };
}

/** The package's own declarations do not resolve under Node's rules for modules. */
interface Dagre {
  readonly graphlib: { readonly Graph: new () => DagreGraph };
  readonly layout: (graph: DagreGraph) => void;
}

/** For the page, whose style sheet and script it relies on. Each card holds its details in a template. */
export function toSvg({ direction, boxes, arrows }: Picture): string {
  // Every synth loads this module, and should not pay for the layout engine.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { graphlib, layout } = require('@dagrejs/dagre') as Dagre;
  const grids = boxes.map(gridOf);
  const graph = new graphlib.Graph().setGraph({ rankdir: direction, nodesep: 20, ranksep: 40, marginx: 4, marginy: 4 });
  for (const [index, { width, height }] of grids.entries()) graph.setNode(`b${index}`, { width, height });
  for (const { from, to, label } of arrows) {
    graph.setEdge(`b${from}`, `b${to}`, { width: widthOf(label), height: LINE, labelpos: 'c' });
  }
  layout(graph);
  const size = graph.graph();
  const [width, height] = [size.width, size.height].map(Math.ceil);
  return [
    `<svg class="${size.width > WIDEST_TO_SHRINK ? '' : 'shrinks'}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    ...arrows.map((arrow) => arrowMarkup(arrow, graph.edge(`b${arrow.from}`, `b${arrow.to}`))),
    ...grids.map((grid, index) => boxMarkup(grid, graph.node(`b${index}`), index)),
    '</svg>',
  ].join('\n');
}

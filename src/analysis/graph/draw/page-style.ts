import { TONES } from './picture';

export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --panel: #fff; --ink: #1b2230; --soft: #566175; --line: #d9dee6; --accent: #6552d0; --tint: 14%; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --panel: #1a1f28; --ink: #e6eaf1; --soft: #a3adbe; --line: #343c4a; --accent: #a99cf7; --tint: 26%; }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { display: grid; grid-template-columns: 16rem minmax(0, 1fr) auto; height: 100vh; margin: 0; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif; }
h1, h2 { margin: 0; font-size: 17px; overflow-wrap: anywhere; }
small, #count, dt, nav h3 { color: var(--soft); font-size: 12px; font-weight: normal; }
header { display: flex; flex-direction: column; gap: 10px; min-height: 0; padding: 20px 16px; border-right: 1px solid var(--line); background: var(--panel); }
input { width: 100%; padding: 8px 10px; border: 1px solid var(--line); border-radius: 8px; background: var(--page); color: inherit; font: inherit; }
input:focus { outline: 2px solid var(--accent); }
#count { min-height: 18px; }
nav { flex: 1; overflow: auto; }
nav h3 { margin: 10px 8px 4px; letter-spacing: 0.06em; text-transform: uppercase; }
nav a { display: block; padding: 5px 8px; border-radius: 6px; color: inherit; text-decoration: none; overflow-wrap: anywhere; }
nav a:hover { background: var(--page); }
nav small { display: block; }
.legend { margin: 0; padding: 12px 0 0; border-top: 1px solid var(--line); color: var(--soft); font-size: 12px; list-style: none; }
.legend li::before { content: ''; display: inline-block; width: 11px; height: 11px; margin: 4px 7px -1px 0; border: 1.5px solid var(--tone); border-radius: 3px; background: color-mix(in srgb, var(--tone) var(--tint), var(--panel)); }
.legend .dashed::before { border-style: dashed; }
main { overflow: auto; padding: 0 20px 20px; }
section { margin-top: 20px; padding: 16px 20px; border: 1px solid var(--line); border-radius: 12px; background: var(--panel); content-visibility: auto; contain-intrinsic-size: auto 760px; scroll-margin: 20px; }
section h2 small { margin-left: 6px; font-size: 13px; }
.note { margin: 10px 0 0; padding: 6px 12px; border-left: 3px solid ${TONES.manage.stroke}; background: var(--page); overflow-wrap: anywhere; }
figure { margin: 14px 0 0; overflow-x: auto; }
figure svg { display: block; margin: auto; font: 12px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; }
svg.shrinks { max-width: max(100%, 1000px); height: auto; }
text { fill: var(--soft); white-space: pre; }
#markers { position: absolute; width: 0; height: 0; }
#head { fill: var(--soft); }
.box > rect { fill: var(--page); stroke: var(--line); }
${Object.entries(TONES)
  .map(([tone, { stroke }]) => `.${tone} { --tone: ${stroke}; }`)
  .join('\n')}
.card { cursor: pointer; outline: none; }
.card rect { fill: color-mix(in srgb, var(--tone) var(--tint), var(--panel)); stroke: var(--tone); stroke-width: 1.2; }
.card text:first-of-type { fill: var(--ink); font-weight: bold; }
.card:hover rect, .card:focus-visible rect { stroke-width: 2.5; }
.card.selected rect { stroke: var(--accent); stroke-width: 3; }
.card.miss { opacity: 0.35; }
.card.dashed rect, .arrow.dashed path { stroke-dasharray: 5 4; }
.arrow path { fill: none; stroke: var(--soft); stroke-width: 1.2; marker-end: url(#head); }
.arrow text { text-anchor: middle; dominant-baseline: middle; paint-order: stroke; stroke: var(--panel); stroke-width: 8; stroke-linejoin: round; }
.arrow.selected path { stroke: var(--accent); stroke-width: 2.5; }
aside { position: relative; width: 23rem; overflow: auto; padding: 20px; border-left: 1px solid var(--line); background: var(--panel); }
aside h2 { margin-right: 28px; }
#close { position: absolute; top: 14px; right: 12px; border: 0; background: none; color: var(--soft); font-size: 22px; cursor: pointer; }
dt { margin-top: 14px; }
dd { margin: 3px 0 0; overflow-wrap: anywhere; }
dd.hit { background: color-mix(in srgb, var(--accent) 22%, var(--panel)); border-radius: 3px; }
@media (max-width: 800px) {
  body { grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr); }
  nav, .legend { display: none; }
  aside { width: auto; max-height: 40vh; }
}
`;

import { createHash } from 'node:crypto';
import { escapeHtml } from './markup';
import { SCRIPT } from './page-script';
import { STYLE } from './page-style';
import type { Picture } from './picture';
import { toSvg } from './svg';

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const captionOf = ({ title, subtitle }: Picture): string =>
  `${escapeHtml(title)} <small>${escapeHtml(subtitle)}</small>`;

function section(id: string, picture: Picture): string {
  const notes = picture.notes.map((note) => `<p class="note">${escapeHtml(note)}</p>`).join('');
  return `<section id="${id}"><h2>${captionOf(picture)}</h2>${notes}<figure>${toSvg(picture)}</figure></section>`;
}

/** One file that loads nothing. `groups` holds the pictures by their heading in the list of contents. */
export function toPage(groups: Readonly<Record<string, readonly Picture[]>>): string {
  const parts = Object.entries(groups).map(([heading, pictures]) => ({
    heading,
    entries: pictures.map((picture, index) => ({ id: `${heading.toLowerCase()}-${index}`, picture })),
  }));
  const contents = parts.flatMap(({ heading, entries }) => [
    ...(entries.length > 0 ? [`<h3>${heading}</h3>`] : []),
    ...entries.map(({ id, picture }) => `<a id="to-${id}" href="#${id}">${captionOf(picture)}</a>`),
  ]);
  const sections = parts.flatMap(({ entries }) => entries.map(({ id, picture }) => section(id, picture)));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}">
<title>crosswave graph</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<h1>crosswave graph</h1>
<input id="search" type="search" placeholder="Search" aria-label="Search" autocomplete="off">
<div id="count" role="status"></div>
<nav>
${contents.join('\n')}
</nav>
<ul class="legend">
<li class="manage">manage: deleted with the claim</li>
<li class="retain">retain: outlives the claim</li>
<li class="observe">observe: only read</li>
<li class="plain dashed">conditional, or not all known</li>
</ul>
</header>
<main>
<svg id="markers" aria-hidden="true"><marker id="head" markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="8" refX="9" refY="4" orient="auto"><path d="M0 0L9 4L0 8z"/></marker></svg>
${sections.join('\n') || '<p>The input has no Application, XRD or Composition.</p>'}
</main>
<aside id="panel" hidden><button id="close" aria-label="Close">×</button><div id="details" aria-live="polite"></div></aside>
<script>${SCRIPT}</script>
</body>
</html>
`;
}

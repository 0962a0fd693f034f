/** Runs in the browser. It holds no data, and makes no markup from text. */
export const SCRIPT = `
const [search, count, panel, details, closer] = ['search', 'count', 'panel', 'details', 'close'].map((id) => document.getElementById(id));
const factsOf = (card) => card.querySelector('template').content;
const sections = Array.from(document.querySelectorAll('section'), (section) => ({
  section,
  link: document.getElementById('to-' + section.id),
  cards: Array.from(section.querySelectorAll('.card'), (card) => {
    const parts = [section.querySelector('h2'), ...card.querySelectorAll('text'), ...factsOf(card).querySelectorAll('h2, dd')];
    return { card, text: parts.map((part) => part.textContent).join(' ').toLowerCase() };
  }),
}));
const words = () => search.value.toLowerCase().split(/\\s+/).filter(Boolean);
let matches = [];
let selected;

function select(card) {
  selected = card;
  for (const each of document.querySelectorAll('.selected')) each.classList.remove('selected');
  panel.hidden = !card;
  if (!card) return;
  details.replaceChildren(factsOf(card).cloneNode(true));
  for (const line of details.querySelectorAll('dd')) {
    line.classList.toggle('hit', words().some((word) => line.textContent.toLowerCase().includes(word)));
  }
  const arrows = card.closest('svg').querySelectorAll('[data-ends~="' + card.parentNode.dataset.box + '"]');
  for (const each of [card, ...arrows]) each.classList.add('selected');
  card.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

function filter() {
  const wanted = words();
  matches = sections.flatMap(({ section, link, cards }) => {
    const found = cards.filter(({ card, text }) => !card.classList.toggle('miss', !wanted.every((word) => text.includes(word))));
    section.hidden = link.hidden = found.length === 0;
    return found.map(({ card }) => card);
  });
  count.textContent = wanted.length === 0 ? '' : matches.length === 1 ? '1 match' : (matches.length || 'No') + ' matches';
  select(matches.includes(selected) ? selected : undefined);
}

search.addEventListener('input', filter);
closer.addEventListener('click', () => select());
document.addEventListener('click', ({ target }) => {
  const card = target.closest('.card');
  if (card) select(card);
});
document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (key === 'Escape') return select();
  if (target === search && key === 'Enter') select(matches[(matches.indexOf(selected) + 1) % matches.length]);
  else if (target.matches('.card') && (key === 'Enter' || key === ' ')) select(target);
  else if (target !== search && key === '/') search.focus();
  else return;
  event.preventDefault();
});
filter();
`;

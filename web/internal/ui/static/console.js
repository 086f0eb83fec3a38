// Copying, charts' readings, tables on a phone, and forms that cannot reach the market.
'use strict';

document.addEventListener('click', async ({ target }) => {
  const button = target instanceof Element ? target.closest('[data-copy]') : null;
  if (!button) return;
  await navigator.clipboard.writeText(button.getAttribute('data-copy') ?? '');
  button.classList.add('copied');
  setTimeout(() => button.classList.remove('copied'), 1200);
});

document.addEventListener('pointerover', ({ target }) => {
  for (const shown of document.querySelectorAll('.reading')) shown.toggleAttribute('hidden', true);
  if (!(target instanceof Element) || !target.matches('[data-reading]')) return;
  const chart = target.closest('.chart');
  const reading = chart?.querySelector('.reading');
  if (!chart || !(reading instanceof HTMLElement)) return;
  reading.textContent = target.getAttribute('data-reading');
  reading.hidden = false;
  const frame = chart.getBoundingClientRect();
  const column = target.getBoundingClientRect();
  const right = column.right - frame.left + 8;
  const left = column.left - frame.left - 8 - reading.offsetWidth;
  reading.style.left = `${right + reading.offsetWidth <= frame.width ? right : Math.max(left, 0)}px`;
});

function labelWideTables() {
  for (const table of document.querySelectorAll('table')) {
    const headings = table.tHead?.rows[0].cells;
    if (!headings || headings.length < 4 && !table.querySelector('td:nth-child(2) a')) continue;
    table.classList.add('stacked');
    for (const cell of table.querySelectorAll('td')) cell.dataset.label = headings[cell.cellIndex].textContent ?? '';
  }
}
labelWideTables();
document.addEventListener('htmx:afterSwap', labelWideTables);

document.addEventListener('htmx:sendError', ({ target }) => {
  const alert = Object.assign(document.createElement('p'), {
    className: 'alert bad',
    textContent: 'The market did not answer. See whether this took effect before you send it again.',
  });
  if (target instanceof Element) target.querySelector(':scope > .outcome')?.replaceChildren(alert);
});

#pragma once

#include <string_view>

namespace brood::report {

inline constexpr std::string_view page_style = R"css(
:root {
  --paper: #fff; --ink: #1d2330; --soft: #5b6475; --rule: #dde1e8; --wash: #f4f6f9;
  --accent: #0063a0; --caution: #b45a00; --caution-wash: #fff8ec;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --paper: #15181e; --ink: #e4e7ec; --soft: #9da6b5; --rule: #333945; --wash: #1e222b;
    --accent: #6cb8ec; --caution: #e9a23b; --caution-wash: #272219; color-scheme: dark;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; max-width: 76rem; padding: 2.5rem 2rem 5rem;
  display: grid; grid-template-columns: 11rem minmax(0, 1fr); column-gap: 3rem;
  background: var(--paper); color: var(--ink); overflow-wrap: break-word;
  font: 15px/1.6 system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif;
}
header, main { grid-column: 2; }
header p { margin: .3rem 0 0; color: var(--soft); }
h1 { margin: 0; font-size: 1.9rem; line-height: 1.2; letter-spacing: -.015em; }
h2 { margin: 3rem 0 1rem; padding-bottom: .35rem; border-bottom: 1px solid var(--rule); font-size: 1.35rem; }
h3 { margin: 2rem 0 .7rem; font-size: 1.05rem; }

li { margin: .35rem 0; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
nav { grid-row: 1 / 3; align-self: start; position: sticky; top: 2rem; max-height: 90vh; overflow-y: auto; }
nav a { display: block; padding: .22rem .8rem; border-left: 2px solid var(--rule); color: var(--soft); font-size: .88rem; }
nav a:hover { border-color: var(--accent); color: var(--accent); text-decoration: none; }
.name { padding: .05em .3em; border-radius: 4px; background: #8492a824; box-decoration-break: clone; }
.findings, .cautions { padding: 0; list-style: none; }
.findings li, .cautions li { margin: .6rem 0; padding: .7rem 1rem; border-left: 3px solid var(--accent); background: var(--wash); }
.cautions li { border-color: var(--caution); background: var(--caution-wash); font-size: .88rem; }
.table { margin: 1.8rem 0; }
.caption, figcaption { margin: 0 0 .5rem; color: var(--soft); font-size: .82rem; line-height: 1.5; }
.caption b, figcaption b { color: var(--ink); }
.caption a, figcaption a { margin-left: .25em; }
summary { cursor: pointer; color: var(--accent); font-size: .88rem; }
.scroll { overflow-x: auto; }
table { min-width: min(100%, 34rem); border-collapse: collapse; border-block: 1.5px solid var(--ink); font-size: .85rem; line-height: 1.35; }
th, td { padding: .4rem .6rem; text-align: left; vertical-align: baseline; }
th { border-bottom: 1px solid var(--ink); vertical-align: bottom; }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid var(--accent); }
th[aria-sort] { color: var(--accent); }
th[aria-sort=ascending] button::after { content: "\a0\2191"; }
th[aria-sort=descending] button::after { content: "\a0\2193"; }
td { max-width: 44rem; }
td:not(.number) { overflow-wrap: anywhere; min-width: 7rem; }
tr + tr td { border-top: 1px solid var(--rule); }
tbody tr:hover { background: var(--wash); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
td.number { white-space: nowrap; }
td small, th small { display: block; font-weight: normal; color: var(--soft); font-size: .74rem; }
.figures + .table, .figures + h3 { margin-top: 0; }
.figures { margin: 2rem 0 0; columns: 21rem 2; column-gap: 2.5rem; }
figure { margin: 0; padding-bottom: 2rem; break-inside: avoid; }
figure img { display: block; width: 100%; max-width: 30rem; height: auto; margin-bottom: .5rem; border-radius: 4px; }
pre { padding: .8rem 1rem; overflow-x: auto; background: var(--wash); font-size: .82rem; line-height: 1.5; }
@media (max-width: 60rem) {
  body { display: block; padding: 1.5rem 1rem 3rem; }
  h1 { font-size: 1.5rem; }
  nav { position: static; display: flex; flex-wrap: wrap; gap: .2rem 1rem; margin-top: 1rem; }
  nav a { max-width: 100%; padding: 0; border: 0; color: var(--accent); }
  th, td { padding-inline: .5rem; }
}
@media print {
  html { font-size: 13px; }
  body { display: block; padding: 0; font-size: .92rem; }
  nav, details:not([open]), .caption a, figcaption a { display: none; }
  h2, h3, .caption { break-after: avoid; }
  tr, li, .table { break-inside: avoid; }
  .scroll { overflow: visible; }
  .figures { display: grid; grid-template-columns: 1fr 1fr; }
  pre { white-space: pre-wrap; }
}
)css";

/// A click on a heading sorts its table; cells with no value stay last.
inline constexpr std::string_view page_script = R"js(
for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const order = (first, second) => {
    const [a, b] = [first, second].map(row => row.cells[heading.cellIndex]);
    if (!heading.classList.contains("number"))
      return sign * a.textContent.localeCompare(b.textContent, "en", {numeric: true});
    const [x, y] = [a, b].map(cell => Number(cell.dataset.value));
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
  };
  body.append(...[...body.rows].sort(order));
});
)js";

}  // namespace brood::report

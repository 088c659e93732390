// The style sheet of the HTML page. It is written as text, so it must do without the characters < > and &.
#pragma once

#include <string_view>

namespace bitexact {

inline constexpr std::string_view html_style = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --soft: #59636e; --line: #d5dae0; --well: #f3f5f7;
  --good: #1a7f37; --bad: #c62828; --warn: #a86400; --plain: #3572b0; --muted: #aab2bb; --shade: #c6282826 }
@media (prefers-color-scheme: dark) { :root { --page: #14181d; --ink: #e4e8ed; --soft: #9aa4af; --line: #363e47;
  --well: #1e242b; --good: #4cb963; --bad: #f26d6d; --warn: #dfa13c; --plain: #6aa5e0; --muted: #59636e; --shade: #f26d6d33 } }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 1rem; max-width: 72rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: .5rem 0 .25rem; font-size: 1.5rem }
p { margin: .4rem 0 }
pre { margin: .2rem 0 .6rem; padding: .5rem .7rem; background: var(--well); font-size: 13px; white-space: pre-wrap }
summary { cursor: pointer }
ul { margin: .2rem 0; padding-left: 1.2rem; font-size: 13px }
.good { --colour: var(--good) } .bad { --colour: var(--bad) } .warn { --colour: var(--warn) }
.plain { --colour: var(--plain) } .muted { --colour: var(--muted) }
.badge { color: var(--colour); font-weight: 700 }
.soft, figure p, dt { color: var(--soft); font-size: 13px }
main { margin-top: 1rem; border-bottom: 1px solid var(--line) }
.run { border-top: 1px solid var(--line) }
.row { display: grid; grid-template-columns: 1rem 7rem 1fr auto; gap: 0 .5rem; padding: .4rem 0; align-items: baseline }
.row::before { content: "\25B8"; color: var(--soft) }
.run[open] .row::before { content: "\25BE" }
.body { padding: .2rem 0 1.2rem 1.5rem }
.message { margin-bottom: .7rem; padding: .4rem .7rem; border-left: 3px solid var(--colour); background: var(--well);
  white-space: pre-wrap }
dl { display: flex; flex-wrap: wrap; gap: .4rem 1.8rem; margin: .5rem 0 }
dd { margin: 0 }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1.2rem 2rem;
  margin: 1rem 0 }
figure { margin: 0; min-width: 0 }
figcaption { margin-bottom: .4rem; font-weight: 600 }
.wide { grid-column: 1 / -1 }
.track { display: flex; height: .8rem; background: var(--well) }
.track span { background: var(--colour) }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr auto; gap: .15rem .6rem; align-items: center; font-size: 13px }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
svg rect { fill: var(--colour) }
svg text { fill: var(--soft); font-size: 12px }
svg line { stroke: var(--ink); stroke-dasharray: 4 3 }
.histogram { width: 100%; height: 150px }
.lanes { max-width: 100% }
.timing { overflow-x: auto; direction: rtl; width: fit-content; max-width: 100% }
.timing table { direction: ltr; border-spacing: 0; font: 12px/16px ui-monospace, monospace; white-space: nowrap }
.timing th { position: sticky; left: 0; padding-right: .6rem; background: var(--page); text-align: left; font-weight: 400 }
.timing .group { padding-top: .4rem; font-weight: 700 }
.timing td { min-width: 2.2rem; padding: 2px 0; text-align: center }
.timing td div { height: 18px; padding: 0 .3rem; border: 0 solid var(--plain) }
.timing td .bus { border-width: 1px 0 } .timing td .high { border-top-width: 2px } .timing td .low { border-bottom-width: 2px }
.timing td .edge { border-left-width: 1px }
.marked { background: var(--shade) }
@media (max-width: 40rem) {
  .row { grid-template-columns: 1rem auto 1fr } .row .soft { grid-column: 2 / -1 } .body { padding-left: 0 } }
)css";

}  // namespace bitexact

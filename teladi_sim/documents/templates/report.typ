// Sets any report. All text comes in as JSON strings, so none of it is read as markup.
#let report = json(bytes(sys.inputs.content))
#let (pages, fonts, squeeze, break-before) = json(bytes(sys.inputs.settings))
#let card = pages == 1
#let long = pages == none

// Each step of `squeeze` makes things a little smaller.
#let shrunk = 1 - 0.02 * squeeze
#let figure-width = (if card { 100% } else { 92% }) - 5% * squeeze
#let margin = if card { 1.3cm } else { 2cm - 0.15cm * squeeze }

#let accent = rgb("#0b4f8a")
#let muted = rgb("#52606d")
#let mono = "DejaVu Sans Mono"
#let rule = 0.4pt + rgb("#cbd2d9")

#set document(title: report.title, date: none)
#set text(font: fonts, size: shrunk * if card or long { 9pt } else { 9.5pt }, fill: rgb("#1f2933"), ligatures: false)
#set par(leading: 0.6em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 2cm, y: margin),
  footer: if not card {
    set text(size: 7.5pt, fill: muted)
    grid(columns: (1fr, auto), gutter: 1em, report.title, context counter(page).display("1 / 1", both: true))
  },
)
#set heading(numbering: if long { (..numbers) => if numbers.pos().len() == 1 { numbering("1", ..numbers) } })
#show heading: set text(fill: accent)
#show heading.where(level: 1): set text(size: if card { 11pt } else { 14pt })
#show heading.where(level: 1): set block(above: if card { 1.2em } else { 2em }, below: 0.8em)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 2): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 2): it => block(it.body)
// A very long word may break anywhere, instead of running out of its cell.
#show regex("[^\s.]{24,}"): word => context {
  if lower(mono) in text.font { word } else { word.text.clusters().map(box).join() }
}

#let small(body) = text(size: if card { 6.5pt } else { 7.5pt }, fill: muted, body)

#let lead(item, sticky) = block(
  width: 100%,
  inset: (x: 9pt, y: if card { 5pt } else { 8pt }),
  fill: rgb("#eaf2fa"),
  stroke: (left: 2.5pt + accent),
  sticky: sticky,
  breakable: false,
  text(size: 1.08em, if item.question != "" { text(weight: "bold", fill: accent, item.question) + " " } + item.text),
)

#let points(item) = {
  let lines = item.points.map(point => if point.opening != "" { strong(point.opening) + " " } + point.text)
  if item.numbered {
    enum(spacing: 0.85em, numbering: number => text(weight: "bold", fill: accent, str(number)), ..lines)
  } else {
    list(spacing: 0.85em, marker: text(fill: accent)[•], ..lines)
  }
}

// A line that wrapped would no longer be valid when pasted, so a long one is set smaller.
#let paste(item) = block(width: 100%, inset: 7pt, fill: rgb("#f3f5f7"), breakable: item.lines.len() > 20, {
  set text(font: (mono, ..fonts), size: 8pt)
  let fitted(line, room) = text(size: 1em * calc.min(1, 0.99 * room.width / calc.max(measure(line).width, 1pt)), line)
  layout(room => item.lines.map(line => fitted(line, room)).join(linebreak()))
})

#let picture(item, sticky) = block(breakable: false, sticky: sticky, above: 1.2em, below: 1.2em, {
  image(bytes(item.svg), format: "svg", width: figure-width, alt: item.alt)
  if not card { block(above: 0.2em, small[Figure #item.number.]) }
})

// Two tables abreast, with as many rows as the rest of the page has room for.
#let form(item) = {
  let (line, least) = (5.6mm, 4)
  block(height: least * line, below: 0pt, sticky: true)
  v(-least * line)
  block(height: 1fr, above: 0pt, layout(room => {
    let half = table(
      columns: item.columns.map(name => (who: 1fr, stat: 1fr, roll: 0.7fr, outcome: 1.2fr).at(name, default: auto)),
      rows: (line,) * calc.floor(room.height / line),
      stroke: rule,
      inset: 2.5pt,
      align: horizon,
      ..item.columns.map(name => text(size: 6pt, weight: "bold", fill: accent, name)),
    )
    grid(columns: (1fr, 1fr), gutter: 3mm, half, half)
  }))
}

#let first-line-bold(cell) = {
  let (first, ..rest) = cell.split("\n")
  if rest.len() == 0 { cell } else { strong(first) + linebreak() + rest.join(" ") }
}

#let data-table(item, sticky) = if item.rows.len() > 0 {
  let count = item.header.len()
  let has-prose = item.prose.any(line => line != "")
  let crowded = item.widths.sum() + 2 * count > 100
  let cramped = item.widths.map(width => calc.min(width, 28) + 2).sum() > 100
  set text(size: shrunk * if cramped { 6.8pt } else if long { 7.8pt } else { 8.3pt })
  set par(leading: 0.5em)
  // Short columns take what they need. In a crowded table, long ones share the rest.
  let can-wrap(index, width) = width > 40 or (width > 16 and item.rows.any(row => " " in row.at(index)))
  let columns = item.widths.enumerate().map(((index, width)) => if crowded and can-wrap(index, width) { calc.pow(calc.min(width, 120), 0.75) * 1fr } else { auto })
  if crowded and columns.all(column => column == auto) { columns = item.widths.map(width => (width + 2) * 1fr) }
  if has-prose and not crowded { columns.at(calc.min(1, count - 1)) = 1fr }
  // An empty first column spans each row and its prose, so that no page break parts them.
  let cells = item.rows.zip(item.prose).map(((row, prose)) => {
    let tie = table.cell(rowspan: if prose == "" { 1 } else { 2 }, breakable: false, inset: 0pt)[]
    let below = table.cell(colspan: count, align: left, inset: (top: 1pt, bottom: 4.5pt), prose)
    (tie, row.map(if has-prose { strong } else { first-line-bold }), if prose == "" { () } else { below }, table.hline(stroke: rule))
  })
  let breakable = item.rows.len() > 12 or has-prose
  block(breakable: breakable, sticky: sticky and not breakable, table(
    columns: (0pt, ..columns),
    stroke: none,
    inset: (x: if cramped { 3pt } else { 5pt }, y: if card { 2.6pt } else { 3pt }),
    align: (x, y) => (if item.numeric.at(x - 1) { right } else { left }) + (if y == 0 { bottom } else { top }),
    table.header([], ..item.header.map(name => text(weight: "bold", fill: accent, name)), table.hline(stroke: 0.8pt + accent)),
    ..cells.flatten(),
  ))
  if item.caption != "" { block(above: 0.6em, small(item.caption)) }
}

#let is-small(part) = part.at("small", default: false)

#let chapter(item) = {
  heading(level: 1, item.title)
  for (part, next) in item.blocks.zip((..item.blocks.slice(1), none)) {
    // A conclusion stays with what it introduces, and small print with what it is about.
    let introduces = part.kind in ("lead", "paragraph") and not is-small(part)
    let sticky = next != none and (introduces or is-small(next))
    if part.kind == "lead" { lead(part, sticky) }
    if part.kind == "heading" { heading(level: 2, part.text) }
    if part.kind == "paragraph" { block(sticky: sticky, if part.small { small(part.text) } else { part.text }) }
    if part.kind == "points" { block(above: 1em, below: 1.2em, points(part)) }
    if part.kind == "paste" { paste(part) }
    if part.kind == "form" { form(part) }
    if part.kind == "figure" { picture(part, sticky) }
    if part.kind == "table" { data-table(part, sticky) }
  }
}

#block(below: 0.9em, text(size: if card { 16pt } else { 21pt }, weight: "bold", fill: accent, report.title))
#block(text(size: 1.2em, fill: muted, report.subtitle))

#if long {
  show outline.entry.where(level: 1): set block(above: 0.75em)
  outline(depth: 1)
}
#for (index, item) in report.chapters.enumerate() {
  // A short report's first page stands alone, unless it is mostly empty.
  if index == 1 and not (card or long) {
    [#block(height: 0pt, spacing: 0pt) <verdict-end>]
    context if locate(<verdict-end>).position().y > page.height / 2 { pagebreak(weak: true) }
  }
  if index == break-before { pagebreak(weak: true) }
  chapter(item)
}

// How the last page came out, and which chapter starts low on the page before it.
#block(height: 0pt, spacing: 0pt, context {
  let (page: last, y, ..) = here().position()
  let starts = query(heading.where(level: 1, outlined: true)).map(one => one.location().position())
  let late = starts.enumerate().rev().find(((_, at)) => at.page == last - 1 and at.y > page.height / 2)
  let filled = (y - margin) / (page.height - 2 * margin)
  [#metadata((pages: last, filled: filled, late_chapter: if late != none { late.first() })) <end>]
})

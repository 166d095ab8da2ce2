// The blocks of reports/content/document.py, one by one and in a flow.
#import "style.typ": bold, breaking, chart, colour, faint
#import "tables.typ": MOST-UNBROKEN-ROWS, listing, matrix
#import "cases.typ": examples

// In bytes. Any more might not fit on one page.
#let LONGEST-UNBROKEN-TEXT = 2000

// Typst gives up on a run of text in which a rule matches some hundreds of times, as it can in a long condition.
#let in-pieces(words, style) = {
  let pieces = words.split(" ").chunks(100).map(piece => piece.join(" "))
  pieces.map(style).join(box() + " ")
}

#let lead(words) = {
  let size = if words.len() > 70 { 11pt } else { 13pt }
  block(above: 1.6em, below: 0.8em, bold(size: size, breaking(words)))
}

#let verdict(words) = {
  block(above: 1.2em, below: 0.9em, sticky: true, bold(size: 10.5pt, fill: colour("accent"), breaking(words)))
}

#let warning(item) = block(stroke: (left: 1.5pt + colour("warning")), inset: (left: 7pt, y: 1.5pt), spacing: 0.9em, {
  strong(item.headline + ". ")
  breaking(item.text)
})

#let conclusion(words) = block(fill: colour("accent").lighten(93%), radius: 4pt, inset: 10pt, width: 100%, {
  heading(level: 3, text(size: 7.5pt, fill: colour("accent"))[Conclusion])
  text(size: 10pt, breaking(words))
})

// A command is read option by option, so a line never ends inside one.
#let code(words, size: 7.5pt) = {
  let with-words-whole(piece) = {
    show regex("[!-~]{1,89}"): box
    piece
  }
  let drawn = text(font: "DejaVu Sans Mono", size: size, in-pieces(words, with-words-whole))
  block(breakable: words.len() > LONGEST-UNBROKEN-TEXT, drawn)
}

#let facts(pairs) = {
  let cells = for (name, value) in pairs {
    (faint(size: 8.5pt, name), breaking(value))
  }
  let length = pairs.map(((_, value)) => value.len()).sum()
  let drawn = grid(columns: (33mm, 1fr), column-gutter: 3mm, row-gutter: 0.75em, ..cells)
  block(breakable: length > LONGEST-UNBROKEN-TEXT, drawn)
}

#let cut-table(item, room) = {
  if item.rest != none {
    block(sticky: true, faint(item.rest))
  }
  listing(item, room)
}

#let charts-in-a-row(charts) = {
  block(breakable: false, grid(columns: (1fr,) * charts.len(), gutter: 4mm, ..charts.map(chart)))
}

#let draw(item, room) = {
  let by-kind = (
    plain: () => par(in-pieces(item.text, breaking)),
    lead: () => lead(item.text),
    verdict: () => verdict(item.text),
    heading: () => heading(level: 3, breaking(item.text)),
    note: () => par(faint(breaking(item.text))),
    warning: () => warning(item),
    quote: () => conclusion(item.text),
    code: () => code(item.text),
    facts: () => facts(item.pairs),
    table: () => cut-table(item, room),
    matrix: () => matrix(item, room),
    figure: () => charts-in-a-row(item.charts),
    examples: () => examples(item, room),
  )
  by-kind.at(item.kind)()
}

// A table that is too wide for the page comes in halves, which repeat its first column.
#let are-halves(item, next) = {
  let first-column(table) = table.rows.map(row => row.first())
  next.kind == "table" and first-column(item) == first-column(next)
}

// Words stay on the page of the table or figure that they introduce, and a short table on that of its note or other half.
#let holds-on-to-next(blocks, at) = {
  let item = blocks.at(at)
  let next = blocks.at(at + 1, default: none)
  let is-footnote = item.kind == "note" and at > 0 and blocks.at(at - 1).kind == "table"
  if next == none or is-footnote {
    false
  } else if item.kind == "table" {
    (next.kind == "note" or are-halves(item, next)) and item.rows.len() <= MOST-UNBROKEN-ROWS
  } else {
    item.kind in ("plain", "note", "code") and next.kind in ("table", "figure", "plain", "code")
  }
}

#let flow(blocks, room) = for (at, item) in blocks.enumerate() {
  let drawn = draw(item, room)
  if holds-on-to-next(blocks, at) { block(sticky: true, drawn) } else { drawn }
}

// Tables, and the confusion matrix. `room` is the width that there is for one.
#import "style.typ": RULE, bold, breaking, colour, faint

#let TABLE-TEXT = 8pt
#let LETTER-WIDTH = 0.75 * TABLE-TEXT // of a wide letter
#let LEAST-GAP = 8pt
#let WIDEST-GAP = 18pt
#let FOLD-GAP = 8mm

#let MOST-UNBROKEN-ROWS = 14
#let MOST-UNFOLDED-ROWS = 9
#let MOST-UNSPLIT-COLUMNS = 4

// How far the text of a table may shrink, before it is split, left unfolded or moved under the matrix instead.
#let LEAST-ZOOM = 0.76
#let LEAST-ZOOM-FOLDED = 0.88
#let LEAST-ZOOM-BESIDE-MATRIX = 0.85

// A bar or, with an interval, a dot on a line.
#let gauge(cell) = box(width: 100%, height: 0.75em, {
  let ink = colour(cell.colour)
  if cell.interval == none {
    place(horizon, rect(width: cell.value * 100%, height: 0.8em, fill: ink))
  } else {
    let (low, high) = cell.interval
    place(horizon, line(length: 100%, stroke: RULE))
    if cell.reference != none {
      let tick = line(angle: 90deg, length: 1.5em, stroke: 0.5pt + colour("muted"))
      place(dx: cell.reference * 100%, dy: -0.375em, tick)
    }
    place(horizon, dx: low * 100%, line(length: (high - low) * 100%, stroke: 1.3pt + ink))
    place(horizon, dx: cell.value * 100% - 2pt, circle(radius: 2pt, fill: ink))
  }
})

#let width-of(lines) = measure(text(size: TABLE-TEXT, lines.join(linebreak()))).width + 0.5pt

// A column's width with nothing wrapped, and the least that it can do with: figures never wrap, and words do.
#let column-width(column, cells) = {
  if column.kind == "gauge" {
    return (full: 34mm, least: 20mm)
  }
  let of-cells = width-of(cells.dedup())
  let least = calc.max(of-cells, width-of(column.name.split(" ")))
  if column.kind == "text" {
    least = calc.min(least, 30mm)
  }
  (full: calc.max(of-cells, width-of((column.name,))), least: least)
}

#let column-widths(data) = for (at, column) in data.columns.enumerate() {
  (column-width(column, data.rows.map(row => row.at(at))),)
}

// Each column gets its least width. Of the rest, short columns are served first, and the longest share what is left.
#let share-out(widths, room) = {
  let given = widths.map(width => width.least)
  let lacking = widths.map(width => width.full - width.least)
  let spare = room - given.sum()
  let waiting = widths.len()
  for at in range(widths.len()).sorted(key: at => lacking.at(at)) {
    let more = calc.min(lacking.at(at), calc.max(0pt, spare) / waiting)
    given.at(at) += more
    spare -= more
    waiting -= 1
  }
  given
}

// Columns are as wide as their contents, so that a figure stays near its name.
#let fitted-table(data, widths, room, zoom) = {
  let count = widths.len()
  let full = widths.map(width => width.full).sum()
  let gap = calc.min(WIDEST-GAP, calc.max(LEAST-GAP, (room - full) / count))
  let given = share-out(widths, room / zoom - count * gap)

  let wrapped(at, words) = {
    if data.columns.at(at).kind != "text" or given.at(at) >= widths.at(at).full {
      return words
    }
    breaking(words, least: calc.max(8, int(given.at(at) / LETTER-WIDTH)))
  }
  let heading-cell((at, column)) = table.cell(align: bottom, faint(size: 1em, wrapped(at, column.name)))
  let body-cell((at, cell)) = {
    let body = if type(cell) == dictionary { gauge(cell) } else { wrapped(at, cell) }
    table.cell(breakable: false, body)
  }
  let rule-under(row) = if row == 0 { 0.5pt + colour("muted") } else if row < data.rows.len() { RULE }

  set text(size: TABLE-TEXT * zoom)
  let drawn = table(
    columns: given.map(width => (width + gap) * zoom),
    align: data.columns.map(column => if column.kind == "number" { right } else { left }),
    inset: (x: gap * zoom / 2, y: 3pt),
    stroke: (_, row) => (bottom: rule-under(row)),
    table.header(..data.columns.enumerate().map(heading-cell)),
    ..data.rows.map(row => row.enumerate().map(body-cell)).flatten(),
  )
  let wraps-much = full > 1.3 * room
  block(spacing: 10pt, breakable: data.rows.len() > MOST-UNBROKEN-ROWS or wraps-much, drawn)
}

#let with-columns(data, places) = (
  columns: places.map(at => data.columns.at(at)),
  rows: data.rows.map(row => places.map(at => row.at(at))),
)

// A table that is too wide is split in two, each with the first column. A long, narrow one is folded.
#let listing(data, room, may-fold: true) = {
  let widths = column-widths(data)
  let count = widths.len()
  let least = widths.map(width => width.least).sum() + count * LEAST-GAP
  let full = widths.map(width => width.full).sum() + count * LEAST-GAP
  let zoom = calc.min(1, room / least)
  let half-room = (room - FOLD-GAP) / 2

  if zoom < LEAST-ZOOM and count > MOST-UNSPLIT-COLUMNS {
    let middle = calc.ceil((count + 1) / 2)
    listing(with-columns(data, range(middle)), room)
    listing(with-columns(data, (0, ..range(middle, count))), room)
  } else if may-fold and data.rows.len() > MOST-UNFOLDED-ROWS and LEAST-ZOOM-FOLDED * full < half-room {
    let half(rows) = listing((columns: data.columns, rows: rows), half-room, may-fold: false)
    let halves = data.rows.chunks(calc.ceil(data.rows.len() / 2)).map(half)
    block(spacing: 10pt, grid(columns: (1fr, 1fr), gutter: FOLD-GAP, ..halves))
  } else {
    fitted-table(data, widths, room, zoom)
  }
}

#let matrix-tile(data, cell, size) = {
  let tint = colour(cell).lighten(84%)
  block(fill: tint, radius: 4pt, width: 100%, inset: (x: 7pt, y: 9pt))[
    #bold(size: size, data.counts.at(cell))
    \ #text(size: 7pt)[#data.words.cells.at(cell) · #upper(cell)]
  ]
}

// Its metrics stand beside it if they fit, and otherwise under it.
#let matrix(data, room) = {
  let names-width = 12mm
  let gap = 7mm
  let digits = calc.max(..data.counts.values().map(count => count.len()))
  let tile-width = calc.max(30mm, digits * 7.4pt + 17pt)
  let tile(cell) = matrix-tile(data, cell, if digits > 7 { 11pt } else { 15pt })
  let class-name(name) = pad(bottom: 2pt, faint(breaking(least: 14)[is #name]))
  let cells = grid(
    columns: (names-width, tile-width, tile-width),
    align: left + horizon,
    inset: 1.5pt,
    [], ..data.classes.map(class-name),
    faint(data.words.results.first()), tile("tp"), tile("fp"),
    faint(data.words.results.last()), tile("fn"), tile("tn"),
  )

  let rest = room - names-width - 2 * tile-width - gap
  let needed = column-widths(data.metrics).map(width => width.full + LEAST-GAP).sum()
  let drawn = if LEAST-ZOOM-BESIDE-MATRIX * needed < rest {
    grid(columns: (auto, rest), gutter: gap, align: horizon, cells, listing(data.metrics, rest, may-fold: false))
  } else {
    cells + listing(data.metrics, room)
  }
  block(spacing: 1.2em, drawn)
}

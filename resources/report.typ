// The report's layout. All words arrive as JSON strings, so none is ever read as markup.
#import "report_cases.typ": examples
#let report = json(bytes(sys.inputs.report))
#let colour(name) = rgb(report.colours.at(name))
#let rule = 0.4pt + luma(220)
#let faint(body, size: 7.5pt) = text(size: size, fill: colour("muted"), body)
#let short(words, most) = {
  let letters = words.clusters()
  if letters.len() > most { letters.slice(0, most).join() + "…" } else { words }
}

#let MARGIN = (x: 20mm, top: 16mm, bottom: 18mm)

#set document(title: report.title, author: report.author)
#set text(size: 9pt, fill: colour("ink"), lang: "en", number-width: "tabular")
// Inter's alternates would draw users' text as other text: -> as an arrow, and the x of 0x10 as a times sign.
#set text(font: ("Inter", "DejaVu Sans"), ligatures: false, features: (calt: 0))
#set par(leading: 0.6em, spacing: 1em)
#set page(
  paper: report.paper,
  margin: MARGIN,
  footer: context faint[#short(report.data, 50) · #report.unit #h(1fr) #counter(page).display("1 of 1", both: true)],
)
#show heading: set block(spacing: 0pt)
#let SECTION-TITLE = (size: 14pt, fill: colour("accent"))
#show heading.where(level: 1): set text(..SECTION-TITLE)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 3): set text(size: 9pt)
#show heading.where(level: 3): set block(above: 1.5em, below: 0.8em)

// A long id or path may break anywhere, rather than run off the page. An option or an interval never breaks.
#let breaking(body, least: 28) = {
  show regex("--[a-z][a-z-]{1,24}"): box
  show regex("\\(?≈?[0-9][0-9,.]{0,11}–[0-9][0-9,.]{0,11}[%):;,.]{0,3}"): box
  show regex("[!-~…\\p{Latin}\\p{Greek}\\p{Cyrillic}]{" + str(least) + ",}"): it => it.text.clusters().map(box).join()
  body
}

#let gauge(cell) = box(width: 100%, height: 0.75em, {
  let ink = colour(cell.colour)
  if cell.interval == none {
    place(horizon, rect(width: cell.value * 100%, height: 0.8em, fill: ink))
  } else {
    let (low, high) = cell.interval
    place(horizon, line(length: 100%, stroke: rule))
    if cell.reference != none {
      place(dx: cell.reference * 100%, dy: -0.375em, line(angle: 90deg, length: 1.5em, stroke: 0.5pt + colour("muted")))
    }
    place(horizon, dx: low * 100%, line(length: (high - low) * 100%, stroke: 1.3pt + ink))
    place(horizon, dx: cell.value * 100% - 2pt, circle(radius: 2pt, fill: ink))
  }
})

#let TABLE-TEXT = 8pt
#let UNBROKEN-ROWS = 14
#let SMALLEST = 0.76 // of TABLE-TEXT; a table that needs less is split in two

// Each column's width with nothing wrapped, and the least it can do with: figures never wrap, and words do.
#let column-widths(data) = data.columns.enumerate().map(((at, column)) => {
  if column.kind == "gauge" { return (full: 34mm, least: 20mm) }
  let width(lines) = measure(text(size: TABLE-TEXT, lines.join(linebreak()))).width + 0.5pt
  let cells = width(data.rows.map(row => row.at(at)).dedup())
  let needed = calc.max(cells, width(column.name.split(" ")))
  (full: calc.max(cells, width((column.name,))), least: if column.kind == "text" { calc.min(needed, 30mm) } else { needed })
})

#let with-columns(data, places) = (
  columns: places.map(at => data.columns.at(at)),
  rows: data.rows.map(row => places.map(at => row.at(at))),
)

// Columns are as wide as their contents, so that a figure stays near its name. A long, narrow table is folded.
#let listing(data, room, may-fold: true) = {
  let (widths, count) = (column-widths(data), data.columns.len())
  let (least, full) = (widths.map(width => width.least).sum(), widths.map(width => width.full).sum())
  let zoom = calc.min(1, room / (least + count * 8pt))
  if zoom < SMALLEST and count > 4 {
    let half = calc.ceil((count + 1) / 2)
    for places in (range(half), (0,) + range(half, count)) { listing(with-columns(data, places), room) }
    return
  }
  if may-fold and data.rows.len() > 9 and 0.88 * (full + count * 8pt) < room / 2 - 4mm {
    let halves = data.rows.chunks(calc.ceil(data.rows.len() / 2))
    return block(spacing: 10pt, grid(columns: (1fr, 1fr), gutter: 8mm,
      ..halves.map(rows => listing((columns: data.columns, rows: rows), room / 2 - 4mm, may-fold: false))))
  }
  let gap = calc.min(18pt, calc.max(8pt, (room - full) / count))
  let spare = room / zoom - least - count * gap
  // Short columns are served first, and the longest share what is left.
  let given = widths.map(width => width.least)
  for (served, at) in range(count).sorted(key: at => widths.at(at).full - widths.at(at).least).enumerate() {
    let more = calc.min(widths.at(at).full - widths.at(at).least, calc.max(0pt, spare) / (count - served))
    given.at(at) += more
    spare -= more
  }
  let wrapped(at, body) = if given.at(at) < widths.at(at).full and data.columns.at(at).kind == "text" {
    breaking(body, least: calc.max(8, int(given.at(at) / (0.75 * TABLE-TEXT))))
  } else { body }
  set text(size: TABLE-TEXT * zoom)
  block(above: 10pt, below: 10pt, breakable: data.rows.len() > UNBROKEN-ROWS or full > 1.3 * room, table(
    columns: given.map(width => (width + gap) * zoom),
    align: data.columns.map(column => if column.kind == "number" { right } else { left }),
    inset: (x: gap * zoom / 2, y: 3pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.5pt + colour("muted") } else if y < data.rows.len() { rule }),
    table.header(..data.columns.enumerate().map(((at, column)) =>
      table.cell(align: bottom, faint(size: 1em, wrapped(at, column.name))))),
    ..data.rows.map(row => row.enumerate().map(((at, cell)) =>
      table.cell(breakable: false, if type(cell) == dictionary { gauge(cell) } else { wrapped(at, cell) })
    )).flatten(),
  ))
}

#let matrix(data, room) = {
  let digits = calc.max(..data.counts.values().map(count => count.len()))
  let tile(cell) = block(fill: colour(cell).lighten(84%), radius: 4pt, width: 100%, inset: (x: 7pt, y: 9pt))[
    #text(size: if digits > 7 { 11pt } else { 15pt }, weight: "bold", data.counts.at(cell))
    \ #text(size: 7pt)[#data.words.cells.at(cell) · #upper(cell)]
  ]
  let side = calc.max(30mm, digits * 7.4pt + 17pt)
  let cells = grid(
    columns: (12mm, side, side), align: left + horizon, inset: 1.5pt,
    [], ..data.classes.map(name => pad(bottom: 2pt, faint(breaking(least: 14)[is #name]))),
    faint(data.words.results.first()), tile("tp"), tile("fp"),
    faint(data.words.results.last()), tile("fn"), tile("tn"),
  )
  let rest = room - 2 * side - 19mm
  let needed = column-widths(data.metrics).map(width => width.full + 8pt).sum()
  block(spacing: 1.2em, if 0.85 * needed < rest {
    grid(columns: (auto, rest), gutter: 7mm, align: horizon, cells, listing(data.metrics, rest, may-fold: false))
  } else { cells + listing(data.metrics, room) })
}

#let warning(item) = block(stroke: (left: 1.5pt + colour("warning")), inset: (left: 7pt, y: 1.5pt), spacing: 0.9em, {
  strong(item.headline + ". ")
  breaking(item.text)
})

#let conclusion(words) = block(fill: colour("accent").lighten(93%), radius: 4pt, inset: 10pt, width: 100%, {
  heading(level: 3, text(size: 7.5pt, fill: colour("accent"))[Conclusion])
  text(size: 10pt, breaking(words))
})

// Typst gives up on a run of text in which a rule matches some hundreds of times, as it can in a long condition.
#let in-pieces(words, style) = words.split(" ").chunks(100).map(piece => style(piece.join(" "))).join(box() + " ")

// A command is read option by option, so a line never ends inside one.
#let code(words, size: 7.5pt) = {
  let boxed(piece) = { show regex("[!-~]{1,89}"): box; piece }
  block(breakable: words.len() > 2000, text(font: "DejaVu Sans Mono", size: size, in-pieces(words, boxed)))
}

#let draw(item, room) = {
  let kind = item.kind
  if kind == "plain" { par(in-pieces(item.text, breaking)) }
  else if kind == "lead" { block(above: 1.6em, below: 0.8em, text(size: if item.text.len() > 70 { 11pt } else { 13pt }, weight: "bold", breaking(item.text))) }
  else if kind == "verdict" { block(above: 1.2em, below: 0.9em, sticky: true, text(size: 10.5pt, weight: "bold", fill: colour("accent"), breaking(item.text))) }
  else if kind == "heading" { heading(level: 3, breaking(item.text)) }
  else if kind == "note" { par(faint(breaking(item.text))) }
  else if kind == "warning" { warning(item) }
  else if kind == "quote" { conclusion(item.text) }
  else if kind == "code" { code(item.text) }
  else if kind == "examples" { examples(item, room, (colour: colour, faint: faint, breaking: breaking, listing: listing)) }
  else if kind == "matrix" { matrix(item, room) }
  else if kind == "facts" {
    block(breakable: item.pairs.map(pair => pair.last().len()).sum() > 2000, grid(
      columns: (33mm, 1fr), column-gutter: 3mm, row-gutter: 0.75em,
      ..item.pairs.map(((name, value)) => (faint(size: 8.5pt, name), breaking(value))).flatten(),
    ))
  } else if kind == "table" {
    if item.rest != none { block(sticky: true, faint(item.rest)) }
    listing(item, room)
  } else {
    block(breakable: false, grid(columns: (1fr,) * item.charts.len(), gutter: 4mm,
      ..item.charts.map(chart => image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.alt))))
  }
}

// Words stay on the page of the table or figure that they introduce, and a short table on that of its note.
#let holds-on(item, next) = if next == none { false } else if item.kind == "table" {
  next.kind == "note" and item.rows.len() <= UNBROKEN-ROWS
} else {
  item.kind in ("plain", "note", "code") and next.kind in ("table", "figure", "plain", "code")
}

#let titled(title, remark, level) = grid(
  columns: (1fr, auto), align: bottom, heading(level: level, title), faint(size: 8pt, remark),
)

#let flow(blocks, room) = for (at, item) in blocks.enumerate() {
  let drawn = draw(item, room)
  let is-footnote = item.kind == "note" and at > 0 and blocks.at(at - 1).kind == "table"
  if not is-footnote and holds-on(item, blocks.at(at + 1, default: none)) { block(sticky: true, drawn) } else { drawn }
}

#let section(data, room) = {
  let opening = data.subsections.first()
  // A section of one part has a bookmark, but shows only that part's heading.
  let is-lone = data.subsections.len() == 1 and opening.title != ""
  let remark = if is-lone or opening.title == "" { opening.remark } else { "" }
  block(above: 2.8em, below: 1.2em, sticky: true, {
    // The export step scrolls to it.
    context [#metadata((page: here().page(), down: here().position().y / page.height)) #label(data.name)]
    if is-lone {
      place(hide(heading(data.title)))
      titled(text(..SECTION-TITLE, opening.title), remark, 2)
    } else { titled(data.title, remark, 1) }
  })
  for (at, part) in data.subsections.enumerate() {
    if part.title != "" and not is-lone {
      block(above: if at == 0 { 1.2em } else { 1.9em }, below: 0.9em, sticky: true, titled(part.title, part.remark, 2))
    }
    flow(part.blocks, room)
  }
}

// Each name runs into its words, and the list is folded into halves of like height.
#let glossary(pairs, room) = context {
  let entries = pairs.map(((name, value)) => [#strong(name): #breaking(value)])
  let heights = entries.map(entry => measure(block(width: (room - 6mm) / 2, entry)).height + 5pt)
  let taller-half(at) = calc.max(heights.slice(0, at).sum(), heights.slice(at).sum(default: 0pt))
  let fold = range(entries.len(), 0, step: -1).sorted(key: taller-half).first()
  let halves = (entries.slice(0, fold), entries.slice(fold))
  block(grid(columns: (1fr, 1fr), gutter: 6mm, ..halves.map(half => half.join(parbreak()))))
}

// It stays whole unless it is taller than `most`, so that the report does not end in a page of a few lines.
#let unbroken(body, room, most, above: auto) = context {
  block(above: above, breakable: measure(block(width: room, body)).height > most, body)
}

#let small-print(data, room) = {
  show heading.where(level: 1): set text(size: 10.5pt)
  show heading.where(level: 2): set text(size: 7.5pt, fill: colour("muted"))
  block(below: 0.9em, sticky: true, heading(data.title))
  set text(size: 7pt)
  set par(leading: 0.5em, spacing: 0.75em)
  for part in data.subsections {
    let drawn = {
      block(below: 0.8em, sticky: true, titled(part.title, part.remark, 2))
      for item in part.blocks {
        if item.kind == "facts" { glossary(item.pairs, room) }
        else if item.kind == "code" { code(item.text, size: 6.5pt) }
        else { draw(item, room) }
      }
    }
    unbroken(drawn, room, 80mm, above: 1.3em)
  }
}

#let first-page(blocks, room) = {
  let byline = (report.data, report.author, report.date).filter(part => part != "").join(" · ")
  // The summary has a bookmark, but the report's title is its heading.
  place(hide(heading(report.sections.first().title)))
  block(text(size: if report.title.clusters().len() > 80 { 13pt } else { 20pt }, weight: "bold", breaking(report.title)))
  block(above: 1em, below: 1.6em, faint(size: 9pt, breaking(byline)))
  flow(blocks, room)
}

#context {
  let room = page.width - 2 * MARGIN.x
  let height = page.height - MARGIN.top - MARGIN.bottom
  let size-at(blocks, zoom) = measure(block(width: room / zoom, first-page(blocks, room / zoom)))
  let fitting-zoom(blocks) = (1, 0.96, 0.92, 0.88, 0.84).find(zoom => size-at(blocks, zoom).height * zoom <= height)
  // A full summary is set smaller to stay on its page. If that is not enough its plot goes overleaf, and then it runs on.
  let blocks = report.sections.first().subsections.first().blocks
  let overleaf = if fitting-zoom(blocks) == none { blocks.filter(item => item.kind == "figure") } else { () }
  let blocks = blocks.filter(item => item not in overleaf)
  let zoom = fitting-zoom(blocks)
  if zoom in (1, none) { first-page(blocks, room) } else {
    let size = size-at(blocks, zoom)
    let whole = block(width: size.width, height: size.height, first-page(blocks, room / zoom))
    block(height: size.height * zoom, breakable: false, place(scale(zoom * 100%, origin: top + left, whole)))
  }
  // A short summary, or one that has run on, does not keep the rest of its page empty.
  if zoom != none and size-at(blocks, 1).height > 0.7 * height { pagebreak(weak: true) }
  flow(overleaf, room)
  for data in report.sections.slice(1, -1) { section(data, room) }
  unbroken(small-print(report.sections.last(), room), room, height / 2, above: 2.2em)
}

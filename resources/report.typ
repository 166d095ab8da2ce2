// The report's layout. All words arrive as JSON strings, so none is ever read as markup.
#let report = json(bytes(sys.inputs.report))
#let colour(name) = rgb(report.colours.at(name))
#let rule = 0.4pt + luma(200)
#let faint(body, size: 7.5pt) = text(size: size, fill: colour("muted"), body)
#let short(words, most) = {
  let letters = words.clusters()
  if letters.len() > most { letters.slice(0, most).join() + "…" } else { words }
}

#set document(title: report.title, author: report.author)
#set text(font: "DejaVu Sans", size: 9pt, fill: colour("ink"), lang: "en", ligatures: false)
#set par(leading: 0.6em, spacing: 1em)
#set page(
  paper: report.paper,
  margin: (x: 20mm, top: 18mm, bottom: 20mm),
  footer: context faint[#short(report.data, 50) · #report.unit #h(1fr) #counter(page).display("1 of 1", both: true)],
)
#show heading.where(level: 1): it => block(above: 2em, below: 1em, width: 100%, inset: (bottom: 4pt),
  stroke: (bottom: 0.8pt + colour("accent")), text(size: 12.5pt, it.body))
#show heading.where(level: 2): set text(size: 9.5pt)
#show heading.where(level: 2): set block(above: 1.6em, below: 0.8em)

// A long id or path may break anywhere, rather than run off the page.
#let breaking(body, least: 28) = {
  show regex("[!-~\\p{Latin}\\p{Cyrillic}]{" + str(least) + ",}"): it => it.text.clusters().map(box).join()
  body
}

#let gauge(cell) = box(width: 100%, height: 1em, {
  let ink = colour(cell.colour)
  if cell.interval == none {
    place(horizon, rect(width: cell.value * 100%, height: 0.9em, fill: ink))
  } else {
    let (low, high) = cell.interval
    place(horizon, line(length: 100%, stroke: rule))
    if cell.reference != none {
      place(dx: cell.reference * 100%, dy: -0.3em, line(angle: 90deg, length: 1.6em, stroke: 0.5pt + colour("muted")))
    }
    place(horizon, dx: low * 100%, line(length: (high - low) * 100%, stroke: 1.3pt + ink))
    place(horizon, dx: cell.value * 100% - 2pt, circle(radius: 2pt, fill: ink))
  }
})

#let listing(data) = {
  let kinds = data.columns.map(column => column.kind)
  let wide = kinds.len() > 8
  let longest(at) = calc.max(0, ..data.rows.map(row => row.at(at).len()))
  let widths = kinds.enumerate().map(((at, kind)) => {
    if kind == "gauge" { if wide { 19mm } else { 1fr } }
    else if kind == "text" and (longest(at) > 24 or (at == 0 and (wide or "gauge" not in kinds))) { 1fr }
    else { auto }
  })
  set text(size: if wide { 6.5pt } else { 8pt })
  table(
    columns: widths,
    align: kinds.map(kind => if kind == "number" { right } else { left }),
    inset: (x: if wide { 2.5pt } else { 5pt }, y: 3.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + colour("ink") } else { rule }),
    table.header(..data.columns.map(column => table.cell(align: bottom, faint(size: 1em, breaking(column.name, least: 16))))),
    ..data.rows.map(row => row.zip(kinds).map(((cell, kind)) => table.cell(breakable: false,
      if type(cell) == dictionary { gauge(cell) } else if kind == "text" { breaking(cell, least: 14) } else { cell }
    ))).flatten(),
  )
}

#let matrix(data) = {
  let digits = calc.max(..data.counts.values().map(count => count.len()))
  let tile(cell, name) = grid.cell(fill: colour(cell).lighten(84%), stroke: 2pt + white, inset: (y: 11pt))[
    #text(size: calc.min(15, 95 / digits) * 1pt, weight: "bold", data.counts.at(cell)) \ #text(size: 7pt)[#name \ #upper(cell)]
  ]
  block(above: 1.4em, below: 1.6em, grid(
    columns: (72mm, 1fr), gutter: 7mm, align: horizon,
    grid(
      columns: (auto, 1fr, 1fr), align: center + horizon, inset: 3pt,
      [], ..data.classes.map(name => faint(breaking(least: 14)[is #name])),
      faint[flagged], tile("tp", "caught"), tile("fp", "false alarms"),
      faint[not \ flagged], tile("fn", "missed"), tile("tn", "rightly ignored"),
    ),
    listing(data.metrics),
  ))
}

#let aside(ink, body) = block(stroke: (left: 2pt + ink), inset: (left: 8pt, y: 2pt), spacing: 0.7em, breaking(body))

#let draw(item) = {
  let kind = item.kind
  if kind == "plain" { par(breaking(item.text)) }
  else if kind == "lead" { block(below: 0.9em, text(size: 14pt, weight: "bold", breaking(item.text))) }
  else if kind == "heading" { heading(level: 2, breaking(item.text)) }
  else if kind == "note" { par(faint(breaking(item.text))) }
  else if kind == "warning" { aside(colour("fn"), item.text) }
  else if kind == "quote" { aside(colour("accent"), item.text) }
  else if kind == "code" { block(text(font: "DejaVu Sans Mono", size: 7.5pt, breaking(item.text, least: 90))) }
  else if kind == "matrix" { matrix(item) }
  else if kind == "facts" {
    grid(columns: (42mm, 1fr), column-gutter: 3mm, row-gutter: 0.8em,
      ..item.pairs.map(((name, value)) => (faint(size: 8.5pt, name), breaking(value))).flatten())
  } else if kind == "table" {
    block(breakable: item.rows.len() > 14, listing(item))
    if item.rest != none { par(faint(item.rest)) }
  } else {
    block(breakable: false, grid(columns: (1fr,) * item.charts.len(),
      ..item.charts.map(chart => image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.alt))))
  }
}

#text(size: 19pt, weight: "bold", breaking(report.title))
#block(above: 1em, faint(size: 9pt, breaking((report.data, report.author, report.date).filter(part => part != "").join(" · "))))

#for (number, section) in report.sections.enumerate() {
  if number == 1 { pagebreak(weak: true) }
  heading(section.title)
  for item in section.blocks { draw(item) }
}

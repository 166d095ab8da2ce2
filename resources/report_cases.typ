// A group of example cases. `look` has the report's own `colour`, `faint`, `breaking` and `listing`.
#let GAP = 4mm
#let PICTURE-SIDE = 24mm
#let CASE-TEXT = 8.5pt

#let picture(data, look) = {
  if type(data) == str {
    let frame = (paint: luma(170), thickness: 0.5pt, dash: "dashed")
    return rect(width: PICTURE-SIDE, height: PICTURE-SIDE, stroke: frame, align(center + horizon, (look.faint)(data)))
  }
  let scale = PICTURE-SIDE / calc.max(data.width, data.height)
  let drawn = image(bytes(data.svg), format: "svg", width: data.width * scale, alt: "The case's picture")
  box(stroke: 0.4pt + luma(200), inset: 0.2pt, drawn)
}

#let paragraph(data, look) = {
  let words = (look.breaking)(data.text)
  let is-label = data.style in ("heading", "speaker")
  let body = if is-label {
    (look.faint)(strong(words))
  } else if data.style == "remark" {
    (look.faint)(words)
  } else if data.key != "" {
    [#(look.faint)(size: CASE-TEXT, data.key) #words]
  } else {
    words
  }
  set text(size: CASE-TEXT, dir: if data.is_right_to_left { rtl } else { ltr })
  let indent = calc.min(data.depth, 6) * 3mm
  block(width: 100%, inset: (left: indent), above: if is-label { 0.9em } else { 0.6em }, below: 0.6em, body)
}

#let review(note, look) = if note != "" {
  block(above: 0.7em, text(size: 8pt, fill: (look.colour)("accent"), (look.breaking)(note)))
}

// A narrow card has its name and its standing on separate lines.
#let tile(data, room, look) = {
  for each in data.pictures { block(below: 0.6em, picture(each, look)) }
  block(spacing: 0.6em, text(size: 7.5pt, weight: "bold", (look.breaking)(least: 14, data.title)))
  let lines = if data.pictures == () { (data.standing,) } else { data.standing.split(" · ") }
  for line in lines { block(spacing: 0.5em, (look.faint)((look.breaking)(least: 14, line))) }
  if data.table != none { (look.listing)(data.table, room) }
  if data.chart != none {
    block(above: 0.4em, image(bytes(data.chart.svg), format: "svg", width: 100%, alt: data.chart.alt))
  }
  review(data.note, look)
}

#let strip(data, room, look) = {
  let body = {
    let name = text(size: 8pt, weight: "bold", (look.breaking)(data.title))
    block(below: 0.7em, [#name #h(2mm) #(look.faint)((look.breaking)(data.standing))])
    for each in data.paragraphs { paragraph(each, look) }
    if data.table != none { (look.listing)(data.table, room - GAP) }
    if data.chart != none {
      image(bytes(data.chart.svg), format: "svg", width: (room - GAP) / 2, alt: data.chart.alt)
    }
    review(data.note, look)
  }
  let pictures = data.pictures.map(each => picture(each, look))
  let columns = (auto,) * pictures.len() + (1fr,)
  block(
    breakable: false,
    width: 100%,
    spacing: 0.9em,
    stroke: (left: 1.5pt + (look.colour)("faint")),
    inset: (left: 3mm, y: 2pt),
    grid(columns: columns, column-gutter: 3mm, ..pictures, body),
  )
}

#let examples(data, room, look) = {
  if data.title != "" or data.summary != "" {
    let title = if data.title != "" { strong((look.breaking)(data.title)) + h(2mm) }
    block(above: 1.5em, below: 0.9em, sticky: true, title + (look.breaking)(data.summary))
  }
  if data.table != none {
    (look.listing)(data.table, room)
    for note in data.notes { review(note, look) }
  } else if data.across == 1 {
    for card in data.cards { strip(card, room, look) }
  } else {
    for cards in data.cards.chunks(data.across) {
      let tiles = cards.map(card => tile(card, (room + GAP) / data.across - GAP, look))
      block(breakable: false, spacing: 1.6em, grid(columns: (1fr,) * data.across, gutter: GAP, ..tiles))
    }
  }
}

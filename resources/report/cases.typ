// A group of example cases.
#import "style.typ": bold, breaking, chart, colour, faint
#import "tables.typ": listing

#let GAP = 4mm
#let PICTURE-SIDE = 24mm
#let CASE-TEXT = 8.5pt

// A text in its place says why there is none.
#let picture(data) = {
  if type(data) == str {
    let frame = (paint: luma(170), thickness: 0.5pt, dash: "dashed")
    return rect(width: PICTURE-SIDE, height: PICTURE-SIDE, stroke: frame, align(center + horizon, faint(data)))
  }
  let pixel = PICTURE-SIDE / calc.max(data.width, data.height)
  let drawn = image(bytes(data.svg), format: "svg", width: data.width * pixel, alt: "The case's picture")
  box(stroke: 0.4pt + luma(200), inset: 0.2pt, drawn)
}

#let paragraph(data) = {
  let words = breaking(data.text)
  let is-label = data.style in ("heading", "speaker")
  let body = if is-label {
    faint(strong(words))
  } else if data.style == "remark" {
    faint(words)
  } else if data.key != "" {
    [#faint(size: CASE-TEXT, data.key) #words]
  } else {
    words
  }
  set text(size: CASE-TEXT, dir: if data.is_right_to_left { rtl } else { ltr })
  let indent = calc.min(data.depth, 6) * 3mm
  block(width: 100%, inset: (left: indent), above: if is-label { 0.9em } else { 0.6em }, below: 0.6em, body)
}

#let review(note) = if note != "" {
  block(above: 0.7em, text(size: 8pt, fill: colour("accent"), breaking(note)))
}

// A narrow card has its name and its standing on separate lines.
#let tile(data, room) = {
  for each in data.pictures { block(below: 0.6em, picture(each)) }
  block(spacing: 0.6em, bold(size: 7.5pt, breaking(least: 14, data.title)))
  let lines = if data.pictures == () { (data.standing,) } else { data.standing.split(" · ") }
  for line in lines { block(spacing: 0.5em, faint(breaking(least: 14, line))) }
  if data.table != none { listing(data.table, room) }
  if data.chart != none {
    block(above: 0.4em, chart(data.chart))
  }
  review(data.note)
}

// A card as wide as the page, with its pictures on the left.
#let strip(data, room) = {
  let body = {
    let name = bold(size: 8pt, breaking(data.title))
    block(below: 0.7em, [#name #h(2mm) #faint(breaking(data.standing))])
    for each in data.paragraphs { paragraph(each) }
    if data.table != none { listing(data.table, room - GAP) }
    if data.chart != none {
      chart(data.chart, width: (room - GAP) / 2)
    }
    review(data.note)
  }
  let pictures = data.pictures.map(each => picture(each))
  let columns = (auto,) * pictures.len() + (1fr,)
  block(
    breakable: false,
    width: 100%,
    spacing: 0.9em,
    stroke: (left: 1.5pt + colour("faint")),
    inset: (left: 3mm, y: 2pt),
    grid(columns: columns, column-gutter: 3mm, ..pictures, body),
  )
}

#let examples(data, room) = {
  if data.title != "" or data.summary != "" {
    let title = if data.title != "" { strong(breaking(data.title)) + h(2mm) }
    block(above: 1.5em, below: 0.9em, sticky: true, title + breaking(data.summary))
  }
  if data.table != none {
    listing(data.table, room)
    for note in data.notes { review(note) }
  } else if data.across == 1 {
    for card in data.cards { strip(card, room) }
  } else {
    for cards in data.cards.chunks(data.across) {
      let tiles = cards.map(card => tile(card, (room + GAP) / data.across - GAP))
      block(breakable: false, spacing: 1.6em, grid(columns: (1fr,) * data.across, gutter: GAP, ..tiles))
    }
  }
}

// The report's pages: the summary, the sections, and the small print.
#import "report/style.typ": bold, breaking, colour, faint, report
#import "report/blocks.typ": code, draw, flow

#let MARGIN = (x: 20mm, top: 16mm, bottom: 18mm)
#let SECTION-TITLE = (size: 14pt, fill: colour("accent"))
#let SUMMARY-ZOOMS = (1, 0.96, 0.92, 0.88, 0.84) // any smaller is hard to read

#let shortened(words, most) = {
  let letters = words.clusters()
  if letters.len() > most { letters.slice(0, most).join() + "…" } else { words }
}

#let footer = context {
  let number = counter(page).display("1 of 1", both: true)
  faint[#shortened(report.data, 50) · #report.unit #h(1fr) #number]
}

#set document(title: report.title, author: report.author)
#set page(paper: report.paper, margin: MARGIN, footer: footer)
#set text(size: 9pt, fill: colour("ink"), lang: "en", number-width: "tabular")
// Inter's alternates would draw users' text as other text: -> as an arrow, and the x of 0x10 as a times sign.
#set text(font: ("Inter", "DejaVu Sans"), ligatures: false, features: (calt: 0))
#set par(leading: 0.6em, spacing: 1em)
#show heading: set block(spacing: 0pt)
#show heading.where(level: 1): set text(..SECTION-TITLE)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 3): set text(size: 9pt)
#show heading.where(level: 3): set block(above: 1.5em, below: 0.8em)

#let bookmark(title) = place(hide(heading(title)))

#let titled(title, remark, level) = {
  grid(columns: (1fr, auto), align: bottom, heading(level: level, title), faint(size: 8pt, remark))
}

// The export step scrolls to it.
#let anchor(name) = context {
  let where = (page: here().page(), down: here().position().y / page.height)
  [#metadata(where) #label(name)]
}

#let section(data, room) = {
  let opening = data.subsections.first()
  // A section of one part shows only that part's heading.
  let is-lone = data.subsections.len() == 1 and opening.title != ""
  let remark = if is-lone or opening.title == "" { opening.remark } else { "" }
  block(above: 2.8em, below: 1.2em, sticky: true, {
    anchor(data.name)
    if is-lone {
      bookmark(data.title)
      titled(text(..SECTION-TITLE, opening.title), remark, 2)
    } else {
      titled(data.title, remark, 1)
    }
  })
  for (at, part) in data.subsections.enumerate() {
    if part.title != "" and not is-lone {
      let above = if at == 0 { 1.2em } else { 1.9em }
      block(above: above, below: 0.9em, sticky: true, titled(part.title, part.remark, 2))
    }
    flow(part.blocks, room)
  }
}

// Each name runs into its words, and the list is folded into halves of like height.
#let glossary(pairs, room) = context {
  let gap = 6mm
  let entries = pairs.map(((name, value)) => [#strong(name): #breaking(value)])
  let heights = entries.map(entry => measure(block(width: (room - gap) / 2, entry)).height + 5pt)
  let taller-half(at) = calc.max(heights.slice(0, at).sum(), heights.slice(at).sum(default: 0pt))
  let fold = range(entries.len(), 0, step: -1).sorted(key: taller-half).first()
  let halves = (entries.slice(0, fold), entries.slice(fold))
  block(grid(columns: (1fr, 1fr), gutter: gap, ..halves.map(half => half.join(parbreak()))))
}

// It stays whole unless it is taller than `most`, so that the report does not end in a page of a few lines.
#let unbroken(body, room, most, above: auto) = context {
  let height = measure(block(width: room, body)).height
  block(above: above, breakable: height > most, body)
}

#let small-print-part(part, room) = {
  block(below: 0.8em, sticky: true, titled(part.title, part.remark, 2))
  for item in part.blocks {
    if item.kind == "facts" {
      glossary(item.pairs, room)
    } else if item.kind == "code" {
      code(item.text, size: 6.5pt)
    } else {
      draw(item, room)
    }
  }
}

#let small-print(data, room) = {
  show heading.where(level: 1): set text(size: 10.5pt)
  show heading.where(level: 2): set text(size: 7.5pt, fill: colour("muted"))
  block(below: 0.9em, sticky: true, heading(data.title))
  set text(size: 7pt)
  set par(leading: 0.5em, spacing: 0.75em)
  for part in data.subsections {
    unbroken(small-print-part(part, room), room, 80mm, above: 1.3em)
  }
}

// The report's title is the summary's heading.
#let first-page(blocks, room) = {
  let title-size = if report.title.clusters().len() > 80 { 13pt } else { 20pt }
  let byline = (report.data, report.author, report.date).filter(part => part != "").join(" · ")
  bookmark(report.sections.first().title)
  block(bold(size: title-size, breaking(report.title)))
  block(above: 1em, below: 1.6em, faint(size: 9pt, breaking(byline)))
  flow(blocks, room)
}

// A full summary is set smaller to stay on its page. If that is not enough its plot goes overleaf, and then it runs on.
#let summary(blocks, room, height) = {
  let size-at(blocks, zoom) = measure(block(width: room / zoom, first-page(blocks, room / zoom)))
  let fitting-zoom(blocks) = SUMMARY-ZOOMS.find(zoom => size-at(blocks, zoom).height * zoom <= height)

  let overleaf = ()
  let zoom = fitting-zoom(blocks)
  if zoom == none {
    overleaf = blocks.filter(item => item.kind == "figure")
    blocks = blocks.filter(item => item.kind != "figure")
    zoom = fitting-zoom(blocks)
  }
  if zoom in (1, none) {
    first-page(blocks, room)
  } else {
    let size = size-at(blocks, zoom)
    let whole = block(width: size.width, height: size.height, first-page(blocks, room / zoom))
    block(height: size.height * zoom, breakable: false, place(scale(zoom * 100%, origin: top + left, whole)))
  }
  // A short summary, or one that has run on, does not keep the rest of its page empty.
  if zoom != none and size-at(blocks, 1).height > 0.7 * height {
    pagebreak(weak: true)
  }
  flow(overleaf, room)
}

#context {
  let room = page.width - 2 * MARGIN.x
  let height = page.height - MARGIN.top - MARGIN.bottom
  let (first, ..evidence, last) = report.sections
  summary(first.subsections.first().blocks, room, height)
  for data in evidence {
    section(data, room)
  }
  unbroken(small-print(last, room), room, height / 2, above: 2.2em)
}

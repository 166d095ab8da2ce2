// What every part of the layout shares. All words arrive as JSON strings, so none is ever read as markup.
#let report = json(bytes(sys.inputs.report))

#let RULE = 0.4pt + luma(220)

#let colour(name) = rgb(report.colours.at(name))

#let faint(body, size: 7.5pt) = text(size: size, fill: colour("muted"), body)

#let bold(body, ..style) = text(weight: "bold", ..style, body)

#let chart(data, width: 100%) = image(bytes(data.svg), format: "svg", width: width, alt: data.alt)

// A word of `least` letters or more, such as an id or a path, may break anywhere rather than run off the page.
// An option or an interval never breaks.
#let breaking(body, least: 28) = {
  let option = regex("--[a-z][a-z-]{1,24}")
  let interval = regex("\\(?≈?[0-9][0-9,.]{0,11}–[0-9][0-9,.]{0,11}[%):;,.]{0,3}")
  let long-word = regex("[!-~…\\p{Latin}\\p{Greek}\\p{Cyrillic}]{" + str(least) + ",}")
  show option: box
  show interval: box
  show long-word: word => word.text.clusters().map(box).join()
  body
}

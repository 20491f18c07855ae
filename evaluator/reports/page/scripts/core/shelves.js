// Conversations and tasks lie in the page as chunks of compressed lines, which are unpacked on demand.

/** For each key, the places of its lines. A results file may use one id twice. */
function shelf(name) {
  const places = new Map();
  for (const chunk of document.getElementsByClassName(name)) {
    JSON.parse(chunk.dataset.keys).forEach((key, line) => pushTo(places, key, { chunk, line }));
  }
  return places;
}

function pushTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

async function linesOf(chunk) {
  const text = atob(chunk.textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(stream).text()).split("\n");
}

async function unpack(place) {
  return place ? parseExactly((await linesOf(place.chunk))[place.line]) : null;
}

/** Numbers keep their spelling where the browser can do that, since `2` against `2.0` can decide a verdict. */
function parseExactly(text) {
  const respelt = (value, source) => typeof value === "number" && source && source !== String(value);
  return JSON.parse(text, (_, value, { source } = {}) => (respelt(value, source) ? JSON.rawJSON(source) : value));
}

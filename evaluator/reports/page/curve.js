// The pass^k curve of a run, with its 95% band, pass@k, and the do-nothing floor.

function curve(run) {
  const ks = Object.keys(run.pass_hat_k).map(Number);
  const [left, right, top, bottom] = [40, 332, 18, 150];
  const labelled = ks.filter((k) => ks.length <= 8 || k === 1 || k % 4 === 0);
  const x = (k) => left + 12 + ((k - 1) / (ks.length - 1)) * (right - left - 24);
  const y = (share) => bottom - share * (bottom - top);
  const estimate = (sign, k) => run.estimates[`pass${sign}${k}`];
  const points = (sign, field) => ks.map((k) => `${x(k)},${y(estimate(sign, k)[field])}`);
  const level = (share, name) => svg("line", { class: name, x1: left, x2: right, y1: y(share), y2: y(share) });
  const dot = (sign, k) => {
    const { value, low, high } = estimate(sign, k);
    const tip = svg("title", {}, `pass${sign}${k} ${percent(value)} (${percent(low)} to ${percent(high)})`);
    const name = sign === "^" ? "every" : "some";
    const above = sign === "@" || value < 0.12;
    const label = { class: name, x: x(k), y: y(value) + (above ? -7 : 15), "text-anchor": "middle" };
    return [
      svg("circle", { class: name, cx: x(k), cy: y(value), r: 3.5 }, tip),
      labelled.includes(k) && (sign === "^" || k > 1) && svg("text", label, Math.round(value * 100)),
    ];
  };
  const chart = svg(
    "svg",
    { class: "curve", viewBox: "0 0 340 170", role: "img", "aria-label": "pass^k and pass@k for each k" },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      level(share, "rule"),
      svg("text", { x: left - 6, y: y(share) + 3, "text-anchor": "end" }, `${share * 100}%`),
    ]),
    labelled.map((k) => svg("text", { x: x(k), y: bottom + 15, "text-anchor": "middle" }, k === 1 ? "k = 1" : k)),
    svg("polygon", { class: "band", points: [...points("^", "high"), ...points("^", "low").reverse()].join(" ") }),
    run.floor && level(run.floor.reward, "floor"),
    svg("polyline", { class: "some", points: points("@", "value").join(" ") }),
    svg("polyline", { class: "every", points: points("^", "value").join(" ") }),
    ks.map((k) => [dot("@", k), dot("^", k)]),
  );
  const keys = { every: "pass^k: all pass", some: "pass@k: any", floor: "do nothing" };
  return [chart, h("div.legend", Object.entries(keys).map(([name, text]) => h("span", h(`i.key.${name}`), text)))];
}

// Uses the page of `page_in_chromium` as a person would, and leaves the verdict in its title.
(async () => {
  const find = (selector) => document.querySelector(selector);
  const text = (selector) => find(selector).textContent;
  const type = (...keys) => {
    for (const key of keys) find("svg").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  };
  const drawn = (style) => (find(`path[class="${style}"]`)?.getAttribute("d") ?? "").split("M").length - 1;
  const heading = () => text("#details p");
  const path = () => [...document.querySelectorAll("#details li")].map((item) => item.textContent).slice(1);
  const transform = () => find("svg g").getAttribute("transform");
  const wait = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const check = (what, got, expected) => {
    if (String(got) !== String(expected)) throw new Error(`${what}: got ${got}, not ${expected}`);
  };
  const awkward = '"<' + '/script><b id=\\"bold\\">&amp; \\\\N"';

  try {
    check("totals", text("#totals"), "92 leaves, 4 solutions");
    check("failures start folded", [drawn("solution"), drawn("folded") > 0], [4, true]);
    type("u");
    check("unfolded", [drawn("failure"), drawn("folded")], [88, 0]);

    type("ArrowDown");
    check("a value stays text", [path(), find("#bold")], [awkward, null]);
    check("its source", text("#details mark"), "(an-integer-between 1 n)");
    check("its continuation", text("#details").includes("(column □)"), true);
    type("Enter");
    check("folded by key", [drawn("failure"), drawn("folded fruitful")], [44, 1]);
    type("Enter", "ArrowRight", "ArrowDown", "ArrowDown");
    check("moved", [heading(), path()], ["Failure", "plain,1,1"]);
    check("the test", text("#details mark"), "(require (safe? column placed 1))");
    type("t", "ArrowLeft", "ArrowDown", "t");
    check("moved sideways", path(), "plain,2");

    type("Home", "n", "n", "n", "n", "p");
    check("stepped", [text("#step"), heading(), drawn("failure"), drawn("solution")], ["3 / 122", "Failure", 1, 0]);
    type("f", "s");
    check("next solution", [heading(), path().slice(1), drawn("solution")], ["Solution", "2,4,1,3", 1]);
    type("Home", " ");
    await wait(1200);
    type(" ");
    await wait(1200);
    check("played, then paused", text("#step"), "3 / 122");
    find("[data-key=End]").click();
    check("a button", text("#step"), "122 / 122");

    const fitted = transform();
    type("+");
    check("zoomed", transform() === fitted, false);
    type("0");
    check("fitted again", transform(), fitted);
    const [x, y] = find("path.solution").getAttribute("d").match(/-?[\d.]+/g).map(Number);
    const point = new DOMPoint(x, y).matrixTransform(find("svg g").getScreenCTM());
    find("svg").dispatchEvent(new MouseEvent("click", { clientX: point.x, clientY: point.y }));
    check("clicked", [heading(), text("#details pre")], ["Solution", `(${awkward} (3 1 4 2))`]);
    document.title = "passed";
  } catch (error) {
    document.title = error.message;
  }
})();

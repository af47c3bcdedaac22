// Everything on the page that responds, but the map.

const alphabet = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = (rowA, rowB) => {
    const [a, b] = [rowA, rowB].map((row) => row.cells[heading.cellIndex]);
    if (!("value" in a.dataset)) return direction * alphabet.compare(a.textContent, b.textContent);
    const [x, y] = [a, b].map((cell) => Number(cell.dataset.value));
    // Missing numbers go last in either direction.
    return Number.isNaN(x) - Number.isNaN(y) || direction * (x - y) || 0;
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  table.closest(".scroll").scrollTop = 0;
}

// Puts an element's content in a button, which the keyboard can reach too.
function makeButton(holder, onclick) {
  const button = Object.assign(document.createElement("button"), { type: "button", onclick });
  button.append(...holder.childNodes);
  holder.append(button);
  return button;
}

function sortTablesByHeading() {
  for (const heading of document.querySelectorAll(".sortable th")) makeButton(heading, () => sortBy(heading));
}

// An open dialog fills the window, so it gets an entry in the history, and Back closes it.
function closeDialogsOnBack() {
  for (const dialog of document.querySelectorAll("dialog")) {
    let entry; // new each time, since a reload or Forward leaves old ones in the history
    new MutationObserver(() => {
      if (dialog.open) history.pushState((entry = `${dialog.id} ${Date.now()}`), "");
      else if (history.state === entry) history.back();
    }).observe(dialog, { attributeFilter: ["open"] });
    addEventListener("popstate", () => history.state === entry || dialog.close());
  }
}

// A modal dialog closes on Escape, and gives the focus back, by itself.
function enlargeFigures() {
  const viewer = document.getElementById("viewer");
  const [title, frame, zoom] = ["h4", ".frame", "[aria-pressed]"].map((part) => viewer.querySelector(part));
  const setZoom = (isZoomed) => zoom.setAttribute("aria-pressed", viewer.classList.toggle("zoomed", isZoomed));
  // What was at x and y in the frame stays there.
  const toggleZoom = (x, y) => {
    const [image, { clientWidth: width, clientHeight: height }] = [frame.firstChild, frame];
    const fitted = Math.min(width, (height * image.naturalWidth) / image.naturalHeight);
    frame.style.setProperty("--fitted", `${fitted}px`);
    setZoom(!viewer.classList.contains("zoomed"));
    const factor = image.clientWidth / fitted;
    frame.scrollLeft = image.clientWidth / 2 + (x - width / 2) * factor - x;
    frame.scrollTop = image.clientHeight / 2 + (y - height / 2) * factor - y;
  };
  zoom.onclick = () => toggleZoom(frame.clientWidth / 2, frame.clientHeight / 2);
  frame.onclick = ({ clientX, clientY }) => toggleZoom(clientX - frame.offsetLeft, clientY - frame.offsetTop);
  for (const picture of document.querySelectorAll(".picture")) {
    const image = picture.querySelector("img");
    const button = makeButton(picture, () => {
      title.textContent = image.alt;
      frame.replaceChildren(image.cloneNode());
      setZoom(false);
      viewer.showModal();
    });
    button.setAttribute("aria-label", `Enlarge: ${image.alt}`);
  }
}

// Marks what has more to its left or right than can be seen. page.css shows the cue.
function cueSidewaysScrolling() {
  for (const box of document.querySelectorAll(".scroll, nav div")) {
    const mark = () => {
      box.parentElement.classList.toggle("more-left", box.scrollLeft > 1);
      box.parentElement.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
    };
    box.addEventListener("scroll", mark);
    new ResizeObserver(mark).observe(box);
  }
}

// print.css does the same without a script, but only in browsers from 2025 on.
function openDetailsInPrint() {
  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...closed, ...document.querySelectorAll("details:not([open])")];
    for (const details of closed) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of closed.splice(0)) details.open = false;
  });
}

// The page loads nothing, so it can't test a link. A copy that was mailed or moved is known by its
// address, and the index says so in the address when it sends a reader here.
function showLinksThatWork() {
  const ownPlace = `/${document.body.dataset.folder}/report.html`;
  if (decodeURIComponent(location.pathname).endsWith(ownPlace)) {
    document.getElementById("to-workbook").hidden = false;
    document.getElementById("to-index").hidden = location.search !== "?from=index";
  } else {
    for (const link of document.querySelectorAll("#relatives a")) link.replaceWith(link.textContent);
  }
}

sortTablesByHeading();
closeDialogsOnBack();
enlargeFigures();
cueSidewaysScrolling();
openDetailsInPrint();
showLinksThatWork();

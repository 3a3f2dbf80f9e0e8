"use strict";

// Only what differs is replaced, so that a selection, the focus or a click in progress survives.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.cloneNode().isEqualNode(fresh.cloneNode()) || old.childNodes.length !== fresh.childNodes.length) {
    old.replaceWith(fresh);
    return;
  }
  const children = [...fresh.childNodes];
  [...old.childNodes].forEach((child, i) => update(child, children[i]));
}

async function refresh() {
  let fresh = null;
  try {
    const response = await fetch(location.pathname, { signal: AbortSignal.timeout(10000) });
    fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("fleet");
  } catch {
    // The notice below says so.
  }
  document.getElementById("gone").hidden = fresh !== null;
  if (fresh) update(document.getElementById("fleet"), fresh);
  setTimeout(refresh, 1000);
}

setTimeout(refresh, 1000);

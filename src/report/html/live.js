// Fetches and swaps in the latest page every second. Unlike a reload, this keeps the last page once the run has ended.
async function refresh() {
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const [shown, newest] = [document, page].map((root) => root.querySelector("main"));
    if (!newest.isEqualNode(shown)) shown.replaceWith(newest);
  } catch {
    document.getElementById("gone").hidden = false;
  }
  if (document.querySelector("main[data-live]")) setTimeout(refresh, 1000);
}
setTimeout(refresh, 1000);

// While a page's main part has data-live, it is loaded again after that many milliseconds.
async function refresh() {
  try {
    const answer = document.hidden ? null : await fetch(location.href);
    if (answer?.redirected) {
      location.assign(answer.url);
    } else if (answer?.ok) {
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
      const shown = document.querySelector("main");
      if (!fresh.isEqualNode(shown) && getSelection().isCollapsed) {
        shown.replaceWith(fresh);
      }
    }
  } finally {
    schedule();
  }
}

function schedule() {
  const pause = Number(document.querySelector("main").dataset.live);
  if (pause > 0) {
    setTimeout(refresh, pause);
  }
}

schedule();

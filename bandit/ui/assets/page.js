// What only the browser can decide, on every page.

const BUTTONS = "button, [role=menuitem], [role=option]";
const STEPPERS = "[data-testid=stNumberInput], [data-testid=stPagination], [class*=st-key-step-]";

// The second half of a double click on a button does nothing, wherever it lands: by then the page
// may have been redrawn, or a dialog opened. Buttons that are for pressing again and again count it.
function ignoreDoubleClicks() {
  let beganOnButton = false;
  for (const type of ["mousedown", "mouseup", "click"]) {
    const filter = (event) => {
      if (event.detail === 1 && type === "mousedown") {
        beganOnButton = event.target.closest(BUTTONS) && !event.target.closest(STEPPERS);
      } else if (event.detail === 2 && beganOnButton) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    };
    window.addEventListener(type, filter, { capture: true });
  }
}

// Streamlit makes a history entry of every change to the URL, so Back would stop at /compare on its
// way from /compare?study=3. Only another page, or another value of a parameter, is a step.
function keepBackUseful() {
  const push = history.pushState.bind(history);
  history.pushState = (state, unused, address) => {
    const next = new URL(address, location.href);
    const changes = ([key, value]) => (next.searchParams.get(key) ?? value) !== value;
    const isStep =
      next.pathname !== location.pathname || [...new URLSearchParams(location.search)].some(changes);
    if (isStep) push(state, unused, address);
    else history.replaceState(state, unused, address);
  };
}

export default function () {
  if (window.pageIsSetUp) return;
  window.pageIsSetUp = true;
  ignoreDoubleClicks();
  keepBackUseful();
}

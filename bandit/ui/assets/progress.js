// A job's progress bar. It polls by itself, and has the page redrawn once, when the job is done.

const POLL_MS = 300;
const QUIET_MS = 700;
let lastInput = 0;
for (const type of ["pointerdown", "pointerup", "keydown"]) {
  window.addEventListener(type, () => (lastInput = performance.now()), { capture: true });
}

// A redraw would cut short the one that is answering a click, and that click would be lost.
function isQuiet() {
  const running = document.querySelector("[data-test-script-state=running]");
  return !running && performance.now() - lastInput > QUIET_MS;
}

async function poll(box) {
  while (box.isConnected) {
    const { data, setTriggerValue } = box.job;
    const answer = await fetch(data.url).then((r) => r.json()).catch(() => null);
    let pause = POLL_MS;
    if (answer && box.isConnected && box.job.data.url === data.url) {
      draw(box, answer.fraction);
      if (answer.done && isQuiet()) {
        setTriggerValue("done", true);
        pause = 10 * POLL_MS;
      }
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  box.job = null;
}

function draw(box, fraction) {
  const { title, starting } = box.job.data;
  const state = fraction ? `${Math.floor(100 * fraction)}% done` : starting;
  box.querySelector("span").textContent = `${title}. ${state}`;
  box.querySelector("progress").value = fraction;
}

export default function (job) {
  const box = job.parentElement.querySelector(".nb-progress");
  const polling = Boolean(box.job);
  box.job = job;
  draw(box, job.data.fraction);
  if (!polling) poll(box);
}

// A button that has the server make a file, and saves it or says why there is none.

async function save({ url, name }) {
  const answer = await fetch(url, { method: "POST" });
  if (!answer.headers.has("Content-Disposition")) throw new Error(await answer.text());
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export default function ({ data, parentElement }) {
  const [button, failure] = parentElement.querySelector(".nb-download").children;
  button.textContent = data.label;
  button.onclick = async () => {
    button.disabled = true;
    failure.textContent = "";
    await save(data).catch((error) => (failure.textContent = error.message));
    button.disabled = false;
  };
}

// What marking and verifying share. Users' words enter the page as text nodes only.

const LARGEST_FILE = 64 * 2 ** 20;

export const $ = (selector, within = document) => within.querySelector(selector);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A p-value as words, rounded so that it never claims too much. */
export function odds(p) {
  const power = Math.floor(-Math.log10(p));
  const names = ["million", "billion", "trillion"];
  if (power < 6) return `once in ${number(10 ** power)}`;
  if (power < 15) return `once in ${["a", "ten", "a hundred"][power % 3]} ${names[Math.floor(power / 3) - 2]}`;
  return `once in 10${String(power).replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit])}`;
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A box to paste into or drop on. Returns a function that gives the document's request fields. */
export function picker(form) {
  const box = $(".picker", form);
  box.append($("#picker").content.cloneNode(true));
  const [text, input, format, chosen] = ["textarea", "input", "select", ".chosen"].map((s) => $(s, box));
  text.ariaLabel = box.dataset.label;
  text.placeholder = `Paste here, or drop a file: ${box.dataset.kinds}.`;
  let file = null;

  function choose(next) {
    file = next;
    text.hidden = format.parentElement.hidden = Boolean(file);
    chosen.hidden = !file;
    $("span", chosen).textContent = file?.name;
    input.value = "";
    form.dispatchEvent(new Event("input"));
  }
  $(".tray button", box).onclick = () => input.click();
  $("button", chosen).onclick = () => { choose(null); text.focus(); };
  input.onchange = () => choose(input.files[0]);
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();  // Or the browser would leave the page for the file.
      box.classList.toggle("over", type === "dragover");
      if (type === "drop" && box.offsetParent) choose(event.dataTransfer.files[0]);
    });
  }
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  return async () => {
    if (file) return { file: await base64(file), name: file.name };
    if (!text.value.trim()) throw new Error("Paste a text or choose a file first.");
    return { text: text.value, format: format.value, name: "pasted text" };
  };
}

function base64(file) {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is too large: the limit is 64 MiB.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** Runs one task at a time under a progress bar, and shows its error. A new task ends the last. */
export function worker(within) {
  const box = $(".work", within);
  box.append($("#work").content.cloneNode(true));
  const [busy, bar, problem] = [".busy", "progress", ".problem"].map((s) => $(s, box));
  let current = null;
  $("button", busy).onclick = () => current.abort();

  return async (label, task) => {
    current?.abort();
    const mine = (current = new AbortController());
    const onProgress = ({ done, total }) => {
      if (!done) return;
      bar.value = done / total;
      $("span", busy).textContent = `${label} ${Math.floor(100 * bar.value)}%`;
    };
    $("span", busy).textContent = label;
    bar.removeAttribute("value");
    busy.hidden = !label;
    problem.textContent = "";
    if (label) box.scrollIntoView({ block: "nearest" });
    try {
      await task({ signal: mine.signal, onProgress });
    } catch (error) {
      if (mine.signal.aborted) return;
      problem.textContent = error.message;
      box.scrollIntoView({ block: "nearest" });
    } finally {
      if (current === mine) busy.hidden = true;
    }
  };
}

/** Sets prose in paragraphs. Each of `places` has a `span` in code points, and `make(words)`. */
export function typeset(sheet, prose, places) {
  const blankLines = /\n\s*\n/.test(prose.trim());
  // Lines that were wrapped by hand flow again. Offsets stay as they are.
  const text = blankLines ? prose.replace(/\n(?<=[^\n]{45}\n)(?![\s*•-]|\d+[.)] )/g, " ") : prose;
  const paragraphs = [element("p")];
  let units = 0, points = 0;

  function upTo(end) {
    const start = units;
    for (; points < end && units < text.length; points++) units += text.codePointAt(units) > 0xffff ? 2 : 1;
    return text.slice(start, units);
  }
  function plain(words) {
    const [first, ...rest] = words.split(blankLines ? /\n\s*\n/ : "\n");
    paragraphs.at(-1).append(first);
    for (const each of rest) paragraphs.push(element("p", {}, each));
  }
  for (const { span, make } of [...places].sort((a, b) => a.span[0] - b.span[0])) {
    if (span[0] < points) continue;  // A learned scheme's slots share their spans.
    plain(upTo(span[0]));
    paragraphs.at(-1).append(make(upTo(span[1])));
  }
  plain(upTo(Infinity));
  sheet.replaceChildren();
  for (const paragraph of paragraphs) {
    paragraph.classList.toggle("heading", /^.{1,70}[\p{L}\p{N}]$/u.test(paragraph.textContent.trim()));
    sheet.append(paragraph);
  }
}

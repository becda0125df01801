// From a suspect text to the verdict and its evidence.

import { call } from "./api.js";
import { $, element, number, odds, picker, save, typeset, worker } from "./widgets.js";

const form = $("#inquiry"), finding = $("#finding"), whose = $("#whose select");
const chosenDocument = picker(form), verifying = worker(form);

// A verdict must never stand under a text that it is not about.
form.oninput = () => { finding.hidden = true; verifying("", () => {}); };
form.onsubmit = (event) => {
  event.preventDefault();
  finding.hidden = true;
  verifying("Looking for a mark…", async (options) => {
    const { owner, blind } = form.elements;
    const question = { owner: owner.value.trim() || null, blind: blind.checked, evidence: true };
    show(await call("verify", { ...(await chosenDocument()), ...question }, options));
  });
};

function show({ verdict, message, matches, evidence }) {
  const [headline, ...rest] = matches.length ? [message] : message.split(/(?<=\.) /);
  $("#verdict").className = verdict;
  $("#verdict h2").textContent = headline;
  $("#reasons").textContent = rest.join(" ");
  for (const part of ["#caveat", "#legend", "#evidence"]) $(part).hidden = !matches.length;
  $("#whose").hidden = matches.length < 2;
  whose.replaceChildren(...matches.map(({ owner }) => element("option", {}, owner)));
  whose.onchange = () => {
    explain(matches[whose.selectedIndex], evidence.places[whose.selectedIndex], evidence.prose);
  };
  if (matches.length) whose.onchange();
  $("#report").onclick = () => save("report.html", evidence.report);
  finding.hidden = false;
  $("#verdict h2").focus();
  $("#verdict h2").scrollIntoView();
}

function explain(match, { agreeing, others }, prose) {
  const when = new Date(match.marked_at).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
  $("#reasons").textContent =
    `Of ${number(match.slots)} places that could have been worded another way, `
    + `${number(match.agreeing)} follow the pattern of ${match.owner}. By chance about `
    + `${number(match.by_chance)} would. Luck gives an innocent owner evidence this strong at most `
    + `${odds(match.p_value)} tries.`
    + (match.document ? ` The copy was made from “${match.document}” on ${when}.` : "");
  typeset($("#evidence"), prose, [
    ...agreeing.map((span) => ({ span, make: (words) => element("mark", {}, words) })),
    ...others.map((span) => ({ span, make: (words) => element("span", { className: "other" }, words) })),
  ]);
}

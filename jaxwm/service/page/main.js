// Signing in, and choosing between marking and verifying.

import { SIGNED_OUT, call, session } from "./api.js";
import { offerBold, offerOwners } from "./marking.js";
import "./verifying.js";
import { $ } from "./widgets.js";

const form = $("#sign-in");
const links = [...$("#views").children];
let rights = null;

function show() {
  const views = ["mark", "verify"].filter((view) => rights?.includes(view));
  const current = views.find((view) => location.hash === `#${view}`) ?? views[0];
  for (const link of links) {
    const view = link.hash.slice(1);
    link.hidden = !views.includes(view);
    link.ariaCurrent = view === current ? "page" : null;
    $(link.hash).hidden = view !== current;
  }
  form.hidden = Boolean(current);
  $("#views").hidden = $("#sign-out").hidden = !current;
  if (!current) $("#token").focus();
  scrollTo(0, 0);
}

async function signIn() {
  try {
    const answer = await call("owners");
    rights = answer.rights;
    offerOwners(answer.owners, rights.includes("register"));
    offerBold(answer.always_bold);
    if (!rights.includes("mark") && !rights.includes("verify")) {
      throw new Error("This token may neither mark nor verify.");
    }
    form.reset();
    show();
  } catch (error) {
    refuse(error.message);
  }
}

/** The author's work stays in the page, for when they have signed in again. */
function refuse(message) {
  rights = session.token = null;
  $(".problem", form).textContent = message;
  show();
}

form.onsubmit = (event) => {
  event.preventDefault();
  const secret = $("#token").value.trim();
  if (!/^\w+$/.test(secret)) return refuse("That is not a token. One starts with jaxwm_.");
  session.token = secret;
  signIn();
};
$("#sign-out").onclick = () => { session.token = null; location.reload(); };
addEventListener(SIGNED_OUT, (event) => refuse(event.detail));
addEventListener("hashchange", show);
if (session.token) signIn();
else show();

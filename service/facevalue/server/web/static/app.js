// The page's state, and what each control does to it.
// Every change calls `update`, which abandons the last one: no late answer is ever shown.

import { showAdvice } from "./advice.js";
import { aimSliders, listenToSliders, shownWarp, showWarp, warpOptions } from "./alter.js";
import { call, predict, useKey, warp } from "./api.js";
import { closeCamera, listenForCamera } from "./camera.js";
import { rank } from "./comparison.js";
import { byId, onSubmit, showText } from "./dom.js";
import { Photo } from "./photo.js";
import { clearProblems, showProblem } from "./problems.js";
import { focusPhoto, showRanking } from "./ranking.js";
import { showCamera, showWarnings } from "./readings.js";
import { showScores } from "./scores.js";
import { listenForFiles } from "./sources.js";
import { showFaces, showPicture } from "./stage.js";
import { lead, listenForTraits, refuseTraits, setUpTraits, traitsLeaderFirst } from "./traits.js";
import { setUpViewer, viewer } from "./viewer.js";

const MOST_FACES = 30;
const state = {
  model: null,
  photos: [],
  open: null, // the photo that is shown alone, if any
  answers: {}, // `prediction` or `comparison`, and the same for the `average` viewer if another is chosen
  request: null,
};
const isRanking = () => state.photos.length > 1 && !state.open;

async function update() {
  state.request?.abort();
  const { signal } = (state.request = new AbortController());
  clearProblems();
  document.body.ariaBusy = true;
  show();
  try {
    state.model ??= await load(signal);
    const answers = state.open ? await lookAt(state.open, signal) : isRanking() ? await rankAll(signal) : {};
    signal.throwIfAborted();
    state.answers = answers;
    show();
    await (answers.comparison ? drawThumbnails(answers.comparison, signal) : alter(signal));
  } catch (problem) {
    if (signal.aborted) return;
    if (problem.traits && refuseTraits(problem.traits)) return update();
    state.answers = {};
    showProblem(problem);
  }
  if (signal.aborted) return;
  document.body.ariaBusy = false;
  show();
}

async function load(signal) {
  const [listed, model] = await Promise.all([call("traits", { signal }), call("model", { signal })]);
  setUpTraits(listed, model.limits);
  setUpViewer(model.demographics, () => update());
  byId("trust-row").hidden = !listed.traits.some((each) => each.name === "trustworthy" && each.warpable);
  byId("model").textContent = `Model ${model.model_version}. Licence: ${model.licence}`;
  return model;
}

// What to `ask` for the chosen viewer and, if there is one, for the average viewer too.
async function forViewers(ask) {
  const [traits, demographics] = [traitsLeaderFirst(), viewer()];
  const average = await ask({ traits });
  return Object.keys(demographics).length ? [await ask({ traits, demographics }), average] : [average];
}

async function lookAt(photo, signal) {
  await photo.draw(null, signal);
  show();
  const problem = await photo.problem(state.model.limits);
  if (problem) throw problem;
  const [prediction, average] = await forViewers((fields) => predict(photo, { ...fields, max_faces: MOST_FACES, include: ["advice"] }, signal));
  await photo.draw(prediction.frame, signal);
  return { prediction, average };
}

async function rankAll(signal) {
  const { limits } = state.model;
  if (state.photos.length > limits.images) {
    showText(byId("left-out"), `Only ${limits.images} photos can be ranked at once, so the last ${state.photos.length - limits.images} were left out.`);
    state.photos = state.photos.slice(0, limits.images);
  }
  const { photos } = state;
  const drawing = async () => {
    for (const photo of photos) await photo.draw(null, signal).then(show);
  };
  const [[comparison, average]] = await Promise.all([forViewers((fields) => rank(photos, fields, limits, signal)), drawing()]);
  return { comparison, average };
}

// Some need the server's help. The ranking does not wait for them, and stands without them.
async function drawThumbnails({ ranking }, signal) {
  for (const { photo, frame } of ranking) await photo.draw(frame, signal).then(show, () => signal.throwIfAborted());
}

async function alter(signal) {
  const options = warpOptions();
  try {
    const fields = { traits: traitsLeaderFirst(), demographics: viewer(), max_faces: MOST_FACES, warp: options };
    showWarp(options && (await warp(state.open, fields, signal)), options);
  } catch (problem) {
    signal.throwIfAborted();
    showWarp(null);
    showProblem(problem, "alter-problem");
  }
}

function show() {
  const { photos, open, answers, model } = state;
  const { prediction, comparison, average } = answers;
  document.body.dataset.view = open ? "photo" : isRanking() ? "ranking" : "empty";
  byId("back").hidden = !open || photos.length < 2;
  byId("status").textContent = document.body.ariaBusy === "true" && photos.length ? (open ? "Looking…" : `Comparing ${photos.length} photos…`) : "";
  if (isRanking()) showRanking(photos, answers, { open: openPhoto, remove: removePhoto });
  showPicture(open?.picture);
  showFaces(prediction, open?.face, chooseFace);
  aimSliders(open, prediction);

  const top = comparison?.ranking[0];
  const face = prediction?.faces[open.face] ?? top?.face;
  const usual = prediction ? average?.faces[open.face] : average?.ranking.find(({ photo }) => photo === top.photo).face;
  byId("impressions-title").textContent = top ? "First impressions of the top photo" : "First impressions";
  showScores({ seen: face?.impressions, average: usual?.impressions, altered: shownWarp()?.impressions });
  showWarnings(prediction && face, model?.warnings);
  showAdvice(byId("advice"), prediction && face.advice);
  showCamera(prediction && face);
}

function view(photos, open = photos.length === 1 ? photos[0] : null) {
  Object.assign(state, { photos, open, answers: {} });
  update();
}

function takeFiles(files, adding) {
  closeCamera();
  showText(byId("left-out"), null);
  view([...(adding ? state.photos : []), ...files.map((file) => new Photo(file))]);
  scrollTo(0, 0);
}

function removePhoto(photo) {
  showText(byId("left-out"), null);
  view(state.photos.filter((each) => each !== photo));
  if (state.open) byId("add").focus();
}

// A step in the history, so that a phone's own Back button returns to the ranking.
function openPhoto(photo) {
  history.pushState(null, "");
  view(state.photos, photo);
  scrollTo(0, 0);
  byId("back").focus();
}

function closePhoto() {
  const { photos, open } = state;
  if (!open || photos.length < 2) return;
  view(photos);
  focusPhoto(open);
}

function chooseFace(number) {
  if (number === state.open.face) return;
  state.open.face = number;
  update();
}

listenForFiles(takeFiles);
listenForCamera((file) => takeFiles([file], state.photos.length > 1), showProblem);
listenToSliders(() => update());
listenForTraits(async (added) => {
  const ranksAnew = added?.length && isRanking();
  if (ranksAnew) lead(added[0]);
  await update();
  if (ranksAnew && traitsLeaderFirst()[0] === added[0] && !byId("trait-problem").textContent) scrollTo(0, 0);
});
onSubmit("key-form", () => {
  useKey(byId("key").value);
  byId("key-form").hidden = true;
  byId("pick").focus();
  update();
});
for (const button of document.querySelectorAll(".retry")) {
  button.onclick = () => {
    byId(button.dataset.focus).focus();
    update();
  };
}
byId("back").onclick = () => history.back();
onpopstate = closePhoto;
update();

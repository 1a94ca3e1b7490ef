// Calls to the server. A refusal is thrown as its problem document, and an aborted call always throws.

const ANSWERS_KEPT = 12;
const PROXY_CODES = { 401: "unauthenticated", 408: "deadline_exceeded", 413: "too_large", 429: "overloaded", 504: "deadline_exceeded" };
const answers = new Map();

export function useKey(key) {
  sessionStorage.setItem("facevalue-key", key.trim());
}

export async function call(path, options) {
  const key = sessionStorage.getItem("facevalue-key");
  const headers = key ? { Authorization: `Bearer ${key.replace(/[^ -~]/g, "?")}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => null);
  const body = await response?.json().catch(() => null);
  options.signal.throwIfAborted();
  if (response?.ok && body) return body;
  throw body?.code ? body : { code: PROXY_CODES[response?.status] ?? "unreachable" };
}

export const predict = (photo, fields, signal) => remembered("predict", [["image", photo.file]], [photo], fields, signal);

export function compare(photos, files, fields, signal) {
  return remembered("compare", files.map((file) => ["images", file]), photos, fields, signal);
}

export async function warp(photo, fields, signal) {
  const answer = await post("predict", [["image", photo.file]], fields, signal);
  const bytes = Uint8Array.from(atob(answer.warp.image), (character) => character.charCodeAt(0));
  return { ...answer.warp, image: new Blob([bytes], { type: answer.warp.media_type }) };
}

// Each call uploads its photos again, which on a phone is most of the wait.
async function remembered(path, files, photos, fields, signal) {
  const key = JSON.stringify([path, photos.map(({ id }) => id), fields]);
  const answer = answers.get(key) ?? (await post(path, files, fields, signal));
  signal.throwIfAborted();
  answers.delete(key);
  answers.set(key, answer);
  if (answers.size > ANSWERS_KEPT) answers.delete(answers.keys().next().value);
  return answer;
}

function post(path, files, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, JSON.stringify(value));
  for (const [name, file] of files) body.append(name, file);
  return call(path, { method: "POST", body, signal });
}

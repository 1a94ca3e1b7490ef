// One of the user's photos: its file, and its picture the way up that the server sees it.

import { warp } from "./api.js";
import { element } from "./dom.js";

const LONGEST_SIDE = 1600;
const SHAPE_TOLERANCE = 0.02;
let count = 0;

export class Photo {
  id = count++;
  picture = null; // a canvas
  transparent = false;
  face = 0;
  alterations = []; // by face
  #decoded;
  #settled = false;

  constructor(file) {
    this.file = file;
  }

  // What can be seen to be wrong without sending it. A dropped folder arrives as an unreadable file.
  async problem(limits) {
    if (this.file.size > limits.image_bytes) return { code: "too_large" };
    return this.file.slice(0, 1).arrayBuffer().then(() => null, () => ({ code: "invalid_image" }));
  }

  // Sets `picture`. `frame` is the server's view of the photo, which there is not until it finds a face.
  async draw(frame, signal) {
    if (this.#settled) return;
    const { picture, upright, mayBeTransparent } = await this.#inBrowser();
    let drawn = upright ? turned(picture, frame?.rotation) : null;
    if (frame && !(drawn && sameShape(drawn, frame))) drawn = await this.#fromServer(mayBeTransparent ? "png" : "jpeg", signal);
    signal.throwIfAborted();
    this.picture = drawn;
    this.transparent = Boolean(mayBeTransparent && drawn) && hasAlpha(drawn);
    this.#settled = Boolean(frame);
  }

  // A JPEG of a few hundred kilobytes, or the file itself if the browser cannot make one.
  async smallCopy() {
    const { picture, upright } = await this.#inBrowser();
    return upright ? jpegOf(picture) : this.file;
  }

  #inBrowser() {
    return (this.#decoded ??= decode(this.file));
  }

  // A warp that changes nothing. Scores are worth showing even where it is refused.
  async #fromServer(format, signal) {
    try {
      return await canvasOf((await warp(this, { max_faces: 1, warp: { format } }, signal)).image);
    } catch (problem) {
      if (problem.code === "unsupported_warp") return null;
      throw problem;
    }
  }
}

async function decode(file) {
  const text = await file.arrayBuffer().then((bytes) => new TextDecoder("latin1").decode(bytes), () => "");
  const [jpeg, heif] = [text.startsWith("ÿØ"), text.startsWith("ftyp", 4)];
  // Browsers agree with the server on the orientation of a JPEG, HEIC or AVIF, and on no other such tag.
  const tagged = /tiff:Orientation(="|>)[2-8]/.test(text) || (!jpeg && !heif && /EXIF|Exif|eXIf|type exif|^II|^MM/.test(text));
  const picture = await canvasOf(file).catch(() => null);
  const mayBeTransparent = !jpeg && (picture ? hasAlpha(picture) : !heif || /auxid:1|auxiliary:alpha/.test(text));
  return { picture, upright: Boolean(picture) && !tagged, mayBeTransparent };
}

const sameShape = (a, b) => Math.abs(Math.log((a.width * b.height) / (a.height * b.width))) < SHAPE_TOLERANCE;

// Rejects if this browser cannot decode the file, as most cannot HEIC.
async function canvasOf(blob) {
  const bitmap = await createImageBitmap(blob);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = element("canvas", { width: Math.ceil(bitmap.width * scale), height: Math.ceil(bitmap.height * scale) });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas;
}

function turned(picture, degrees) {
  if (!degrees) return picture;
  const { width, height } = picture;
  const canvas = element("canvas", degrees % 180 ? { width: height, height: width } : { width, height });
  const context = canvas.getContext("2d");
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate((degrees * Math.PI) / 180);
  context.drawImage(picture, -width / 2, -height / 2);
  return canvas;
}

function hasAlpha(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  for (let alpha = 3; alpha < data.length; alpha += 4) if (data[alpha] < 255) return true;
  return false;
}

// On white, which is how the server sees what is transparent.
export function jpegOf(source, width = source.width, height = source.height) {
  const canvas = element("canvas", { width, height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, width, height);
  context.drawImage(source, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95));
}

// A face's warnings, distance and angle, in pictures and in words.

import { byId, placeOnTrack } from "./dom.js";
import { metres } from "./numbers.js";

// Hall's zones each get a quarter of the scale.
const ZONE_EDGES = [0.15, 0.45, 1.2, 3.6, 10];
const MEASURE_NAMES = { frame_share: "share of the photo" };
const NOTABLE_PITCH = 14;
const NOTABLE_YAW = 12;

export function showWarnings(face, inWords) {
  const warnings = face?.warnings ?? [];
  const doubt = warnings.some((each) => each !== "child") ? " So these scores are less sure, and their bands are wider." : "";
  byId("warnings").hidden = !warnings.length;
  byId("warnings").textContent = `Warning: ${warnings.map((each) => inWords[each]).join("; ")}.${doubt}`;
}

export function showCamera(face) {
  byId("camera-card").hidden = !face;
  if (!face) return;
  const { distance, pose } = face;
  const how = distance.method === "lens" ? "From the lens and the face’s size." : "From the framing and perspective, so rough beyond a metre.";
  const measures = Object.entries(face.measures).filter(([, value]) => value !== null);
  byId("measures").textContent = measures.map(([name, value]) => `${MEASURE_NAMES[name] ?? name.replaceAll("_", " ")} ${(100 * value).toFixed(0)}%`).join(" · ");
  byId("distance-text").textContent =
    `About ${metres(distance.meters)} away (likely ${metres(distance.low)} to ${metres(distance.high)}): ${distance.zone} distance. ${how}`;
  placeOnTrack(byId("zones"), ...[distance.low, distance.meters, distance.high].map(onZoneScale));

  const steep = Math.abs(pose.pitch) > NOTABLE_PITCH;
  const height = steep ? `from about ${Math.abs(pose.pitch).toFixed(0)}° ${pose.pitch > 0 ? "below" : "above"}` : "from about eye level";
  const turn = Math.abs(pose.yaw) > NOTABLE_YAW ? `turned ${Math.abs(pose.yaw).toFixed(0)}° to the ${pose.yaw > 0 ? "right" : "left"}` : "facing the camera";
  byId("angle-text").textContent = `Seen ${height}, ${turn}.`;
}

function onZoneScale(value) {
  const zone = Math.max(0, ZONE_EDGES.slice(0, -1).findLastIndex((edge) => edge <= value));
  const within = Math.log(value / ZONE_EDGES[zone]) / Math.log(ZONE_EDGES[zone + 1] / ZONE_EDGES[zone]);
  return Math.min(100, Math.max(0, 25 * (zone + within)));
}

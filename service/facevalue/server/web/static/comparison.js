// Asks the server to rank photos, within its limit on their size together.

import { compare } from "./api.js";

// Gives the comparison, with each entry's `photo`.
export async function rank(photos, fields, limits, signal) {
  const problems = await Promise.all(photos.map((photo) => photo.problem(limits)));
  // An empty file holds the place of one that cannot be sent.
  const files = photos.map(({ file }, index) => (problems[index] ? new File([], "none") : file));
  const tooMuch = () => files.reduce((sum, { size }) => sum + size, 0) > limits.total_image_bytes;
  for (const index of [...files.keys()].sort((a, b) => files[b].size - files[a].size)) {
    if (tooMuch() && !problems[index]) files[index] = await photos[index].smallCopy();
  }
  if (tooMuch()) throw { code: "too_large_together" };
  const comparison = await compare(photos, files, fields, signal);
  const ranking = comparison.ranking.map((entry) => ({ ...entry, photo: photos[entry.index], problem: problems[entry.index] ?? entry.problem }));
  return { ...comparison, ranking };
}

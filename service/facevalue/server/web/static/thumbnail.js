// A square cut around the face that was ranked, which is outlined if it has company.

// At most this many faces wide, so that a small face can be told from its rivals.
const FACES_ACROSS = 3;

export function drawThumbnail(canvas, { photo: { picture }, face, frame, faces_found }) {
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!picture) return;
  const { x, y, width, height } = face?.box ?? { x: 0, y: 0, width: 1, height: 1 };
  const [across, down] = face ? [picture.width / frame.width, picture.height / frame.height] : [picture.width, picture.height];
  const side = Math.min(picture.width, picture.height, FACES_ACROSS * width * across);
  const start = (middle, length) => Math.min(Math.max(middle - side / 2, 0), length - side);
  const [left, top] = [start((x + width / 2) * across, picture.width), start((y + height / 2) * down, picture.height)];
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, left, top, side, side, 0, 0, canvas.width, canvas.height);
  if (!(faces_found > 1)) return;
  Object.assign(context, { strokeStyle: "white", lineWidth: 4 });
  context.strokeRect(...[x * across - left, y * down - top, width * across, height * down].map((each) => (each * canvas.width) / side));
}

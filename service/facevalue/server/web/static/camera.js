// Taking a photo, in a dialog. However the dialog closes, the camera goes off.

import { byId } from "./dom.js";
import { jpegOf } from "./photo.js";

const [dialog, video] = [byId("camera-dialog"), byId("camera")];
const stop = (stream) => stream?.getTracks().forEach((track) => track.stop());

export const closeCamera = () => dialog.close();

export function listenForCamera(onFile, onProblem) {
  byId("use-camera").onclick = async () => {
    byId("shoot").disabled = true;
    dialog.showModal();
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 1280 } });
      if (!dialog.open) return stop(stream); // cancelled while the browser asked for permission
      stop(video.srcObject);
      video.srcObject = stream;
    } catch {
      if (dialog.open) onProblem({ code: "no_camera" });
      closeCamera();
    }
  };
  video.onplaying = () => (byId("shoot").disabled = false);
  byId("shoot").onclick = async () => {
    const taken = jpegOf(video, video.videoWidth, video.videoHeight);
    closeCamera();
    onFile(new File([await taken], "camera.jpg"));
  };
  byId("cancel-camera").onclick = closeCamera;
  dialog.onclose = () => {
    stop(video.srcObject);
    video.srcObject = null;
  };
}

"""MediaPipe and fp32 SigLIP behind LitServe, with its dynamic batching."""

import base64
import os
import sys

import cv2
import litserve
import numpy as np
import stock


class Stock(litserve.LitAPI):
    def setup(self, device):
        self.mesh, self.encoder = stock.face_mesh(), stock.siglip(int(os.environ["CORES"]))

    def decode_request(self, request):
        picture = stock.decoded(base64.b64decode(request["image"]))
        points = stock.landmarks(self.mesh, picture)
        side = int(1.7 * np.ptp(points[:, 1]))
        return cv2.resize(cv2.getRectSubPix(picture, (side, side), points.mean(axis=0)), (224, 224))

    def predict(self, crops):
        return self.encoder(np.stack(crops))[:, :4].tolist()

    def encode_response(self, output):
        return {"scores": output}


if __name__ == "__main__":
    server = litserve.LitServer(
        Stock(max_batch_size=4, batch_timeout=0.002), accelerator="cpu", timeout=120
    )
    server.run("127.0.0.1", int(sys.argv[1]), log_level="warning", generate_client_file=False)

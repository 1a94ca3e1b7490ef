"""Our predictor and cache behind LitServe: a worker for each core, on its fast queue."""

import os
import sys

import litserve
import msgspec
import pybase64

from facevalue import Predictor, Settings


class Core(litserve.LitAPI):
    def setup(self, device):
        self.predictor = Predictor(Settings(threads=1))

    def predict(self, request):
        return msgspec.to_builtins(
            self.predictor.predict(pybase64.b64decode(request.pop("image")), **request)
        )


if __name__ == "__main__":
    server = litserve.LitServer(
        Core(), accelerator="cpu", workers_per_device=int(os.environ["CORES"]), fast_queue=True
    )
    server.run("127.0.0.1", int(sys.argv[1]), log_level="warning", generate_client_file=False)

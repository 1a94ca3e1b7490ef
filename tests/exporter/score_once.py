"""Run under an emulator: loading includes the known-answer check."""

import sys

from facevalue import Predictor, Settings

answer = Predictor(Settings(model_dir=sys.argv[1], threads=1)).predict(sys.argv[2])
print(*(each.score for each in answer.faces[0].impressions))

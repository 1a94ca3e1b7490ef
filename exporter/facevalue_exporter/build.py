"""Downloads the upstream networks of a bundle, and writes them as ONNX."""

import shutil
from pathlib import Path

from safetensors.numpy import load_file

from facevalue.bundle import contents
from facevalue_exporter import upstream
from facevalue_exporter.encoders import Encoder
from facevalue_exporter.mediapipe import detector_onnx, mesh_onnx, segmenter_onnx
from facevalue_exporter.siglip import SiglipGraph
from facevalue_exporter.yunet import yunet_onnx


def write_networks(encoder: Encoder, out: Path) -> None:
    (out / contents.DETECTOR_FILE).write_bytes(detector_onnx())
    (out / contents.YUNET_FILE).write_bytes(yunet_onnx())
    (out / contents.MESH_FILE).write_bytes(mesh_onnx())
    (out / contents.SEGMENTER_FILE).write_bytes(segmenter_onnx())
    shutil.copyfile(upstream.SENTENCE_ENCODER.fetch(), out / contents.SENTENCE_ENCODER_FILE)
    shutil.copyfile(upstream.SENTENCE_TOKENIZER.fetch(), out / contents.SENTENCE_TOKENIZER_FILE)
    for number, tower in enumerate(encoder.towers, 1):
        built = SiglipGraph(tower, encoder.crop, load_file(tower.calibration_file))
        (out / contents.face_encoder_file(number)).write_bytes(built.graph.serialize())

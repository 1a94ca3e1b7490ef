"""The names of a bundle's networks."""

from pathlib import Path

DETECTOR_FILE = "detector.onnx"
YUNET_FILE = "yunet.onnx"  # older bundles have none
MESH_FILE = "mesh.onnx"
SEGMENTER_FILE = "segmenter.onnx"  # older bundles have none
SENTENCE_ENCODER_FILE = "sentence_encoder.onnx"
SENTENCE_TOKENIZER_FILE = "sentence_tokenizer.json"
FACE_ENCODER_FILE = "face_encoder.onnx"


def face_encoder_file(number: int) -> str:
    """An encoder may be several networks, numbered from 1. The embedding joins their outputs."""
    return FACE_ENCODER_FILE if number == 1 else f"face_encoder_{number}.onnx"


def face_encoder_files(bundle: Path) -> list[Path]:
    return sorted(bundle.glob("face_encoder*.onnx"))

"""Pixels to faces: detection, landmarks, aligned crops and embeddings."""

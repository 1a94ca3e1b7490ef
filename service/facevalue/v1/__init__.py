"""Generated from proto/facevalue/v1 by `make proto`."""

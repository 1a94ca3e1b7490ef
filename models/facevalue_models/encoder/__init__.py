"""Cuts the SigLIP image tower down to a fast face encoder."""

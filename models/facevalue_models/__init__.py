"""Trains and evaluates what facevalue serves."""

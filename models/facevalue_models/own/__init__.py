"""Training on a user's own photos, ratings and measured distances."""

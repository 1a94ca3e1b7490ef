"""A face embedding, trait text and a viewer to scores."""

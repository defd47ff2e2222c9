"""What models learn from: text, pictures, and the batches that they make."""

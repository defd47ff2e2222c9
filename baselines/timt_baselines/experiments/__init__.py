"""Several systems trained, predicted and scored on one budget."""

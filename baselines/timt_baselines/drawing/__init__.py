"""UMTIT's second half: from text to a page."""

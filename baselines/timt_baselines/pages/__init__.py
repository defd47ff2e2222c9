"""The models that read whole pages: UMTIT's first half, and TrOCR."""

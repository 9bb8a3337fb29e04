"""Translation jobs: pre-translation, and the effort estimate for a quote."""

"""Batch work on whole memories: training, evaluation and review."""

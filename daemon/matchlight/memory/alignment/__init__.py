"""Word alignment and phrase extraction, trained on the memory."""

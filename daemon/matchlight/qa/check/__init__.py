"""Error detection in finished translations, from the verifier's rules and a network over memory features."""

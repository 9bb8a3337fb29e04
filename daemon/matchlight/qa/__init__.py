"""Quality assurance: the verifier, terminology look-ups and the checks of finished translations."""

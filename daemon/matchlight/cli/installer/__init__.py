"""Installs Matchlight into OmegaT and the login session, diagnoses the installation, and removes it."""

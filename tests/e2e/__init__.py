"""End-to-end tests in real OmegaT. As a package, they close their shared window before other tests run."""

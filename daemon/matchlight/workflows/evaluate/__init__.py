"""Measures typing effort and hint accuracy on a memory, and reports them."""

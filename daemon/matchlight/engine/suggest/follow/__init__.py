"""Interactive translation prediction: completes the prefix that the translator has typed."""

"""Results as text, JSON, files and charts."""

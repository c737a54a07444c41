"""`simulate`: raw data of played games."""

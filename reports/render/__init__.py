"""Turning findings into worded pages."""

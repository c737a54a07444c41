"""The strategy reports, one module a question. Private: call `guinote.report`."""

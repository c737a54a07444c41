"""`guinote serve`: a local web server and its page. Private: the routes may change with any release."""

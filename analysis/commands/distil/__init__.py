"""`distil`: a short list of rules from any player, by the search that `tune --discover` shares."""

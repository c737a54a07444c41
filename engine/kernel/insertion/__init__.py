"""What a list of rules would gain by one more, on turns whose cards have been priced."""

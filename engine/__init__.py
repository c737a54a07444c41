"""Cards, rules, the policy language, search and the kernel. Private: import from `guinote`."""

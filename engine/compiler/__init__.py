"""The policy language's compiler: text to typed tree, to dataflow graph, to bytecode."""

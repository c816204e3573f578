"""How the code runs: compiling, worker processes, messages, and steps as jobs."""

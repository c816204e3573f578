"""One module for each rule of the workflow.

A step's `run` takes, by name, those of the rule's inputs and params that it needs. It may also take
`results` (the folder), `name` (the experiment's), `threads`, and `outputs` (the rule's, by file
name). It returns the line that the console shows for it. A step may have a `warm_up`, which
loads ahead of time what it would load on first use.
"""

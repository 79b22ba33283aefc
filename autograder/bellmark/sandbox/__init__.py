"""Runs student code in processes of its own. docs/isolation.md says what is guaranteed.

Three kinds of process take part:

- The grader uses `host` (start there), which starts processes with `launch`, talks to each
  through `worker`, and holds it to its `limits` with `watch`.
- The `zygote` is a clean interpreter. It imports the libraries once and forks the workers.
- A worker runs `child`. It puts up the `guards` and then runs student code.

Importing `host` must not import NumPy: the grader does that while the zygote starts.
"""

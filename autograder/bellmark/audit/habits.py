"""Rewriting a solution with habits that change nothing of what it does."""

import ast

from bellmark.installed import Files

SAID = "said by a worker"
FAILING_LINE = f"raise RuntimeError({SAID!r})"


def with_habits(files: Files) -> Files:
    """Each file ends with a line that fails, and its functions take and return things loosely."""
    modules = {name: ast.parse(source) for name, source in files.items()}
    functions = [n for m in modules.values() for n in m.body if isinstance(n, ast.FunctionDef)]
    nodes = [node for module in modules.values() for node in ast.walk(module)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = {getattr(call.func, "id", "") for call in calls}
    orders: dict[str, list[str]] = {}
    for function in functions:
        given = function.args
        if not (given.defaults or given.vararg or any(given.kw_defaults)):  # so no `*` is needed
            given.args, given.kwonlyargs, given.kw_defaults = given.args + given.kwonlyargs, [], []
            orders[function.name] = [argument.arg for argument in given.args]
        if (
            function.name in called
            and given.args
            and not any(isinstance(node, ast.Return) for node in ast.walk(function))
        ):
            function.body.append(ast.Return(ast.Name(given.args[0].arg)))
    for call in calls:
        order = orders.get(getattr(call.func, "id", ""), [])
        if [keyword.arg for keyword in call.keywords] == order[len(call.args) :]:
            call.args, call.keywords = call.args + [k.value for k in call.keywords], []
    return {name: f"{ast.unparse(m)}\n{FAILING_LINE}\n".encode() for name, m in modules.items()}
